"""Sizeable real code against llvm-symbolizer: googletest, built by clang, and a release library."""

import random
from collections import Counter

import pytest

from symbols.lookup.address import Address, Role
from symbols.lookup.call_sites import is_at_call
from symbols.lookup.inference import Verdict, fit
from tests.support import npm
from tests.support.builds import image_of
from tests.symbols import oracle
from tests.symbols.googletest import TARGETS, googletest


@pytest.mark.parametrize("target", [*TARGETS, "cpuinfo"])
def test_lines_and_inlined_calls_agree_with_llvm_symbolizer(target):
    binary = npm.binary(npm.CPUINFO) if target == "cpuinfo" else googletest(target)[0]
    compared, shares = oracle.agreement(image_of(binary), binary)
    assert compared > 3500
    assert shares["function"] >= 0.999
    assert shares["line"] >= 0.999
    assert shares["chain"] >= 0.995


@pytest.mark.parametrize("target", TARGETS)
def test_a_stripped_build_names_its_exports_and_no_gap(target):
    debug, stripped = googletest(target)
    image = image_of(stripped)
    exports = set(
        oracle.run(
            "llvm-nm", "-Cj", "--defined-only", "-g" if target == "dsym" else "-D", stripped
        ).splitlines()
    )
    addresses = oracle.random_addresses(debug, image.arch)
    truth = image_of(debug)
    seen = Counter()
    for address in addresses:
        found, real = image.locate(address), truth.locate(address)
        is_exported = bool(exports.intersection(real.names))
        assert set(found.names) <= set(real.names)
        assert bool(found.names) == is_exported
        assert found.start in (None, real.start)
        seen[is_exported] += 1
    assert min(seen[True], seen[False]) > 500


def random_stacks(image, depth, count=200):
    """Yield a slide, and the return addresses of real calls as lldb would print them unnamed."""
    dice = random.Random(depth)
    for _ in range(count):
        slide, stack = dice.randrange(0x40000, 0x50000) * 0x4000, {}
        while len(stack) < depth:
            address = dice.randrange(0, 0x800000, 4)
            if is_at_call(image, address, Role.RETURN) and (
                caller := image.function_at(address - 1)
            ):
                distance = address - caller.start
                stack[caller.start] = Address(
                    Role.RETURN, runtime=address + slide, function_offset=distance
                )
        yield slide, list(stack.values())


def test_three_unnamed_functions_place_a_real_dylib_and_rule_out_another():
    image, other = image_of(npm.binary(npm.IOS_DYLIB)), image_of(googletest("dsym")[1])
    for slide, stack in random_stacks(image, 3):
        verdict, placement = fit(image, stack)
        assert (verdict, placement.slide) == (Verdict.PROVEN, slide)
        assert fit(other, stack).verdict is Verdict.CONTRADICTED
        assert fit(image, stack[:2]).verdict < Verdict.PROVEN


def test_unwind_entries_of_a_real_library_end_where_the_next_begins():
    """LIEF gives some of them a size near 2**64."""
    image = image_of(npm.binary(npm.EXECUTORCH))
    assert image.function_at(0x35917C)[:2] == (0x35917C, 0x35934C)

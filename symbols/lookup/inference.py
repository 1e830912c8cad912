"""Inferring whether a stack with no build id came from a build, and where that was loaded."""

import re
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from symbols.binaries.demangle.names import demangle
from symbols.lookup.address import Address, Placement, Role, without_pac, without_thumb_bit
from symbols.lookup.call_sites import is_at_call
from symbols.lookup.image import Image

#: A stack proves a build with this many distinct functions: confirmed by name, or by place alone.
NAMED_NEEDED = 2
UNNAMED_NEEDED = 3

WORD = re.compile(r"[^\W\d]\w*")
#: Arguments, template arguments, "[abi:v160006]" and Rust's "::h0123456789abcdef".
DETAIL = re.compile(r"\([^()]*\)|<[^<>]*>|\[abi:\w+\]|::h[0-9a-f]{16}\b")
#: lldb's short forms of Swift names use words that the full forms do not.
SWIFT_SHORTHAND = frozenset({"specialized", "thunk", "deinit", "init"})


class Verdict(IntEnum):
    """How well a build fits a stack, from worst to best."""

    CONTRADICTED = 0
    #: Nothing contradicts it, but the stack does not tell where it was loaded.
    UNPLACED = 1
    #: Its place is known, but nothing confirms or contradicts it.
    UNTESTED = 2
    #: It fits in one place, as a wrong build might by chance.
    POSSIBLE = 3
    PROVEN = 4


class Fit(NamedTuple):
    verdict: Verdict
    placement: Placement


class Evidence(NamedTuple):
    """The function that one address confirms for a placement, if any."""

    function: int | None = None
    is_named: bool = False


def fit(image: Image, addresses: Iterable[Address]) -> Fit:
    """Judge a build by the addresses that a report gives in a module of its name."""
    distinct = list(dict.fromkeys(addresses))
    fits = []
    for slide in _slides(image, distinct):
        placement = Placement(image, slide)
        verdict = _judge(placement, distinct)
        if verdict is not Verdict.CONTRADICTED:
            fits.append(Fit(verdict, placement))
    if len(fits) == 1:
        return fits[0]
    return Fit(Verdict.UNPLACED if fits else Verdict.CONTRADICTED, Placement(image))


def names_agree(printed: str, names: Iterable[str]) -> bool:
    """Compare by words, because every tool prints arguments, templates and Swift in its own way."""
    printed_words = _words(printed)
    return bool(printed_words) and any(printed_words <= set(WORD.findall(name)) for name in names)


@lru_cache(maxsize=1024)
def _words(name: str) -> frozenset[str]:
    bare = name = demangle(name)
    for _ in range(32):  # from the innermost brackets outward
        bare, found = DETAIL.subn(" ", bare)
        if not found:
            break
    return frozenset(WORD.findall(bare)) - SWIFT_SHORTHAND or frozenset(WORD.findall(name))


def _slides(image: Image, addresses: Sequence[Address]) -> Iterable[int | None]:
    """List the slides worth trying."""
    if all(address.is_anchored for address in addresses):
        return [None]
    running = [
        (without_pac(address.runtime, image), address)
        for address in addresses
        if address.runtime is not None
    ]
    for runtime, address in running:
        if (virtual := Placement(image).virtual(address)) is not None:
            return [runtime - virtual]
    # A library is loaded on a page boundary, so a function keeps its place in the page.
    page_size = 16384 if (image.format, image.arch) == ("macho", "arm64") else 4096
    for runtime, address in running:
        if (start := _printed_start(image, runtime, address)) is not None:
            return [start - virtual for virtual in image.starts_like(start, page_size)]
    return [None]


def _judge(placement: Placement, addresses: Sequence[Address]) -> Verdict:
    is_placed = False
    confirmed, confirmed_by_name = set(), set()
    for address in addresses:
        virtual = placement.virtual(address)
        if virtual is None:
            continue
        is_placed = True
        evidence = _examine(placement, address, virtual)
        if evidence is None:
            return Verdict.CONTRADICTED
        if evidence.function is not None:
            confirmed.add(evidence.function)
            if evidence.is_named:
                confirmed_by_name.add(evidence.function)

    if not is_placed:
        return Verdict.UNPLACED
    if not confirmed:
        return Verdict.UNTESTED
    if len(confirmed_by_name) >= NAMED_NEEDED:
        return Verdict.PROVEN
    # Without the code there is no call check, and addresses alone fit too many builds.
    if placement.image.has_code and len(confirmed) >= UNNAMED_NEEDED:
        return Verdict.PROVEN
    return Verdict.POSSIBLE


def _examine(placement: Placement, address: Address, virtual: int) -> Evidence | None:
    """Return None if the address cannot have come from this placement."""
    image = placement.image
    instruction = placement.instruction(virtual, address.role)
    at_call = is_at_call(image, virtual, address.role)
    if at_call is False or not image.is_code(instruction):
        return None
    function = image.function_at(instruction)
    if function is None:
        # Unwind tables may leave a function out, but the report's own tool found this one.
        is_hidden = image.arch == "arm" and not image.has_symbols
        return Evidence() if address.function_offset is None or is_hidden else None
    start = _printed_start(image, virtual, address)
    if start not in (None, function.start):
        return None
    is_named = bool(address.name and function.names)
    if is_named and not names_agree(address.name or "", map(demangle, function.names)):
        return None
    # With an unknown slide, so many places are tried that one of them is bound to be a call.
    is_confirmed = start is not None or (at_call and address.is_anchored)
    return Evidence(function.start, is_named) if is_confirmed else Evidence()


def _printed_start(image: Image, at: int, address: Address) -> int | None:
    """Return where the report says that the function around `at` starts."""
    distance = address.function_offset
    # After a call that never returns, a report shows the next function with an offset of 0.
    if distance is None or (distance == 0 and address.role is Role.RETURN):
        return None
    return without_thumb_bit(at - distance, image)

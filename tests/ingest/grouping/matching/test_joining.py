"""Which crashes with different signatures are one bug, on the evidence of their stacks."""

import json
from dataclasses import replace

import pytest

from ingest.crash import InlinedCall, Kind, Language, Platform, Termination
from ingest.grouping import Rules, sign, sign_stack
from ingest.grouping.matching import MAX_POSTINGS, Grouper, Outline, compare, outline_of
from tests.ingest.grouping.stacks import ABORT, crash, frame

CALLERS = [f"libapp.so`{name}" for name in ("load", "open", "play", "start")]
MEMCPY = "libc.so`memcpy"


def at(offset, build="b1", library="libvendor.so", **fields):
    return frame(f"{library}`{offset:#x}", build_id=build, **fields)


def named(function, offset=None, build="b1", **fields):
    return frame(f"libapp.so`{function}", image_offset=offset, build_id=build, **fields)


def phone(*frames, **fields):
    return crash(*frames, platform=Platform.ANDROID, **fields)


def aborted(*frames, message=None):
    return phone(*ABORT, *frames, signal="SIGABRT", message=message)


def desktop(*addresses, platform=Platform.LINUX):
    frames = [replace(at(address, None), image_offset=None) for address in addresses]
    return crash(*frames, *CALLERS[:2], platform=platform)


def outline(stack, rules=None):
    return outline_of(sign_stack(stack, rules))


def issues(*stacks, rules=None):
    grouper = Grouper()
    return [grouper.add(sign(each, rules).key, outline(each, rules)).issue for each in stacks]


def exception(*functions):
    frames = [frame(function, language=Language.JAVA) for function in functions]
    return phone(*frames, kind=Kind.EXCEPTION, exception="java.lang.IllegalStateException")


ONE_BUG = {
    "neighbouring instructions under one call": (
        phone(at(0x5010), at(0x9000), *CALLERS),
        phone(at(0x5040), at(0x9000), *CALLERS),
    ),
    "a copy without names": (
        phone(named("decode", 0x5010), named("load", 0x9000), *CALLERS[1:]),
        phone(at(0x5010, library="libapp.so"), at(0x9000, library="libapp.so"), *CALLERS[1:]),
    ),
    "a copy without the system's names": (
        phone(MEMCPY, named("decode"), *CALLERS),
        phone("libc.so`0x4410", named("decode"), *CALLERS),
    ),
    "a copy without the message": (
        aborted(named("decode", 0x5010), *CALLERS, message="bad header"),
        aborted(named("decode", 0x5010), *CALLERS),
    ),
    "a copy in which the allocator has no name": (
        aborted("libc.so`free", named("decode", 0x5010), *CALLERS),
        phone("libc.so`0x4410", named("decode", 0x5010), *CALLERS, signal="SIGABRT"),
    ),
    "unchanged code that another build moved": (
        phone(at(0x5010), at(0x9204), at(0x7118), *CALLERS),
        phone(at(0x5150, "b2"), at(0x9344, "b2"), at(0x7258, "b2"), *CALLERS),
    ),
    "unchanged code that moved, in reports without build ids": (
        phone(at(0x5010, None), at(0x9204, None), at(0x7118, None), *CALLERS),
        phone(at(0x5150, None), at(0x9344, None), at(0x7258, None), *CALLERS),
    ),
    "an inlined call's line, printed beside the function around it": (
        phone(named("peek", file="io.h", line=3), named("decode", file="a.cc", line=30), *CALLERS),
        phone(named("decode", build="b2", file="io.h", line=3), *CALLERS),
    ),
    "one graphics call into two makers' drivers": (
        phone("libGLES_mali.so`0x5010", "libGLESv2.so`glDrawArrays", *CALLERS),
        phone(MEMCPY, "libGLESv2_adreno.so`0x7730", *CALLERS),
    ),
    "one graphics call into two parts of a driver": (
        phone("libgsl.so`0x5010", "libGLESv2_adreno.so`0x6010", *CALLERS),
        phone("libGLESv2_adreno.so`0x7730", *CALLERS),
    ),
    "a stripped stack with one more wrapper": (
        phone(at(0x5010), at(0x9000), at(0xA000), at(0xB000), *CALLERS),
        phone(at(0x5010), at(0x9000), at(0xB000), *CALLERS),
    ),
    "a helper that one build inlined": (
        phone(named("peek", 0x100), named("decode", 0x5010), *CALLERS),
        phone(named("decode", 0x6000, "b2"), *CALLERS),
    ),
    "a copy without its inlined calls": (
        phone(named("decode", inlined=[InlinedCall("peek"), InlinedCall("parse")]), *CALLERS),
        phone(named("decode"), *CALLERS),
    ),
    "one check in two stripped builds": (
        aborted(at(0x5010), at(0x9000), message="[pool.cc:9] Check failed: size > 0"),
        aborted(at(0x6230, "b2"), at(0xB000, "b2"), message="[pool.cc:9] Check failed: size > 0"),
    ),
    "an excerpt that lacks its top": (
        phone(named("decode"), *CALLERS),
        phone(*CALLERS, starts_at_top=False),
    ),
    "a desktop library that was built again": (
        desktop(0xB7005010, 0xB7009204, 0xB7031118),
        desktop(0x7F005334, 0x7F009800, 0x7F033A40),
    ),
}

TWO_BUGS = {
    "two functions under one caller": (
        phone(named("decode"), *CALLERS),
        phone(named("encode"), *CALLERS),
    ),
    "a function and its caller in one build": (
        phone(named("peek", 0x100), named("decode", 0x5010), *CALLERS),
        phone(named("decode", 0x5080), *CALLERS),
    ),
    "two statements of one function": (
        phone(MEMCPY, named("decode", file="a.cc", line=10), *CALLERS),
        phone(named("decode", file="a.cc", line=20), *CALLERS),
    ),
    "two calls into the system": (
        phone(MEMCPY, named("decode"), *CALLERS),
        phone("libc.so`strlen", named("decode"), *CALLERS),
    ),
    "neighbouring functions whose starts are known": (
        phone(at(0x5010, function_start=0x5000), at(0x9000), *CALLERS),
        phone(at(0x5040, function_start=0x5030), at(0x9000), *CALLERS),
    ),
    "neighbouring instructions under two calls": (
        phone(at(0x5010), at(0x9000), *CALLERS),
        phone(at(0x5040), at(0x9060), *CALLERS),
    ),
    "two places in one stripped library": (
        phone(at(0x5010), at(0x9000), *CALLERS),
        phone(at(0x7730), at(0x9000), *CALLERS),
    ),
    "two places in a stripped library of unknown builds": (
        phone(at(0x5010, None), at(0x9000, None), *CALLERS),
        phone(at(0x5730, None), at(0x9400, None), *CALLERS),
    ),
    "two places in one build of a desktop library": (
        desktop(0xB7005010, 0xB7039204),
        desktop(0xB6006730, 0xB6039204),
    ),
    "unnamed code of two builds under one caller": (
        phone(at(0x5010), *CALLERS),
        phone(at(0x5150, "b2"), *CALLERS),
    ),
    "named and unnamed code under one caller": (
        phone(named("decode", 0x100), *CALLERS),
        phone(at(0x5150, "b2", "libapp.so"), *CALLERS),
    ),
    "two callers of a stripped library's own memcpy": (
        phone(at(0x5010), at(0x9000), at(0xC000), *CALLERS),
        phone(at(0x5010), at(0xA730), at(0xC000), *CALLERS),
    ),
    "two callers of a stripped library's way to abort": (
        aborted(at(0x1010), at(0x2020), at(0x3030), at(0x9000), *CALLERS),
        aborted(at(0x1010), at(0x2020), at(0x3030), at(0xA730), *CALLERS),
    ),
    "two callers of a function that aborts": (
        aborted(named("give_up"), named("decode"), *CALLERS),
        aborted(named("give_up"), named("encode"), *CALLERS),
    ),
    "two callers of a check in a header": (
        aborted(at(0x5010), *CALLERS, message="[span.h:9] Check failed: i < size"),
        aborted(at(0x7730), *CALLERS, message="[span.h:9] Check failed: i < size"),
    ),
    "two callers of a check in an accessor": (
        aborted("Pool::get", named("decode"), message="[pool.cc:9] Check failed: i < size"),
        aborted("Pool::get", named("encode"), message="[pool.cc:9] Check failed: i < size"),
    ),
    "two calls into one driver": (
        phone("libGLES_mali.so`0x5010", "libGLESv2.so`glDrawArrays", *CALLERS),
        phone("libGLES_mali.so`0x7730", "libGLESv2.so`glTexImage2D", *CALLERS),
    ),
    "two calls into two drivers": (
        phone("libGLES_mali.so`0x5010", "libGLESv2.so`glDrawArrays", *CALLERS),
        phone("libGLESv2_adreno.so`0x7730", "libGLESv2.so`glTexImage2D", *CALLERS),
    ),
    "two statements that call two drivers": (
        phone("libGLES_mali.so`0x5010", named("draw", 0x100), *CALLERS),
        phone("libGLESv2_adreno.so`0x7730", named("draw", 0x180), *CALLERS),
    ),
    "two drivers under the system's own drawing": (
        phone("libGLES_mali.so`0x5010", "libhwui.so`GrGLGpu::flush", *CALLERS),
        phone("libGLESv2_adreno.so`0x7730", "libhwui.so`GrGLGpu::flush", *CALLERS),
    ),
    "the drivers of a GPU and a DSP": (
        phone("libGLES_mali.so`0x5010", *CALLERS),
        phone("libcdsprpc.so`0x7730", *CALLERS),
    ),
    "unnamed code in backtraces that may be a phone's": (
        desktop(0xB7005010, 0xB7009204, 0xB7031118, platform=None),
        desktop(0x7F005334, 0x7F009800, 0x7F033A40, platform=None),
    ),
    "a driver and its caller": (
        phone("libGLES_mali.so`0x5010", *CALLERS),
        phone(*CALLERS),
    ),
    "two messages": (
        aborted(*CALLERS, message="bad header"),
        aborted(*CALLERS, message="no more room"),
    ),
    "an abort and a fault": (aborted(*CALLERS), phone(*CALLERS, signal="SIGSEGV")),
    "two signals": (
        phone(named("peek"), *CALLERS, signal="SIGFPE"),
        phone(*CALLERS, signal="SIGSEGV"),
    ),
    "a relay": (
        aborted("libc++.so`std::rethrow_exception", *CALLERS),
        aborted("libc++.so`std::rethrow_exception", *CALLERS, message="bad header"),
    ),
    "a hang and a crash": (phone(*CALLERS, kind=Kind.HANG), phone(*CALLERS)),
    "a kill and a crash": (
        phone(*CALLERS, termination=Termination(code=Termination.WATCHDOG)),
        phone(*CALLERS),
    ),
    "two errors of a sanitizer": (
        phone(*CALLERS, sanitizer_error="heap-use-after-free"),
        phone(*CALLERS, sanitizer_error="heap-buffer-overflow"),
    ),
    "two races with one access": (
        phone(*CALLERS, sanitizer_error="data race", racing_frames=[named("put")]),
        phone(*CALLERS, sanitizer_error="data race", racing_frames=[named("clear")]),
    ),
    "exceptions in a method and in its caller": (
        exception("com.acme.Cart.total", "com.acme.Cart.show", "com.acme.Shop.open"),
        exception("com.acme.Cart.show", "com.acme.Shop.open"),
    ),
}


@pytest.mark.parametrize("case", ONE_BUG)
def test_one_bug_is_joined_in_either_order(case):
    first, second = ONE_BUG[case]

    assert sign(first).key != sign(second).key
    assert issues(first, second) == issues(second, first) == [1, 1]


@pytest.mark.parametrize("case", TWO_BUGS)
def test_two_bugs_stay_apart_in_either_order(case):
    first, second = TWO_BUGS[case]

    assert issues(first, second) == issues(second, first) == [1, 2]


def test_what_a_projects_pattern_parts_is_not_joined_again():
    direct = phone(named("log_it"), *CALLERS)
    indirect = phone(named("log_it"), named("decode"), *CALLERS)

    assert issues(direct, indirect) == [1, 1]
    assert issues(direct, indirect, rules=Rules.extended(prefix="log_it")) == [1, 2]
    assert issues(direct, indirect, rules=Rules.extended(skip="log_it")) == [1, 2]


def test_a_copy_without_a_message_joins_neither_of_two_checks():
    checks = [aborted(*CALLERS, message=text) for text in ("bad header", "no more room")]

    assert issues(*checks, aborted(*CALLERS)) == [1, 2, 3]


def test_a_copy_without_a_message_does_not_bring_two_checks_together():
    checks = [aborted(*CALLERS, message=text) for text in ("bad header", "no more room")]

    assert issues(aborted(*CALLERS), *checks) == [1, 1, 2]


def test_the_place_of_a_copy_without_a_message_tells_which_check_it_is():
    header = aborted(named("decode", 0x5010), *CALLERS, message="bad header")
    room = aborted(named("decode", 0x5080), *CALLERS, message="no more room")

    assert issues(header, room, aborted(named("decode", 0x5080), *CALLERS)) == [1, 2, 2]


def test_an_excerpt_neither_chooses_between_two_bugs_nor_brings_them_together():
    bugs = TWO_BUGS["two functions under one caller"]
    excerpt = phone(*CALLERS, starts_at_top=False)

    assert issues(*bugs, excerpt) == [1, 2, 3]
    assert issues(excerpt, *bugs) == [1, 1, 2]


def test_only_one_callee_can_have_been_inlined_at_a_site():
    callees = [phone(named(name), *CALLERS) for name in ("peek", "poke", "skip")]

    assert issues(phone(*CALLERS), *callees) == [1, 1, 2, 3]


def test_joins_do_not_chain():
    first, second, third = (phone(at(0x5000 + 200 * n), at(0x9000), *CALLERS) for n in range(3))

    assert issues(second, third) == [1, 1]
    assert issues(first, second, third) == [1, 1, 2]


def test_an_issue_takes_more_signatures_than_a_term_leads_to():
    stacks = [phone(at(0x5000 + 4 * n), at(0x9000), *CALLERS) for n in range(MAX_POSTINGS + 5)]

    assert set(issues(*stacks)) == {1}


@pytest.mark.parametrize(
    ("case", "is_strong"),
    [
        ("a copy without the message", True),
        ("one check in two stripped builds", True),
        ("neighbouring instructions under one call", False),
        ("a helper that one build inlined", False),
        ("an excerpt that lacks its top", False),
        ("one graphics call into two makers' drivers", False),
        ("a desktop library that was built again", False),
    ],
)
def test_only_the_very_same_place_is_strong_evidence(case, is_strong):
    assert compare(*map(outline, ONE_BUG[case])).is_strong is is_strong


def test_a_refusal_still_aligns_the_frames_and_says_why():
    likeness = compare(*map(outline, TWO_BUGS["an abort and a fault"]))

    assert likeness.pairs == ((1, 0), (2, 1), (3, 2), (4, 3))
    assert likeness.reason == "The process died in different ways. The stacks share 4 calls."
    assert likeness.is_worth_suggesting


@pytest.mark.parametrize("case", ONE_BUG)
def test_an_outline_survives_being_stored(case):
    stored = outline(ONE_BUG[case][0])

    assert Outline.unpack(json.loads(json.dumps(stored.pack()))) == stored

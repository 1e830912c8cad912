"""One bug has one signature, whether an SDK, a minidump or the OS's own report tells of it."""

from dataclasses import replace

import pytest

from ingest.crash import Addressing, Trust
from ingest.grouping import sign
from ingest.index.similar import is_similar
from tests.ingest.formats.samples import only
from tests.ingest.grouping.stacks import crash, frame, key, likeness
from tests.support import crashy
from tests.support.crashes import add_build, tombstone
from tests.support.crashes import crash as store
from tests.support.sentry_events import (
    LIBC,
    LIBC_LOAD,
    LIBRARY,
    LOAD,
    bare,
    enveloped,
    event,
    exception,
    macho,
    ndk,
    stack,
)

APP_FRAMES = ["libapp.so`give_up", "libapp.so`decode", "libapp.so`play"]


def found(spec, trust):
    return frame(spec, trust=trust)


@pytest.mark.parametrize("has_build", [False, True])
def test_an_event_and_a_tombstone_of_a_segfault_are_one_issue(project, has_build):
    if has_build:
        add_build(crashy.UNSTRIPPED)
    top, *callers = (LOAD + pc for pc in crashy.PCS)
    unadjusted = ndk(top, *(address + 4 for address in callers), adjustment=None)

    reports = [crashy.tombstone(), enveloped(ndk()), enveloped(unadjusted)]

    assert len({store(project, report).issue_id for report in reports}) == 1


@pytest.mark.parametrize("has_build", [False, True])
def test_an_event_and_a_tombstone_of_an_abort_are_one_issue(project, has_build):
    if has_build:
        add_build(crashy.UNSTRIPPED)
    lines = [f"{pc:016x}  {LIBRARY} (BuildId: {crashy.BUILD_ID})" for pc in crashy.PCS]
    pasted = tombstone(f"{0x100:016x}  {LIBC} (abort+164)", *lines, signal="6 (SIGABRT)")
    sent = ndk(LIBC_LOAD + 0x100, *(LOAD + pc for pc in crashy.PCS), signal="SIGABRT")

    assert store(project, pasted).issue_id == store(project, enveloped(sent)).issue_id


def test_an_abort_in_an_unnamed_libc_keeps_the_caller_of_its_helper():
    unnamed = ["libc.so.6`0x10", "libc.so.6`0x20"]

    assert key(*unnamed, *APP_FRAMES, signal="SIGABRT") == key("libc.so`abort", *APP_FRAMES)
    assert key(*unnamed, *APP_FRAMES, signal="SIGABRT") != key(
        *unnamed, *APP_FRAMES[::2], signal="SIGABRT"
    )


@pytest.mark.parametrize(
    ("richer", "poorer"),
    [
        (
            crash("libc.so`abort", "libc.so`__assert2", *APP_FRAMES, message="size > 0 failed"),
            crash("libc.so`0x10", "libc.so`0x20", *APP_FRAMES, signal="SIGABRT"),
        ),
        (
            crash("libobjc.A.dylib`objc_msgSend", *APP_FRAMES),
            crash("libobjc.A.dylib`0x10", *APP_FRAMES),
        ),
    ],
    ids=["message", "name"],
)
def test_a_copy_that_lacks_what_the_other_is_signed_by_is_similar(richer, poorer):
    assert is_similar(likeness(richer, poorer))


def apple(*specs, **fields):
    return crash(*specs, addressing=Addressing.LOADED, **fields)


def cocoa(type, value, mechanism, *libraries):
    """Today's SDK names no frame. The app's get the names that its dSYM would give."""
    paths = [f"/usr/lib/{name}" for name in libraries]
    images = [macho(path, (number + 1) << 24) for number, path in enumerate(paths)]
    addresses = [int(image["image_addr"], 16) + 8 for image in images]
    error = exception(type, stack(*addresses), mechanism=mechanism, value=value)
    sent = only(bare(event("cocoa", error, images=images)))
    return replace(sent, frames=[*sent.frames, frame("Shop`total"), frame("Shop`pay")])


OWN = ["Shop`total", "Shop`pay"]
KILL = ["libsystem_kernel.dylib`__pthread_kill", "libsystem_c.dylib`abort"]


@pytest.mark.parametrize(
    ("sent", "report"),
    [
        (cocoa("EXC_BAD_ACCESS", "x > y", "mach"), apple(*OWN, signal="SIGSEGV")),
        (
            cocoa(
                "SIGABRT",
                "Signal 6, Code 0",
                "signal",
                "libsystem_kernel.dylib",
                "libsystem_c.dylib",
            ),
            apple(*KILL, *OWN, signal="SIGABRT"),
        ),
        (
            cocoa(
                "EXC_BREAKPOINT",
                "Shop/A.swift:3: Fatal error: No ink",
                "mach",
                "libswiftCore.dylib",
            ),
            apple(
                "libswiftCore.dylib`_assertionFailure(_:_:file:line:flags:)",
                *OWN,
                signal="SIGTRAP",
                message="Shop/A.swift:3: Fatal error: No ink",
            ),
        ),
        (
            cocoa(
                "NSRangeException",
                "index 3 beyond bounds",
                "nsexception",
                "CoreFoundation",
                "libobjc.A.dylib",
                "CoreFoundation",
            ),
            apple(
                *KILL,
                signal="SIGABRT",
                message="index 5 beyond bounds",
                exception_frames=[
                    frame("CoreFoundation`__exceptionPreprocess"),
                    frame("libobjc.A.dylib`objc_exception_throw"),
                    frame("CoreFoundation`-[__NSArrayI objectAtIndex:]"),
                    *map(frame, OWN),
                ],
            ),
        ),
    ],
    ids=["fault", "abort", "swift", "nsexception"],
)
def test_a_cocoa_event_signs_as_apple_s_report(sent, report):
    assert sign(sent).key == sign(report).key


def test_scanned_frames_stay_out_where_better_ones_exist():
    top = found("libapp.so`0x100", Trust.CONTEXT)

    signature = sign(crash(top, found("libapp.so`stale", Trust.SCAN)))

    assert signature.key == key(top, found("libapp.so`other", Trust.SCAN)) == key(top)
    assert "scan" in signature.decisions[1].reason


def test_a_scanned_frame_counts_if_unwinding_went_on_from_it():
    frames = [
        found("libc.so`0x10", Trust.CONTEXT),
        found("libapp.so`give_up", Trust.SCAN),
        found("libapp.so`decode", Trust.CFI),
    ]

    assert key(*frames, signal="SIGABRT") == key("libc.so`abort", *APP_FRAMES)


def test_scanned_frames_count_where_there_are_no_others():
    top = found("libc.so`0x10", Trust.CONTEXT)

    assert key(top, found("libapp.so`load", Trust.SCAN)) != key(
        top, found("libapp.so`save", Trust.SCAN)
    )

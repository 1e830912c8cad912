"""Catching a reader that took a few lines of another tool's stack for its own.

Several readers accept a stack with no heading, since people paste such. Many tools number their
frames alike, and a line that fits by chance would become an issue with a confident, wrong title.
"""

import re
from dataclasses import dataclass, field

from ingest.crash import Crash, Frame, FrameStatus
from ingest.formats.fields.frames import HEX
from ingest.formats.fields.partial import mark_partial
from ingest.formats.unwrap import Document

#: These may be read from frames alone.
LENIENT_FORMATS = ("xcode", "ndk-stack", "apple", "bugsnag", "sentry", "gdb")
# #3 0x55d1c0ffee00 ...     3: 0xf50bdf ...     3   Example App   0x0000000102268e70 ...
NUMBERED_LINE = re.compile(rf"#?(?P<number>\d{{1,5}}+)[:#]?\s.{{0,200}}?\b0x(?P<address>{HEX})")
NOT_A_FUNCTION = re.compile(
    # e7e46840     0x0539000047a8 ...     +0xacf4c     = 1     ??:?
    r"^(?:(?=[a-f]*+\d)[0-9a-f]{8,16}+\b|0x|\d++$|\+\w|[=?/])"
    # draw src/pen.cc:12     libink.so+0x1c     draw https://example.com     draw libink.so
    r"|(?::\d++|\+0x[0-9a-f]++\)?|\.(?:so[.\d]*+|cc|cpp))$| https?://|(?<!\S)\(?/\w++/\S*+$"
    # draw src/pen.cc:12 and more       but not "(lambda at src/pen.cc:12:3)"
    r"|(?<! at) [\w/.+-]{1,300}+:\d++(?::\d++)? "
    # ... can not provide additional info.
    r"|[a-z]{2} [a-z]++[.!]$"
)
# e7e46840     libink.so+0x1c
NOT_A_MODULE = re.compile(r"^(?=[a-f]*+\d)[0-9a-f]{8,16}+$|\+0x[0-9a-f]|^0x")
#: A stack is not understood if this share of its lines is not.
TOO_MANY = 1 / 3
NOTE = "The stack is in a layout that is not understood, so its frames are left out."


@dataclass(slots=True)
class _Listing:
    """Lines with an address each, numbered one after the other."""

    last_number: int
    addresses: list[int] = field(default_factory=list)
    unread: int = 0


def without_misreads(crashes: list[Crash], document: Document) -> list[Crash]:
    """Drop the stacks that were not understood, and the crashes that had nothing else."""
    doubtful = [crash for crash in crashes if _may_be_misread(crash)]
    if not doubtful:
        return crashes
    unread = _unread_lines_by_address(document)
    dropped = set()
    for crash in doubtful:
        if _names_a_place(crash) and _is_understood(crash.frames, unread):
            _forget_false_names(crash.frames)
        elif _states_a_fault(crash):
            crash.frames, crash.threads = [], []
            mark_partial(crash, NOTE)
        else:
            dropped.add(id(crash))
    return [crash for crash in crashes if id(crash) not in dropped]


def _may_be_misread(crash: Crash) -> bool:
    is_apples_own = crash.format == "apple" and crash.os_build
    return bool(crash.frames) and crash.format in LENIENT_FORMATS and not is_apples_own


def _states_a_fault(crash: Crash) -> bool:
    """A sentence that starts with a signal's name passes for Bugsnag's or Sentry's heading."""
    is_stated = bool(crash.signal or crash.exception or crash.exception_frames)
    return is_stated and crash.format not in ("bugsnag", "sentry")


def _unread_lines_by_address(document: Document) -> dict[int, int]:
    """For each frame's address, count the lines of its stack that no reader took."""
    listings: list[_Listing] = []
    for line in document.lines:
        if not (line.text and (match := NUMBERED_LINE.match(line.text))):
            continue
        number = int(match["number"])
        if not listings or number != listings[-1].last_number + 1:
            listings.append(_Listing(number))
        listing = listings[-1]
        listing.last_number = number
        if line.is_read:
            listing.addresses.append(int(match["address"], 16))
        else:
            listing.unread += 1
    return {address: listing.unread for listing in listings for address in listing.addresses}


def _names_a_place(crash: Crash) -> bool:
    if crash.format == "ndk-stack":  # Chromium and LLVM print "#0 0x55d1c0ffee00 <unknown>" too.
        return any(frame.module for frame in crash.frames)
    return any(
        frame.address is not None or frame.raw_function or frame.module for frame in crash.frames
    )


def _is_understood(frames: list[Frame], unread: dict[int, int]) -> bool:
    skipped = max(unread.get(frame.address, 0) if frame.address else 0 for frame in frames)
    garbled = sum(map(_is_garbled, frames))
    return skipped + garbled < (skipped + len(frames)) * TOO_MANY


def _is_garbled(frame: Frame) -> bool:
    return _has_false_name(frame) or bool(NOT_A_MODULE.search(frame.module or ""))


def _has_false_name(frame: Frame) -> bool:
    return bool(NOT_A_FUNCTION.search(frame.function or ""))


def _forget_false_names(frames: list[Frame]) -> None:
    for frame in filter(_has_false_name, frames):
        frame.function, frame.status = None, FrameStatus.UNKNOWN

"""The frames pane of Android Studio's native debugger, as it is copied."""

import re
from collections.abc import Iterator
from itertools import groupby

from ingest.crash import Addressing, Crash, Frame
from ingest.formats.android.header import new_crash
from ingest.formats.fields.frames import name_frame
from ingest.formats.unwrap import Document

#: How a frame ends.
LINE_MARKERS = (re.compile(r"0x[0-9a-f]{16}\n"), re.compile(r":\d++\n"))

# abort 0x00000000f1d90700     [Inlined] ink::Pen::draw(int) pen.cpp:17
FRAME = re.compile(
    r"(?P<inlined>\[[Ii]nlined\] )?(?:::)?(?P<function>[\w~<(]\S*+|\S.*[>)](?: const)?) "
    r"(?:0x(?P<address>[0-9a-f]{16})|(?P<file>[\w.+-]++):(?P<line>\d{1,9}))$"
)
# SIGSEGV (signal SIGSEGV: invalid address (fault address: 0x18))
SIGNAL = re.compile(r"\(signal (?P<name>SIG[A-Z]{2,6}+)\b")
FAULT_ADDRESS = re.compile(r"\(fault address: 0x(?P<address>[0-9a-f]{1,16}+)\)")
#: CLion copies frames in the same form, so only one of Android's own functions shows the OS.
ANDROID_FUNCTIONS = (
    "art_",
    "art::",
    "android::",
    "Java_",
    "__start_thread",
    "__libc_init",
    "__assert2",
)
#: Fewer lines of this form may be anything.
MIN_FRAMES = 3


def read(document: Document) -> Iterator[Crash]:
    texts = [line.text for line in document.unread()]
    stacks = []
    for _, run in groupby(map(FRAME.match, texts), key=bool):
        frames = [_frame(match) for match in run if match]
        if _is_stack(frames):
            stacks.append(frames)
    for frames in stacks:
        crash = new_crash("android-studio")
        crash.addressing, crash.frames = Addressing.LOADED, frames
        if len(stacks) == 1:
            _set_signal(crash, texts)
        yield crash


def _frame(match: re.Match[str]) -> Frame:
    frame = Frame(file=match["file"], is_inlined=bool(match["inlined"]))
    if match["address"]:
        frame.address = int(match["address"], 16)
    else:
        frame.line = int(match["line"]) or None
    return name_frame(frame, match["function"])


def _is_stack(frames: list[Frame]) -> bool:
    is_android = any((frame.function or "").startswith(ANDROID_FUNCTIONS) for frame in frames)
    return len(frames) >= MIN_FRAMES and is_android


def _set_signal(crash: Crash, texts: list[str]) -> None:
    """Take the signal from the variables pane, which people copy beside the frames."""
    if signal := next(filter(None, map(SIGNAL.search, texts)), None):
        crash.signal = signal["name"]
        if fault := FAULT_ADDRESS.search(signal.string):
            crash.fault_address = int(fault["address"], 16)

"""A race as Xcode's issue navigator copies it, with frames in the layout of Xcode's debugger."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ingest.crash import Addressing, Crash, Platform, Thread
from ingest.formats.apple.lldb.lines import parse_frame
from ingest.formats.sanitizers.to_crash import FORMAT
from ingest.formats.unwrap import Document

MARKERS = (" by thread ",)

# Write of size 1 by thread 10     Mutating access by thread 4     Heap block allocated by thread 5
HEADING = re.compile(
    r"(?:(?P<access>(?:Atomic )?(?:[Rr]ead|[Ww]rite) of size \d++"
    r"|(?P<swift>(?:Modifying|Mutating|Read-only) access))|Heap block allocated) by thread \d++$"
)


def read(document: Document) -> Iterator[Crash]:
    if not document.has_any(MARKERS):
        return
    crashes: list[Crash] = []
    for heading, stack in _stacks(document):
        if heading["access"] and (not crashes or crashes[-1].heap_stacks):
            error = "Swift access race" if heading["swift"] else "data race"
            crash = Crash(FORMAT, Addressing.LOADED, frames=stack.frames, message=heading[0])
            crash.sanitizer_error, crash.platform = error, Platform.APPLE
            crashes.append(crash)
        elif crashes:
            crashes[-1].heap_stacks.append(stack)
            if heading["access"]:
                crashes[-1].racing_frames = stack.frames
    yield from crashes


def _stacks(document: Document) -> list[tuple[re.Match[str], Thread]]:
    """Take each heading that has frames right below it, and those frames."""
    stacks = []
    stack = None
    for above, line in pairwise(line for line in document.unread() if line.text):
        if heading := HEADING.match(above.text):
            stack = Thread(above.text[0].lower() + above.text[1:], [])
            stacks.append((heading, stack))
        if stack and (numbered := parse_frame(line.text)):
            stack.frames.append(numbered[1])
            above.is_read = line.is_read = True
        else:
            stack = None
    return [(heading, stack) for heading, stack in stacks if stack.frames]

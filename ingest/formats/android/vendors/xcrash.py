"""xCrash names itself in the header, and lists build ids apart from the frames."""

import re

from ingest.formats.android.draft import Draft
from ingest.formats.fields.frames import hex_id

#: An alternative of `line_patterns.OPENING`.
# /data/app/lib/libxcrash.so (BuildId: 6e2171e5f2b7. FileSize: 84520.
BUILD_ID = r"(?P<path>/\S++) \(BuildId: (?P<build_id>[0-9a-f]++)\."


def matches(draft: Draft) -> bool:
    return "Tombstone maker" in draft.header


def take_build_id(draft: Draft, match: re.Match[str]) -> None:
    draft.build_ids[match["path"]] = hex_id(match["build_id"])


def add_build_ids(draft: Draft) -> None:
    """Give each frame the id that was listed for its library."""
    if not draft.build_ids:
        return
    stacks = [draft.crash.frames, *(thread.frames for thread in draft.crash.threads)]
    for stack in stacks:
        for frame in stack:
            frame.build_id = frame.build_id or draft.build_ids.get(frame.path or "")

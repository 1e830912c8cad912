"""OpenHarmony numbers its frames as Android does, but is another OS, whose dumps are not read."""

import re

from ingest.formats.android.draft import Draft
from ingest.formats.other_tools import OPENHARMONY

_OWN_TEXT = re.compile(OPENHARMONY)


def matches(draft: Draft) -> bool:
    texts = [draft.header.get("summary", ""), *(frame.path or "" for frame in draft.crash.frames)]
    return any(map(_OWN_TEXT.search, texts))

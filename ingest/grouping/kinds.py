"""What exceptions, hangs and terminations for memory add to a signature, and how they are titled.

The kind is in each of their keys, so none shares an issue with a crash of another kind.
"""

from typing import NamedTuple

from ingest.crash import Crash, Kind, Language
from ingest.grouping import titles
from ingest.grouping.parts import By, Walk
from ingest.grouping.text import messages
from ingest.grouping.text.managed_names import without_package

#: R8 and Dart's obfuscator give a class a name of at most this length, and another in each build.
MAX_GENERATED_NAME = 3
MEMORY_SUMMARY = (
    "The system leaves no stack when it ends an app, so all such crashes are one issue."
)
MEMORY_TITLE = "Terminated by the system, probably for using too much memory"


class Heading(NamedTuple):
    """What counts besides the frames."""

    #: The kind, and an exception's type.
    label: str
    message: str
    title: str
    reason: str


def heading_of(crash: Crash, walk: Walk) -> Heading:
    if crash.kind is Kind.MEMORY:
        reason = "Only the kind of crash counts."
        return Heading(crash.kind, "", MEMORY_TITLE, reason)
    if crash.kind is Kind.HANG:
        reason = "The app hung, which is kept apart from a crash in the same place."
        return Heading(crash.kind, "", titles.kind_title(walk, "Hang", ""), reason)

    name = crash.exception or "Exception"
    message = "" if _frames_suffice(walk) else messages.masked(crash.message)
    title = titles.kind_title(walk, without_package(name), message)
    if len(name.rpartition(".")[2]) <= MAX_GENERATED_NAME:
        return Heading(crash.kind, message, title, "The exception's type is obfuscated.")
    return Heading(f"{crash.kind} {name}", message, title, f"The exception's type counts: {name}.")


def _frames_suffice(walk: Walk) -> bool:
    """A message often holds the user's data, so it counts only where the frames say too little."""
    for part in walk.parts:
        if part.by is By.PLACE and part.call.frame.language is Language.JAVASCRIPT:
            return False
    return walk.is_specific

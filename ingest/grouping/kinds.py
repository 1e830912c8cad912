"""What exceptions, hangs and kills by the system add to a signature, and how they are titled.

The kind is in each of their keys, so none shares an issue with a crash of another kind.
"""

from typing import NamedTuple

from ingest.crash import Crash, Kind, Language
from ingest.grouping import titles
from ingest.grouping.hangs import idle_call, waits_for_events
from ingest.grouping.kills import WATCHDOG, Kill, kill_of
from ingest.grouping.memory import circumstances, memory_label
from ingest.grouping.parts import By, Walk
from ingest.grouping.text.gists import NO_GIST, Gist, gist_of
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
    message: Gist
    title: str
    reason: str
    #: Set where no frame counts.
    summary: str = ""
    #: The label alone tells one bug.
    is_specific: bool = False


def termination_label(crash: Crash) -> str:
    """Return all that a signature takes from the system's reason for ending the app."""
    if crash.kind is Kind.MEMORY and crash.termination:
        return f"{crash.kind} {memory_label(crash, crash.termination)}"
    kill = kill_of(crash)
    return f"killed {kill.name}" if kill else ""


def heading_of(crash: Crash, walk: Walk) -> Heading:
    if kill := kill_of(crash):
        return _heading_of_kill(termination_label(crash), kill, walk)
    if crash.kind is Kind.MEMORY:
        return _heading_of_memory(crash)
    if crash.kind is Kind.HANG:
        return _heading_of_hang(walk)

    name = crash.exception or "Exception"
    message = NO_GIST if _frames_suffice(walk) else gist_of(crash.message)
    title = titles.kind_title(walk, without_package(name), message.text)
    if len(name.rpartition(".")[2]) <= MAX_GENERATED_NAME:
        return Heading(crash.kind, message, title, "The exception's type is obfuscated.")
    return Heading(f"{crash.kind} {name}", message, title, f"The exception's type counts: {name}.")


def _heading_of_hang(walk: Walk) -> Heading:
    reason = "The app hung, which is kept apart from a crash in the same place."
    if not walk.parts and idle_call(walk.calls):
        summary = "Grouped by the idle main thread, which does not show what held it up."
        title = "Hang with the main thread idle"
        return Heading(f"{Kind.HANG} idle", NO_GIST, title, reason, summary)
    return Heading(Kind.HANG, NO_GIST, titles.kind_title(walk, "Hang", ""), reason)


def _heading_of_kill(label: str, kill: Kill, walk: Walk) -> Heading:
    reason = "The system killed the app, and its reason counts."
    if walk.parts:
        return Heading(label, NO_GIST, titles.kind_title(walk, kill.title, ""), reason)
    title = kill.title
    if kill is WATCHDOG:
        title += " with the main thread idle" if waits_for_events(walk.calls) else " with no stack"
    summary = "Grouped by the system's reason for the kill, since no frame shows its cause."
    return Heading(label, NO_GIST, title, reason, summary, kill.is_specific)


def _heading_of_memory(crash: Crash) -> Heading:
    if not crash.termination:
        reason = "Only the kind of crash counts."
        return Heading(crash.kind, NO_GIST, MEMORY_TITLE, reason, MEMORY_SUMMARY)
    return Heading(
        label=termination_label(crash),
        message=NO_GIST,
        title=f"Killed{circumstances(crash.termination)}",
        reason="The system's reason counts, with the process and whether it was in the foreground.",
        summary="Grouped by the system's reason for the kill, which does not say what used memory.",
    )


def _frames_suffice(walk: Walk) -> bool:
    """A message often holds the user's data, so it counts only where the frames say too little."""
    for part in walk.parts:
        if part.by is By.PLACE and part.call.frame.language is Language.JAVASCRIPT:
            return False
    return walk.is_specific

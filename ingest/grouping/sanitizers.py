"""What an error that a sanitizer found adds to a signature, and how it is titled."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from ingest.crash import SANITIZER_SIGNALS, Crash
from ingest.grouping import titles
from ingest.grouping.calls import calls_of
from ingest.grouping.parts import Walk
from ingest.grouping.rules import Rules
from ingest.grouping.text.messages import masked
from ingest.grouping.text.paths import file_name
from ingest.grouping.walk import walk_access


class Access(NamedTuple):
    """A stack that made the error. A race has two."""

    #: What of it goes into the key, and what into the title. Either may be empty.
    key: list[str]
    name: str
    walk: Walk


def as_signal(crash: Crash) -> Crash:
    """Return a signal that a sanitizer caught as it would be reported with no sanitizer."""
    signal = SANITIZER_SIGNALS.get(crash.sanitizer_error or "")
    if not signal:
        return crash
    # What stands above the sanitizer's own line is the program's, such as a failed assertion.
    has_own_words = signal == "SIGABRT" and "Sanitizer" not in masked(crash.message)
    message = crash.message if has_own_words else None
    return replace(
        crash, signal=signal, exception=None, code=None, message=message, sanitizer_error=None
    )


def accesses_of(crash: Crash, rules: Rules) -> list[Access]:
    """Return the access that the sanitizer stopped at, then any that it raced with."""
    accesses = [_access(crash, rules)]
    if crash.racing_frames:
        accesses.append(_access(replace(crash, frames=crash.racing_frames), rules))
    return accesses


def key_lines(accesses: Iterable[Access]) -> list[str]:
    """Chance decides which side of a race comes second, so the order does not count."""
    return sorted({" ".join(access.key) for access in accesses})


def title(error: str, accesses: list[Access]) -> str:
    names = " and ".join(sorted({access.name for access in accesses if access.name}))
    if accesses[0].walk.is_fragment and names:
        names = f"code called by {names}"
    return f"{error} in {names}"[: titles.MAX_TITLE] if names else error


def summary(accesses: list[Access], *, is_weak: bool) -> str:
    first = accesses[0]
    if accesses[1:] and not is_weak:
        return "Grouped by the two accesses that raced, whichever of them came first."
    if first.name and not first.walk.parts:
        return f"Grouped by the error and its place, {first.name}, since the report has no stack."
    return titles.summary(first.walk, has_message=False, is_weak=is_weak)


def _access(crash: Crash, rules: Rules) -> Access:
    walk = walk_access(calls_of(crash, rules))
    walk.is_fragment = not crash.starts_at_top
    top = crash.frames[0] if crash.frames else None
    if top and top.file and not (walk.is_specific or top.function):
        # UBSan prints no stack unless it is asked to.
        place = f"{file_name(top.file)[: titles.MAX_NAME]}:{top.line or 0}"
        reasons = {0: "has no function, so its file and line stand in for one"}
        return Access([place], place, Walk(walk.calls, is_specific=True, reasons=reasons))
    name = "" if all(part.is_machinery for part in walk.parts) else titles.own_place(walk)
    return Access([part.text for part in walk.parts], name, walk)

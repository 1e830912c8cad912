"""Making one crash of the several traces that it leaves in a file.

A log has libc's one-line notice, perhaps a game engine's own dump, and then the tombstone. A
bugreport adds the tombstone's file and its protobuf twin. A paste from Xcode has the console's
exception beside the debugger's stack.
"""

from collections.abc import Iterable
from dataclasses import fields
from datetime import datetime, timedelta
from operator import attrgetter

from ingest.crash import Crash, Platform
from ingest.formats.fields.frames import name_frame

#: Dumping a large process takes seconds.
SAME_MOMENT = timedelta(seconds=60)
#: An excerpt that differs from a report in one of these belongs to another crash.
TELLING_FACTS = ("platform", "signal", "exception", "fault_address", "pid", "tid", "identity")
#: These describe one copy's own stack, or go with another field.
NOT_SHARED = {"frames", "starts_at_top", "partial", "notes", "year_is_known"}
SHARED_FACTS = [field.name for field in fields(Crash) if field.name not in NOT_SHARED]
UNSTATED: tuple[object, ...] = (None, [], {})


def merge_copies(crashes: list[Crash]) -> list[Crash]:
    """Return one crash for each occurrence, in the order of the file."""
    return _absorb_excerpts(_merge_same_process(crashes)) if len(crashes) > 1 else crashes


def _merge_same_process(crashes: list[Crash]) -> list[Crash]:
    merged: list[Crash] = []
    latest: dict[object, int] = {}
    for crash in crashes:
        keys = _keys(crash)
        known = (latest[key] for key in keys if key in latest)
        position = next((p for p in known if _is_same(merged[p], crash)), len(merged))
        if position == len(merged):
            merged.append(crash)
        else:
            poorer, richer = sorted((crash, merged[position]), key=_richness)
            merged[position] = _fill_in(richer, poorer)
        latest.update(dict.fromkeys(keys, position))
    return merged


def _keys(crash: Crash) -> list[object]:
    keys: list[object] = [crash.identity] if crash.identity else []
    if crash.tid and crash.pid != 0:
        keys.append((crash.tid, None))
    elif crash.pid and crash.occurred_at:
        keys.append((crash.pid, crash.process))
    return keys


def _is_same(first: Crash, second: Crash) -> bool:
    if first.identity and first.identity == second.identity:
        return True
    if _differ(first, second, ("pid", "signal", "os_build")):
        return False
    if first.identity and second.identity and first.format == second.format != "unity":
        # Unity alone writes a crash twice at different times. A vendor may repeat the pid line.
        return first.platform is Platform.ANDROID and first.occurred_at == second.occurred_at
    if first.occurred_at and second.occurred_at:
        return _are_close(first.occurred_at, second.occurred_at)
    tops = {crash.frames[0].address for crash in (first, second) if crash.frames}
    return len(tops) < 2


def _are_close(first: datetime, second: datetime) -> bool:
    """Compare two times, of which a log's may lack the year or be in another zone."""
    if first.tzinfo and second.tzinfo and first.year == second.year:
        return abs(first - second) <= SAME_MOMENT
    first, second = (time.replace(year=2000, tzinfo=None) for time in (first, second))
    return abs(first - second) <= SAME_MOMENT


def _richness(crash: Crash) -> tuple[int, ...]:
    """Rank copies. A game engine's dump starts in its own signal handler."""
    is_from_system = crash.format not in ("unity", "signal")
    placed = sum(frame.module is not None for frame in crash.frames)
    return bool(crash.frames), is_from_system, placed, not crash.partial, len(crash.threads)


def _absorb_excerpts(crashes: list[Crash]) -> list[Crash]:
    """Fold each excerpt into the report beside it."""
    kept: list[Crash] = []
    for crash in crashes:
        while kept and _is_excerpt(kept[-1], of=crash):
            _fill_in(crash, kept.pop())
        if kept and _is_excerpt(crash, of=kept[-1]):
            _fill_in(kept[-1], crash)
        else:
            kept.append(crash)
    return kept


def _is_excerpt(crash: Crash, of: Crash) -> bool:
    if _differ(crash, of, TELLING_FACTS) or not _may_coincide(crash, of):
        return False
    if crash.frames:
        return _is_quoted(crash, of)
    if crash.exception_frames:
        return bool(of.frames) and not of.exception_frames and _may_follow_throw(of)
    return bool(of.frames or of.exception_frames) or not _differ(crash, of, ["message"])


def _may_coincide(first: Crash, second: Crash) -> bool:
    times = first.occurred_at, second.occurred_at
    return not (times[0] and times[1]) or _are_close(times[0], times[1])


def _is_quoted(crash: Crash, of: Crash) -> bool:
    """Tell whether a stack that names no process repeats the top of one that does."""
    if crash.pid is not None or crash.occurred_at or not of.pid:
        return False
    addresses = [frame.address for frame in crash.frames]
    return all(addresses) and addresses == [frame.address for frame in of.frames[: len(addresses)]]


def _may_follow_throw(crash: Crash) -> bool:
    return crash.exception != "EXC_BAD_ACCESS" and crash.signal not in ("SIGSEGV", "SIGBUS")


def _differ(first: Crash, second: Crash, facts: Iterable[str]) -> bool:
    pairs = ((getattr(first, fact), getattr(second, fact)) for fact in facts)
    return any(None not in pair and pair[0] != pair[1] for pair in pairs)


def _fill_in(crash: Crash, copy: Crash) -> Crash:
    """Give `crash` the facts that only its copy states."""
    if copy.format == "ips":  # a Translated Report's text may lack the incident id
        crash.identity = copy.identity or crash.identity
    for frame, twin in zip(crash.frames, copy.frames, strict=False):
        if twin.line and not frame.line and twin.address == frame.address:  # as from ndk-stack
            frame.file, frame.line, frame.inlined = twin.file, twin.line, twin.inlined
            name_frame(frame, frame.raw_function or twin.raw_function, twin.function)
    if crash.occurred_at is None:
        crash.year_is_known = copy.year_is_known
    for fact, value in zip(SHARED_FACTS, attrgetter(*SHARED_FACTS)(copy), strict=True):
        if value not in UNSTATED and getattr(crash, fact) in UNSTATED:
            setattr(crash, fact, value)
    return crash

"""Merging reports that name the same process or thread, and the same time."""

from typing import NamedTuple

from ingest.crash import Crash
from ingest.formats.copies import vendors
from ingest.formats.copies.compare import differ
from ingest.formats.copies.fill_in import Folds
from ingest.formats.fields.times import are_close


class Completeness(NamedTuple):
    """Ranks the copies of a crash. The greatest is kept, and filled in from the others."""

    has_frames: bool
    has_guest_stack: bool
    is_from_the_os: bool
    frames_with_module: int
    is_whole: bool
    other_threads: int


def merge_same_process(crashes: list[Crash], folds: Folds) -> list[Crash]:
    merged: list[Crash] = []
    # For each key, the position in `merged` of the last crash that had it.
    latest: dict[object, int] = {}
    for crash in crashes:
        keys = _keys(crash)
        candidates = [latest[key] for key in keys if key in latest]
        position = next((at for at in candidates if _is_same(merged[at], crash)), None)
        if position is None:
            position = len(merged)
            merged.append(crash)
        else:
            poorer, richer = sorted((crash, merged[position]), key=_completeness)
            folds.fold(poorer, into=richer)
            merged[position] = richer
        for key in keys:
            latest[key] = position
    return merged


def _keys(crash: Crash) -> list[object]:
    """Return the values of which two copies share at least one."""
    keys: list[object] = [crash.identity] if crash.identity else []
    if crash.tid and not vendors.is_from_play_console(crash):
        keys.append(("tid", crash.tid))
    elif crash.pid and crash.occurred_at:
        keys.append(("pid", crash.pid, crash.process))
    return keys


def _is_same(first: Crash, second: Crash) -> bool:
    if first.identity and first.identity == second.identity:
        return True
    if differ(first, second, ("kind", "pid", "signal", "os_build")):
        return False
    is_one_format = first.format == second.format
    if first.identity and second.identity and is_one_format and not vendors.is_unity_dump(first):
        return vendors.is_repeated_android_header(first, second)
    if first.occurred_at and second.occurred_at:
        return are_close(first.occurred_at, second.occurred_at)
    if first.frames and second.frames:
        return first.frames[0].address == second.frames[0].address
    return True


def _completeness(crash: Crash) -> Completeness:
    return Completeness(
        has_frames=bool(crash.frames),
        has_guest_stack=vendors.has_guest_stack(crash),
        is_from_the_os=not (vendors.is_unity_dump(crash) or vendors.is_libc_notice(crash)),
        frames_with_module=sum(frame.module is not None for frame in crash.frames),
        is_whole=not crash.partial,
        other_threads=len(crash.threads),
    )

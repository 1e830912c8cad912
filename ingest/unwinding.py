"""Turning a minidump's process into stacks, with the unwind data of a catalog's builds."""

from dataclasses import replace
from typing import NamedTuple

from ingest.crash import Crash, Frame, Thread, Trust
from ingest.formats.fields.frames import module_name
from ingest.formats.fields.partial import mark_partial
from ingest.formats.limits import ReportLimits
from ingest.formats.minidump.frames import frame_at
from ingest.grouping import is_system
from symbols.lookup.match import Catalog
from symbols.unwind.process import LoadedModule, Process
from symbols.unwind.walk import Walked, Walker

#: For the crashed thread, which every upload pays for, and for all the others together.
MAX_STEPS, MAX_OTHER_STEPS = 100_000, 400_000
MAX_THREADS = 500
MAX_NAMED_LIBRARIES = 5


class Unwound(NamedTuple):
    crash: Crash
    #: Ids of the builds that could change the crashed thread's stack, if more were known of them.
    lacked_builds: frozenset[str] = frozenset()


def unwind(
    crash: Crash,
    catalog: Catalog,
    *,
    all_threads: bool = False,
    max_frames: int = ReportLimits().max_frames,
) -> Unwound:
    """Walk a crash's dump, if it has one. Other threads are walked only with `all_threads`."""
    process = crash.dump
    if process is None:
        return Unwound(crash)
    crash = replace(crash, dump=None, notes=list(crash.notes))
    walker = Walker(process, catalog, MAX_STEPS)
    walked = walker.walk(process.crashed_thread, max_frames + 1)
    frames = _frames(crash, walked)[:max_frames]
    if _is_richer(frames, crash.frames):
        crash.frames, crash.starts_at_top = frames, True
        _note_shortcomings(crash, process, walked, walker)
    if all_threads and (threads := _other_threads(crash, process, catalog, max_frames)):
        crash.threads = threads
    return Unwound(crash, frozenset(walker.lacked_builds()))


def _frames(crash: Crash, walked: Walked) -> list[Frame]:
    frames = []
    for frame in walked.frames:
        base = frame.image.base if frame.image else 0
        frames.append(frame_at(crash, frame.address, frame.module, frame.trust, base))
    return frames


def _is_richer(walked: list[Frame], own: list[Frame]) -> bool:
    """The device has all libraries at hand, so an event's own stack wins a tie."""
    if all(frame.trust for frame in own):  # It has none but the dump's top frame.
        return True
    return sum(frame.trust is not Trust.SCAN for frame in walked) > len(own)


def _note_shortcomings(crash: Crash, process: Process, walked: Walked, walker: Walker) -> None:
    if len(walked.frames) > len(crash.frames):
        kept = len(crash.frames)
        mark_partial(crash, f"Only the top {kept:,} frames are kept (CRASHBOARD_MAX_FRAMES).")
    if not walked.is_finished:
        mark_partial(crash, "The stack took too long to walk, so its outer frames are missing.")
    if not walked.has_stack:
        note = "The dump holds none of the crashed thread's stack, so the callers are missing."
        if not (process.is_cut_off or process.is_abort):
            note += " This happens when the stack has overflowed."
        crash.notes.append(note)
        return
    names = []
    for module in [*(frame.module for frame in walked.frames), *walked.passed_over]:
        if module and _is_the_apps(module) and not walker.has_unwind_data(module):
            names.append(module_name(module.path))
    if names:
        crash.notes.append(
            f"Frames may be missing: there is no unwind data for {_listed(names)}. "
            "Upload the binary itself too, since a dSYM or a debug file usually has none."
        )


def _is_the_apps(module: LoadedModule) -> bool:
    is_file = "/" in module.path  # unlike the kernel's linux-vdso.so.1
    return is_file and not is_system(Frame(module=module_name(module.path), path=module.path))


def _listed(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    others = len(names) - MAX_NAMED_LIBRARIES
    return ", ".join(names[:MAX_NAMED_LIBRARIES]) + (f" and {others} more" if others > 0 else "")


def _other_threads(
    crash: Crash, process: Process, catalog: Catalog, max_frames: int
) -> list[Thread]:
    walker, threads = Walker(process, catalog, MAX_OTHER_STEPS), []
    is_finished = len(process.other_threads) <= MAX_THREADS
    for thread in process.other_threads[:MAX_THREADS]:
        walked = walker.walk(thread, max_frames)
        is_finished &= walked.is_finished
        threads.append(Thread(f"{thread.name or 'Thread'} ({thread.id})", _frames(crash, walked)))
    if not is_finished:
        crash.notes.append("The other threads are too many or too deep to be walked in full.")
    return threads

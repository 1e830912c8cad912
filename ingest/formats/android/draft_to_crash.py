"""Turning a finished draft into a crash, if its lines add up to one."""

from ingest.crash import Crash, Thread
from ingest.formats.android import crash_details
from ingest.formats.android.draft import CRASH_TAGS, Draft
from ingest.formats.android.header import apply_header
from ingest.formats.android.translation import use_guest
from ingest.formats.android.vendors import (
    bugly,
    crashlytics,
    grapheneos,
    ndk_stack,
    openharmony,
    play_console,
    unity,
    xcrash,
)
from ingest.formats.fields import log
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.identity import android_identity
from ingest.formats.fields.partial import mark_partial
from ingest.formats.fields.times import set_time

#: Prose quotes the start of a signal's line, but seldom as far as one of these.
SIGNAL_DETAILS = ("fault addr", " in tid ", ") at 0x")
#: The format of a report is that of the first vendor here that matches.
VENDORS = {
    "xcrash": xcrash.matches,
    "unity": unity.matches,
    "ndk-stack": ndk_stack.matches,
    "crashlytics": crashlytics.matches,
    "play": play_console.matches,
}


def to_crash(draft: Draft) -> Crash | None:
    draft.close_message()
    if not is_crash(draft):
        return None
    crash = draft.crash
    apply_header(crash, draft.header)
    crash.app_version = crash.app_version or grapheneos.version_code(draft)
    if not crash.occurred_at and draft.stamp:
        set_time(crash, draft.stamp.time)
    if "pid" in draft.header:
        crash.identity = android_identity(crash)
    crash.format = _format(draft)
    if crash.format == "play" or draft.header.keys() == {"backtrace"}:
        crash.message = crash.message or draft.title_message
    _complete_frames(draft)
    _add_log(draft)
    crash.log += crash_details.printed_details(draft.details)
    if draft.guest:
        draft.guest.arch = architecture(draft.header.get("Guest architecture"))
        use_guest(crash, draft.guest)
    return crash


def is_crash(draft: Draft) -> bool:
    if _is_of_a_live_process(draft) or openharmony.matches(draft):
        return False
    if _has_crash_header(draft):
        return True
    stamp = draft.stamp
    if stamp and stamp.tag not in CRASH_TAGS and not draft.header.get("signal"):
        # Libraries also log their call stacks as they run.
        return bool(draft.crash.frames) and stamp.level in ("E", "F", "A")
    return bool(draft.crash.frames or draft.crash.message)


def _is_of_a_live_process(draft: Draft) -> bool:
    is_native = draft.header.get("Crash type", "native") == "native"
    was_requested = "<debuggerd signal>" in draft.header.get("signal", "")
    return draft.is_thread_dump or was_requested or not is_native


def _has_crash_header(draft: Draft) -> bool:
    """Tell whether the header alone shows a crash, even with no frames below it."""
    header = draft.header
    signal = header.get("signal", "")
    if any(detail in header.get("notice", signal) for detail in SIGNAL_DETAILS):
        return True
    if bugly.has_signal(draft) or ("code" in signal and len(header) > 1):
        return True
    is_from_debuggerd = bool(draft.stamp and draft.stamp.tag == "DEBUG")
    return "Build fingerprint" in header and ("pid" in header or is_from_debuggerd)


def _format(draft: Draft) -> str:
    for format, matches in VENDORS.items():
        if matches(draft):
            return format
    if draft.header.keys() == {"notice"} and not draft.crash.frames:
        return "signal"
    return draft.crash.format


def _complete_frames(draft: Draft) -> None:
    crash = draft.crash
    play_console.drop_false_offsets(crash.frames)
    crash.threads = [thread for thread in crash.threads if thread.frames]
    crash.threads += [Thread("Thread") for _ in range(draft.threads_left_out)]
    xcrash.add_build_ids(draft)
    total = int(draft.header.get("total frames", 0))
    if total > len(crash.frames) > 0:
        mark_partial(crash, f"The report lists {len(crash.frames):,} of {total:,} frames.")


def _add_log(draft: Draft) -> None:
    crash = draft.crash
    # Old versions copy the lines of every process.
    copied = [line for line in draft.copied_log if line.pid == str(crash.pid)]
    entries = log.in_order(log.entries_of(copied)) or log.entries_of(draft.logged)
    reported_at = draft.stamp.time if draft.stamp else None
    log.set_log(crash, entries, reported_at, is_brief=draft.is_brief)

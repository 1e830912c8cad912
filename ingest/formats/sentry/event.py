"""From an event's JSON to a crash."""

from ingest.crash import Addressing, Crash, Kind, Platform, Thread
from ingest.formats.fields.architectures import architecture_of_registers
from ingest.formats.fields.partial import note_dropped_frames
from ingest.formats.fields.threads import thread_title
from ingest.formats.limits import ReportLimits
from ingest.formats.sentry import faults, stacks
from ingest.formats.sentry.breadcrumbs import log_of
from ingest.formats.sentry.chains import chain_of, type_of
from ingest.formats.sentry.contexts import set_origin
from ingest.formats.sentry.envelope import normalise_event_id
from ingest.formats.sentry.images import Images
from ingest.formats.sentry.kinds import listed
from ingest.formats.sentry.tags import install_of, tags_of
from ingest.formats.sentry.values import time_of
from ingest.formats.unwrap.embedded_json import Node

FORMAT = "sentry-event"
MAX_THREADS = 500
MAX_CAUSE = 500
MAX_THREAD_NAME = 200


def read_event(event: Node, kind: Kind, limits: ReportLimits) -> Crash:
    crash = Crash(FORMAT, Addressing.LOADED, kind=kind)
    set_origin(crash, event)
    crash.identity = normalise_event_id(event["event_id"].value)
    crash.occurred_at = time_of(event["timestamp"].value)
    crash.tags = tags_of(event) | crash.tags
    crash.install = install_of(event)
    crash.log = log_of(event, is_brief=limits.is_brief)

    exception, *wrappers = chain_of(event) or [Node()]
    platform = event["platform"].text
    if kind is Kind.NATIVE:
        faults.set_fault(crash, exception, event)
    else:
        crash.exception, crash.message = type_of(exception, platform), exception["value"].text
    for wrapper in wrappers:
        words = filter(None, [type_of(wrapper, platform), wrapper["value"].text])
        crash.causes.append(": ".join(words)[:MAX_CAUSE])
    _set_stacks(crash, event, exception, wrappers, limits)
    return crash


def _set_stacks(
    crash: Crash, event: Node, exception: Node, wrappers: list[Node], limits: ReportLimits
) -> None:
    threads = listed(event["threads"])
    crashed = _crashed_thread(threads, exception, crash.kind)
    stacktrace = exception["stacktrace"]
    if not stacktrace["frames"]:
        stacktrace = crashed["stacktrace"]
    crash.thread_name = crashed["name"].text
    crash.tid = crashed["id"].number if crash.pid else None
    crash.registers = stacks.registers_of(stacktrace) or stacks.registers_of(crashed["stacktrace"])
    # A 32-bit app runs on a 64-bit device too.
    crash.arch = architecture_of_registers(crash.registers) or crash.arch

    images = Images(event["debug_meta"])
    _set_addressing(crash, images)
    reader = stacks.StackReader(crash, images, event["platform"].text, limits.max_frames)
    crash.frames = reader.frames(stacktrace)
    if len(crash.frames) == limits.max_frames:
        note_dropped_frames(crash, len(stacks.entries_of(stacktrace)), limits.max_frames)
    for wrapper in wrappers:
        name = f"Rethrown as {wrapper['type'].text or 'another exception'}"
        _add_thread(crash, name, reader, wrapper, limits)
    for thread in threads[:MAX_THREADS]:
        if thread is not crashed:
            name = thread_title(thread["id"].number, thread["name"].text)
            _add_thread(crash, name, reader, thread, limits)


def _set_addressing(crash: Crash, images: Images) -> None:
    if images.binary_type == "macho":
        crash.platform = crash.platform or Platform.APPLE
    elif images.binary_type == "elf" or crash.platform in (Platform.ANDROID, Platform.LINUX):
        crash.addressing = Addressing.ELF


def _add_thread(
    crash: Crash, name: str, reader: stacks.StackReader, owner: Node, limits: ReportLimits
) -> None:
    stacktrace = owner["stacktrace"]
    if limits.is_brief:
        if stacktrace["frames"]:
            crash.threads.append(Thread(name[:MAX_THREAD_NAME]))
    elif frames := reader.frames(stacktrace):
        crash.threads.append(Thread(name[:MAX_THREAD_NAME], frames))


def _crashed_thread(threads: list[Node], exception: Node, kind: Kind) -> Node:
    """A hang is always the main thread's, whichever thread noticed it."""
    marks: list[tuple[str, object]] = [("main", True)] if kind is Kind.HANG else []
    thread_id = exception["thread_id"].value
    if isinstance(thread_id, int | str):
        marks.append(("id", thread_id))
    for key, value in [*marks, ("crashed", True)]:
        for thread in threads:
            if thread[key].value == value:
                return thread
    return Node()

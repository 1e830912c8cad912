"""The minidump or tombstone that comes with an event."""

from dataclasses import replace

from ingest.crash import Crash
from ingest.formats import minidump
from ingest.formats.android import protobuf
from ingest.formats.copies.fill_in import fill_in
from ingest.formats.limits import ReportLimits
from ingest.formats.not_a_crash import NoCrashError
from ingest.formats.sentry.envelope import MINIDUMP, TOMBSTONE, Item

#: By `attachment_type`, the richest first: a tombstone has names and an abort message.
NAMES = {TOMBSTONE: "tombstone", MINIDUMP: "minidump"}


def read_dump(items: list[Item], limits: ReportLimits) -> tuple[Crash | None, str | None]:
    """Return the crash in the best attachment, and why one could not be read."""
    damage = None
    for attachment_type, name in NAMES.items():
        item = next((item for item in items if item.attachment_type == attachment_type), None)
        if not item:
            continue
        try:
            if crash := _read_attachment(item, limits):
                return crash, damage
            damage = f"The attached {name} is damaged, or is no {name}."
        except NoCrashError as error:
            damage = str(error)
    return None, damage


def _read_attachment(item: Item, limits: ReportLimits) -> Crash | None:
    if item.attachment_type == TOMBSTONE:
        return protobuf.read(item.payload, limits)
    return minidump.read(item.payload)


def combine(event: Crash, dump: Crash) -> Crash:
    """Take how the process died from the dump, and where it ran from the event."""
    # A brief reading leaves a tombstone's lines blank, and the event repeats none of those.
    own_lines = [line for line in dump.log if not line.text or line not in event.log]
    crash = replace(
        dump,
        identity=event.identity or dump.identity,
        tombstone_identity=None if dump.dump else dump.identity,
        app_version=event.app_version or dump.app_version,
        device=event.device or dump.device,
        process=event.process or dump.process,
        tags=dump.tags | event.tags,
        install=event.install or dump.install,
        log=[*own_lines, *event.log],
    )
    if event.os_version:
        # A minidump knows only the kernel's version.
        crash.os_name, crash.os_version = event.os_name, event.os_version
        crash.os_build = event.os_build or (None if dump.dump else dump.os_build)
        crash.platform = event.platform or dump.platform
    # A minidump has one frame so far. Once it is walked, the richer of the two stacks is kept.
    is_whole_tombstone = dump.frames and not (dump.dump or dump.partial)
    if event.reliable_frames > dump.reliable_frames and not is_whole_tombstone:
        crash.frames, crash.addressing = event.frames, event.addressing
    crash.notes = [*dump.notes, *event.notes]
    crash.partial = dump.partial or event.partial
    fill_in(crash, event)
    return crash

"""The formats that are read. A new one is a module with a `read` function, and a line here."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

from ingest.crash import Crash
from ingest.formats import bugsnag_sentry, minidump, sanitizers
from ingest.formats.android import android_studio, anr, art_abort, exit_info, protobuf, tombstone
from ingest.formats.android.anr import reporters
from ingest.formats.apple import (
    appcenter,
    ips,
    jetsam,
    last_words,
    lldb,
    metrickit,
    pytorch,
    swift,
    text_report,
)
from ingest.formats.consoles import dart_vm, gdb, godot, rust, terminate
from ingest.formats.limits import ReportLimits
from ingest.formats.sanitizers import xcode
from ingest.formats.sentry import reader as sentry
from ingest.formats.unwrap import Document


@dataclass(frozen=True, slots=True)
class Reader:
    read: Callable[[Document], Iterable[Crash]]
    #: Of a very long log, only the parts around these strings are unwrapped.
    markers: tuple[str, ...] = ()
    #: A JSON object with one of these keys is kept whole, in `Document.objects`.
    keys: tuple[str, ...] = ()


#: In order: each is offered the lines that those above it have not marked as read.
TEXT_READERS = [
    Reader(sanitizers.read, markers=sanitizers.MARKERS),
    Reader(xcode.read, markers=xcode.MARKERS),
    Reader(gdb.read, markers=gdb.MARKERS),
    Reader(dart_vm.read, markers=dart_vm.MARKERS),
    Reader(godot.read, markers=godot.MARKERS),
    Reader(art_abort.read, markers=art_abort.MARKERS),
    Reader(tombstone.read, markers=tombstone.MARKERS),
    Reader(rust.read, markers=rust.MARKERS),
    Reader(anr.read, markers=anr.MARKERS),
    Reader(reporters.read, markers=reporters.MARKERS),
    Reader(swift.read, markers=swift.MARKERS),
    Reader(pytorch.read, markers=pytorch.MARKERS),
    Reader(lldb.read, markers=lldb.MARKERS),
    Reader(text_report.read, markers=text_report.MARKERS),
    Reader(bugsnag_sentry.read, markers=bugsnag_sentry.MARKERS),
    Reader(android_studio.read),
    Reader(appcenter.read),
    Reader(terminate.read, markers=terminate.MARKERS),
    Reader(last_words.read, markers=last_words.MARKERS),
    Reader(sanitizers.read_bare_stack),
    Reader(sentry.read, keys=sentry.KEYS),
    Reader(ips.read, keys=ips.KEYS),
    Reader(metrickit.read, keys=metrickit.KEYS),
    Reader(jetsam.read, markers=jetsam.MARKERS, keys=jetsam.KEYS),
    Reader(exit_info.read, keys=exit_info.KEYS),
]
#: Each returns None for bytes that are not its own.
BINARY_READERS: list[Callable[[bytes], Crash | None]] = [
    minidump.read,
]
#: Likewise, for files whose reading takes limits.
LIMITED_READERS: list[Callable[[bytes, ReportLimits], Crash | None]] = [
    protobuf.read,
    sentry.read_file,
]

MARKERS = frozenset(marker for reader in TEXT_READERS for marker in reader.markers)
JSON_KEYS = frozenset(key for reader in TEXT_READERS for key in reader.keys)

"""The formats that are read. A new one is a module with a `read` function, and a line here."""

from collections.abc import Callable

from ingest.crash import Crash
from ingest.formats import bugsnag_sentry, minidump, sanitizers
from ingest.formats.android import (
    abridge,
    android_studio,
    anr,
    art_abort,
    exit_info,
    line_patterns,
    protobuf,
    tombstone,
)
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
from ingest.formats.text_reader import Reader

#: In order: each is offered the lines that those above it have not marked as read.
TEXT_READERS = [
    Reader(sanitizers.read, markers=sanitizers.MARKERS),
    Reader(xcode.read, markers=xcode.MARKERS),
    Reader(gdb.read, markers=gdb.MARKERS, line_markers=gdb.LINE_MARKERS),
    Reader(dart_vm.read, markers=dart_vm.MARKERS),
    Reader(godot.read, markers=godot.MARKERS),
    Reader(art_abort.read, markers=art_abort.MARKERS),
    Reader(
        tombstone.read,
        markers=line_patterns.MARKERS,
        line_markers=line_patterns.LINE_MARKERS,
        reads_logcat=True,
    ),
    Reader(rust.read, markers=rust.MARKERS),
    Reader(anr.read, markers=anr.MARKERS),
    Reader(reporters.read, markers=reporters.MARKERS),
    Reader(swift.read, markers=swift.MARKERS),
    Reader(pytorch.read, markers=pytorch.MARKERS, line_markers=pytorch.LINE_MARKERS),
    Reader(lldb.read, markers=lldb.MARKERS, line_markers=lldb.LINE_MARKERS),
    Reader(text_report.read, markers=text_report.MARKERS, line_markers=text_report.LINE_MARKERS),
    Reader(
        bugsnag_sentry.read,
        markers=bugsnag_sentry.MARKERS,
        line_markers=bugsnag_sentry.LINE_MARKERS,
    ),
    Reader(android_studio.read, line_markers=android_studio.LINE_MARKERS),
    Reader(appcenter.read, line_markers=appcenter.LINE_MARKERS),
    Reader(terminate.read, markers=terminate.MARKERS),
    Reader(last_words.read, markers=last_words.MARKERS),
    Reader(sanitizers.read_bare_stack),
    Reader(sentry.read, keys=sentry.KEYS),
    Reader(ips.read, keys=ips.KEYS),
    Reader(metrickit.read, keys=metrickit.KEYS),
    Reader(jetsam.read, markers=jetsam.MARKERS, keys=jetsam.KEYS),
    Reader(exit_info.read, keys=exit_info.KEYS),
]
#: For a brief reading, each cuts from a text the lines of its format that are never stored.
ABRIDGERS: list[Callable[[str], str]] = [
    abridge.abridge,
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

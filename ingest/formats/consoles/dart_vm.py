"""The dump that the Dart VM prints on a fatal signal, or when one of its own checks fails."""

import re
from collections.abc import Iterator

from ingest.crash import Addressing, Crash, Frame, Platform
from ingest.formats.fields.architectures import architecture
from ingest.formats.fields.frames import HEX, module_name, name_frame
from ingest.formats.fields.log import RecentLines
from ingest.formats.fields.os_versions import ANDROID
from ingest.formats.fields.partial import DUMP_CUT_OFF, mark_partial
from ingest.formats.fields.signals import signal_name
from ingest.formats.fields.writers import lines_by_process, take_log, take_stamp
from ingest.formats.unwrap import Document, Line

MARKERS = ("CRASH =====", "DumpStackTrace", "si_signo=", " fp 0x", ", isolate_group=")

# ===== CRASH =====     ===== DART STANDALONE VM CRASH =====
BANNER = re.compile(r"===== (?:DART [A-Z ]{0,20}?)?CRASH =====")
# ../../runtime/vm/object.cc: 15715: error: unreachable code
FAILED_CHECK = re.compile(r"(?<!\S)\S{1,300}?\.(?:cc|h): \d{1,9}+: error: .++")
# si_signo=Segmentation fault(11), si_code=SEGV_MAPERR(1), si_addr=0x10
SIGNAL = re.compile(
    r"si_signo=[^(]{0,60}+\((?P<number>\d{1,3}+)\), si_code=(?P<code>[A-Z_]++)?[^,]{0,20}+"
    rf", si_addr=(?:(?:0x)?(?P<address>{HEX})|\(nil\))"
)
# version=3.5.0 (stable) (Tue Jul 30 02:17:59 2024 -0700) on "android_arm64"
VERSION = re.compile(r'version=\d[^"]{1,200}+"(?P<os>[a-z]++)_(?P<arch>\w++)"')
# pid=4100, thread=4123, isolate_group=main(0x7b70), isolate=main(0x7b71)
PROCESS = re.compile(r"pid=(?P<pid>\d{1,9}+), thread=(?P<thread>\d{1,9}+), isolate")
# pc 0x000000010f46c46f fp 0x00007000052dde70 dart::Heap::Collect()+0x6f
FRAME = re.compile(rf"pc 0x(?P<address>{HEX}) fp 0x{HEX}(?: ++|$)(?!sp )")
# [0x000000010f46c46f] dart::Heap::Collect()       before Dart 2.3
OLD_FRAME = re.compile(rf"\[0x(?P<address>{HEX})\] ")
# dart::Heap::Collect()+0x6f     /data/app/lib/arm64/libflutter.so+0x1961a1c
OFFSET = re.compile(rf"\+0x(?P<offset>{HEX})$")
# /data/app/lib/arm64/libflutter.so     C:\dart\bin\dart.exe     dart-sdk/bin/dart
PATH = re.compile(r"(?:[\w.-]*+/|[A-Za-z]:\\)")
#: In old versions, a failed check has no other header.
OLD_HEADING = "Dumping native stack trace for thread"
END = "-- End of DumpStackTrace"

PLATFORMS = {
    "android": Platform.ANDROID,
    "ios": Platform.APPLE,
    "macos": Platform.APPLE,
    "linux": Platform.LINUX,
}
OS_NAMES = {"android": ANDROID, "ios": "iOS", "macos": "macOS"}
ARCHITECTURES = {"x64": "x86_64", "ia32": "x86"}


def read(document: Document) -> Iterator[Crash]:
    if not document.has_any(MARKERS):
        return
    for lines in lines_by_process(document):
        reader = _Reader()
        for line in lines:
            line.is_read = reader.take(line)
        if reader.open and reader.open.frames:
            mark_partial(reader.open, DUMP_CUT_OFF)
        for crash in reader.crashes:
            if crash.frames or crash.signal or crash.message:
                yield crash


class _Reader:
    """Reads the dumps of one process."""

    def __init__(self) -> None:
        self.crashes: list[Crash] = []
        #: The dump whose last line is still to come.
        self.open: Crash | None = None
        #: A compiler's errors look the same, so this counts only if a dump follows.
        self.failed_check: str | None = None
        self.recent = RecentLines()

    def take(self, line: Line) -> bool:
        """Read a line. Return True to consume it, so that later readers skip it."""
        text = line.text
        if frame := FRAME.search(text) or (self.open and OLD_FRAME.search(line.raw)):
            self._take_frame(line, frame)
        elif BANNER.search(text):
            self.open = self.failed_check = None
            self._header(line)
        elif signal := SIGNAL.search(text):
            _set_signal(self._header(line), signal)
        elif version := VERSION.search(text):
            _set_system(self._header(line), version)
        elif process := PROCESS.search(text):
            _set_process(self._header(line), process)
        elif OLD_HEADING in text:
            self._header(line)
        elif END in text:
            self.open = None
        else:
            if ": error: " in text and (check := FAILED_CHECK.search(text)):
                self.failed_check = check[0]
            self.recent.add(line)
            return False
        return True

    def _header(self, line: Line) -> Crash:
        """Return the dump that a line of a header belongs to."""
        if self.open is None or self.open.frames:
            self.open = Crash("dart", Addressing.LOADED, message=self.failed_check)
            take_stamp(self.open, line)
            take_log(self.open, line, self.recent)
            self.crashes.append(self.open)
            self.failed_check = None
        return self.open

    def _take_frame(self, line: Line, match: re.Match[str]) -> None:
        frame = _frame(int(match["address"], 16), match.string[match.end() :].strip())
        crash = self.open
        if crash is None:
            crash = self._header(line)
            crash.starts_at_top = bool(crash.message) or "DumpStackTrace" in line.text
        crash.frames.append(frame)


def _set_signal(crash: Crash, match: re.Match[str]) -> None:
    crash.signal, crash.code = signal_name(int(match["number"])), match["code"]
    if crash.is_memory_fault:
        crash.fault_address = int(match["address"] or "0", 16)


def _set_system(crash: Crash, match: re.Match[str]) -> None:
    crash.platform, crash.os_name = PLATFORMS.get(match["os"]), OS_NAMES.get(match["os"])
    crash.arch = ARCHITECTURES.get(match["arch"].removesuffix("c")) or architecture(match["arch"])


def _set_process(crash: Crash, match: re.Match[str]) -> None:
    crash.pid = int(match["pid"])
    if crash.platform is not Platform.APPLE:  # There it is a Mach port.
        crash.tid = int(match["thread"])


def _frame(address: int, text: str) -> Frame:
    frame = Frame(address=address)
    if text.startswith("Unknown symbol"):
        return frame
    offset = None
    if match := OFFSET.search(text):
        text, offset = text[: match.start()], int(match["offset"], 16)
    if PATH.match(text):
        frame.module, frame.path = module_name(text.replace("\\", "/")), text
        frame.image_offset = offset
        return frame
    frame.function_offset = offset
    # The same Dart function is compiled anew as it gets hot.
    return name_frame(frame, text, text.removeprefix("[Optimized] ").removeprefix("[Unoptimized] "))

"""The fields of a tombstone's header."""

import re

from ingest.crash import MAX_KERNEL_NAME, Addressing, Crash, Platform
from ingest.formats.android.fingerprints import RELEASE, set_fingerprint
from ingest.formats.fields.architectures import architecture, architecture_of_registers
from ingest.formats.fields.os_versions import ANDROID
from ingest.formats.fields.times import set_time

# 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x8     SIGSEGV  0x0000000000000220
SIGNAL = re.compile(r"\b(?P<name>SIG[A-Z]{2,6})\b")
CODE = re.compile(r"\((?P<name>(?:SEGV|BUS|ILL|FPE|TRAP|SYS|SI)_[A-Z_]++)")
FAULT_ADDRESS = re.compile(
    r"(?:fault ?[aA]ddr:?\s*+(?:0x)?|\) at 0x|SIG[A-Z]{2,6}+\s++0x)(?P<address>[0-9a-f]{1,16}+)\b"
)
# pid: 6132, tid: 6209, name: RN_ET_Worker1  >>> com.example.mobile <<<
PROCESS = re.compile(
    r"(?P<pid>\d{1,9})(?:, ppid: \d++)?, tid: (?P<tid>\d{1,9})(?:, \w++: \d++(?=,))*+"
    r"(?:, name: (?P<thread>(?:[^>]++|>(?!>>))*+))?\s*+"
    r"(?:>>> ?(?P<process><[\w-]++>|[^<]++(?=<)))?"
)
# in tid 6209 (RN_ET_Worker1), pid 6132 (.example.mobile)     thread 6209 (Worker)
NOTICE_THREAD = re.compile(
    r"(?:in tid|thread) (?P<tid>\d{1,9}) \((?P<thread>.{0,40}?)\)"
    r"(?:, pid (?P<pid>\d{1,9}) \((?P<process>[^)]*+)\)|(?!\S))"
)
# 16384 bytes
PAGE_SIZE = re.compile(r"(?P<bytes>\d{4,5}) bytes")


def new_crash(format: str) -> Crash:
    return Crash(format, Addressing.ELF, Platform.ANDROID, os_name=ANDROID)


def apply_header(crash: Crash, header: dict[str, str]) -> None:
    """Fill in a crash from its header. "notice" is libc's line, and "summary" a console's."""
    _set_signal(crash, header.get("signal") or header.get("notice") or header.get("summary", ""))
    _set_process(crash, header)
    _set_device(crash, header)
    set_time(crash, header.get("Timestamp") or header.get("Crash time"))


def is_notice_of(notice: str, pid_field: str) -> bool:
    match = PROCESS.match(pid_field)
    return bool(match and f" in tid {match['tid']} " in notice)


def thread_title(pid_field: str) -> str:
    match = PROCESS.match(pid_field)
    return f"{(match['thread'] or '').strip()} ({match['tid']})".strip() if match else "Thread"


def _set_signal(crash: Crash, text: str) -> None:
    if signal := SIGNAL.search(text):
        crash.signal = signal["name"]
    if code := CODE.search(text):
        crash.code = code["name"]
    # A signal that was sent, not caused by an instruction, has filler for an address.
    was_sent = crash.signal == "SIGABRT" or "(code=-" in text
    if not was_sent and (fault := FAULT_ADDRESS.search(text)):
        crash.fault_address = int(fault["address"], 16)


def _set_process(crash: Crash, header: dict[str, str]) -> None:
    match = PROCESS.match(header.get("pid", ""))
    if match:
        crash.process = (match["process"] or "").strip() or None
    elif match := NOTICE_THREAD.search(header.get("notice", "")):
        is_whole = len(match["process"] or "") < MAX_KERNEL_NAME
        crash.process = match["process"] if is_whole else None
    if match:
        crash.pid = int(match["pid"]) if match["pid"] else None
        crash.tid = int(match["tid"])
        crash.thread_name = (match["thread"] or "").strip() or None
    command = header.get("Cmdline") or header.get("App ID") or ""
    crash.process = crash.process or command.partition(" ")[0] or None
    crash.thread_name = crash.thread_name or header.get("threadName")
    crash.app_version = header.get("App version") or None


def _set_device(crash: Crash, header: dict[str, str]) -> None:
    set_fingerprint(crash, header.get("Build fingerprint", ""))
    if not crash.os_version and RELEASE.fullmatch(release := header.get("OS version", "")):
        crash.os_version = release
    crash.arch = architecture(header.get("ABI")) or architecture_of_registers(crash.registers)
    if page_size := PAGE_SIZE.match(header.get("Page size", "")):
        crash.page_size = int(page_size["bytes"])

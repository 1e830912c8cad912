"""The OS, device and process that a minidump comes from."""

import re
from struct import Struct
from typing import NamedTuple

from ingest.crash import Addressing, Crash, Platform
from ingest.formats.android.fingerprints import set_fingerprint
from ingest.formats.apple.header import note_simulator
from ingest.formats.fields.frames import module_name
from ingest.formats.fields.os_versions import ANDROID
from ingest.formats.minidump.container import Container, MinidumpError, Stream
from ingest.formats.minidump.contexts import CONTEXTS, Context
from symbols.base.text import printable, storable
from symbols.unwind.process import LoadedModule

#: The CPU; the version's three numbers; the OS; the offset of a description.
SYSTEM = Struct("<H6xIIIII")
#: Which fields are valid, and the process's id.
MISCELLANY = Struct("<4xII")
SYSTEMS = {
    0x8101: ("macOS", Platform.APPLE),
    0x8102: ("iOS", Platform.APPLE),
    0x8201: ("Linux", Platform.LINUX),
    0x8203: (ANDROID, Platform.ANDROID),
}
WINDOWS = (0, 1, 2)
# Linux 6.1.0-18-amd64 #1 SMP PREEMPT_DYNAMIC x86_64
KERNEL = re.compile(r"Linux (?P<version>\d{1,3}\.\d{1,3}(?:\.\d{1,4})?)")
# -android14-11 google/husky/husky:15/AP4A.250105.002/12701944:user/release-keys #1 SMP aarch64
FINGERPRINT = re.compile(r"(?<!\S)(?P<fingerprint>[^\s/:]++/[^\s/:]++/[^/:]++:\S++)")
# Tgid:	14694
PROCESS_ID = re.compile(rb"^Tgid:\s(?P<pid>\d{1,9})$", re.MULTILINE)
MAX_COMMAND = 256


class System(NamedTuple):
    name: str
    platform: Platform
    context: Context
    version: str | None
    description: str


def read_system(dump: Container) -> System:
    record = dump.stream_record(Stream.SYSTEM, SYSTEM)
    if record is None:
        raise MinidumpError("The minidump is cut off or damaged: it does not name its system.")
    cpu, major, minor, patch, os, description_offset = record
    if os in WINDOWS:
        raise MinidumpError(
            "This minidump is from Windows. Only Android's, Linux's, iOS's and macOS's are read."
        )
    if os not in SYSTEMS:
        raise MinidumpError(f"The minidump is from an unknown operating system ({os:#x}).")
    if cpu not in CONTEXTS:
        raise MinidumpError(f"The minidump's CPU ({cpu:#x}) is none of arm64, arm, x86-64 and x86.")
    name, platform = SYSTEMS[os]
    version = f"{major}.{minor}.{patch}" if major else None
    return System(name, platform, CONTEXTS[cpu], version, dump.name_at(description_offset))


def new_crash(system: System) -> Crash:
    addressing = Addressing.LOADED if system.platform is Platform.APPLE else Addressing.ELF
    crash = Crash("minidump", addressing, system.platform, os_name=system.name)
    crash.arch = system.context.arch
    if system.platform is Platform.APPLE:
        crash.os_version = system.version and system.version.removesuffix(".0")
        crash.os_build = system.description or None
    elif system.platform is Platform.LINUX:
        kernel = KERNEL.match(system.description)
        crash.os_version = kernel["version"] if kernel else system.version
    elif found := FINGERPRINT.search(system.description):
        # Android's version numbers are the kernel's, and Breakpad writes no fingerprint.
        set_fingerprint(crash, found["fingerprint"])
    return crash


def set_process(crash: Crash, dump: Container, modules: list[LoadedModule]) -> None:
    valid, pid = dump.stream_record(Stream.MISCELLANY, MISCELLANY) or (0, 0)
    if valid & 1:
        crash.pid = pid
    elif status := PROCESS_ID.search(dump.stream(Stream.LINUX_STATUS)):
        crash.pid = int(status["pid"])
    if crash.platform is Platform.ANDROID:
        # Every app's program is app_process. Its first argument is the package's name.
        command, *_ = bytes(dump.stream(Stream.LINUX_COMMAND)[:MAX_COMMAND]).partition(b"\0")
        crash.process = printable(storable(command)).partition(" ")[0] or None
    elif modules:
        crash.process = module_name(modules[0].path) or None
    if crash.platform is Platform.APPLE:
        note_simulator(crash, [module.path for module in modules])

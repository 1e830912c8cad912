"""Writing a minidump as Crashpad lays it out."""

import struct
import uuid
from dataclasses import dataclass, field
from typing import NamedTuple

ANDROID, LINUX, MACOS, IOS, WINDOWS = 0x8203, 0x8201, 0x8101, 0x8102, 2
FINGERPRINT = "example/phone/phone:15/AB1C.250101.001/1:user/release-keys"
REPORT_ID = uuid.UUID("0f1e2d3c-4b5a-4978-8796-a5b4c3d2e1f0")
CLIENT_ID = uuid.UUID("11111111-2222-4333-8444-555555555555")


class Context(NamedTuple):
    """A CPU's number, and its record: the size, and where each register is."""

    cpu: int
    size: int
    word: int
    offsets: dict[str, int]


def in_order(start, word, names):
    return {name: start + word * place for place, name in enumerate(names.split())}


def numbered(prefix, start, stop):
    return " ".join(f"{prefix}{number}" for number in range(start, stop))


CONTEXTS = {
    "arm64": Context(12, 912, 8, in_order(8, 8, f"{numbered('x', 0, 30)} lr sp pc")),
    "arm": Context(5, 368, 4, in_order(4, 4, f"{numbered('r', 0, 12)} ip sp lr pc cpsr")),
    "x86_64": Context(
        9, 1232, 8, in_order(120, 8, f"rax rcx rdx rbx rsp rbp rsi rdi {numbered('r', 8, 16)} rip")
    ),
    "x86": Context(0, 716, 4, in_order(156, 4, "edi esi ebx edx ecx eax ebp eip cs flags esp")),
}


class Module(NamedTuple):
    path: str
    build_id: str
    address: int
    size: int


class Thread(NamedTuple):
    name: str
    registers: dict[str, int]
    stack_address: int = 0
    stack: bytes = b""


@dataclass
class Minidump:
    """The first thread is the one that crashed. Threads' ids count from 100."""

    arch: str
    threads: list[Thread]
    modules: list[Module] = field(default_factory=list)
    #: The signal or Mach exception, its code and the address. None leaves the stream out.
    fault: tuple[int, int, int] | None = (11, 1, 0x10)
    os: int = ANDROID
    version: tuple[int, int, int] = (6, 1, 0)
    description: str = f"-android14-11 {FINGERPRINT} #1 SMP aarch64"
    time: int = 1_790_000_000
    report_id: uuid.UUID = REPORT_ID
    annotations: dict[str, str] = field(default_factory=dict)
    #: Keep the stacks in the 64-bit list of memory, as a full dump does.
    is_full: bool = False
    #: Further streams, by their type.
    streams: dict[int, bytes] = field(default_factory=dict)

    def __bytes__(self):
        return _Writer(self).write()


class _Writer:
    DIRECTORY, MAX_STREAMS = 32, 16

    def __init__(self, dump):
        self.dump = dump
        self.data = bytearray(self.DIRECTORY + 12 * self.MAX_STREAMS)
        self.entries = []

    def write(self):
        dump = self.dump
        cpu, description = CONTEXTS[dump.arch].cpu, self.name(dump.description)
        self.stream(7, struct.pack("<H6x5I28x", cpu, *dump.version, dump.os, description))
        if dump.fault:
            context = self.context(dump.threads[0])
            self.stream(6, struct.pack("<I4xII8xQ128xII", 100, *dump.fault, *context))
        self.listing(4, [self.module(module) for module in dump.modules])
        self.crashpad()
        for kind, content in dump.streams.items():
            self.stream(kind, content)
        self.threads()
        header = struct.pack("<4s5I8x", b"MDMP", 0xA793, len(self.entries), 32, 0, dump.time)
        start = header + b"".join(self.entries)
        return start + self.data[len(start) :]

    def add(self, content):
        """Return the size and the offset."""
        self.data += content
        return len(content), len(self.data) - len(content)

    def stream(self, kind, content):
        self.entries.append(struct.pack("<III", kind, *self.add(content)))

    def listing(self, kind, records):
        self.stream(kind, struct.pack("<I", len(records)) + b"".join(records))

    def name(self, text, encoding="utf-16-le"):
        encoded = text.encode(encoding)
        return self.add(struct.pack("<I", len(encoded)) + encoded + b"\0\0")[1]

    def context(self, thread):
        layout = CONTEXTS[self.dump.arch]
        record = bytearray(layout.size)
        for name, value in thread.registers.items():
            start = layout.offsets[name]
            record[start : start + layout.word] = value.to_bytes(layout.word, "little")
        return self.add(record)

    def module(self, module):
        if self.dump.os in (MACOS, IOS):
            record = b"RSDS" + uuid.UUID(module.build_id).bytes_le + bytes(5)
        else:
            record = b"LEpB" + bytes.fromhex(module.build_id)
        name = self.name(module.path)
        return struct.pack("<QI8xI52xII24x", module.address, module.size, name, *self.add(record))

    def crashpad(self):
        pairs = struct.pack("<I", len(self.dump.annotations))
        for key, value in self.dump.annotations.items():
            pairs += struct.pack("<II", self.name(key, "utf-8"), self.name(value, "utf-8"))
        ids = self.dump.report_id.bytes_le + CLIENT_ID.bytes_le
        self.stream(0x43500001, struct.pack("<I32sII8x", 1, ids, *self.add(pairs)))

    def threads(self):
        """The stacks come last, so that a dump which is cut short loses them first."""
        threads = self.dump.threads
        names = [struct.pack("<IQ", 100 + n, self.name(t.name)) for n, t in enumerate(threads)]
        self.listing(24, names)
        contexts = [self.context(thread) for thread in threads]
        if self.dump.is_full:
            start = len(self.data) + 16 + 16 * len(threads) + 4 + 48 * len(threads)
            ranges = [struct.pack("<QQ", t.stack_address, len(t.stack)) for t in threads]
            self.stream(9, struct.pack("<QQ", len(threads), start) + b"".join(ranges))
        offset, records = len(self.data) + 4 + 48 * len(threads), []
        for number, thread in enumerate(threads):
            stack = (0, 0) if self.dump.is_full else (len(thread.stack), offset)
            place = (thread.stack_address, *stack, *contexts[number])
            records.append(struct.pack("<I20xQIIII", 100 + number, *place))
            offset += len(thread.stack)
        self.listing(3, records)
        for thread in threads:
            self.add(thread.stack)

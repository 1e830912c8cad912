"""Where each CPU's context record keeps the general registers."""

from struct import Struct
from typing import NamedTuple

from ingest.formats.minidump.container import Container


class Context(NamedTuple):
    arch: str
    layout: Struct
    #: As a tombstone names them.
    names: list[str]

    def registers(self, dump: Container, offset: int, size: int) -> dict[str, int]:
        """Return none if the record is missing or cut off."""
        found = dump.records(self.layout, offset, 1) if offset and size >= self.layout.size else []
        return dict(zip(self.names, found[0], strict=True)) if found else {}


def _numbered(prefix: str, start: int, stop: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(start, stop)]


_X86 = Context(
    "x86",
    Struct("<156x8I8xI"),
    ["edi", "esi", "ebx", "edx", "ecx", "eax", "ebp", "eip", "esp"],
)
_X86_64 = Context(
    "x86_64",
    Struct("<120x17Q"),
    ["rax", "rcx", "rdx", "rbx", "rsp", "rbp", "rsi", "rdi", *_numbered("r", 8, 16), "rip"],
)
_ARM = Context("arm", Struct("<4x17I"), [*_numbered("r", 0, 12), "ip", "sp", "lr", "pc", "cpsr"])
_ARM64 = Context("arm64", Struct("<8x33Q"), [*_numbered("x", 0, 30), "lr", "sp", "pc"])

#: By the system stream's number. Breakpad's older arm64 record differs only after these registers.
CONTEXTS = {0: _X86, 5: _ARM, 9: _X86_64, 12: _ARM64, 0x8003: _ARM64}

"""A stopped process, as far as a dump describes it."""

from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

_ADDRESS = attrgetter("address")


class Trust(StrEnum):
    """How the walk of a minidump found a frame, the most reliable first."""

    CONTEXT = "context"
    CFI = "cfi"
    FRAME_POINTER = "frame_pointer"
    SCAN = "scan"


class LoadedModule(NamedTuple):
    path: str
    #: Lower-case hex without dashes.
    build_id: str | None
    address: int
    size: int


class StoppedThread(NamedTuple):
    id: int
    name: str | None
    #: Named as in a tombstone.
    registers: dict[str, int]


class MemoryRange(NamedTuple):
    address: int
    content: memoryview

    @property
    def end(self) -> int:
        return self.address + len(self.content)


class Memory:
    """The parts of a process's memory that a dump holds."""

    def __init__(self, ranges: Iterable[MemoryRange]) -> None:
        self._ranges: list[MemoryRange] = []
        for each in sorted(ranges, key=lambda each: (each.address, -each.end)):
            # A dump lists a stack twice, and may list a piece of it again.
            if each.content and (not self._ranges or each.end > self._ranges[-1].end):
                self._ranges.append(each)

    def number(self, address: int, size: int) -> int | None:
        position = bisect_right(self._ranges, address, key=_ADDRESS) - 1
        if position < 0 or address + size > self._ranges[position].end:
            return None
        start = address - self._ranges[position].address
        return int.from_bytes(self._ranges[position].content[start : start + size], "little")

    def range_from(self, address: int) -> MemoryRange | None:
        """Return the range that holds an address, or else the next one above it."""
        position = bisect_right(self._ranges, address, key=attrgetter("end"))
        return self._ranges[position] if position < len(self._ranges) else None


@dataclass(frozen=True, slots=True)
class Process:
    arch: str
    is_apple: bool
    #: In order of address.
    modules: list[LoadedModule]
    crashed_thread: StoppedThread
    other_threads: list[StoppedThread]
    memory: Memory
    fault_address: int | None = None
    is_abort: bool = False
    #: Part of the dump is missing, so it may once have held more memory.
    is_cut_off: bool = False
    #: The executable mappings in order of address. Empty if the dump does not list them.
    executable: list[range] = field(default_factory=list)

    def module_at(self, address: int) -> LoadedModule | None:
        position = bisect_right(self.modules, address, key=_ADDRESS) - 1
        if position < 0:
            return None
        module = self.modules[position]
        return module if address < module.address + module.size else None

    def may_be_executable(self, address: int) -> bool:
        if not self.executable:
            return True
        position = bisect_right(self.executable, address, key=attrgetter("start")) - 1
        return position >= 0 and address in self.executable[position]

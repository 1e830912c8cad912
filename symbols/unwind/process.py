"""A stopped process, as far as a dump describes it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LoadedModule:
    path: str
    #: Lower-case hex without dashes.
    build_id: str | None
    address: int
    size: int


@dataclass(frozen=True, slots=True)
class StoppedThread:
    id: int
    name: str | None
    registers: dict[str, int]


@dataclass(frozen=True, slots=True)
class MemoryRange:
    address: int
    content: memoryview


@dataclass(frozen=True, slots=True)
class Process:
    arch: str
    modules: list[LoadedModule]
    crashed_thread: StoppedThread
    other_threads: list[StoppedThread]
    memory: list[MemoryRange]

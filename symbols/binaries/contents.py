"""What the readers find in a file, in terms that all formats share."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal, NamedTuple


class RefusalError(Exception):
    """A file cannot be used. The message tells the user why."""


class FileKind(StrEnum):
    #: ELF or Mach-O: a library, a program or the debug file of one.
    BINARY = "binary"
    #: A symbol file from Breakpad's `dump_syms`.
    BREAKPAD = "breakpad"
    #: Of R8 or ProGuard.
    MAPPING = "mapping"


class Span(NamedTuple):
    """A run of machine code."""

    address: int
    size: int
    #: Where its bytes are in the file. A debug file describes code without holding it.
    offset: int | None


class Symbol(NamedTuple):
    """Where a function starts. The name is empty, and the size 0, where the file gives none."""

    address: int
    size: int = 0
    name: str = ""
    is_local: bool = False
    #: On 32-bit ARM: the function is not Thumb code.
    is_arm_mode: bool = False


@dataclass(frozen=True, slots=True)
class Identity:
    build_id: str
    #: The linker wrote no id, so `build_id` is a hash of the code.
    id_is_derived: bool
    format: Literal["elf", "macho", "java"]
    arch: str
    #: The SONAME or install name, which is what a crash report prints.
    own_name: str | None
    #: The virtual address that a report's load address stands for.
    base: int
    #: A `FileKind`.
    kind: str = FileKind.BINARY


@dataclass(frozen=True, slots=True)
class Contents:
    spans: list[Span]
    symbols: list[Symbol]
    #: The file names more functions than those that it exports.
    has_symbols: bool
    #: `symbols` has every function's start, so one of unknown size ends where the next begins.
    is_complete: bool
    has_dwarf: bool


def function_start(address: int, is_arm: bool) -> int:
    """On 32-bit ARM, the lowest bit of a function's address only marks it as Thumb code."""
    return address & ~1 if is_arm else address


def check_length(needed: int, actual: int) -> None:
    """Refuse a file that was cut short, which LIEF would parse into a build with no symbols."""
    if needed > actual:
        raise RefusalError(
            f"The file is truncated or damaged: its headers describe {needed:,} bytes, "
            f"but it has {actual:,}."
        )

"""Reading the strings and the calls of each arm64 function.

Bit masks decode the five instructions that matter, many times faster than a disassembler. An
instruction's highest byte tells its kind, so a regular expression over those bytes finds them.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from symbols.binaries.function_table import Function
from symbols.binaries.index import Index
from symbols.binaries.indexer.code_scan.program import Program
from symbols.binaries.indexer.code_scan.registers import writes_register

#: A longer function is left out. It is generated code, or several whose bounds were lost.
MAX_FUNCTION_BYTES = 256 * 1024
#: How many instructions may lie between an `adrp` and the `add` that completes its address.
MAX_ADD_DISTANCE = 24

# The highest bytes of `adr` and `adrp`, and of `b` and `bl`.
TAKES_ADDRESS = re.compile(rb"[\x10\x30\x50\x70\x90\xb0\xd0\xf0]")
BRANCHES = re.compile(rb"[\x14-\x17\x94-\x97]")
#: Set in `adrp` and `bl`, and clear in `adr` and `b`.
HIGHEST_BIT = 1 << 31
#: `add Xd, Xn, #imm12`, with the mask that leaves Xn in.
ADD, ADD_MASK = 0x91000000, 0xFFC003E0


class ScannedFunction(NamedTuple):
    start: int
    #: Its mangled names. A stripped function has none.
    names: tuple[str, ...]
    #: One 32-bit number for each.
    instructions: memoryview
    #: The text of each string whose address it takes, in order and with repeats.
    strings: list[str]
    #: The data and functions whose addresses it takes, those strings included.
    addresses: list[int]
    #: The targets of its direct calls and tail calls, in order and with repeats.
    calls: list[int]
    #: The names of those that are imported or exported, and so have one in a stripped file too.
    named_calls: list[str]


def scan_functions(index: Index, program: Program) -> Iterator[ScannedFunction]:
    for function in index.functions():
        size = (function.end - function.start) // 4 * 4
        if 0 < size <= MAX_FUNCTION_BYTES and function.start % 4 == 0:
            code = index.code(function.start, size)
            if len(code) == size:
                yield _scan(function, code, program)


def _scan(function: Function, code: bytes, program: Program) -> ScannedFunction:
    instructions, highest_bytes = memoryview(code).cast("I"), code[3::4]
    addresses = _addresses(function.start, instructions, highest_bytes)
    calls = _calls(function, instructions, highest_bytes)
    strings = list(filter(None, map(program.string_at, addresses)))
    named_calls = list(filter(None, map(program.linked_names.get, calls)))
    return ScannedFunction(
        function.start, function.names, instructions, strings, addresses, calls, named_calls
    )


def _calls(function: Function, instructions: memoryview, highest_bytes: bytes) -> list[int]:
    calls = []
    for found in BRANCHES.finditer(highest_bytes):
        position = found.start()
        instruction = instructions[position]
        distance = (instruction & 0x1FFFFFF) - (instruction & 0x2000000)
        target = function.start + 4 * (position + distance)
        if instruction & HIGHEST_BIT or not function.start <= target < function.end:
            calls.append(target)
    return calls


def _addresses(start: int, instructions: memoryview, highest_bytes: bytes) -> list[int]:
    addresses = []
    for found in TAKES_ADDRESS.finditer(highest_bytes):
        position = found.start()
        instruction, here = instructions[position], start + 4 * position
        immediate = (instruction >> 3 & 0x1FFFFC) | (instruction >> 29 & 3)
        distance = (immediate & 0xFFFFF) - (immediate & 0x100000)
        if instruction & HIGHEST_BIT:
            following = instructions[position + 1 : position + 1 + MAX_ADD_DISTANCE]
            offset = _offset_in_page(instruction & 31, following)
            if offset is not None:
                addresses.append((here & ~0xFFF) + (distance << 12) + offset)
        elif not 0 <= position + distance // 4 < len(instructions):  # not a label of its own
            addresses.append(here + distance)
    return addresses


def _offset_in_page(register: int, following: memoryview) -> int | None:
    """Find what is added to the page that `adrp` put in a register, before that is reused."""
    add_to_register = ADD | register << 5
    for instruction in following:
        if instruction & ADD_MASK == add_to_register:
            return instruction >> 10 & 0xFFF
        if instruction & 31 == register and writes_register(instruction):
            break
    return None

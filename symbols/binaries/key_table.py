"""The keys by which an arm64 function is recognised in another build of its library.

The table holds the functions' addresses in order, and then one record for each.
"""

import struct
from array import array
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

SKETCH_DIGITS = 48
#: The fields of `FunctionKey` that are stored, with the sketch's digits packed in pairs.
RECORD = struct.Struct(f"<8s??2s4sI{SKETCH_DIGITS // 2}s")
ADDRESS_BYTES, INSTRUCTION_BYTES = 8, 4


class FunctionKey(NamedTuple):
    """Its hashes are hex. Stored crashes hold it as a list, so a new field goes last."""

    #: Of its masked instructions, its strings and the names that it calls.
    digest: str
    #: No other function of its build has this digest.
    is_unique: bool
    #: Dozens have it, and the same constants too, so it says next to nothing.
    is_common: bool
    #: A hash of the constants that the digest leaves out, which tell many copies apart.
    constants: str
    #: A hash of its strings and named calls alone, which outlast a change of compiler.
    references: str
    #: In instructions.
    length: int
    #: A MinHash of its kinds of instruction, with one digit for each bucket. An empty one has 0.
    sketch: str
    #: Where a frame is in the function: how many instructions lie before it, and how many calls.
    instructions_before: int = 0
    calls_before: int = 0

    def similarity(self, other: "FunctionKey") -> float:
        """Estimate the share of the two functions' kinds of instruction that both have."""
        used = equal = 0
        for ours, theirs in zip(self.sketch, other.sketch, strict=True):
            if ours != "0" or theirs != "0":
                used += 1
                equal += ours == theirs
        return equal / used if used else 0.0


def to_table(keys: Iterable[tuple[int, FunctionKey]]) -> bytes:
    """Pack each function's start and key, given in order of address."""
    starts, records = array("Q"), bytearray()
    for start, key in keys:
        starts.append(start)
        records += RECORD.pack(
            bytes.fromhex(key.digest),
            key.is_unique,
            key.is_common,
            bytes.fromhex(key.constants),
            bytes.fromhex(key.references),
            key.length,
            bytes.fromhex(key.sketch),
        )
    return starts.tobytes() + records


class KeyTable:
    """A table made by `to_table`, read in place."""

    def __init__(self, table: memoryview) -> None:
        count = len(table) // (ADDRESS_BYTES + RECORD.size)
        self._starts = table[: count * ADDRESS_BYTES].cast("Q")
        self._records = table[count * ADDRESS_BYTES :]

    def at(self, address: int) -> tuple[int, FunctionKey] | None:
        """Return the start and the key of the function around an address."""
        position = bisect_right(self._starts, address) - 1
        if position < 0:
            return None
        start = self._starts[position]
        record = RECORD.unpack_from(self._records, position * RECORD.size)
        digest, is_unique, is_common, constants, references, length, sketch = record
        if address >= start + length * INSTRUCTION_BYTES:
            return None
        return start, FunctionKey(
            digest.hex(),
            is_unique,
            is_common,
            constants.hex(),
            references.hex(),
            length,
            sketch.hex(),
        )

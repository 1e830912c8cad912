"""What the code of unnamed functions reveals about them, in a form that is read in place.

counts      of the functions, and of the distinct texts
starts      of the functions, in order
numbers     for each function, the number of its text of each kind. Text 0 is empty
text_ends   where each text ends
texts
"""

import struct
from array import array
from bisect import bisect_left
from enum import StrEnum
from itertools import accumulate
from typing import NamedTuple

COUNTS = struct.Struct("II")


class HintKind(StrEnum):
    #: The signature that one of its assertions or messages quotes.
    FUNCTION = "function"
    #: The source file that they quote.
    FILE = "file"
    #: The C++ class whose vtable lists it.
    CLASS = "class"


class Hint(NamedTuple):
    """Evidence of what an unnamed function is. It may be wrong, so it is never used as a name."""

    kind: HintKind
    text: str


def to_table(hints: dict[int, dict[HintKind, str]]) -> bytes:
    """Pack the hints of each function, given by its start."""
    starts, numbers = array("Q", sorted(hints)), array("I")
    texts = {b"": 0}
    for start in starts:
        for kind in HintKind:
            numbers.append(texts.setdefault(hints[start].get(kind, "").encode(), len(texts)))
    text_ends = array("I", accumulate(map(len, texts)))
    return b"".join([COUNTS.pack(len(starts), len(texts)), starts, numbers, text_ends, *texts])


class HintTable:
    """A table made by `to_table`. A class's name is still mangled."""

    def __init__(self, table: memoryview) -> None:
        functions, texts = COUNTS.unpack_from(table)
        numbers_at = COUNTS.size + 8 * functions
        text_ends_at = numbers_at + 4 * len(HintKind) * functions
        texts_at = text_ends_at + 4 * texts
        self._starts = table[COUNTS.size : numbers_at].cast("Q")
        self._numbers = table[numbers_at:text_ends_at].cast("I")
        self._text_ends = table[text_ends_at:texts_at].cast("I")
        self._texts = table[texts_at:]

    def of_function(self, start: int) -> list[Hint]:
        position = bisect_left(self._starts, start)
        if position == len(self._starts) or self._starts[position] != start:
            return []
        numbers = self._numbers[position * len(HintKind) :]
        pairs = zip(HintKind, numbers, strict=False)
        return [Hint(kind, self._text(number)) for kind, number in pairs if number]

    def _text(self, number: int) -> str:
        return str(self._texts[self._text_ends[number - 1] : self._text_ends[number]], "utf-8")

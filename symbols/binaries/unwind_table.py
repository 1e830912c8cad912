"""A file's call frame information (CFI), as a table that is searched in place.

symbolic gives it as Breakpad's text, where each row of a function changes the rules of the last.
A row of the table holds all rules in force up to the next row, and equal sets are stored once:

    counts      of rows, and of rule sets
    offsets     where each row starts, from the image's base, in order
    numbers     each row's rule set; the first set is empty, for code without CFI
    text_ends   where each rule set ends in the text
    text        the rule sets, as Breakpad writes them
"""

import os
import struct
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import chain
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

COUNTS = struct.Struct("<II")
MAX_OFFSET = 0xFFFFFFFF
NO_RULES = 0
FIRST_ROW, LATER_ROW = b"STACK CFI INIT ", b"STACK CFI "


class Row(NamedTuple):
    offset: int
    rule_set: int


class Entry(NamedTuple):
    """The rows of one function."""

    start: int
    end: int
    rows: list[Row]


class RuleSets:
    """Numbers the distinct sets of rules."""

    def __init__(self) -> None:
        self.texts = [""]
        self._numbers = {"": NO_RULES}
        self._changed: dict[tuple[int, bytes], int] = {}

    def after(self, number: int, change: bytes) -> int:
        """Return the set that a row's rules make of an earlier set."""
        if (number, change) not in self._changed:
            rules = parse_rules(self.texts[number]) | parse_rules(change.decode(errors="replace"))
            text = " ".join(f"{register}: {rules[register]}" for register in sorted(rules))
            if text not in self._numbers:
                self._numbers[text] = len(self.texts)
                self.texts.append(text)
            self._changed[number, change] = self._numbers[text]
        return self._changed[number, change]


def parse_rules(text: str) -> dict[str, str]:
    """Read ".cfa: sp 16 + .ra: x30" as {".cfa": "sp 16 +", ".ra": "x30"}."""
    expressions: dict[str, list[str]] = {}
    expression: list[str] = []
    for token in text.split():
        if token.endswith(":"):
            expression = expressions[token[:-1]] = []
        else:
            expression.append(token)
    return {register: " ".join(tokens) for register, tokens in expressions.items()}


def convert(path: Path, fallback: Iterable[bytes] = ()) -> bytes:
    """Turn a file's CFI into a table, which is empty if it has none. For the indexer's process.

    `fallback` is Breakpad's text for functions of which the file may have no CFI.
    """
    from symbolic.debuginfo import Archive

    archive = Archive.open(os.fsencode(path))
    cache: Any = next(archive.iter_objects()).make_cficache()
    return from_text(chain(fallback, cache.open_stream()))


def from_text(lines: Iterable[bytes]) -> bytes:
    rule_sets = RuleSets()
    offsets, numbers = array("I"), array("I")
    for row in _flatten(list(_entries(lines, rule_sets))):
        offsets.append(row.offset)
        numbers.append(row.rule_set)
    if not offsets:
        return b""
    text, text_ends = bytearray(), array("I", [0])
    for rule_set in rule_sets.texts:
        text += rule_set.encode()
        text_ends.append(len(text))
    counts = COUNTS.pack(len(offsets), len(rule_sets.texts))
    return b"".join([counts, offsets, numbers, text_ends, text])


def _entries(lines: Iterable[bytes], rule_sets: RuleSets) -> Iterator[Entry]:
    """Yield each function once its first row is read. The later rows are added to it."""
    entry = None
    for line in lines:
        if line.startswith(FIRST_ROW):
            start, size, rules = line.removeprefix(FIRST_ROW).split(b" ", 2)
            first = Row(int(start, 16), rule_sets.after(NO_RULES, rules))
            entry = Entry(first.offset, first.offset + int(size, 16), [first])
            # A linker leaves the entries of discarded functions at address 0.
            if 0 < entry.start < entry.end <= MAX_OFFSET:
                yield entry
        elif entry and line.startswith(LATER_ROW):
            offset, _, rules = line.removeprefix(LATER_ROW).partition(b" ")
            last = entry.rows[-1]
            row = Row(int(offset, 16), rule_sets.after(last.rule_set, rules))
            if row.offset >= last.offset:
                entry.rows.append(row)


def _flatten(entries: list[Entry]) -> Iterator[Row]:
    """Yield all rows in order. A function ends at the latest where the next one starts."""
    entries.sort(key=attrgetter("start"))
    next_starts = [entry.start for entry in entries[1:]] + [MAX_OFFSET]
    for entry, next_start in zip(entries, next_starts, strict=False):
        for row in entry.rows:
            if row.offset < min(entry.end, next_start):
                yield row
        if entry.end <= next_start:
            yield Row(entry.end, NO_RULES)


class UnwindTable:
    """A table made by `convert`, read in place."""

    def __init__(self, table: memoryview) -> None:
        rows, rule_sets = COUNTS.unpack_from(table)
        text_start = COUNTS.size + 4 * (2 * rows + rule_sets + 1)
        words = table[COUNTS.size : text_start].cast("I")
        self._offsets = words[:rows]
        self._numbers = words[rows : 2 * rows]
        self._text_ends = words[2 * rows :]
        self._text = table[text_start:]

    def at(self, offset: int) -> dict[str, str] | None:
        """Return the rules in force at an offset from the image's base."""
        row = bisect_right(self._offsets, offset) - 1
        if row < 0:
            return None
        number = self._numbers[row]
        text = self._text[self._text_ends[number] : self._text_ends[number + 1]]
        return parse_rules(str(text, "utf-8")) or None

"""Choosing the function, source file and class that an unnamed function's code points to.

Most of the work is to ignore what inlining brought in from other functions.
"""

from collections import Counter
from functools import cache
from pathlib import Path
from typing import NamedTuple

from symbols.binaries import hint_table
from symbols.binaries.hint_table import HintKind
from symbols.binaries.index import Index
from symbols.binaries.indexer.code_scan import pointers
from symbols.binaries.indexer.code_scan.functions import ScannedFunction
from symbols.binaries.indexer.code_scan.program import Program
from symbols.binaries.indexer.code_scan.source_strings import Quotes, SourceString, recognise
from symbols.binaries.indexer.code_scan.vtables import Classes

#: Where to look for the path that an assertion passes with a signature, counted in strings.
NEIGHBOURS = (-1, 1, -2, 2)


class Evidence(NamedTuple):
    source_files: set[str]
    #: The signatures that stand beside the path of a source file, and of a header.
    from_sources: set[str]
    from_headers: set[str]


class HintCollector:
    def __init__(self, source: Path, index: Index, program: Program) -> None:
        self._source, self._index, self._program = source, index, program
        self._recognise = cache(recognise)
        self._unnamed: list[int] = []
        self._evidence: dict[int, Evidence] = {}
        #: How many functions quote each signature. If several do, it was inlined.
        self._quoted_by: Counter[str] = Counter()
        self._used_addresses: set[int] = set()

    def add(self, function: ScannedFunction) -> None:
        self._used_addresses.update(function.addresses)
        if not function.names:
            self._unnamed.append(function.start)
        strings = list(map(self._recognise, function.strings))
        if any(strings):
            evidence = _evidence(strings)
            self._quoted_by.update(evidence.from_sources | evidence.from_headers)
            if not function.names:
                self._evidence[function.start] = evidence

    def sections(self) -> dict[str, bytes]:
        if not self._unnamed:
            return {}
        found = pointers.read(self._source, self._index.identity.format, self._program)
        classes = Classes(found, self._program, self._index.is_code, self._used_addresses)
        hints = {}
        for start in self._unnamed:
            texts = {HintKind.CLASS: classes.class_of(start)}
            if evidence := self._evidence.get(start):
                texts[HintKind.FUNCTION] = self._own_signature(evidence)
                texts[HintKind.FILE] = _sole(evidence.source_files)
            if any(texts.values()):
                hints[start] = texts
        return {"hints": hint_table.to_table(hints)} if hints else {}

    def _own_signature(self, evidence: Evidence) -> str:
        """One from a header counts only in a function that shows no sign of a source file."""
        signatures = evidence.from_sources if evidence.source_files else evidence.from_headers
        return _sole({signature for signature in signatures if self._quoted_by[signature] == 1})


def _evidence(strings: list[SourceString | None]) -> Evidence:
    evidence = Evidence(set(), set(), set())
    for position, string in enumerate(strings):
        if string and string.quotes is Quotes.SOURCE_FILE:
            evidence.source_files.add(string.text)
        elif string and string.quotes is Quotes.FUNCTION:
            path = _path_beside(strings, position)
            if path is Quotes.SOURCE_FILE:
                evidence.from_sources.add(string.text)
            elif path is Quotes.HEADER:
                evidence.from_headers.add(string.text)
    evidence.from_sources.difference_update(evidence.from_headers)
    return evidence


def _path_beside(strings: list[SourceString | None], position: int) -> Quotes | None:
    for distance in NEIGHBOURS:
        beside = position + distance
        neighbour = strings[beside] if 0 <= beside < len(strings) else None
        if neighbour and neighbour.quotes is not Quotes.FUNCTION:
            return neighbour.quotes
    return None


def _sole(texts: set[str]) -> str:
    return next(iter(texts)) if len(texts) == 1 else ""

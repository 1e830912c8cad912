"""The one pass over a binary's functions, and the sections that it adds to an index."""

from pathlib import Path
from typing import Protocol

from symbols.binaries.index import Index
from symbols.binaries.indexer.code_scan import program
from symbols.binaries.indexer.code_scan.functions import ScannedFunction, scan_functions
from symbols.binaries.indexer.code_scan.hints import HintCollector
from symbols.binaries.indexer.code_scan.keys import KeyCollector


class Collector(Protocol):
    """Is shown every function in order of address, and keeps only what it needs of each."""

    def add(self, function: ScannedFunction) -> None: ...

    def sections(self) -> dict[str, bytes]: ...


def scan(source: Path, index: Index) -> dict[str, bytes]:
    loaded = program.load(source, index.identity.format)
    collectors: list[Collector] = [HintCollector(source, index, loaded), KeyCollector()]
    for function in scan_functions(index, loaded):
        for collector in collectors:
            collector.add(function)
    sections: dict[str, bytes] = {}
    for collector in collectors:
        sections |= collector.sections()
    return sections

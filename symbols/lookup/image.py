"""A build as a whole: the indexes of its files, combined."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symbols.base.text import printable
from symbols.binaries.contents import FileKind
from symbols.binaries.demangle.names import demangle
from symbols.binaries.dwarf import SourceLine
from symbols.binaries.function_table import Function
from symbols.binaries.hint_table import Hint, HintKind
from symbols.binaries.index import Index
from symbols.lookup.retrace import Retracer

#: Crashes share most of their frames, so an image caches its latest look-ups.
MAX_CACHED = 1024
MAX_HINT_LENGTH = 1000


class Location(NamedTuple):
    """What a build says of one address. Names are demangled."""

    #: Where the function starts, which is known for many that have no name.
    start: int | None = None
    #: The function's names, the best first.
    names: tuple[str, ...] = ()
    file: str | None = None
    line: int | None = None
    #: The calls inlined at the address, the innermost first.
    inlined: tuple[SourceLine, ...] = ()


class Image:
    """Every address is a virtual address in the binary."""

    def __init__(self, indexes: Iterable[Index]) -> None:
        binaries: list[Index] = []
        symbol_files: list[Index] = []
        for index in sorted(indexes, key=lambda index: index.capabilities, reverse=True):
            is_symbol_file = index.identity.kind == FileKind.BREAKPAD
            (symbol_files if is_symbol_file else binaries).append(index)
        # A symbol file is made from a binary, so it only adds what the stored ones lack.
        self._primary = (binaries or symbol_files)[0]
        identity = self._primary.identity
        symbol_files = [index.based_at(identity.base) for index in symbol_files]
        self._unwinders = binaries + symbol_files
        #: Those that names come from. The first also gives the lines.
        self._indexes = binaries
        if not (binaries and binaries[0].capabilities.has_lines):
            self._indexes = sorted(self._unwinders, key=lambda i: not i.capabilities.has_lines)
        self.build_id = identity.build_id
        self.format = identity.format
        self.arch = identity.arch
        self.base = identity.base
        self.has_code = any(index.capabilities.has_code for index in self._indexes)
        self.has_symbols = any(index.capabilities.has_symbols for index in self._indexes)
        self.has_lines = any(index.capabilities.has_lines for index in self._indexes)
        self.has_unwind_data = any(index.has_unwind_data for index in self._unwinders)
        #: Only an ELF file with code has it.
        self.linkage = next((index.linkage for index in binaries if index.linkage), None)
        #: Only an arm64 file with code has it.
        self.key_table = next((index.key_table for index in binaries if index.key_table), None)
        #: Only an R8 mapping has one.
        self.retracer = Retracer(self._primary.mapping) if self._primary.mapping else None
        self._located: dict[int, Location] = {}

    def locate(self, address: int) -> Location:
        location = self._located.get(address)
        if location is None:
            if len(self._located) >= MAX_CACHED:
                self._located.clear()
            location = self._locate(address)
            self._located[address] = location
        return location

    def _locate(self, address: int) -> Location:
        function = self.function_at(address)
        start, names = (function.start, function.names) if function else (None, ())
        lines = self._lines_at(address)
        if not lines:
            if function and self._is_past_its_dwarf(function):
                return Location()
            return Location(start, tuple(map(demangle, names)))
        *inlined, outer = lines
        # Where the linker folded equal functions into one, the lines are those of this one.
        if outer.function and (outer.function in names or not names):
            names = tuple(dict.fromkeys((outer.function, *names)))
        calls = (SourceLine(name and demangle(name), file, line) for name, file, line in inlined)
        return Location(start, tuple(map(demangle, names)), outer.file, outer.line, tuple(calls))

    def function_at(self, address: int) -> Function | None:
        """Find the function around an address, with the tightest bounds that any file gives."""
        found = filter(None, (index.function_at(address) for index in self._indexes))
        return max(found, key=lambda f: (f.is_sized, f.start, bool(f.names)), default=None)

    def hints_at(self, address: int) -> tuple[Hint, ...]:
        """Return what the code reveals of the function around an address, if that has no name."""
        for index in self._indexes:
            if hints := index.hints_at(address):
                return tuple(filter(None, map(_readable, hints)))
        return ()

    def source_paths(self) -> list[str]:
        """Return the sorted paths of the files that frames can be in, with forward slashes."""
        return self._indexes[0].source_paths()

    def names_before(self, address: int) -> list[str]:
        """Return what a tool that takes the nearest symbol may have called an address."""
        names: list[str] = []
        for index in self._indexes:
            names += map(demangle, index.name_before(address))
        return names

    def functions_with(self, words: list[str]) -> Iterator[str]:
        """Yield the functions whose symbols have all these words, of which the last names them."""
        for index in self._indexes:
            for symbol in index.symbols_with(words[-1]):
                if all(word in symbol for word in words):
                    yield demangle(symbol)

    def starts_like(self, address: int, page_size: int) -> set[int]:
        """Return the function starts that lie a whole number of pages away from an address."""
        starts: set[int] = set()
        for index in self._indexes:
            starts.update(index.starts_like(address, page_size))
        return starts

    def unwind_rules(self, address: int) -> dict[str, str] | None:
        """Return the Breakpad CFI rules in force, as {".cfa": "sp 16 +", ".ra": "x30"}."""
        for index in self._unwinders:
            if rules := index.unwind_rules(address):
                return rules
        return None

    def is_code(self, address: int) -> bool:
        return self._primary.is_code(address)

    def code(self, address: int, length: int) -> bytes:
        for index in self._indexes:
            if code := index.code(address, length):
                return code
        return b""

    def _lines_at(self, address: int) -> list[SourceLine]:
        return self._indexes[0].lines_at(address)

    def _is_past_its_dwarf(self, function: Function) -> bool:
        """A dSYM has no function starts, so only its DWARF tells where a function ends."""
        return not (self.has_code or function.is_sized) and bool(self._lines_at(function.start))


def _readable(hint: Hint) -> Hint | None:
    text = hint.text
    if hint.kind is HintKind.CLASS:
        text = demangle(text)
        if text == hint.text:  # It only looked like a mangled name.
            return None
    if len(text) > MAX_HINT_LENGTH:
        text = f"{text[: MAX_HINT_LENGTH - 1]}…"
    return Hint(hint.kind, printable(text))

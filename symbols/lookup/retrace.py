"""From an obfuscated Java frame to the calls in the source, by an R8 or ProGuard mapping."""

import tempfile
from functools import lru_cache
from typing import NamedTuple

from symbols.base.text import storable
from symbols.binaries.dwarf import SourceLine
from symbols.binaries.mapping_table import MappingTable
from symbols.lookup.mapped_class import Entry, MappedClass, Stretch, parse_class

MAX_CACHED_CLASSES = 256
#: Of the mapping's lines for one frame. It bounds what symbolic is given in the worker.
MAX_ENTRIES = 100
#: The source file of a class that has none.
SYNTHETIC_FILE = "R8$$SyntheticClass"

#: Functions and their lines, innermost first.
Calls = tuple[tuple[str, int | None], ...]


class JavaFrame(NamedTuple):
    class_name: str
    method: str
    line: int | None = None
    file: str | None = None


class Retraced(NamedTuple):
    #: Innermost first. Functions are named with their class: "com.example.Player.play".
    calls: list[SourceLine]
    #: If the method is ambiguous, what it may be. `calls` then keeps its obfuscated name.
    candidates: tuple[str, ...] = ()


class Retracer:
    def __init__(self, table: MappingTable) -> None:
        self._table = table
        self._class = lru_cache(MAX_CACHED_CLASSES)(lambda name: _read_class(table, name))

    def class_name(self, obfuscated: str) -> str | None:
        return storable(self._table.class_text(obfuscated).partition(" -> ")[0]) or None

    def frame(
        self, frame: JavaFrame, *, callee: JavaFrame | None = None, thrown: str | None = None
    ) -> Retraced | None:
        """Return None if the mapping does not list the frame's class.

        `callee` is the frame above it. `thrown` is the exception, for the top frame only.
        """
        mapped = self._class(frame.class_name)
        if not mapped:
            return None
        stretches = mapped.methods.get(frame.method, [])
        unchanged = f"{mapped.original}.{frame.method}"
        if not stretches:  # R8 leaves out a method that kept its name and lines.
            return Retraced([self._call(frame, mapped, unchanged, frame.line)])

        line = self._line_before_outlining(stretches, frame.line, callee)
        covering = _covering(stretches, line)
        if line and sum(len(stretch.entries) for stretch in covering) <= MAX_ENTRIES:
            # Constructors share the lines of their fields' initialisers, and agree on them.
            readings = {_calls(mapped, stretch, line, thrown) for stretch in covering}
            if len(readings) == 1 and (calls := readings.pop()):
                return Retraced([self._call(frame, mapped, *call) for call in calls])

        # Without the line, the method is known only if all that it may be have one name.
        possible = covering or [each for each in stretches if line and not each.lines] or stretches
        functions = sorted({each.written_entries()[-1].function for each in possible})
        if len(functions) == 1:
            return Retraced([self._call(frame, mapped, functions[0], None)])
        candidates = tuple(map(storable, functions))
        return Retraced([self._call(frame, mapped, unchanged, None)], candidates)

    def _line_before_outlining(
        self, stretches: list[Stretch], line: int | None, callee: JavaFrame | None
    ) -> int | None:
        """Where a frame calls an outline, the line in that tells which code was running."""
        if callee and callee.line and self._is_outline(callee):
            for stretch in _covering(stretches, line):
                if callee.line in stretch.outline_positions:
                    return stretch.outline_positions[callee.line]
        return line

    def _is_outline(self, frame: JavaFrame) -> bool:
        mapped = self._class(frame.class_name)
        stretches = mapped.methods.get(frame.method, []) if mapped else []
        return any(stretch.is_outline for stretch in stretches)

    def _call(
        self, frame: JavaFrame, mapped: MappedClass, function: str, line: int | None
    ) -> SourceLine:
        class_name = function.rpartition(".")[0]
        file = self._table.source_file(class_name)
        # An obfuscated frame's own file is mostly a stand-in, such as "SourceFile".
        is_real = frame.file and frame.file.endswith((".java", ".kt"))
        if not file and is_real and class_name == mapped.original:
            file = frame.file
        file = storable(file) if file and file != SYNTHETIC_FILE else None
        return SourceLine(storable(function), file, line)


def _read_class(table: MappingTable, obfuscated: str) -> MappedClass | None:
    text = table.class_text(obfuscated)
    return parse_class(text) if text else None


def _covering(stretches: list[Stretch], line: int | None) -> list[Stretch]:
    return [each for each in stretches if line and each.lines and line in each.lines]


def _calls(mapped: MappedClass, stretch: Stretch, line: int, thrown: str | None) -> Calls:
    calls = _remap(mapped.original, stretch.written_entries(), line)
    return calls[stretch.not_entered.get(thrown or "", 0) :] or calls


def _remap(class_name: str, entries: list[Entry], line: int) -> Calls:
    """Have symbolic turn a line into the function and line of each call.

    It is never given the uploaded file, only a few lines that matched `mapped_class.METHOD`.
    """
    from symbolic.proguard import ProguardMapper

    with tempfile.NamedTemporaryFile("w", encoding="utf-8", prefix="crashboard-") as excerpt:
        excerpt.write(f"{class_name} -> a:\n")
        for entry in entries:
            excerpt.write(f"    {entry.text.rpartition(' -> ')[0]} -> a\n")
        excerpt.flush()
        frames = ProguardMapper.open(excerpt.name).remap_frame("a", "a", line)
    return tuple((f"{frame.class_name}.{frame.method}", frame.line or None) for frame in frames)

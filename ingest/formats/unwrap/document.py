"""The unwrapped form of one text, which every reader is given."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from ingest.formats import keywords
from ingest.formats.limits import ReportLimits
from ingest.formats.unwrap import embedded_json, hardwrap, lost_breaks
from ingest.formats.unwrap.log_prefixes import Line, split_prefixes
from ingest.formats.unwrap.markup import plain
from symbols.base.text import storable

#: In a text of more lines, only the blocks around a reader's markers are split into lines.
MAX_LINES_READ_WHOLE = 60_000
BLOCK = 1 << 16


@dataclass(frozen=True, slots=True)
class JsonReport:
    node: embedded_json.Node
    is_whole: bool


@dataclass(slots=True)
class Document:
    #: The plain text outside `objects`, with its log prefixes.
    text: str
    lines: list[Line]
    #: The JSON objects that some reader knows by a key.
    objects: list[JsonReport]
    #: Why a reader that took one of them found no crash in it.
    refusal: str | None = None
    #: See `ReportLimits.is_brief`.
    is_brief: bool = False

    def has_any(self, markers: tuple[str, ...]) -> bool:
        return keywords.has_any(self.text, markers)

    def unread(self) -> list[Line]:
        """Return the lines that no reader has taken, leaving out what logcat says of others."""
        return [
            line for line in self.lines if not (line.is_read or (line.stamp and line.stamp.level))
        ]


def unwrap(
    text: str, limits: ReportLimits, *, markers: frozenset[str], keys: frozenset[str]
) -> Document:
    """Unwrap a text, in which readers will look for `markers` and for JSON with one of `keys`."""
    objects: list[JsonReport] = []
    text = _take_json(plain(embedded_json.unquote(text)), keys, limits, objects)
    lines = split_prefixes(_raw_lines(text, markers, limits))
    if "{" in text and any(line.stamp and line.text == "{" for line in lines):
        _take_json("\n".join(line.text for line in lines), keys, limits, objects)
    return Document(text, hardwrap.rejoin(lines), objects, is_brief=limits.is_brief)


def is_long(text: str) -> bool:
    return len(text) > MAX_LINES_READ_WHOLE and text.count("\n") > MAX_LINES_READ_WHOLE


def _raw_lines(text: str, markers: frozenset[str], limits: ReportLimits) -> list[str]:
    if is_long(text):
        text = _around(markers, text)
        if text.count("\n") > limits.max_parts:
            raise limits.too_many_parts()
    lines = list(islice(lost_breaks.split(text), limits.max_parts + 1))
    if len(lines) > limits.max_parts:
        raise limits.too_many_parts()
    return lines


def _take_json(
    text: str, keys: frozenset[str], limits: ReportLimits, objects: list[JsonReport], depth: int = 0
) -> str:
    """Move known JSON to `objects`. Other JSON gives way to its strings, for what they hold."""
    parts = []
    position = 0
    for found in embedded_json.find(text, limits, keys):
        count = len(objects)
        objects += (
            JsonReport(embedded_json.Node(value), found.is_whole)
            for value in embedded_json.reports_in(found.value, keys)
        )
        strings = "" if len(objects) > count else plain("\n".join(_text_values(found)))
        if not depth:
            strings = _take_json(strings, keys, limits, objects, depth=1)
        if len(objects) > count or _carries_a_report(found, text, strings):
            parts += [text[position : found.start], strings]
            position = found.end
    return "".join([*parts, text[position:]])


def _text_values(found: embedded_json.Json) -> Iterator[str]:
    for value in embedded_json.walk(found.value):
        if isinstance(value, str) and (" " in value or value.endswith(":")):
            yield storable(value)


def _carries_a_report(found: embedded_json.Json, text: str, strings: str) -> bool:
    """Tell JSON that carries a log or a report from JSON that a message happens to quote."""
    starts_line = text[found.start - 1 : found.start] in ("", "\n")
    return found.is_whole and (starts_line or bool(lost_breaks.FRAME_ANYWHERE.search(strings)))


def _around(markers: frozenset[str], text: str) -> str:
    """Return the parts of a long log that hold a marker, with a block of text on either side."""
    wanted = set()
    for marker in markers:
        position = text.find(marker)
        while position >= 0:
            block = position // BLOCK
            wanted |= {block - 1, block, block + 1}
            position = text.find(marker, (block + 1) * BLOCK)
    return "".join(
        text[block * BLOCK : (block + 1) * BLOCK] + ("" if block + 1 in wanted else "\n\n")
        for block in sorted(wanted - {-1})
    )

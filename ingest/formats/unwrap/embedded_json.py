"""Finding JSON objects in text, also ones that are cut off or nested very deep."""

import gc
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from ingest.formats.limits import ReportLimits
from symbols.base.text import storable

# {"bug_type":"309"     {   "header" :
OBJECT_START = re.compile(r'\{\s*+"(?:[^"\n\\]{0,80}+)"\s*+:')
#   "exception" : {"type":       the middle of an object whose start was not copied
HEADLESS_START = re.compile(r'\n  "\w{1,40}+" : ')
# "key"   -1.5e3   true   {
TOKEN = re.compile(
    r"[\s,:]*+(?:(?P<open>[{\[])|(?P<close>[}\]])"
    r'|(?P<scalar>"(?:[^"\\\n]++|\\.)*+"|-?\d[\d.eE+-]{0,40}+(?=[\s,}\]])|true|false|null)'
    # ...     <-- a remark at the end of a line
    r"|(?P<junk>\.\.\.|\u2026|[^\n\"]{1,200}+(?=\n {1,40}+[\"{}\]])))"
)
# "text"     {"log": "text"}     {"crash": {"lines": ["text",
OPENS_WITH_TEXT = re.compile(r'\s*+(?:\{\s*+"[^"\n]{0,80}+"\s*+:\s*+|\[\s*+){0,8}+"')
STRICT = json.JSONDecoder()
#: This one allows line breaks in strings.
DECODER = json.JSONDecoder(strict=False)
#: Each failure costs the standard decoder a pass over the text, to number the line.
MAX_FAILURES = 8
#: Nearly all of a report's values are under these keys, and no other report is.
LONG_LISTS = ("threads", "usedImages", "debug_meta")


@dataclass(slots=True)
class Json:
    value: Any
    start: int
    end: int
    is_whole: bool = True


def unquote(text: str) -> str:
    """Decode a text that is one JSON string, and return any other unchanged."""
    if text.startswith('"'):
        with suppress(ValueError):
            return storable(DECODER.decode(text))
    return text


def sole_text(text: str) -> str:
    """Return the string or lines that are all a JSON text holds, and any other text unchanged."""
    if not OPENS_WITH_TEXT.match(text):
        return text
    try:
        value = DECODER.decode(text)
    except (ValueError, RecursionError):
        return text
    while isinstance(value, dict | list) and len(value) == 1:
        if isinstance(value, dict) and any(map(str.isdigit, "".join(value))):
            return text  # The key may be an id or a time.
        (value,) = _children(value)
    lines = value if isinstance(value, list) else [value]
    return storable("\n".join(lines)) if all(isinstance(line, str) for line in lines) else text


def find(text: str, limits: ReportLimits, keys: frozenset[str]) -> Iterator[Json]:
    """Yield each outermost JSON object, or array of objects. `keys` are those of reports."""
    if "{" not in text:
        return
    most_values = limits.max_parts * 4
    if len(text) > most_values and text.count("{") + text.count("[") > most_values:
        raise limits.too_many_parts()
    position = failures = 0
    first = OBJECT_START.search(text)
    if not first:
        return
    if headless := HEADLESS_START.search("\n" + text[: first.start() + 1]):
        found = _salvage(text, headless.start(), limits, inside={})
        yield found
        position = found.end
    while opening := OBJECT_START.search(text, position):
        start, whole = _with_array(text, opening.start(), position), None
        if failures < MAX_FAILURES:
            whole = _decode(STRICT, text, start, limits)
            if not whole:
                failures += 1
                whole = _unwrapped(text, start, limits, keys) or _decode(
                    DECODER, text, start, limits
                )
        found = whole or _salvage(text, start, limits)
        yield found
        position = max(found.end, opening.end())


def _with_array(text: str, start: int, earliest: int) -> int:
    """Step back to the bracket before an object. With it, the pattern would be slow to search."""
    before = text[earliest:start].rstrip()
    return earliest + len(before) - 1 if before.endswith("[") else start


def _unwrapped(text: str, start: int, limits: ReportLimits, keys: frozenset[str]) -> Json | None:
    """Read a report whose long lines were broken, even within a key or a number."""
    found = _decode(STRICT, text[start:].replace("\n", ""), 0, limits)
    if not (found and isinstance(found.value, dict)) or keys.isdisjoint(found.value):
        return None
    end = counted = start
    missing = found.end
    while missing:
        counted, end = end, end + missing
        missing = text.count("\n", counted, end)
    return Json(found.value, start, end)


def _decode(decoder: json.JSONDecoder, text: str, start: int, limits: ReportLimits) -> Json | None:
    try:
        value, end = decoder.raw_decode(text, start)
    except (ValueError, RecursionError):
        return None
    found = Json(value, start, end)
    if _is_deeper(found, limits.max_json_depth):
        raise limits.too_deep()
    return found


def _is_deeper(found: Json, limit: int) -> bool:
    if found.end - found.start <= limit:
        return False
    level = [found.value]
    for _ in range(limit):
        level = gc.get_referents(*level)  # What these dicts and lists hold, with no Python loop.
        if not level:
            return False
    return any(isinstance(value, dict | list) for value in level)


def _children(value: dict[str, Any] | list[Any]) -> list[Any]:
    return list(value.values()) if isinstance(value, dict) else value


def _salvage(
    text: str, start: int, limits: ReportLimits, inside: dict[str, Any] | None = None
) -> Json:
    """Read for as long as the text is JSON, without recursion, and keep what was read."""
    top: list[Any] = [] if inside is None else [inside]
    open_values: list[Any] = [top, *top]
    key, position, is_whole = None, start, inside is None
    while token := TOKEN.match(text, position):
        parent = open_values[-1]
        wants_key = isinstance(parent, dict) and key is None
        if wants_key and token["open"]:
            break  # the next object, after one that was cut off
        position = token.end()
        if token["junk"] or (wants_key and token["scalar"] and token["scalar"][0] != '"'):
            is_whole = False
        elif token["close"]:
            open_values.pop()
            key = None
            if len(open_values) == 1:
                return Json(top[0], start, position, is_whole)
        elif wants_key:
            key = str(_value(token))
        else:
            value = _value(token)
            _add(parent, key, value)
            key = None
            if token["open"]:
                open_values.append(value)
            if len(open_values) - 1 > limits.max_json_depth:
                raise limits.too_deep()
    return Json(top[0], start, position, is_whole=False)


def _add(parent: Any, key: str | None, value: Any) -> None:
    if key is None:
        parent.append(value)
    else:
        parent[key] = value


def _value(token: re.Match[str]) -> Any:
    if token["open"]:
        return {} if token["open"] == "{" else []
    with suppress(ValueError):
        return DECODER.decode(token["scalar"])
    return None


def walk(value: Any) -> Iterator[Any]:
    """Yield a value and everything in it, in the order written."""
    pending = [value]
    while pending:
        item = pending.pop()
        yield item
        if isinstance(item, dict | list):
            pending.extend(reversed(_children(item)))


def reports_in(value: Any, keys: frozenset[str]) -> Iterator[dict[str, Any]]:
    """Yield the objects in a value that have one of the keys, in the order written."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict) and not keys.isdisjoint(item):
            yield item
            pending += [item[key] for key in reversed(item) if key not in LONG_LISTS]
        elif isinstance(item, dict | list):
            pending += reversed(_children(item))


# Not frozen, which would make one three times slower to create.
@dataclass(slots=True)
class Node:
    """A JSON value that may be missing or of the wrong type, which reads as nothing."""

    value: Any = None

    def __bool__(self) -> bool:
        return bool(self.value)

    def __getitem__(self, key: str) -> "Node":
        value = self.value
        return Node(value[key]) if isinstance(value, dict) and key in value else _MISSING

    def __iter__(self) -> Iterator["Node"]:
        return map(Node, self.value if isinstance(self.value, list) else ())

    def fields(self) -> dict[str, "Node"]:
        items = self.value.items() if isinstance(self.value, dict) else ()
        return {storable(key): Node(value) for key, value in items}

    @property
    def text(self) -> str | None:
        value = self.value
        if not isinstance(value, str):
            return None
        return (value if value.isprintable() else storable(value)).strip() or None

    @property
    def number(self) -> int | None:
        """An integer that fits an unsigned 64 bits, also where it is written as a string."""
        value = self.value
        if isinstance(value, str) and len(value) <= 20 and value.isdecimal():
            value = int(value)
        elif isinstance(value, float) and value.is_integer() and abs(value) <= 1 << 53:
            value = int(value)  # "3.0", from a language whose numbers are all floats
        return value if type(value) is int and 0 <= value < 1 << 64 else None


_MISSING = Node()

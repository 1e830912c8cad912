"""The framing of an envelope: a line of JSON, then for each item a line of JSON and a payload."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

MAX_HEADER_BYTES = 64 * 1024
MAX_ITEM_HEADER_BYTES = 4_000
#: An SDK sends at most 100 sessions in one envelope, and fewer of anything else.
MAX_ITEMS = 1_000
#: After a broken item, so many lines are tried as the header of the next.
MAX_GUESSES = 100

MINIDUMP = "event.minidump"
TOMBSTONE = "event.tombstone"
#: The file names of the attachments that stand for the parts of Crashpad's form.
CRASHPAD_EVENT = "__sentry-event"
CRASHPAD_BREADCRUMBS = ("__sentry-breadcrumb1", "__sentry-breadcrumb2")
CRASHPAD_ANNOTATIONS = "__crashpad-annotations"

# "57a00cba488a49ef0eba4e3b17218b3a"
_EVENT_ID = re.compile(r"[0-9a-f]{32}")
# The '{' in '\r\n\n{"type":"event"}'
_NOT_BLANK = re.compile(rb"[^\r\n]")
# '\n{"type":"session","length":240}\n'
_MAYBE_HEADER = re.compile(rb'\n(?P<line>\{(?=[^\n]{0,1000}"type")[^\n]{0,4000})(?=\n)')


class EnvelopeError(Exception):
    """The bytes do not start as an envelope does."""


@dataclass(slots=True)
class Item:
    headers: dict[str, Any]
    payload: bytes

    @classmethod
    def attachment(cls, filename: str, payload: bytes, attachment_type: str = "") -> "Item":
        headers = {"type": "attachment", "filename": filename}
        if attachment_type:
            headers["attachment_type"] = attachment_type
        return cls(headers, payload)

    @property
    def type(self) -> str:
        return self._text("type")

    @property
    def attachment_type(self) -> str:
        return self._text("attachment_type") if self.type == "attachment" else ""

    @property
    def filename(self) -> str:
        return self._text("filename") if self.type == "attachment" else ""

    def _text(self, name: str) -> str:
        value = self.headers.get(name)
        return value if isinstance(value, str) else ""


@dataclass(slots=True)
class Envelope:
    headers: dict[str, Any]
    items: list[Item] = field(default_factory=list)
    #: A sentence for each place where the framing was broken.
    faults: list[str] = field(default_factory=list)
    #: At how many of those places an item was lost. One of the wrong length is still read.
    lost: int = 0

    @property
    def event_id(self) -> str | None:
        return normalise_event_id(self.headers.get("event_id"))


def normalise_event_id(value: object) -> str | None:
    """Return 32 lower-case hex digits. Some SDKs write dashes, and all zeros stand for no id."""
    if not isinstance(value, str):
        return None
    digits = value.replace("-", "").lower()
    return digits if _EVENT_ID.fullmatch(digits) and digits.strip("0") else None


def json_object(text: bytes) -> dict[str, Any] | None:
    """Return the object that a header or a payload holds, or None if it holds anything else."""
    try:
        value = json.loads(text.decode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def read_headers(data: bytes) -> dict[str, Any]:
    """Read an envelope's own header, which takes only its first bytes."""
    headers, _ = _header_at(data, 0)
    if headers is None:
        raise EnvelopeError("The envelope does not start with a line that holds a JSON object.")
    return headers


def is_envelope(data: bytes) -> bool:
    """Tell whether a file starts with an envelope's header and that of an item."""
    if not data.startswith(b"{"):
        return False
    headers, position = _header_at(data, 0)
    return headers is not None and _is_item_header(_header_at(data, position)[0])


def split(data: bytes) -> Envelope:
    """Take an envelope apart. What follows a broken item is still read."""
    envelope = Envelope(read_headers(data))
    position = _end_of_line(data, 0)
    while start := _NOT_BLANK.search(data, position):
        if len(envelope.items) + len(envelope.faults) >= MAX_ITEMS:
            envelope.faults.append(f"The envelope has more than {MAX_ITEMS:,} items.")
            envelope.lost += 1
            break
        position = _read_item(data, start.start(), envelope)
    return envelope


def write(headers: dict[str, Any], items: Iterable[Item]) -> bytes:
    """Frame items, each with its true length and its payload unaltered."""
    lines = [_json_line(headers)]
    for item in items:
        lines += [_json_line(item.headers | {"length": len(item.payload)}), item.payload]
    return b"\n".join([*lines, b""])


def _read_item(data: bytes, position: int, envelope: Envelope) -> int:
    """Add the item at a position to the envelope, and return where it ends."""
    headers, start = _header_at(data, position, MAX_ITEM_HEADER_BYTES)
    if headers is None or not isinstance(headers.get("type"), str):
        envelope.faults.append("An item's header is no JSON object with a type.")
        envelope.lost += 1
        return _before_next_header(data, position)
    length = headers.get("length")
    if length is None:
        end = _end_of_line(data, start)
    elif _ends_a_line(data, start, length):
        end = start + length
    else:
        envelope.faults.append("An item is not of the length that its header gives.")
        end = max(start, _before_next_header(data, start - 1))
    envelope.items.append(Item(headers, data[start:end]))
    return end


def _ends_a_line(data: bytes, start: int, length: object) -> bool:
    if type(length) is not int or not 0 <= length <= len(data) - start:
        return False
    return data[start + length : start + length + 1] in (b"\n", b"\r", b"")


def _header_at(
    data: bytes, position: int, most: int = MAX_HEADER_BYTES
) -> tuple[dict[str, Any] | None, int]:
    """Return the object on the line at a position, and where the next line starts."""
    line, newline, _ = data[position : position + most].partition(b"\n")
    return json_object(line), position + len(line) + len(newline)


def _end_of_line(data: bytes, position: int) -> int:
    end = data.find(b"\n", position)
    return len(data) if end < 0 else end


def _before_next_header(data: bytes, position: int) -> int:
    for _ in range(MAX_GUESSES):
        match = _MAYBE_HEADER.search(data, position)
        if not match:
            break
        if _is_item_header(json_object(match["line"])):
            return match.start()
        position = match.end()
    return len(data)


def _is_item_header(line: dict[str, Any] | None) -> bool:
    """A payload may have a type too, but then also an id or a time."""
    if line is None or not isinstance(line.get("type"), str):
        return False
    return not line.keys() & {"event_id", "timestamp"}


def _json_line(headers: dict[str, Any]) -> bytes:
    return json.dumps(headers, separators=(",", ":")).encode()

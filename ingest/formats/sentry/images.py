"""An event's `debug_meta`: the binaries that were loaded, and the R8 mapping."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from ingest.formats.fields.frames import hex_id
from ingest.formats.sentry.values import address_of
from ingest.formats.unwrap.embedded_json import Node

MACH_O_TYPES = ("macho", "apple")
#: Dart's SDK gives its image no size. No app's code is larger than this.
UNSTATED_SIZE = 1 << 30
#: Where ld and lld put a fixed ELF program. A 64-bit kernel loads nothing else that low.
LINK_ADDRESSES = (0x400000, 0x200000)
UUID_DIGITS = 32
MAX_PATH = 1_000


@dataclass(frozen=True, slots=True)
class Image:
    path: str | None
    build_id: str | None
    address: int | None
    size: int

    @property
    def is_fixed(self) -> bool:
        """Whether it is a program that is not position-independent, and so was not moved."""
        return self.address in LINK_ADDRESSES and ".so" not in (self.path or "")


class Images:
    """An event lists hundreds of images and its stack touches a few, so only those are read."""

    def __init__(self, debug_meta: Node) -> None:
        entries = debug_meta["images"].value
        entries = entries if isinstance(entries, list) else []
        self._entries: list[dict[str, Any]] = [each for each in entries if type(each) is dict]
        self._read: dict[int, Image] = {}

    @cached_property
    def binary_type(self) -> str | None:
        """Return "elf" or "macho", unless the event lists no binary of either type."""
        for entry in self._entries:
            if entry.get("type") == "elf":
                return "elf"
            if entry.get("type") in MACH_O_TYPES:
                return "macho"
        return None

    @cached_property
    def mapping_id(self) -> str | None:
        for entry in self._entries:
            if entry.get("type") == "proguard":
                return hex_id(Node(entry)["uuid"].text or Node(entry)["debug_id"].text)
        return None

    def holding(self, address: int) -> Image | None:
        position = bisect_right(self._starts, address) - 1
        if position < 0:
            return None
        start = self._starts[position]
        image = self._image(self._positions_by_start[start])
        return image if address < start + image.size else None

    def referred_to(self, reference: str) -> Image | None:
        """Find the image of a relative address, by its position in the list or its debug id."""
        position = self._positions_by_reference.get(reference.lower())
        return None if position is None else self._image(position)

    @cached_property
    def _positions_by_start(self) -> dict[int, int]:
        """Flutter lists libapp.so twice. The entry with a size also has its whole path."""
        positions: dict[int, int] = {}
        for position, entry in enumerate(self._entries):
            start = address_of(entry.get("image_addr"))
            if start is not None and (start not in positions or entry.get("image_size")):
                positions[start] = position
        return positions

    @cached_property
    def _starts(self) -> list[int]:
        return sorted(self._positions_by_start)

    @cached_property
    def _positions_by_reference(self) -> dict[str, int]:
        positions = {}
        for position, entry in enumerate(self._entries):
            positions[str(position)] = position
            if isinstance(entry.get("debug_id"), str):
                positions[entry["debug_id"].lower()] = position
        return positions

    def _image(self, position: int) -> Image:
        if position not in self._read:
            entry = Node(self._entries[position])
            path = entry["code_file"].text or entry["name"].text
            self._read[position] = Image(
                path=path and path[-MAX_PATH:],
                build_id=_build_id(entry),
                address=address_of(entry["image_addr"].value),
                size=address_of(entry["image_size"].value) or UNSTATED_SIZE,
            )
        return self._read[position]


def _build_id(entry: Node) -> str | None:
    debug_id = hex_id(entry["debug_id"].text or entry["uuid"].text)
    if entry["type"].value != "elf":
        return debug_id
    return hex_id(entry["code_id"].text) or _start_of_build_id(debug_id)


def _start_of_build_id(debug_id: str | None) -> str | None:
    """An ELF file's debug id is the first 16 bytes of its build id, read as a Windows GUID."""
    if not debug_id or len(debug_id) < UUID_DIGITS:
        return None
    return UUID(debug_id[:UUID_DIGITS]).bytes_le.hex()

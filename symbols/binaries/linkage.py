"""How an ELF file calls, and is called by, other files: its PLT stubs and its exports, by name."""

import json
from functools import cached_property

#: The address of an export that is chosen when it is loaded: by the CPU, or among its versions.
UNFIXED = 0


def to_table(stubs: dict[int, str], exports: dict[str, int]) -> bytes:
    if not (stubs or exports):
        return b""
    return json.dumps({"stubs": list(stubs.items()), "exports": exports}).encode()


class Linkage:
    """A table made by `to_table`. Only a scan of a stack needs it, so it is parsed on demand."""

    def __init__(self, table: memoryview) -> None:
        self._table = table

    def imported_at(self, address: int) -> str | None:
        return self._parsed[0].get(address)

    def export_named(self, name: str) -> int | None:
        return self._parsed[1].get(name)

    @cached_property
    def _parsed(self) -> tuple[dict[int, str], dict[str, int]]:
        table = json.loads(bytes(self._table))
        return dict(table["stubs"]), table["exports"]

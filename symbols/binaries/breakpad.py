"""Breakpad's symbol files, as `dump_syms` writes them. symbolic reads their lines and CFI."""

import re
import shutil
import uuid
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Literal

from symbols.base.text import storable
from symbols.binaries.contents import Contents, FileKind, Identity, RefusalError, Span, Symbol
from symbols.binaries.ids import short_id

FORMATS: dict[str, Literal["elf", "macho"]] = {
    "linux": "elf",
    "android": "elf",
    "mac": "macho",
    "macos": "macho",
    "ios": "macho",
}
ARCHITECTURES = {
    "arm64": "arm64",
    "arm64e": "arm64",
    "arm": "arm",
    "armv7": "arm",
    "armv7s": "arm",
    "x86": "x86",
    "x86_64": "x86_64",
    "x86_64h": "x86_64",
    "riscv64": "riscv64",
}
# MODULE Linux arm64 576386473CFCDED1BE192E77B57478490 libcrashy.so
MODULE = re.compile(r"MODULE (?P<os>\S+) (?P<arch>\S+) (?P<id>[0-9A-Fa-f]{32})\w* (?P<name>.+)")
# INFO CODE_ID 47866357FC3CD1DEBE192E77B574784949C9EF99
CODE_ID = re.compile(r"INFO CODE_ID (?P<id>(?:[0-9A-Fa-f]{2}){1,64})(?: |$)")
#: The INFO records follow the first line.
HEADER_LINES = 20
#: By the first word. An `m` marks functions that the linker folded into one.
RECORDS = {
    # FUNC 44f4 14 0 crashy::read_tensor(int const volatile*, int)
    "FUNC": re.compile(
        r"FUNC (?:m )?(?P<address>[0-9a-f]{1,15}) (?P<size>[0-9a-f]{1,8}) \w+ ?(?P<name>.*)"
    ),
    # PUBLIC m 4588 0 crashy_invoke
    "PUBLIC": re.compile(r"PUBLIC (?:m )?(?P<address>[0-9a-f]{1,15})(?P<size>) \w+ ?(?P<name>.*)"),
    # STACK CFI INIT 44f4 14 .cfa: sp 0 + .ra: x30
    "STACK": re.compile(
        r"STACK CFI INIT (?P<address>[0-9a-f]{1,16}) (?P<size>[0-9a-f]{1,16})(?P<name>) "
    ),
}
RECORD_STARTS = (b"FUNC ", b"PUBLIC ", b"STACK CFI INIT ", b"FILE ")
#: What `dump_syms` writes for a function without a name.
PLACEHOLDERS = ("<name omitted>", "<unknown")
MAX_OFFSET = 0xFFFFFFFF


def identify(path: Path) -> Identity:
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        first, *others = (line.strip() for line in islice(file, HEADER_LINES))
    module = MODULE.fullmatch(first)
    if not module or not int(module["id"], 16):
        raise RefusalError("The symbol file's MODULE line has no id, or no name.")
    if module["os"].lower() not in FORMATS:
        raise RefusalError("A symbol file for a system other than Android, Linux or Apple's.")
    if module["arch"] not in ARCHITECTURES:
        raise RefusalError("Built for a processor other than ARM, x86 or RISC-V.")
    binary_format = FORMATS[module["os"].lower()]
    debug_id = uuid.UUID(module["id"])
    return Identity(
        build_id=_elf_id(debug_id, others) if binary_format == "elf" else debug_id.hex,
        id_is_derived=False,
        format=binary_format,
        arch=ARCHITECTURES[module["arch"]],
        own_name=storable(module["name"]),
        base=0,
        kind=FileKind.BREAKPAD,
    )


def read(path: Path) -> Contents:
    records: defaultdict[str, list[Symbol]] = defaultdict(list)
    has_files = False
    for number, line in _records(path):
        word = line.partition(" ")[0]
        if word == "FILE":
            has_files = True
        elif symbol := _symbol(RECORDS[word].match(line), number):
            records[word].append(symbol)
    functions, publics = records["FUNC"], records["PUBLIC"]
    # One entry of ARM's unwind table may cover several functions, so it bounds none of them.
    bounds = [] if identify(path).arch == "arm" else records["STACK"]
    return Contents(
        spans=_spans([*functions, *publics, *records["STACK"]]),
        symbols=[*functions, *publics, *bounds],
        has_symbols=bool(functions),
        is_complete=bool(functions or bounds),
        has_dwarf=has_files and bool(functions),
    )


def copy_for_symbolic(source: Path, target: Path) -> None:
    """symbolic refuses a file with a byte order mark, or with one path that is not UTF-8."""
    with (
        source.open(encoding="utf-8-sig", errors="replace") as original,
        target.open("w", encoding="utf-8") as copy,
    ):
        shutil.copyfileobj(original, copy)


def _elf_id(debug_id: uuid.UUID, header: list[str]) -> str:
    """Return the whole build id, or else its first 16 bytes, which the debug id has reordered."""
    start = debug_id.bytes_le.hex()
    for line in header:
        if code_id := CODE_ID.match(line):
            if short_id(code_id["id"].lower()) != start:
                raise RefusalError("The symbol file's MODULE and CODE_ID name different builds.")
            return code_id["id"].lower()
    return start


def _records(path: Path) -> Iterator[tuple[int, str]]:
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if not line.endswith(b"\n"):
                raise RefusalError("The symbol file is truncated: its last line has no end.")
            if line.startswith(RECORD_STARTS):
                yield number, line.decode(errors="replace").rstrip()


def _symbol(record: re.Match[str] | None, number: int) -> Symbol | None:
    if not record:
        raise RefusalError(f"The symbol file is damaged: line {number:,} cannot be read.")
    address, size = int(record["address"], 16), int(record["size"] or "0", 16)
    # At 0 lie the file's header and the functions that the linker discarded.
    if not address or address + size > MAX_OFFSET:
        return None
    name = "" if record["name"].startswith(PLACEHOLDERS) else storable(record["name"])
    return Symbol(address, size, name)


def _spans(symbols: list[Symbol]) -> list[Span]:
    """The file lists no sections, so its code reaches from its first function to its last."""
    if not symbols:
        return []
    start = min(symbol.address for symbol in symbols)
    end = max(symbol.address + (symbol.size or 1) for symbol in symbols)
    return [Span(start, end - start, offset=None)]

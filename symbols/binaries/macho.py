"""Thin Mach-O files, through LIEF. Only the indexer's process imports this."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from lief import MachO

from symbols.base.text import storable
from symbols.binaries.contents import (
    Contents,
    Identity,
    RefusalError,
    Span,
    Symbol,
    check_length,
    function_start,
)

ARCHITECTURES = {
    MachO.Header.CPU_TYPE.ARM64: "arm64",
    MachO.Header.CPU_TYPE.ARM: "arm",
    MachO.Header.CPU_TYPE.X86: "x86",
    MachO.Header.CPU_TYPE.X86_64: "x86_64",
}
#: The file's magic, CPU type and subtype, file type, and the count and size of its load commands.
HEADER = struct.Struct("<6I")
FILE_TYPE = MachO.Header.FILE_TYPE
LINKED = (FILE_TYPE.EXECUTE, FILE_TYPE.DYLIB, FILE_TYPE.DYLINKER, FILE_TYPE.BUNDLE, FILE_TYPE.DSYM)
CODE = (MachO.Section.FLAGS.PURE_INSTRUCTIONS, MachO.Section.FLAGS.SOME_INSTRUCTIONS)
# Bits of a symbol's type and description, from <mach-o/nlist.h>.
N_STAB, N_TYPE, N_SECT, N_EXT, N_ARM_THUMB_DEF = 0xE0, 0x0E, 0x0E, 0x01, 0x08
#: What the dyld shared cache leaves of a private symbol.
REDACTED = "<redacted>"


def identify(path: Path) -> Identity:
    with parsed(path) as binary:
        if binary.header.file_type not in LINKED:
            raise RefusalError(
                "An object file or stub, not a library or program. Upload the linked binary."
            )
        if binary.header.cpu_type not in ARCHITECTURES:
            raise RefusalError("Built for a processor other than arm64, 32-bit ARM or x86.")
        if binary.uuid is None or not any(binary.uuid.uuid):
            raise RefusalError("It has no UUID, so no crash can name it. Link without -no_uuid.")
        own = binary.get(MachO.LoadCommand.TYPE.ID_DYLIB)
        return Identity(
            build_id=bytes(binary.uuid.uuid).hex(),
            id_is_derived=False,
            format="macho",
            arch=ARCHITECTURES[binary.header.cpu_type],
            own_name=storable(own.name) if isinstance(own, MachO.DylibCommand) else None,
            base=binary.imagebase,
        )


def read(path: Path) -> Contents:
    with parsed(path) as binary:
        is_arm = binary.header.cpu_type == MachO.Header.CPU_TYPE.ARM
        named = list(_symbols(binary, is_arm))
        offsets = binary.function_starts.functions if binary.function_starts else []
        base = binary.imagebase
        spans = _spans(binary)
        unnamed = [Symbol(base + function_start(offset, is_arm)) for offset in offsets]
        has_symbols = binary.header.file_type == FILE_TYPE.DSYM or _has_local_function(named, spans)
        return Contents(
            spans=spans,
            symbols=[*named, *unnamed],
            has_symbols=has_symbols,
            is_complete=has_symbols or bool(offsets),
            has_dwarf=binary.has_section("__debug_info"),
        )


def _has_local_function(symbols: list[Symbol], spans: list[Span]) -> bool:
    for symbol in symbols:
        if symbol.is_local and any(0 <= symbol.address - s.address < s.size for s in spans):
            return True
    return False


@contextmanager
def parsed(path: Path, *, fixups: bool = False) -> Iterator[MachO.Binary]:
    """Keep LIEF's container alive while its binary is in use, which segfaults otherwise."""
    size = path.stat().st_size
    check_length(HEADER.size, size)
    with path.open("rb") as file:
        check_length(HEADER.size + HEADER.unpack(file.read(HEADER.size))[-1], size)
    config = MachO.ParserConfig()
    config.parse_dyld_bindings = config.parse_dyld_rebases = fixups
    container = MachO.parse(path, config)
    binary = container.at(0) if container else None
    if binary is None:
        raise RefusalError("The file is truncated or damaged: its Mach-O headers cannot be read.")
    check_length(max((s.file_offset + s.file_size for s in binary.segments), default=0), size)
    yield binary


def _spans(binary: MachO.Binary) -> list[Span]:
    # An app from the App Store has its symbols in the clear, but not its code.
    encrypted = binary.encryption_info is not None and binary.encryption_info.crypt_id != 0
    has_code = not encrypted and binary.header.file_type != FILE_TYPE.DSYM
    return [
        Span(section.virtual_address, section.size, section.offset if has_code else None)
        for section in binary.sections
        if any(map(section.has, CODE))
    ]


def _symbols(binary: MachO.Binary, is_arm: bool) -> Iterator[Symbol]:
    for symbol in binary.symbols:
        name = storable(symbol.name).removeprefix("_")
        if name == REDACTED:
            yield Symbol(symbol.value)
        elif symbol.origin == MachO.Symbol.ORIGIN.DYLD_EXPORT:
            export = symbol.export_info
            if export and not export.has(MachO.ExportInfo.FLAGS.REEXPORT):
                yield Symbol(binary.imagebase + function_start(export.address, is_arm), name=name)
        elif symbol.raw_type & (N_STAB | N_TYPE) == N_SECT:
            yield Symbol(
                address=symbol.value,
                name=name,
                is_local=not symbol.raw_type & N_EXT,
                is_arm_mode=is_arm and not symbol.description & N_ARM_THUMB_DEF,
            )

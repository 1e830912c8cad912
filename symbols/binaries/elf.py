"""ELF files, through LIEF. Only the indexer's process imports this."""

import hashlib
import io
import lzma
from collections.abc import Iterable, Iterator
from pathlib import Path

from lief import ELF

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
    ELF.ARCH.AARCH64: "arm64",
    ELF.ARCH.ARM: "arm",
    ELF.ARCH.I386: "x86",
    ELF.ARCH.X86_64: "x86_64",
    ELF.ARCH.RISCV: "riscv64",
}
LINKED = (ELF.Header.FILE_TYPE.DYN, ELF.Header.FILE_TYPE.EXEC)
FUNCTIONS = (ELF.Symbol.TYPE.FUNC, ELF.Symbol.TYPE.GNU_IFUNC)
MAX_BUILD_ID_BYTES = 64
HEADER_BYTES = 64


def identify(path: Path) -> Identity:
    binary = parse(path, symbols=False)
    if binary.header.file_type not in LINKED:
        raise RefusalError(
            "An object file or core dump, not a library or program. Upload the linked binary."
        )
    if binary.header.machine_type not in ARCHITECTURES:
        raise RefusalError("Built for a processor other than ARM, x86 or RISC-V.")
    if binary.header.identity_data != ELF.Header.ELF_DATA.LSB:
        raise RefusalError("Built for a big-endian processor.")
    build_id = _build_id(binary)
    soname = binary.get(ELF.DynamicEntry.TAG.SONAME)
    return Identity(
        build_id=build_id or _hash_code(binary),
        id_is_derived=not build_id,
        format="elf",
        arch=ARCHITECTURES[binary.header.machine_type],
        own_name=storable(soname.name) if isinstance(soname, ELF.DynamicSharedObject) else None,
        base=base_of(binary),
    )


def read(path: Path) -> Contents:
    binary = parse(path, symbols=True)
    is_arm = binary.header.machine_type == ELF.ARCH.ARM
    spans = _spans(binary)
    has_code = any(span.offset is not None for span in spans)
    full = [*_functions(binary.symtab_symbols, is_arm), *_mini_debug_info(binary, is_arm)]
    return Contents(
        spans=spans,
        symbols=[
            *full,
            *_functions(binary.dynamic_symbols, is_arm),
            *(_unwind_table_functions(binary, is_arm) if has_code else ()),
        ],
        has_symbols=bool(full),
        is_complete=any(symbol.is_local for symbol in full),
        has_dwarf=any(map(binary.has_section, (".debug_info", ".zdebug_info"))),
    )


def parse(path: Path, *, symbols: bool, relocations: bool = False) -> ELF.Binary:
    size = path.stat().st_size
    check_length(HEADER_BYTES, size)
    config = ELF.ParserConfig()
    config.parse_relocations = relocations
    config.parse_symbol_versions = config.parse_overlay = False
    config.parse_dyn_symbols = config.parse_symtab_symbols = symbols
    binary = ELF.parse(path, config)
    if binary is None:
        raise RefusalError("The file is truncated or damaged: its ELF headers cannot be read.")
    check_length(_length(binary), size)
    return binary


def _length(binary: ELF.Binary) -> int:
    """Return how long the headers say that the file is."""
    header = binary.header
    ends = [
        header.header_size,
        header.program_header_offset + header.numberof_segments * header.program_header_size,
        header.section_header_offset + header.numberof_sections * header.section_header_size,
    ]
    # A debug file keeps the segment sizes of the binary that it was cut from.
    if binary.sections:
        ends += (s.offset + s.size for s in binary.sections if s.type != ELF.Section.TYPE.NOBITS)
    else:
        ends += (segment.file_offset + segment.physical_size for segment in binary.segments)
    return max(ends)


def _build_id(binary: ELF.Binary) -> str | None:
    note = binary.get(ELF.Note.TYPE.GNU_BUILD_ID)
    if note is None or not any(note.description) or len(note.description) > MAX_BUILD_ID_BYTES:
        return None
    return bytes(note.description).hex()


def _hash_code(binary: ELF.Binary) -> str:
    """Derive an id that a binary shares with its stripped copy."""
    code = binary.get_section(".text")
    if code is None or code.type == ELF.Section.TYPE.NOBITS:
        raise RefusalError(
            "It has neither a build id nor a code section, so nothing can tie it to a crash. "
            "Upload the unstripped library, or link with -Wl,--build-id."
        )
    checksum = hashlib.sha256(code.virtual_address.to_bytes(8))
    checksum.update(code.content)
    return checksum.hexdigest()[:40]


def base_of(binary: ELF.Binary) -> int:
    loads = [s.virtual_address for s in binary.segments if s.type == ELF.Segment.TYPE.LOAD]
    return min(loads, default=0)


def _spans(binary: ELF.Binary) -> list[Span]:
    if not binary.sections:
        return [
            Span(segment.virtual_address, segment.physical_size, segment.file_offset)
            for segment in binary.segments
            if segment.type == ELF.Segment.TYPE.LOAD and segment.has(ELF.Segment.FLAGS.X)
        ]
    return [
        Span(s.virtual_address, s.size, None if s.type == ELF.Section.TYPE.NOBITS else s.offset)
        for s in binary.sections
        if s.has(ELF.Section.FLAGS.EXECINSTR)
    ]


def _functions(symbols: Iterable[ELF.Symbol], is_arm: bool) -> Iterator[Symbol]:
    for symbol in symbols:
        is_local = symbol.binding == ELF.Symbol.BINDING.LOCAL
        is_function = symbol.type in FUNCTIONS
        # Assembly often leaves the type out. Its local labels are no functions.
        is_assembly = symbol.type == ELF.Symbol.TYPE.NOTYPE and not is_local
        if symbol.shndx and (is_function or is_assembly):
            start = function_start(symbol.value, is_arm)
            is_thumb = start != symbol.value
            yield Symbol(
                address=start,
                size=symbol.size,
                name=storable(symbol.name).partition("@")[0],  # without its version: memcpy@@LIBC
                is_local=is_local,
                is_arm_mode=is_arm and is_function and not is_thumb,
            )


def _mini_debug_info(binary: ELF.Binary, is_arm: bool) -> list[Symbol]:
    """Read .gnu_debugdata: a compressed ELF file with the symbols that stripping removed."""
    section = binary.get_section(".gnu_debugdata")
    if section is None:
        return []
    try:
        inner = ELF.parse(io.BytesIO(lzma.decompress(section.content)))
    except lzma.LZMAError:
        inner = None
    if inner is None:
        raise RefusalError("The file is damaged: its .gnu_debugdata section cannot be read.")
    return list(_functions(inner.symtab_symbols, is_arm))


def _unwind_table_functions(binary: ELF.Binary, is_arm: bool) -> Iterator[Symbol]:
    """List the functions in the unwind tables, which stripping leaves in place."""
    for function in binary.functions:
        # For some entries LIEF gives a size near 2**64.
        size = function.size if function.size < 1 << 32 else 0
        yield Symbol(function_start(function.address, is_arm), size)

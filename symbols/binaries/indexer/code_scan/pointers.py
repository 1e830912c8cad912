"""The pointers in a binary's data, as the loader would fill them in. Its relocations list them."""

from pathlib import Path

from lief import ELF, MachO

from symbols.binaries import elf, macho
from symbols.binaries.indexer.code_scan.program import Program, c_name, macho_exports

#: By its own address, the address that each points to or, in another library, its mangled name.
Pointers = dict[int, int | str]
#: Apple keeps flags in the highest byte, such as that a class's name may not be unique.
ADDRESS_MASK = (1 << 56) - 1


def read(path: Path, file_format: str, program: Program) -> Pointers:
    return _read_elf(path, program) if file_format == "elf" else _read_macho(path, program)


def _read_elf(path: Path, program: Program) -> Pointers:
    binary = elf.parse(path, symbols=True, relocations=True)
    pointers: Pointers = {}
    for relocation in binary.dynamic_relocations:
        place = relocation.address
        if relocation.type == ELF.Relocation.TYPE.AARCH64_RELATIVE:
            # RELR has no addends, and leaves each pointer's value in its place.
            pointers[place] = relocation.addend or program.word_at(place)
        elif relocation.type == ELF.Relocation.TYPE.AARCH64_ABS64 and (symbol := relocation.symbol):
            pointers[place] = symbol.value + relocation.addend if symbol.shndx else str(symbol.name)
    return pointers


def _read_macho(path: Path, program: Program) -> Pointers:
    pointers: Pointers = {}
    with macho.parsed(path, fixups=True) as binary:
        exports = macho_exports(binary)
        for binding in binary.bindings:
            if binding.symbol:
                # A weak symbol, as most of C++'s are, is bound by name even within its own library.
                name = c_name(binding.symbol)
                pointers[binding.address] = (
                    exports[name] + binding.addend if name in exports else name
                )
        for rebase in binary.relocations:
            if isinstance(rebase, MachO.RelocationFixup):  # one of a chain, which LIEF decodes
                target = rebase.target
            else:
                target = program.word_at(rebase.address)
            pointers.setdefault(rebase.address, target & ADDRESS_MASK)
    return pointers

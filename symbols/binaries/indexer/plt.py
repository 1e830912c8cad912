"""Naming the stubs in an ELF file's procedure linkage table (PLT), and listing its exports."""

import struct
from pathlib import Path
from typing import NamedTuple

from lief import ELF

from symbols.base.text import storable
from symbols.binaries import elf, linkage
from symbols.binaries.contents import function_start


class Layout(NamedTuple):
    relocations: str
    #: A relocation's slot and its info, which has the symbol's number above so many bits.
    relocation: struct.Struct
    type_bits: int
    #: The sizes of the table's header and of one stub, as lld and GNU ld make them.
    sizes: list[tuple[int, int]]


RELA, REL = struct.Struct("<QQ8x"), struct.Struct("<II")
LAYOUTS = {
    ELF.ARCH.AARCH64: Layout(".rela.plt", RELA, 32, [(32, 16), (32, 24)]),
    ELF.ARCH.ARM: Layout(".rel.plt", REL, 8, [(32, 16), (20, 12)]),
    ELF.ARCH.I386: Layout(".rel.plt", REL, 8, [(16, 16), (0, 16)]),
    ELF.ARCH.X86_64: Layout(".rela.plt", RELA, 32, [(16, 16), (0, 16)]),
}


def linkage_table(path: Path) -> bytes:
    binary = elf.parse(path, symbols=True)
    is_arm = binary.header.machine_type == ELF.ARCH.ARM
    names: list[str] = []
    exports: dict[str, int] = {}
    for symbol in binary.dynamic_symbols:
        name = storable(symbol.name)
        names.append(name)
        if symbol.shndx and symbol.type in elf.FUNCTIONS:
            is_fixed = symbol.type == ELF.Symbol.TYPE.FUNC and name not in exports
            exports[name] = function_start(symbol.value, is_arm) if is_fixed else linkage.UNFIXED
    return linkage.to_table(stubs(binary, names), exports)


def stubs(binary: ELF.Binary, names: list[str]) -> dict[int, str]:
    """Stubs are in the order of their slots. A table of any other size gives no names."""
    layout = LAYOUTS.get(binary.header.machine_type)
    table = binary.get_section(".plt.sec") or binary.get_section(".plt")
    section = layout and binary.get_section(layout.relocations)
    if not (layout and table and section) or len(section.content) % layout.relocation.size:
        return {}
    relocations = sorted(layout.relocation.iter_unpack(section.content))
    found = {}
    for header_size, stub_size in layout.sizes:
        if table.size != header_size + stub_size * len(relocations):
            continue
        for position, (_, info) in enumerate(relocations):
            number = info >> layout.type_bits
            if 0 < number < len(names):
                found[table.virtual_address + header_size + position * stub_size] = names[number]
    return found

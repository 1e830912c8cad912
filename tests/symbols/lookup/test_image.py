"""What a build says of an address, in each form that a build comes in."""

import struct

import pytest

from symbols.lookup.build_names import lookup_key
from symbols.lookup.folder_catalog import FolderCatalog
from tests.support import crashy
from tests.support.builds import image_of
from tests.support.crashy import BINARIES
from tests.symbols import oracle

LINK = ("-shared", "--build-id", "--eh-frame-hdr")


def names(image, pcs):
    return [next(iter(image.locate(pc).names), None) for pc in pcs]


def exported(stack=crashy.STACK):
    return [call.function if call.is_exported else None for call in stack]


@pytest.mark.parametrize("folder", crashy.PLACES)
def test_every_architecture_gives_functions_lines_and_inlined_calls(folder):
    image = image_of(BINARIES / folder)
    assert image.arch == folder.partition("-")[2]
    starts, pcs = zip(*crashy.PLACES[folder], strict=True)
    pcs = [pcs[0], *(pc - folder.startswith("ios") for pc in pcs[1:])]
    assert names(image, pcs) == crashy.FUNCTIONS
    assert [image.locate(pc)[::2] for pc in pcs[1:]] == [
        (s, "/src/crashy.cpp", ()) for s in starts[1:]
    ]
    assert [image.locate(pc).line for pc in pcs] == [call.line for call in crashy.STACK]
    assert image.locate(pcs[0]).inlined[-1] == (
        "crashy::weigh(int const volatile*, int)",
        "/src/crashy.cpp",
        14,
    )


@pytest.mark.parametrize("folder", crashy.PLACES)
def test_a_stripped_function_has_a_start_and_no_name(folder):
    stripped = "libcrashy.dylib" if folder.startswith("ios") else "libcrashy.stripped.so"
    image = image_of(BINARIES / folder / stripped)
    starts, pcs = zip(*crashy.PLACES[folder], strict=True)
    assert names(image, pcs) == exported()
    assert (image.has_code, image.has_symbols, image.has_lines) == (True, False, False)
    # ARM's unwind table may merge neighbours, so it tells no function from another.
    expected = [None] * 3 if folder == "android-arm" else list(starts[:3])
    assert [image.locate(pc).start for pc in pcs[:3]] == expected


@pytest.mark.parametrize(("file", "halt"), [(crashy.STRIPPED, 0x45B0), (crashy.DYLIB, 0x40BC)])
def test_a_gap_does_not_take_the_name_of_the_export_before_it(file, halt):
    assert names(image_of(file), [halt - 4, halt]) == ["crashy_invoke", None]


def test_mini_debug_info_names_private_functions():
    image = image_of(BINARIES / "android-arm64/libcrashy.minidebug.so")
    assert names(image, crashy.PCS) == crashy.FUNCTIONS


def test_lines_are_found_above_a_non_zero_base():
    image = image_of(BINARIES / "android-arm64-based/libcrashy.so")
    assert (image.base, image.locate(0x44518).line) == (0x40000, 23)
    assert [image.locate(address).names for address in (0x4518, 0, 2**64, -1)] == [()] * 4


def test_the_thumb_bit_hides_no_line_at_the_start_of_a_function():
    image = image_of(BINARIES / "android-arm/libcrashy.so")
    assert all(image.locate(at).line for at in range(0x42F8, 0x430C, 2))


def test_a_build_without_an_id_is_known_by_its_code():
    with FolderCatalog([BINARIES / "android-arm64-no-id"]) as catalog:
        assert len(catalog.build_ids("name:libcrashy.so")) == 1


def test_a_library_without_section_headers_still_has_its_exports(tmp_path):
    data = bytearray(crashy.STRIPPED.read_bytes())
    data[0x28:0x30], data[0x3C:0x40] = bytes(8), bytes(4)
    (tmp_path / "bare.so").write_bytes(data)
    assert names(image_of(tmp_path / "bare.so"), crashy.PCS) == exported()


def test_mach_o_exports_are_read_from_the_trie_when_the_symbol_table_is_empty(tmp_path):
    data = bytearray(crashy.DYLIB.read_bytes())
    symtab, dysymtab = (data.index(struct.pack("<II", *head)) for head in ((2, 24), (11, 80)))
    data[symtab + 12 : symtab + 16], data[dysymtab + 8 : dysymtab + 80] = bytes(4), bytes(72)
    (tmp_path / "bare.dylib").write_bytes(data)
    pcs = [pc for _, pc in crashy.PLACES["ios-arm64"]]
    assert names(image_of(tmp_path / "bare.dylib"), pcs) == exported()


def test_the_code_of_an_app_store_binary_is_not_taken_for_instructions(tmp_path):
    data = bytearray(crashy.DYLIB.read_bytes())
    command = data.index(struct.pack("<II", 0x2C, 24))  # LC_ENCRYPTION_INFO_64
    data[command + 16] = 1
    (tmp_path / "App").write_bytes(data)
    image = image_of(tmp_path / "App")
    assert (image.has_code, names(image, [0x4094])) == (False, ["crashy_invoke"])


@pytest.mark.parametrize(
    "name",
    ["libFoo.so", "lib/x86/libfoo.so.debug", "libfoo.so.sym", "libfoo.so.dbg", "libfoo.sym.so"],
)
def test_a_debug_file_goes_by_the_name_of_its_library(name):
    assert lookup_key(name, None) == "name:libfoo.so"


def test_assembly_without_sizes_ends_at_the_next_function_or_names_only_its_entry(tmp_path):
    (tmp_path / "a.s").write_text(
        ".globl kernel\nkernel: nop\nloop: nop\nret\n"
        ".type helper, %function\nhelper: nop\nret\n.size helper, 8\n"
    )
    oracle.run("clang", "--target=aarch64-linux-android", "-c", "a.s", cwd=tmp_path)
    pcs = range(0x8000, 0x8014, 4)
    for flags, expected in [
        ((), ["kernel"] * 3 + ["helper"] * 2),
        (("-s",), ["kernel"] + [None] * 4),
    ]:
        oracle.run("ld.lld", *LINK, *flags, "-Ttext=0x8000", "a.o", "-o", "a.so", cwd=tmp_path)
        assert names(image_of(tmp_path / "a.so"), pcs) == expected


def test_a_dsym_alone_gives_no_name_to_code_that_was_stripped_before_linking(tmp_path):
    (tmp_path / "own.c").write_text("int own(int n) { return n + 1; }")
    (tmp_path / "vendor.s").write_text(
        "Lsecret: nop\nnop\nret\n.globl _vendor\n_vendor: b Lsecret\n"
    )
    target = ("--target=arm64-apple-ios15", "-O2", "-c")
    oracle.run("clang", *target, "-g", "own.c", cwd=tmp_path)
    oracle.run("clang", *target, "vendor.s", cwd=tmp_path)
    oracle.run(
        "ld64.lld", "-dylib", *oracle.IOS, "own.o", "vendor.o", "-o", "a.dylib", cwd=tmp_path
    )
    oracle.run("dsymutil", "a.dylib", cwd=tmp_path)
    image = image_of(tmp_path / "a.dylib.dSYM")
    assert names(image, range(0x4000, 0x4018, 4)) == ["own", "own", None, None, None, "vendor"]


def test_a_folded_function_is_named_after_the_source_of_its_lines(tmp_path):
    (tmp_path / "a.c").write_text(
        "int zeta(int n) { return n * 9; }\nint alpha(int n) { return n * 9; }"
    )
    flags = ("--target=aarch64-linux-android", "-O2", "-g", "-ffunction-sections", "-c")
    oracle.run("clang", *flags, "a.c", cwd=tmp_path)
    oracle.run("ld.lld", *LINK, "--icf=all", "-Ttext=0x8000", "a.o", "-o", "a.so", cwd=tmp_path)
    assert image_of(tmp_path / "a.so").locate(0x8000).names == ("zeta", "alpha")


def line_sequence(*steps):
    """Assemble a line sequence from (label, line advance) pairs, each 8 bytes of code long."""
    set_row = ".byte 0, 9, 2\n.quad {}\n.byte 3, {}, 1, 2, 8\n"
    return "".join(set_row.format(*step) for step in steps) + ".byte 0, 1, 1\n"


@pytest.mark.parametrize("compression", ["none", "zlib"])
def test_the_lines_of_a_discarded_function_hide_no_others(tmp_path, compression):
    """The dead sequence sets its address twice, as GCC's assembler does for location views."""
    functions = "".join(
        f'.section .text.{name},"ax"\n.type {name}, %function\n{name}: nop\nret\n.size {name}, 8\n'
        for name in ("low", "high", "dead")
    )
    subprograms = "".join(
        f'.byte 2\n.asciz "{name}"\n.quad {name}\n.byte 8\n' for name in ("low", "high")
    )
    (tmp_path / "a.s").write_text(f"""
        .globl low, high
        {functions}
        .section .debug_abbrev
        .byte 1, 0x11, 1, 0x10, 0x17, 0x11, 1, 0, 0  // a unit: line program, start
        .byte 2, 0x2e, 0, 3, 8, 0x11, 1, 0x12, 0x0b, 0, 0, 0  // a function: name, start, size
        .section .debug_info
        .long 2f - 1f
        1: .short 4; .long 0; .byte 8, 1; .long 0; .quad low
        {subprograms}
        .byte 0
        2:
        .section .debug_line
        .long 5f - 3f
        3: .short 3; .long 4f - 3b - 6
        .byte 1, 1, 0, 1, 4, 0, 1, 1, 0; .asciz "a.c"; .byte 0, 0, 0, 0
        4: {line_sequence(("low", 9))}
        .byte 0, 9, 2; .quad dead; .byte 1, 2, 4, 1, 2, 4
        {line_sequence(("dead + 8", 1))}
        {line_sequence(("high", 19))}
        {line_sequence(("dead", 1)) * 20}  // enough for compression to pay
        5:
    """)
    oracle.run("clang", "--target=aarch64-linux-android", "-c", "a.s", cwd=tmp_path)
    flags = ("--gc-sections", "-Ttext=0x8000", f"--compress-debug-sections={compression}")
    oracle.run("ld.lld", *LINK, *flags, "a.o", "-o", "a.so", cwd=tmp_path)
    image = image_of(tmp_path / "a.so")
    assert [image.locate(address).line for address in (0x8000, 0x8008)] == [10, 20]

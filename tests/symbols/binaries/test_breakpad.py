"""Breakpad symbol files, alone and beside the binaries that they were made from."""

import codecs

import pytest

from symbols.lookup.folder_catalog import FolderCatalog
from tests.support import crashy, needs
from tests.support.builds import image_of

TEXT = crashy.symbol_file()
CODE = range(0x44F0, 0x45F0, 4)


@pytest.fixture
def saved(tmp_path):
    def saved(text):
        (tmp_path / "libcrashy.so.sym").write_bytes(text)
        return tmp_path / "libcrashy.so.sym"

    return saved


@pytest.mark.parametrize("text", [TEXT, TEXT.replace(b"\n", b"\r\n"), codecs.BOM_UTF8 + TEXT])
def test_it_says_what_its_binary_says(saved, text):
    image, binary = image_of(saved(text)), image_of(crashy.UNSTRIPPED)
    assert (image.build_id, image.arch, image.has_code) == (crashy.BUILD_ID, "arm64", False)
    assert len(image.locate(crashy.PCS[0]).inlined) == 2
    for address in CODE:
        assert image.locate(address) == binary.locate(address), hex(address)
        assert image.unwind_rules(address) == binary.unwind_rules(address), hex(address)


def test_a_path_in_another_encoding_loses_no_line(saved):
    location = image_of(saved(TEXT.replace(b"/src/", b"/caf\xe9/"))).locate(0x459C)
    assert (location.file, location.line) == ("/caf\ufffd/crashy.cpp", 45)


def test_a_name_ends_with_its_function(saved):
    text = TEXT.replace(b"FUNC 45b0 10 0 crashy_halt\n45b0 c 50 0\n45bc 4 51 0\n", b"")
    assert image_of(saved(text)).locate(0x45B4) == (0x45B0, (), None, None, ())


@pytest.mark.parametrize(("has_unwind_data", "names"), [(True, ("crashy_invoke",)), (False, ())])
def test_an_export_does_not_name_its_stripped_neighbour(saved, has_unwind_data, names):
    kept = (b"MODULE", b"STACK") if has_unwind_data else b"MODULE"
    lines = [line for line in TEXT.splitlines(keepends=True) if line.startswith(kept)]
    lines[1:1] = [b"PUBLIC m 4588 0 crashy_invoke\n", b"PUBLIC 45d8 0 crashy_vector_length\n"]
    image = image_of(saved(b"".join(lines)))
    assert (image.locate(0x459C).names, image.locate(0x45B4).names) == (names, ())


@pytest.mark.parametrize(
    ("binary", "function", "has_code"),
    [
        (crashy.UNSTRIPPED, "crashy_invoke", True),
        (crashy.DEBUG, "crashy_invoke", False),
        (crashy.STRIPPED, "crashy::renamed", True),
    ],
)
def test_it_only_adds_what_the_binary_lacks(saved, binary, function, has_code):
    image = image_of(saved(TEXT.replace(b"crashy_invoke", b"crashy::renamed")), binary)
    location = image.locate(0x459C)
    assert (location.names[0], location.line, image.has_code) == (function, 45, has_code)
    assert image.unwind_rules(0x459C)


def test_its_addresses_count_from_the_base_of_the_binary(saved, tmp_path):
    based = crashy.BINARIES / "android-arm64-based/libcrashy.so"
    binary = image_of(based)
    without_dwarf = based.read_bytes().replace(b".debug_info", b".other_info")
    own_id = bytes.fromhex(binary.build_id)
    (tmp_path / "lib.so").write_bytes(without_dwarf.replace(own_id, bytes.fromhex(crashy.BUILD_ID)))
    image = image_of(saved(TEXT), tmp_path / "lib.so")
    assert image.locate(0x4459C).line == 45
    assert image.locate(0x4459C) == binary.locate(0x4459C)


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        (TEXT[:-9], "truncated"),
        (TEXT.replace(b"FUNC 4508", b"FUNC zz"), "line 13 cannot be read"),
        (TEXT.replace(b"Linux", b"windows"), "a system other than"),
        (TEXT.replace(b"arm64", b"mips"), "a processor other than"),
        (TEXT.replace(b"CODE_ID 47", b"CODE_ID 48"), "name different builds"),
        (TEXT.replace(b"576386473CFCDED1BE192E77B5747849", b"0" * 32), "has no id"),
        (TEXT.split(b"FILE")[0], "holds no code"),
        (TEXT.decode().encode("utf-16"), "Save it as UTF-8"),
    ],
    ids=range(8),
)
def test_a_refusal_names_the_cause(saved, text, reason):
    with FolderCatalog([saved(text)]) as catalog:
        assert catalog.image(crashy.BUILD_ID) is None
        assert reason in catalog.skipped[0]["reason"]


@pytest.mark.parametrize(
    ("name", "build_id", "offset", "function"),
    [
        ("linux/crash.sym", "f1c3bcc0279865fe3058404b2831d9e64135386c", 0x1D72, "main"),
        ("macos/crash.sym", "67e9247c814e392ba027dbde6748fcbf", 0xDC15, "main"),
    ],
)
def test_the_files_of_other_projects(name, build_id, offset, function):
    image = image_of(needs.corpus(f"../cases/public/minidumps/{name}"))
    assert (image.build_id, image.has_unwind_data) == (build_id, True)
    assert image.locate(offset).names == (function,)

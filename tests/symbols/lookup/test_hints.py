"""What the strings and vtables of a stripped library say about its functions."""

import re
import struct

import pytest

from symbols.binaries.index import UNSCANNED_VERSION, Index
from symbols.binaries.indexer.code_scan.source_strings import Quotes, recognise
from symbols.lookup.image import MAX_HINT_LENGTH, Image
from tests.support import vendor_code
from tests.support.builds import image_of
from tests.symbols import oracle

CONV = "/home/ada/acme/src/conv.cc"
EXPECTED = {
    "acme::Conv<float>::run": {
        "function": "virtual int acme::Conv<float>::run(int) [T = float]",
        "file": CONV,
        "class": "acme::Conv<float>",
    },
    # Inherited by two classes, one of which has two bases.
    "acme::Kernel::rank": {"class": "acme::Kernel"},
    "acme::Kernel::run": {"class": "acme::Kernel"},
    "acme::Pool::log": {"class": "acme::Pool"},
    "acme::Private::load": {"class": "acme::Private"},
    "int acme::clamp<int>": {"function": "T acme::clamp(T) [T = int]"},
    "acme::silent": {},
    # What these quote was inlined into them.
    "acme::only_inlines": {},
    "acme::pad": {"file": CONV},
    "acme::two_files": {},
    # An export has its name.
    "acme_run": {},
}
WITHOUT_CHECKS = vendor_code.SOURCE.partition("#line")[0]


def hints_by_function(library, image=None):
    image = image or image_of(library.stripped)
    return {name: dict(image.hints_at(start + 4)) for name, start in library.starts.items()}


def assert_has_every_hint(library):
    found = hints_by_function(library)
    assert {name: found[name] for name in EXPECTED} == EXPECTED


@pytest.mark.parametrize("packing", ["none", "relr", "android", "android+relr"])
def test_elf_with_each_kind_of_relocations(tmp_path, packing):
    assert_has_every_hint(vendor_code.elf(tmp_path, f"--pack-dyn-relocs={packing}"))


def test_elf_with_androids_own_tags_for_relr(tmp_path):
    flags = ("--pack-dyn-relocs=android+relr", "--use-android-relr-tags")
    assert_has_every_hint(vendor_code.elf(tmp_path, *flags))


def test_elf_whose_addresses_take_two_instructions(tmp_path):
    assert_has_every_hint(vendor_code.elf(tmp_path, "--no-relax"))


@pytest.mark.parametrize("fixups", ["-no_fixup_chains", "-fixup_chains"])
def test_macho_with_each_kind_of_fixups(tmp_path, fixups):
    assert_has_every_hint(vendor_code.macho(tmp_path, fixups))


@pytest.mark.parametrize("pointer_format", [1, 9, 12], ids=["arm64e", "userland", "userland24"])
def test_macho_with_signed_pointers(tmp_path, pointer_format):
    library = vendor_code.macho(tmp_path, "-fixup_chains")
    rewrite_as_arm64e(library.stripped, pointer_format)
    assert_has_every_hint(library)


def rewrite_as_arm64e(path, pointer_format):
    """lld cannot link for arm64e, so encode its fixups anew, by <mach-o/fixup-chains.h>."""
    data = bytearray(path.read_bytes())
    headers = oracle.run("llvm-objdump", "--macho", "--private-headers", "--dyld-info", path)
    code = re.search(r"sectname __text\n.*\n +addr (?P<start>\w+)\n +size (?P<size>\w+)", headers)
    for address in re.findall(r"^__DATA\w* +\w+ +(0x\w+)", headers, re.MULTILINE):
        place = int(address, 16)
        (old,) = struct.unpack_from("<Q", data, place)
        is_bind, distance, target = old >> 63, (old >> 51 & 0xFFF) // 2, old & 0xFFFFFF
        is_signed = not is_bind and 0 <= target - int(code["start"], 16) < int(code["size"], 16)
        if is_bind:
            rest = (old >> 24 & 0xFF) << 32  # the addend
        else:
            rest = 0xBEEF << 32 if is_signed else (old >> 36 & 0xFF) << 43
        new = is_signed << 63 | is_bind << 62 | distance << 51 | rest | target
        struct.pack_into("<Q", data, place, new)
    fixups = int(re.search(r"CHAINED_FIXUPS\n.*\n +dataoff (\d+)", headers)[1])
    starts = fixups + struct.unpack_from("<I", data, fixups + 4)[0]
    (count,) = struct.unpack_from("<I", data, starts)
    for offset in filter(None, struct.unpack_from(f"<{count}I", data, starts + 4)):
        struct.pack_into("<H", data, starts + offset + 6, pointer_format)
    struct.pack_into("<I", data, 8, 2)  # CPU_SUBTYPE_ARM64E
    path.write_bytes(data)


def test_a_library_with_all_its_names_has_none(tmp_path):
    library = vendor_code.elf(tmp_path)
    assert not any(hints_by_function(library, image_of(library.unstripped)).values())


def test_equal_methods_of_unrelated_classes_get_no_class(tmp_path):
    source = f"""{WITHOUT_CHECKS}
    struct Cat {{ virtual int age(); }}; struct Car {{ virtual int age(); }};
    __attribute__((section(".text.cat"))) int Cat::age() {{ return work(1) + 1; }}
    __attribute__((section(".text.car"))) int Car::age() {{ return work(1) + 1; }}"""
    library = vendor_code.elf(tmp_path, "--icf=all", source=source)
    assert library.starts["Cat::age"] == library.starts["Car::age"]
    assert hints_by_function(library)["Cat::age"] == {}


def test_a_table_of_functions_after_a_vtable_is_no_part_of_it(tmp_path):
    source = f"""{WITHOUT_CHECKS}
    struct Stream {{ virtual int read(); }};
    int Stream::read() {{ return work(1) + 1; }}
    int create() {{ return work(2) + 1; }}
    extern "C" {{ int (*const table[])() = {{create, create}}; }}
    const void *api() {{ return table; }}"""
    (tmp_path / "order").write_text("_ZTV6Stream\n_ZL5table\ntable\n")
    library = vendor_code.elf(tmp_path, "--symbol-ordering-file=order", source=source)
    found = hints_by_function(library)
    assert (found["Stream::read"], found["create"]) == ({"class": "Stream"}, {})


def test_a_long_hint_is_cut(tmp_path):
    name = "L" * 1500
    source = f"struct {name} {{ virtual int f(int); }}; int {name}::f(int a) {{ return a + 1; }}"
    found = hints_by_function(vendor_code.elf(tmp_path, source=source))
    assert found[f"{name}::f"] == {"class": name[: MAX_HINT_LENGTH - 1] + "…"}


def test_a_scan_that_fails_loses_only_the_hints(tmp_path, indexer, monkeypatch):
    library, ask = vendor_code.elf(tmp_path), indexer._ask
    (tmp_path / "damaged").write_bytes(library.stripped.read_bytes()[:200])

    def damage_for_the_scan(operation, path, *rest):
        return ask(operation, tmp_path / "damaged" if operation == "scan" else path, *rest)

    monkeypatch.setattr(indexer, "_ask", damage_for_the_scan)
    indexer.index(library.stripped, tmp_path / "index")
    index = Index(tmp_path / "index")
    assert index.version == UNSCANNED_VERSION
    assert Image([index]).locate(library.starts["acme_run"]).names == ("acme_run",)
    assert not any(hints_by_function(library, Image([index])).values())


@pytest.mark.parametrize(
    ("string", "path"),
    [
        ("conv.cc", "conv.cc"),
        ("../src/conv.cpp:42: too large", "../src/conv.cpp"),
        ("kernels/conv.cc stride must not be 0", "kernels/conv.cc"),
        (r"C:\acme\conv.c", r"C:\acme\conv.c"),
        ("/Users/ada/My Game/View.mm", "/Users/ada/My Game/View.mm"),
    ],
)
def test_source_files(string, path):
    assert recognise(string) == (Quotes.SOURCE_FILE, path)


@pytest.mark.parametrize(
    "string",
    [
        "int load(const char *)",
        "Model *load(const char *)",
        "acme::Pool::~Pool()",
        "acme::Pool<T>::Pool(int) [with T = int]",
        "static const Node *const acme::(anonymous namespace)::at(std::vector<int> &) const",
        "bool acme::Key::operator<(const Key &) const",
        "std::string acme::name(void (*)(int))",
        "auto acme::run(int)::(anonymous class)::operator()() const",
    ],
)
def test_signatures(string):
    assert recognise(string) == (Quotes.FUNCTION, string)


@pytest.mark.parametrize(
    "string",
    [
        "Invalid argument(s)",
        "cannot create std::vector larger than max_size()",
        "utils::IsValid(shape)",
        "size() > acme::limit()",
        "reference std::vector<int>::at(size_type)",
        "%s.cc",
        "https://example.cc",
        "model.config",
    ],
)
def test_other_strings(string):
    assert recognise(string) is None

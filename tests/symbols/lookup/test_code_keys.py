"""Function keys, of libraries that are compiled in two releases and stripped."""

import pytest

from symbols.binaries.indexer.code_scan.masking import mask
from symbols.lookup.code_keys import key_at
from tests.support import crashy, vendor_library
from tests.support.builds import image_of


@pytest.fixture(scope="module", params=["libvendor.so", "libvendor.dylib"])
def releases(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vendor")
    return [vendor_library.build(folder, release, name=request.param) for release in (1, 2)]


def keys_of(library, path=None):
    image = image_of(path or library.stripped)
    return {function: key_at(image, library.pc(function)) for function in library.functions}


def test_a_key_outlasts_moved_code_data_lines_and_folders(releases):
    old, new = map(keys_of, releases)

    assert releases[0].pc("read_tensor") != releases[1].pc("read_tensor")
    for function in ("read_tensor", "run_kernel", "schedule", "warm_up", "vendor_run"):
        assert old[function].digest == new[function].digest
        assert old[function].is_unique
        assert new[function].is_unique


def test_copies_share_a_key_that_is_not_unique(releases):
    keys = keys_of(releases[0])

    assert keys["read_left"].digest == keys["read_right"].digest
    assert not keys["read_left"].is_unique


def test_a_changed_function_has_a_new_key_and_a_similar_sketch(releases):
    old, new = map(keys_of, releases)

    assert old["scale"].digest != new["scale"].digest
    assert old["scale"].references == new["scale"].references
    assert old["scale"].similarity(new["scale"]) > 0.8
    assert old["scale"].similarity(new["schedule"]) < 0.5
    assert old["validate"].references != new["validate"].references


def test_symbols_change_no_key(releases):
    library = releases[0]

    assert keys_of(library, library.with_symbols) == keys_of(library)


def test_a_key_says_where_in_its_function_an_address_is(releases):
    library = releases[0]
    address = library.pc("run_kernel", "scale")

    key = key_at(image_of(library.stripped), address + 3)

    assert key.instructions_before == (address - library.pc("run_kernel")) // 4
    assert key.calls_before == 3


def test_an_address_outside_every_function_has_no_key(releases):
    image = image_of(releases[0].stripped)

    assert key_at(image, 8) is None
    assert key_at(image, 1 << 40) is None


@pytest.mark.parametrize("folder", ["android-arm", "android-x86_64"])
def test_only_arm64_has_keys(folder):
    image = image_of(crashy.BINARIES / folder)

    assert key_at(image, crashy.PLACES[folder][1][1]) is None


def masked(*instructions):
    code = b"".join(word.to_bytes(4, "little") for word in instructions)
    return mask(memoryview(code).cast("I")).instructions


ADRP_X8, MOV_X8_X0, NOP = 0x90000008, 0xAA0003E8, 0xD503201F
LOAD_AT_X8_8, LOAD_AT_X8_16 = 0xF9400500, 0xF9400900


def test_an_offset_counts_in_a_structure_but_not_in_a_page():
    assert masked(ADRP_X8, LOAD_AT_X8_8) == masked(ADRP_X8, LOAD_AT_X8_16)
    assert masked(ADRP_X8, MOV_X8_X0, LOAD_AT_X8_8) != masked(ADRP_X8, MOV_X8_X0, LOAD_AT_X8_16)


def test_a_linker_may_shorten_the_taking_of_an_address():
    add_x8, adr_x8 = 0x91010108, 0x10008008

    assert masked(ADRP_X8, add_x8) == masked(NOP, adr_x8) == masked(adr_x8, NOP)

"""Call frame information, from a file to the rules at an address."""

import pytest

from symbols.binaries import unwind_table
from symbols.binaries.unwind_table import UnwindTable
from tests.support import crashy
from tests.support.builds import image_of

TEXT = b"""\
STACK CFI INIT 200 10 .cfa: sp 0 + .ra: x30
STACK CFI INIT 0 1000 .cfa: discarded .ra: x30
STACK CFI 4 .cfa: discarded
STACK CFI INIT 100 20 .cfa: sp 0 + .ra: x30
STACK CFI 104 .cfa: sp 16 + x29: .cfa -16 + ^
STACK CFI 108 .ra: .cfa -8 + ^
STACK CFI 180 .cfa: past the end
STACK CFI INIT 120 8 .cfa: sp 32 + .ra: x30
STACK CFI INIT 208 4 .cfa: sp 48 + .ra: x30
STACK CFI INIT fffffffff 4 .cfa: sp 0 + .ra: x30
"""
SAVED = {".cfa": "sp 16 +", ".ra": ".cfa -8 + ^", "x29": ".cfa -16 + ^"}


@pytest.mark.parametrize(
    ("offset", "rules"),
    [
        (-1, None),
        (0xFF, None),
        (0x103, {".cfa": "sp 0 +", ".ra": "x30"}),
        (0x104, SAVED | {".ra": "x30"}),
        (0x11F, SAVED),
        (0x120, {".cfa": "sp 32 +", ".ra": "x30"}),
        (0x128, None),
        (0x180, None),
        (0x207, {".cfa": "sp 0 +", ".ra": "x30"}),
        (0x208, {".cfa": "sp 48 +", ".ra": "x30"}),
        (1 << 64, None),
    ],
)
def test_rules_add_up_within_a_function_and_end_with_it(offset, rules):
    table = unwind_table.from_text(TEXT.splitlines(keepends=True))
    assert UnwindTable(memoryview(table)).at(offset) == rules


@pytest.mark.parametrize(
    ("paths", "address"),
    [
        (["android-arm64/libcrashy.so.debug", "android-arm64/libcrashy.stripped.so"], 0x4510),
        (["android-arm64-based/libcrashy.so"], 0x44510),
        (["ios-arm64"], 0x4020),
    ],
)
def test_rules_come_from_whichever_file_has_them(paths, address):
    image = image_of(*(crashy.BINARIES / path for path in paths))
    assert image.has_unwind_data
    assert image.unwind_rules(address) == SAVED | {".cfa": "x29 16 +"}
    assert image.unwind_rules(image.base + 8) is None


@pytest.mark.parametrize(
    "path",
    [
        "android-arm64/libcrashy.so.debug",
        "ios-x86_64/libcrashy.dylib.dSYM",  # symbolic fails on this one
    ],
)
def test_a_file_without_readable_unwind_data_is_still_indexed(path):
    assert not image_of(crashy.BINARIES / path).has_unwind_data

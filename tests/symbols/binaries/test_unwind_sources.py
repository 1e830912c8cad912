"""What the indexer adds to symbolic's unwind data, checked against LLVM's tools."""

import re
import subprocess

import pytest

from tests.support import crashy, needs
from tests.support.builds import image_of
from tests.support.minidumps import NO_FRAME_POINTERS, NO_UNWIND_DATA, compiled


def llvm(tool, *arguments):
    command = [needs.program(f"llvm-{tool}-16"), *arguments]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("flags", [NO_FRAME_POINTERS, f"{NO_UNWIND_DATA} -g"], ids=["eh", "debug"])
def test_a_function_that_signs_its_return_address_keeps_its_rules(flags):
    library = compiled("arm64", flags).library
    image, listing = image_of(library), llvm("dwarfdump", "--debug-frame", library)
    assert "negate_ra_state" in listing
    # 0x10abc: CFA=WSP+96: W30=[CFA-16], reg34=1
    rows = re.findall(r"0x(?P<address>\w+): CFA=WSP\+(?P<size>\d+).*reg34", listing)
    assert rows
    for address, size in rows:
        assert image.unwind_rules(int(address, 16))[".cfa"] == f"sp {size} +"


def test_a_stripped_arm_library_has_the_rules_of_the_unstripped_one():
    stripped = image_of(crashy.BINARIES / "android-arm/libcrashy.stripped.so")
    unstripped = image_of(crashy.BINARIES / "android-arm/libcrashy.so")
    for _, pc in crashy.PLACES["android-arm"]:
        assert stripped.unwind_rules(pc) == unstripped.unwind_rules(pc) is not None


@pytest.mark.parametrize(
    ("arch", "file"),
    [
        ("arm64", "library"),
        ("x86_64", "library"),
        ("x86", "library"),
        ("arm64", "libc"),
        ("x86", "libc"),
    ],
)
def test_plt_stubs_have_the_names_that_llvm_gives_them(arch, file):
    """lld links the library, and GNU ld has linked libc."""
    library = getattr(compiled(arch, NO_FRAME_POINTERS), file)
    linkage = image_of(library).linkage
    # 0000000000001c40 <abort@plt>:
    listing = llvm("objdump", "--disassemble", "--section=.plt", library)
    stubs = re.findall(r"(?P<address>\w+) <(?P<name>\w+)@plt>:", listing)
    assert stubs
    assert {name: linkage.imported_at(int(address, 16)) for address, name in stubs} == {
        name: name for _, name in stubs
    }

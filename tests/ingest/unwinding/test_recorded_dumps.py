"""Dumps that Crashpad, Breakpad and sentry-native wrote, against other walkers' stacks."""

import json
import re
from itertools import takewhile

import pytest

from ingest.crash import Trust
from symbols.lookup.folder_catalog import FolderCatalog
from tests.support import needs
from tests.support.minidumps import walked

RECORDINGS = [
    "crashpad-stock-abort",
    "crashpad-stock-segv",
    "native-breakpad-abort",
    "native-breakpad-segv",
    "native-breakpad-thread",
    "native-crashpad-segv",
    "native-native-segv",
]
OWN = ("libcrashy.so", "crashy", "padcrash")


def case(path):
    return needs.corpus(f"../cases/{path}")


@pytest.fixture(
    scope="module", params=["libcrashy.so", "libcrashy.stripped.so", "libcrashy.so.sym"]
)
def catalog(request):
    names = [request.param, "crashy", "padcrash"]
    with FolderCatalog([case(f"sdk/program/{name}") for name in names]) as catalog:
        yield catalog


def own_places(name, catalog):
    """Return the true places in our own code, and those that the walk finds."""
    expected = json.loads(case("sdk/expected.json").read_text())[name]["frames"]
    crash = walked(case(f"sdk/{name}/extracted.dmp").read_bytes(), catalog).crash
    true = [(each["module"], int(each["offset"], 16)) for each in expected]
    found = [(frame.module, frame.image_offset) for frame in crash.frames]
    assert set(found) <= set(true)
    return [each for each in true if each[0] in OWN], [each for each in found if each[0] in OWN]


@pytest.mark.parametrize("name", RECORDINGS)
def test_a_recording_gives_the_frames_of_our_own_code_without_libc(name, catalog):
    true, found = own_places(name, catalog)
    assert found == true


def test_stale_pointers_into_other_libraries_bring_no_note():
    with FolderCatalog([case(f"sdk/program/{file}") for file in OWN]) as catalog:
        for name in RECORDINGS:
            assert walked(case(f"sdk/{name}/extracted.dmp").read_bytes(), catalog).crash.notes == []


@pytest.mark.parametrize("files", [[], ["libcrashy.so.debug"], ["crashy", "padcrash"]], ids=str)
def test_without_the_librarys_unwind_data_no_frame_is_made_up(files):
    with FolderCatalog([case(f"sdk/program/{name}") for name in files]) as catalog:
        for name in RECORDINGS:
            true, found = own_places(name, catalog)
            assert len(found) < len(true)


def public(folder, **options):
    folder = case(f"public/minidumps/{folder}")
    with FolderCatalog(folder.glob("*.sym")) as catalog:
        return walked((folder / "crash.dmp").read_bytes(), catalog, **options).crash


def test_breakpads_linux_dump():
    snapshot = case("public/minidumps/linux/expected-with-cfi.snap").read_text()
    frames = re.findall(r"return_address: (?P<address>\d+),\s+\S+ \d+,\s+trust: (\w+)", snapshot)
    expected = [(int(address), trust.lower()) for address, trust in frames if trust != "Scan"]
    crash = public("linux")
    assert [(f.address, f.trust) for f in crash.frames if f.trust is not Trust.SCAN] == expected[:2]
    assert crash.frames[0].function == "main"


def test_breakpads_macos_dump():
    frames = public("macos").frames
    assert (frames[0].address, frames[0].trust) == (0x109BA8C15, Trust.CONTEXT)
    assert frames[0].function
    assert {frame.address for frame in frames[1:]} <= {0x109BA8C70, 0x7FFFE7EEB235}


def test_all_threads_of_a_macos_dump():
    snapshot = case("public/minidumps/macos-inlines/expected.snap").read_text()
    expected = json.loads(snapshot[snapshot.index("\n{") :])["threads"]
    crash = public("macos-inlines", all_threads=True)
    stacks = [crash.frames, *(thread.frames for thread in crash.threads)]
    for thread, frames in zip(expected, stacks, strict=True):
        sure = list(takewhile(lambda frame: frame["trust"] != "scan", thread["frames"]))
        # That walker moves return addresses back by one.
        addresses = [int(f["offset"], 16) + (f["trust"] != "context") for f in sure]
        assert [(f.address, f.trust) for f in frames[: len(sure)]] == [
            (address, frame["trust"]) for address, frame in zip(addresses, sure, strict=True)
        ]


def test_crashpads_macos_dump_is_walked_with_no_builds():
    with FolderCatalog([]) as catalog:
        crash = walked(case("public/minidumps/simple-crashpad.dmp").read_bytes(), catalog).crash
    assert (crash.os_version, crash.exception, crash.signal) == ("10.15.7", "EXC_CRASH", "SIGABRT")
    assert crash.frames[0].module == "libsystem_kernel.dylib"
    assert "crashy" in [frame.module for frame in crash.frames]

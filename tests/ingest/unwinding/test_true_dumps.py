"""Programs that crashed under qemu, walked with more or less of their builds."""

import pytest

from ingest.crash import Trust
from symbols.lookup.folder_catalog import FolderCatalog
from tests.support import minidumps
from tests.support.minidumps import (
    CALLERS,
    FRAME_POINTERS,
    NO_FRAME_POINTERS,
    NO_UNWIND_DATA,
    SEGV_STACK,
    TARGETS,
    Some,
    build_id,
    true_dump,
    walked,
)

ONLY_FRAME_POINTERS = f"-fno-omit-frame-pointer {NO_UNWIND_DATA}"
NEITHER = f"-fomit-frame-pointer {NO_UNWIND_DATA}"
FLAGS = [NO_FRAME_POINTERS, FRAME_POINTERS, ONLY_FRAME_POINTERS, NEITHER]
STACKS = {
    "segv": SEGV_STACK,
    "abort": CALLERS,
    "memcpy": CALLERS,
    "free": CALLERS,
    "jump": CALLERS,
    "callback": ["read_pixel", "compare", *CALLERS],
    "handler": ["read_pixel", "on_alarm", *CALLERS],
}

each_cpu = pytest.mark.parametrize("arch", TARGETS)


@pytest.fixture(scope="module")
def catalog():
    files = {
        file for arch in TARGETS for flags in FLAGS for file in minidumps.compiled(arch, flags)
    }
    with FolderCatalog(files) as catalog:
        yield catalog


def own_frames(frames):
    return [f for f in frames if f.module in ("libdecoder.so", "player") and f.function != "_start"]


def own_functions(frames):
    return [frame.function for frame in own_frames(frames)]


def is_subsequence(found, true):
    remaining = iter(true)
    return all(each in remaining for each in found)


@each_cpu
@pytest.mark.parametrize("how", STACKS)
@pytest.mark.parametrize("flags", [NO_FRAME_POINTERS, FRAME_POINTERS], ids=["no-fp", "fp"])
def test_the_apps_builds_give_its_whole_stack_with_or_without_libc(catalog, arch, how, flags):
    crashed = true_dump(arch, how, flags)
    for stored in (crashed.builds, crashed.builds.own):
        crash = walked(crashed.data, Some(catalog, stored), names_from=catalog).crash
        assert own_functions(crash.frames) == STACKS[how]
        assert [frame.trust for frame in own_frames(crash.frames)[-2:]] == [Trust.CFI] * 2
        assert crash.notes == []


@each_cpu
@pytest.mark.parametrize("flags", FLAGS, ids=["cfi", "cfi-fp", "fp", "neither"])
def test_frames_may_be_missing_but_none_is_wrong(catalog, arch, flags):
    for how, stack in STACKS.items():
        crashed = true_dump(arch, how, flags)
        library, program, libc = crashed.builds
        for stored in ([], [library], [program], [libc], [library, program], crashed.builds):
            crash = walked(crashed.data, Some(catalog, stored), names_from=catalog).crash
            assert is_subsequence(own_functions(crash.frames), stack), (how, stored)


@each_cpu
def test_frame_pointers_serve_without_unwind_data(catalog, arch):
    crash = walked(true_dump(arch, "segv", ONLY_FRAME_POINTERS).data, catalog).crash
    assert own_functions(crash.frames) == SEGV_STACK
    assert {frame.trust for frame in own_frames(crash.frames)[1:]} == {Trust.FRAME_POINTER}


@each_cpu
@pytest.mark.parametrize("how", ["segv", "abort"])
def test_a_scan_serves_with_neither(catalog, arch, how):
    crashed = true_dump(arch, how, NEITHER)
    crash = walked(crashed.data, Some(catalog, crashed.builds.own)).crash
    assert own_functions(crash.frames) == STACKS[how]
    assert {frame.trust for frame in own_frames(crash.frames)[-3:]} == {Trust.SCAN}


@pytest.mark.parametrize("how", ["abort", "memcpy", "free", "jump"])
def test_arm64_needs_no_builds_to_get_out_of_libc(catalog, how):
    crashed = true_dump("arm64", how, FRAME_POINTERS)
    crash = walked(crashed.data, Some(catalog, []), names_from=catalog).crash
    assert own_functions(crash.frames) == CALLERS


def test_return_addresses_on_arm64_are_signed():
    """Otherwise the other tests would prove nothing about pointer authentication."""
    crashed = true_dump("arm64", "segv")
    thread, library = crashed.dump.threads[0], crashed.dump.modules[1]
    words = memoryview(thread.stack[: len(thread.stack) // 8 * 8]).cast("Q")
    assert any(word >> 48 and 0 < word % 2**48 - library.address < library.size for word in words)


@each_cpu
def test_other_threads_are_walked_on_request(catalog, arch):
    data = true_dump(arch).data
    assert walked(data, catalog).crash.threads == []
    (worker,) = walked(data, catalog, all_threads=True).crash.threads
    assert worker.name == "worker (101)"
    assert own_functions(worker.frames) == ["wait_for_work", "work"]


@each_cpu
def test_an_overflow_is_walked_up_to_the_frame_limit(catalog, arch):
    crash = walked(true_dump(arch, "overflow").data, catalog, max_frames=100).crash
    assert own_functions(crash.frames) == ["descend"] * 100
    assert crash.partial
    assert crash.notes == ["Only the top 100 frames are kept (CRASHBOARD_MAX_FRAMES)."]


@each_cpu
@pytest.mark.parametrize("flags", FLAGS, ids=["cfi", "cfi-fp", "fp", "neither"])
def test_the_steps_suffice_for_a_deep_stack(catalog, arch, flags):
    crash = walked(true_dump(arch, "overflow", flags).data, catalog).crash
    assert len(crash.frames) > 300
    assert set(own_functions(crash.frames)) == {"descend"}
    assert not crash.partial


@each_cpu
def test_frames_have_the_lines_of_their_calls(catalog, arch):
    source = (minidumps.SOURCES / "library.c").read_text().splitlines()
    crash = walked(true_dump(arch, "abort").data, catalog).crash
    lines = [source[frame.line - 1] for frame in own_frames(crash.frames)[:3]]
    for line, call in zip(lines, ["abort()", "decode_row(how)", "decode_tile(how)"], strict=True):
        assert call in line


@each_cpu
def test_lacked_builds_are_those_that_the_stack_points_into(catalog, arch):
    crashed = true_dump(arch, "abort")
    library, _, libc = map(build_id, crashed.builds)

    crash, lacked = walked(crashed.data, Some(catalog, []))
    assert {library, libc} <= lacked
    (note,) = crash.notes
    assert "libdecoder.so" in note
    assert "libc" not in note

    assert walked(crashed.data, Some(catalog, crashed.builds.own)).lacked_builds == {libc}


def test_a_stored_build_without_unwind_data_is_still_lacked(catalog):
    crashed = true_dump("arm64", "segv", ONLY_FRAME_POINTERS)
    debug_file = minidumps.objcopy(crashed.builds.library, "--only-keep-debug")
    with FolderCatalog([debug_file]) as debug_only:
        crash, lacked = walked(crashed.data, debug_only)
    assert build_id(crashed.builds.library) in lacked
    assert "no unwind data for libdecoder.so" in crash.notes[0]

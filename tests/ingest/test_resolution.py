import copy
import re
import subprocess
from contextlib import ExitStack
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingest.crash import Addressing, Crash, Frame, Instruction, Platform, Thread
from ingest.formats import read
from ingest.resolution import resolve
from symbols.lookup.folder_catalog import FolderCatalog
from symbols.lookup.inference import names_agree
from tests.support import crashy, needs, npm
from tests.support.crashy import BINARIES, FUNCTIONS
from tests.symbols import oracle
from tests.symbols.conftest import indexer, one_child_for_all  # noqa: F401

LINES = [call.line for call in crashy.STACK]
EXPORTS = [call.function if call.is_exported else None for call in crashy.STACK]
LOAD = 0x104A3C000


@pytest.fixture
def builds():
    with ExitStack() as stack:
        yield lambda *paths: stack.enter_context(FolderCatalog(paths))


def parsed(text):
    (crash,) = read(text.encode()).crashes
    return crash


def android(*frames, **fields):
    return Crash("test", Addressing.ELF, Platform.ANDROID, frames=list(frames), **fields)


def apple(*frames, **fields):
    return Crash("test", Addressing.LOADED, Platform.APPLE, frames=list(frames), **fields)


def in_so(pc, build_id=crashy.BUILD_ID, **fields):
    return Frame("libcrashy.so", build_id=build_id, address=pc, image_offset=pc, **fields)


def in_dylib(offset, **fields):
    return Frame("libcrashy.dylib", None, crashy.UUID, LOAD + offset, offset, **fields)


def bare(folder="ios-arm64", load=LOAD, names=(None,) * 5):
    """Return the frames of a `bt`, which has no ids and no load address."""
    return [
        Frame("libcrashy.dylib", address=load + pc, function=name, function_offset=pc - start)
        for name, (start, pc) in zip(names, crashy.PLACES[folder], strict=True)
    ]


def column(frames, field):
    return [getattr(frame, field) for frame in getattr(frames, "frames", frames)]


class TestByBuildId:
    def test_a_tombstone_gets_functions_offsets_lines_and_inlined_calls(self, builds):
        crash = parsed(crashy.tombstone())
        before = copy.deepcopy(crash)
        resolved = resolve(crash, builds(crashy.UNSTRIPPED, crashy.PATCHED))
        assert column(resolved, "function") == FUNCTIONS
        assert column(resolved, "function_offset") == [0, 16, 40, 12, 20]
        assert column(resolved, "line") == LINES
        assert column(resolved, "status") == ["resolved"] * 5
        assert column(resolved.frames[0].inlined, "line") == [10, 14]
        assert crash == before

    def test_a_dump_with_an_image_list_resolves_against_a_dsym(self, builds):
        resolved = resolve(parsed(crashy.lldb_backtrace(image_list=True)), builds(crashy.DSYM))
        assert column(resolved, "function") == FUNCTIONS
        assert column(resolved, "line") == LINES
        assert column(resolved, "function_offset") == [4, 20, 44, 16, 24]

    def test_only_apple_return_addresses_are_moved_back(self, builds):
        """crashy_fail ends in a call, so it returns to the first byte of the next function."""
        catalog = builds(crashy.UNSTRIPPED, crashy.DSYM)
        crash = apple(in_dylib(0x40E4), in_dylib(0x40E4), exception_frames=[in_dylib(0x40E4)])
        resolved = resolve(crash, catalog)
        assert column(resolved, "function") == ["crashy_vector_length", "crashy_fail"]
        assert column(resolved.exception_frames, "function") == ["crashy_fail"]
        from_the_middle = resolve(replace(crash, starts_at_top=False), catalog)
        assert from_the_middle.frames[0].function == "crashy_fail"
        tombstone = resolve(android(in_so(0x44F4), in_so(crashy.SME_PC)), catalog)
        assert tombstone.frames[1].function == "crashy_vector_length"

    def test_an_interrupted_frame_and_a_swift_async_frame_stay_in_their_function(self, builds):
        trampoline = Frame("libsystem_platform.dylib", function="_sigtramp")
        crash = apple(trampoline, in_dylib(0x40E4), in_dylib(0x40E5))
        assert (
            column(resolve(crash, builds(crashy.DSYM)), "function")[1:]
            == ["crashy_vector_length"] * 2
        )

    def test_pointer_authentication_bits_are_ignored_on_apple_arm64_alone(self, builds):
        catalog = builds(crashy.DYLIB, crashy.DSYM, BINARIES / "ios-x86_64")
        signed = [replace(f, address=f.address | 0x5A3F << 48) for f in bare()]
        assert column(resolve(apple(*signed, arch="arm64"), catalog), "function") == FUNCTIONS
        assert resolve(apple(in_dylib(0x4004 | 0x5A3F << 48)), catalog).frames[0].line == 18
        high = apple(*bare("ios-x86_64", load=0x7FFF2A001000))
        assert column(resolve(high, catalog), "function") == FUNCTIONS

    def test_a_non_zero_base_counts_in_a_tombstone_but_not_from_a_load_address(self, builds):
        catalog = builds(BINARIES / "android-arm64-based")
        (build_id,) = catalog.build_ids("name:libcrashy.so")
        tombstone = android(in_so(0x44518, build_id))
        loaded = apple(Frame("libcrashy.so", None, build_id, 0x7F0000004518, 0x4518))
        frames = [resolve(crash, catalog).frames[0] for crash in (tombstone, loaded)]
        assert column(frames, "line") == [23, 23]
        assert column(frames, "function_start") == [0x44508, 0x4508]

    def test_an_apps_offsets_count_from_its_text_segment(self, builds, tmp_path):
        (tmp_path / "main.c").write_text("int main(void) {\n  return *(volatile int *)8;\n}")
        oracle.run("clang", "--target=arm64-apple-ios15", "-O2", "-g", "-c", "main.c", cwd=tmp_path)
        oracle.run("ld64.lld", *oracle.IOS, "main.o", "-o", "App", cwd=tmp_path)
        oracle.run("dsymutil", "App", cwd=tmp_path)
        catalog = builds(tmp_path)
        (uuid,) = catalog.build_ids("name:app")
        assert catalog.image(uuid).base == 0x100000000
        (frame,) = resolve(apple(Frame("App", None, uuid, LOAD + 0x4004, 0x4004)), catalog).frames
        assert (frame.function, frame.function_start, frame.line) == ("main", 0x4000, 2)

    def test_the_thumb_bit_is_no_part_of_an_offset(self, builds):
        catalog = builds(BINARIES / "android-arm")
        (build_id,) = catalog.build_ids("name:libcrashy.so")
        assert resolve(android(in_so(0x4303, build_id)), catalog).frames[0].function_offset == 10

    def test_inlined_frames_keep_their_names_and_their_parent_takes_the_real_address(self, builds):
        crash = apple(
            in_dylib(0x4004, function="crashy::load", is_inlined=True),
            in_dylib(0x4000, function="crashy::weigh", is_inlined=True),
            in_dylib(0x4000, function="crashy::read_tensor"),
            in_dylib(0x4028),
        )
        resolved = resolve(crash, builds(crashy.DSYM))
        assert column(resolved, "function") == ["crashy::load", "crashy::weigh", *FUNCTIONS[:2]]
        assert column(resolved, "line")[2:] == [18, 23]
        assert column(resolved, "inlined") == [[]] * 4

    def test_a_stripped_build_keeps_a_printed_name_but_not_a_neighbours(self, builds):
        crash = android(
            in_so(0x45B4, function="crashy_halt", function_offset=4),
            in_so(0x45B4, function="crashy_invoke", name_is_doubtful=True),
            in_so(0x459C, function="inlined_call()", file="a.h", line=3),
        )
        resolved = resolve(crash, builds(crashy.STRIPPED))
        assert column(resolved, "function") == ["crashy_halt", None, "inlined_call()"]
        assert column(resolved, "status") == ["reported", "no_symbol", "reported"]
        assert column(resolved, "function_start")[:2] == [0x45B0, 0x45B0]

    def test_other_threads_are_resolved_when_asked(self, builds):
        stacks = [Thread("worker", [in_so(0x4518)])]
        crash, catalog = android(threads=stacks, heap_stacks=stacks), builds(crashy.UNSTRIPPED)
        assert resolve(crash, catalog).threads[0].frames[0].function is None
        resolved = resolve(crash, catalog, all_threads=True)
        assert resolved.threads[0].frames[0].line == resolved.heap_stacks[0].frames[0].line == 23


class TestInference:
    def test_a_bare_backtrace_finds_its_build_and_slide(self, builds):
        catalog = builds(crashy.FAT, crashy.DSYM)
        resolved = resolve(parsed(crashy.lldb_backtrace(0x1100F8000)), catalog)
        assert column(resolved, "function") == FUNCTIONS
        assert column(resolved, "status") == ["inferred"] * 5
        assert column(resolved, "candidates") == [[crashy.UUID]] * 5
        assert column(resolved, "build_id") == [None] * 5
        assert column(resolved, "image_offset") == [pc for _, pc in crashy.PLACES["ios-arm64"]]

    def test_it_takes_three_unnamed_functions_or_two_named(self, builds):
        catalog = builds(crashy.DYLIB, crashy.DSYM)

        def statuses(frames):
            return set(column(resolve(apple(*frames, starts_at_top=False), catalog), "status"))

        assert statuses(bare()[1:4]) == statuses(bare(names=EXPORTS)[3:]) == {"inferred"}
        assert statuses(bare()[1:3]) == statuses(bare()[1:3] * 9) == {"unknown"}
        assert statuses(bare(names=EXPORTS)[2:4]) == {"unknown", "reported"}

    def test_a_dsym_alone_needs_named_frames(self, builds):
        catalog = builds(crashy.DSYM)
        assert column(resolve(apple(*bare(names=EXPORTS)), catalog), "function") == FUNCTIONS
        frame = resolve(apple(*bare()), catalog).frames[0]
        assert frame.function is None
        assert "Upload the binary itself" in frame.reason

    @pytest.mark.parametrize(
        "change",
        [
            {"function": "crashy::other()"},
            {"function_offset": 12},
            {"address": LOAD + 0x4084, "function_offset": 12},
            {"address": LOAD + 0x94088},
        ],
        ids=["name", "start", "no call", "outside"],
    )
    def test_one_frame_that_does_not_fit_rules_a_build_out(self, builds, change):
        frames = bare()
        frames[3] = replace(frames[3], **change)
        frame = resolve(apple(*frames), builds(crashy.DYLIB, crashy.DSYM)).frames[0]
        assert (frame.function, frame.status) == (None, "missing_build")
        assert "fits this stack" in frame.reason

    def test_apple_arm64_loads_on_pages_of_16_kib(self, builds):
        crash = apple(*bare(load=LOAD + 0x1000))
        assert resolve(crash, builds(crashy.DYLIB)).frames[0].status == "missing_build"

    def test_near_identical_builds_are_left_to_the_user(self, builds):
        catalog = builds(BINARIES / "ios-arm64", BINARIES / "ios-arm64-patched")
        crash = apple(*bare(names=EXPORTS))
        resolved = resolve(crash, catalog)
        assert column(resolved, "function") == EXPORTS
        assert column(resolved, "status") == ["ambiguous"] * 3 + ["reported"] * 2
        assert set(resolved.frames[0].candidates) == {crashy.UUID, crashy.PATCHED_UUID}
        assert resolved.instructions == []

        picked = resolve(crash, catalog, chosen={"libcrashy.dylib": crashy.PATCHED_UUID})
        assert column(picked, "function") == FUNCTIONS
        assert picked.frames[0].candidates == [crashy.PATCHED_UUID]
        assert resolve(crash, catalog, chosen={"libcrashy.dylib": "deleted"}) == resolved

    def test_a_printed_name_is_never_overwritten(self, builds):
        frames = bare(names=[None, None, None, "crashy::Model::run", None])
        frames[4] = replace(frames[4], function="nearest_export", name_is_doubtful=True)
        resolved = resolve(apple(*frames), builds(crashy.DYLIB, crashy.DSYM))
        assert column(resolved, "function")[2:] == [
            FUNCTIONS[2],
            "crashy::Model::run",
            "nearest_export",
        ]
        assert column(resolved, "line")[2:] == [29, 38, None]

    def test_other_threads_take_evidence_from_the_crashed_one_and_give_none(self, builds):
        catalog = builds(crashy.DYLIB, crashy.DSYM)
        lone, whole = bare()[:1], bare()
        taken = resolve(apple(*whole, threads=[Thread("t", lone)]), catalog, all_threads=True)
        assert taken.threads[0].frames[0].function == FUNCTIONS[0]
        given = resolve(apple(*lone, threads=[Thread("t", whole)]), catalog, all_threads=True)
        assert given.frames[0].function is None

    def test_a_placeholder_that_holds_an_address_needs_no_slide(self, builds):
        frames = [
            replace(frame, address=None, raw_function=f"___lldb_unnamed_symbol_{start:x}")
            for frame, (start, _) in zip(bare(), crashy.PLACES["ios-arm64"], strict=True)
        ]
        assert column(resolve(apple(*frames), builds(BINARIES / "ios-arm64")), "line") == LINES

    @pytest.mark.parametrize("arch", ["arm64", "arm", "x86", "x86_64"])
    def test_a_tombstone_without_ids_is_matched_by_its_calls(self, builds, arch):
        catalog = builds(
            *(BINARIES / f"android-{a}" for a in ("arm64", "arm", "x86", "x86_64")), crashy.OTHER
        )
        frames = [in_so(pc, None) for _, pc in crashy.PLACES[f"android-{arch}"]]
        resolved = resolve(android(*frames), catalog)
        assert column(resolved, "function") == FUNCTIONS
        assert column(resolved, "status") == ["inferred"] * 5

    def test_a_name_alone_matches_no_tombstone(self, builds):
        crash = parsed(crashy.tombstone(build_id=None))
        assert column(resolve(crash, builds(crashy.OTHER)), "function") == [None] * 5
        assert column(resolve(crash, builds(crashy.DEBUG)), "function") == [None] * 5
        short = parsed(crashy.tombstone(crashy.PCS[:3], build_id=None))
        assert column(resolve(short, builds(crashy.UNSTRIPPED)), "function") == [None] * 3

    def test_a_frame_with_another_id_is_not_matched_by_name(self, builds):
        resolved = resolve(parsed(crashy.tombstone()), builds(crashy.PATCHED))
        assert column(resolved, "status") == ["missing_build"] * 5
        assert "Other builds of that name" in resolved.frames[0].reason

    @pytest.mark.parametrize(
        ("printed", "symbol", "agree"),
        [
            ("a::f<b::V<int> >(int)", "void a::f<b::V<int>>(int)", True),
            ("core::fmt::write::h0123456789abcdef", "core::fmt::write", True),
            ("specialized Model.run(on:)", "App.Model.run(on: Swift.Int) -> ()", True),
            ("-[Model run:]", "-[Model run:]", True),
            ("Model::run(int)", "Model::stop(int)", False),
            ("run", "run_kernel", False),
            ("()", "main", False),
        ],
    )
    def test_names_are_compared_across_spellings(self, printed, symbol, agree):
        assert names_agree(printed, [symbol]) == agree


@pytest.mark.parametrize(
    ("crash", "status", "advice"),
    [
        (android(in_so(0x44F4, "ab" * 20)), "missing_build", "native-debug-symbols.zip"),
        (android(in_so(0x44F4)), "no_symbol", "stripped of this function's name"),
        (android(in_so(0x999999)), "no_symbol", "outside the code"),
        (android(Frame("libc.so", "/apex/com.android.runtime/lib64/bionic/libc.so", "ab" * 16, 8, 8)), "missing_build", "adb pull"),
        (android(Frame("base.odex", address=8, image_offset=8)), "unknown", "Java"),
        (android(Frame("base.apk", address=8, image_offset=8)), "unknown", "not the library in it"),
        (android(Frame(address=0)), "unknown", "no known library"),
        (apple(in_dylib(0x4004)), "no_symbol", "dSYM"),
        (apple(Frame("App", address=LOAD)), "missing_build", "No build of App"),
        (apple(Frame("libBNNS.dylib", address=LOAD)), "missing_build", "iOS DeviceSupport"),
        (apple(Frame("libBNNS.dylib", address=LOAD), os_name="macOS"), "missing_build", "part of macOS"),
        (apple(Frame("libcrashy.dylib", address=LOAD)), "unknown", "image list"),
        (apple(Frame("libcrashy.dylib", None, crashy.UUID, LOAD)), "unknown", "where libcrashy.dylib was loaded"),
        (apple(Frame("App")), "unknown", "no address"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)  # fmt: skip
def test_an_unnamed_frame_says_why_and_what_to_upload(builds, crash, status, advice):
    (frame,) = resolve(crash, builds(crashy.STRIPPED, crashy.DYLIB)).frames
    assert frame.status == status
    assert advice in frame.reason


def test_every_frame_of_the_corpus_ends_with_a_name_or_a_reason(builds):
    catalog = builds(crashy.STRIPPED)
    files = [p for p in sorted(needs.corpus().glob("*/*")) if not p.name.endswith(".expect.json")]
    crashes = [crash for path in files for crash in read(path.read_bytes()).crashes]
    assert len(crashes) > 70
    for crash in crashes:
        resolved = resolve(crash, catalog, all_threads=True)
        assert column(resolved, "function") == column(crash, "function")
        for stack in (resolved, resolved.exception_frames, *resolved.threads):
            for function, reason in zip(
                column(stack, "function"), column(stack, "reason"), strict=True
            ):
                assert bool(function) != bool(reason)


NUMBERS = st.none() | st.integers(0x4000, 0x4600) | st.integers(0, 2**64) | st.just(LOAD + 0x4028)
FRAMES = st.builds(
    Frame,
    module=st.sampled_from([None, "libcrashy.so", "libcrashy.dylib", "{name}"]),
    build_id=st.sampled_from([None, crashy.BUILD_ID, crashy.UUID]),
    address=NUMBERS,
    image_offset=NUMBERS,
    function=st.none() | st.text(min_size=1),
    function_offset=NUMBERS | st.integers(0, 48),
    is_inlined=st.booleans(),
    name_is_doubtful=st.booleans(),
)


def test_any_numbers_in_a_frame_end_in_a_name_or_a_reason(builds):
    catalog = builds(BINARIES)

    @settings(deadline=None, max_examples=200, suppress_health_check=[HealthCheck.too_slow])
    @given(st.sampled_from([android, apple]), st.lists(FRAMES, max_size=5))
    def check(platform, frames):
        for frame in resolve(platform(*frames), catalog).frames:
            assert bool(frame.function) != bool(frame.reason)

    check()


def test_instructions_come_from_the_build_at_the_reports_addresses(builds):
    resolved = resolve(apple(in_dylib(0x4004)), builds(crashy.DYLIB))
    (current,) = (line for line in resolved.instructions if line.is_current)
    assert (current.address, current.text) == (LOAD + 0x4004, "ldr w9, [x0, w1, sxtw #2]")


def test_a_dumps_own_listing_is_kept_and_annotated(builds):
    crash = apple(
        in_dylib(0x4004), instructions=[Instruction(8, "smmla  v0.4s, v1.16b, v2.16b", True)]
    )
    assert column(resolve(crash, builds(crashy.DYLIB)).instructions, "feature") == ["I8MM"]


def test_the_real_library_of_the_sme_crash_restores_its_names_and_shows_the_instruction(builds):
    report = needs.corpus("android/logcat-threadtime-in-issue.txt").read_text()
    cut = parsed(re.sub(r"(\(offset 0x\w+\)) \(.*\+\d+\)", r"\1", report))
    own = [n for n, frame in enumerate(cut.frames) if frame.module == "libexecutorch_jni.so"]
    assert {cut.frames[n].function for n in own} == {None}

    resolved = resolve(cut, builds(npm.binary(npm.EXECUTORCH)))
    restored, printed = ([crash.frames[n] for n in own] for crash in (resolved, parsed(report)))
    assert column(restored, "status").count("resolved") == 10
    assert column(restored, "function") == column(printed, "function")
    assert column(restored, "function_offset") == column(printed, "function_offset")
    assert [f.function_start for f in restored if not f.function] == [0x40BD18, 0x40BCD0, 0x3F5564]
    assert resolved.instructions[0] == Instruction(0x4E5AD0, "rdsvl x0, #1", True, "SME")


def test_a_real_lldb_session_on_a_stripped_library(builds, tmp_path):
    (tmp_path / "main.c").write_text(
        "int crashy_invoke(const int *, int);\nint main(void) { return crashy_invoke(0, 1); }"
    )
    link = ("-fuse-ld=lld", "-Wl,--build-id=sha1,-rpath,$ORIGIN")
    library = (
        "-O2",
        "-g",
        "-fPIC",
        "-fvisibility=hidden",
        "-shared",
        "-nostdlib",
        "-Wl,-soname,libcrashy.so",
    )
    oracle.run("clang++", *library, *link, BINARIES / "crashy.cpp", "-o", "full.so", cwd=tmp_path)
    oracle.run("llvm-strip", "--strip-all", "full.so", "-o", "libcrashy.so", cwd=tmp_path)
    oracle.run("clang", *link, "main.c", "libcrashy.so", "-o", "app", cwd=tmp_path)
    commands = ["-o", "settings set target.disable-aslr false", "-o", "run"]
    commands += ["-k", "bt", "-k", "image list", "-k", "quit"]
    lldb = [oracle.tool("lldb"), "--no-lldbinit", "--batch", *commands, "./app"]
    session = subprocess.run(lldb, cwd=tmp_path, capture_output=True, text=True, timeout=120).stdout
    if "stop reason" not in session:
        needs.unavailable("needs leave to debug a process")

    catalog = builds(tmp_path / "full.so", crashy.OTHER)
    without_list = session[: session.rindex("(lldb) image list")]
    for text, status in [(session, "resolved"), (without_list, "inferred")]:
        crash = parsed(text)
        assert column(crash, "function")[:5] == EXPORTS
        resolved = resolve(crash, catalog)
        assert column(resolved, "function")[:5] == FUNCTIONS
        assert column(resolved, "line")[:5] == LINES
        assert column(resolved, "status")[:5] == [status] * 5

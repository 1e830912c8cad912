"""Which frames get a link and lines, and what the lines hold."""

import pytest
from django.utils import timezone

from crashboard.sources.frames import links_of, sources_of, sources_of_all
from crashboard.sources.models import Repository
from ingest.crash import Addressing, Crash, Frame, FrameStatus, InlinedCall, Language, Thread, Trust
from symbols.builds.commits import add_commit
from symbols.models import Build
from symbols.sources.store import store_sources
from tests.support import crashy
from tests.support.builds import add_builds

BUILD = crashy.BUILD_ID
FILE = "/ci/app/src/a.cpp"
TEXT = "".join(f"line {number}\n" for number in range(1, 101))


def frame(function="shop::run", line=50, file=FILE, **fields):
    known = {"module": "libshop.so", "build_id": BUILD, "status": FrameStatus.RESOLVED}
    return Frame(function=function, file=file, line=line, **known | fields)


def crash_of(*frames, **fields):
    return Crash("tombstone", Addressing.ELF, frames=list(frames), **fields)


def shown(project, *frames, **fields):
    """List the functions whose lines are given, with a star on the one to read first."""
    crash = crash_of(*frames, **fields)
    sources = sources_of(crash, project)
    names = []
    for each in crash.exception_frames + crash.frames:
        for call in [*each.inlined, each]:
            source = sources.of(call)
            if source and source.lines:
                names.append(call.function + "*" * source.is_first)
    return names


def source_at(project, line, text=TEXT):
    store_sources(BUILD, [("/ci/app/b.cpp", text)])
    top = frame(line=line, file="/ci/app/b.cpp")
    return sources_of(crash_of(top), project).of(top)


@pytest.fixture(autouse=True)
def stored(db):
    store_sources(BUILD, [(FILE, TEXT)])


@pytest.fixture
def linked(project):
    add_builds(crashy.UNSTRIPPED)
    add_commit(Build.objects.get(), "abc1234", timezone.now())
    Repository.objects.create(
        project=project,
        url="https://git.example/a/b",
        kind="github",
        prefixes=[{"path": "/ci/app"}],
    )


@pytest.mark.parametrize(("line", "first", "last"), [(50, 45, 55), (1, 1, 6), (100, 95, 100)])
def test_five_lines_on_either_side_are_given(project, line, first, last):
    source = source_at(project, line)
    assert source.first_line == first
    assert source.lines == [f"line {number}" for number in range(first, last + 1)]


@pytest.mark.parametrize("line", [None, 0, -3, 101, 2**40])
def test_a_line_that_the_file_lacks_gives_none(project, line):
    assert source_at(project, line) is None


def test_lines_are_counted_as_compilers_do_and_cannot_disguise_themselves(project):
    text = "a\fb\r\n\tc\u2028d\r/* \u202e } \u2066 */\x1b[2J\n" + "x" * 100_000
    assert source_at(project, 3, text).lines == [
        "a\\x0cb",
        "\tc\\u2028d",
        "/* \\u202e } \\u2066 */\\x1b[2J",
        "x" * 300 + "…",
    ]


def test_a_file_on_the_servers_disk_is_never_read(project, tmp_path):
    (tmp_path / "a.cpp").write_text(TEXT)
    assert shown(project, frame(file=str(tmp_path / "a.cpp"))) == []


def test_only_the_first_five_of_the_apps_frames_have_lines(project):
    frames = [frame(f"f{number}") for number in range(8)]
    assert shown(project, *frames) == ["f0*", "f1", "f2", "f3", "f4"]


def test_frames_whose_files_were_not_sent_take_no_place(project):
    unsent = [frame(f"g{number}", file="/elsewhere/g.cpp") for number in range(7)]
    assert shown(project, *unsent, frame("f")) == ["f*"]


def test_a_dependency_leaves_room_for_the_apps_call(project):
    path = "/ci/app/third_party/codec/c.c"
    store_sources(BUILD, [(path, TEXT)])
    inside = [frame(f"c{number}", file=path) for number in range(6)]
    assert shown(project, *inside, frame("f")) == ["c0*", "c1", "c2", "f"]


def test_machinery_and_signal_handlers_have_no_lines(project):
    handler = [frame("shop::write_log"), frame("__kernel_rt_sigreturn")]
    assert shown(project, *handler, frame("abort"), frame("ggml_abort"), frame("f")) == ["f*"]


def test_a_projects_skip_patterns_count_as_machinery(project):
    project.skip_patterns = "shop::guard*"
    assert shown(project, frame("shop::guarded"), frame("f")) == ["f*"]


def test_the_caller_of_an_error_helper_is_read_first(project):
    assert shown(project, frame("shop::check_failed"), frame("f")) == ["shop::check_failed", "f*"]
    assert shown(project, frame("shop::check_failed")) == ["shop::check_failed*"]


def test_main_has_lines_unless_it_only_runs_the_event_loop(project):
    assert shown(project, frame("main")) == ["main*"]
    assert shown(project, Frame(function="UIApplicationMain"), frame("main")) == []


def test_the_systems_libraries_have_no_lines(project):
    system = frame("draw", module="libhwui.so", path="/system/lib64/libhwui.so")
    assert shown(project, system, frame("f")) == ["f*"]


@pytest.mark.parametrize(
    "header",
    [
        "/usr/include/x86_64-linux-gnu/bits/string_fortified.h",
        "/usr/bin/../lib/gcc/x86_64-linux-gnu/12/../../../../include/c++/12/bits/stl_vector.h",
        "/opt/ndk/toolchains/llvm/prebuilt/linux-x86_64/lib/clang/18/include/arm_neon.h",
        r"C:\ndk\toolchains\llvm\prebuilt\windows-x86_64\sysroot\usr\include\string.h",
        "/Xcode.app/SDKs/iPhoneOS.sdk/System/Library/Frameworks/CoreGraphics.framework/CGGeometry.h",
        "/rustc/1159e78c/library/core/src/option.rs",
    ],
)
def test_a_toolchains_header_has_no_lines_though_it_was_sent(project, header):
    store_sources(BUILD, [(header, TEXT)])
    assert shown(project, frame("f", inlined=[InlinedCall("load", header, 9)])) == ["f*"]


def test_the_apps_lambda_counts_inside_the_standard_librarys_frame(project):
    inlined = [InlinedCall("shop::sort()::$_0::operator()(int, int) const", FILE, 9)]
    sort = frame("std::__introsort<int*>(int*)", file="/usr/include/c++/v1/sort.h", inlined=inlined)
    assert shown(project, sort) == [inlined[0].function + "*"]


def test_of_many_inlined_calls_the_innermost_and_the_frames_own_have_lines(project):
    inlined = [InlinedCall(f"i{number}", FILE, 10 + number) for number in range(9)]
    assert shown(project, frame("f", inlined=inlined)) == ["i0*", "i1", "i2", "f"]


def test_an_exceptions_lines_are_where_it_was_thrown(project):
    assert shown(project, frame("f"), exception_frames=[frame("thrower")]) == ["thrower*"]


def test_a_scans_guess_has_no_lines(project):
    assert shown(project, frame("f"), frame("stale", trust=Trust.SCAN)) == ["f*"]


@pytest.mark.parametrize(
    ("fields", "is_sure"),
    [
        ({"status": FrameStatus.REPORTED}, True),
        ({"build_id": BUILD[:32]}, True),
        ({"status": FrameStatus.INFERRED, "build_id": None, "candidates": [BUILD]}, True),
        ({"status": FrameStatus.REPORTED, "build_id": None}, False),
        ({"status": FrameStatus.REPORTED, "build_id": None, "candidates": [BUILD]}, False),
        ({"status": FrameStatus.REPORTED, "file": "a.cpp"}, False),
        ({"build_id": crashy.OTHER_ID}, False),
        ({"language": Language.JAVA}, False),
    ],
)
def test_source_needs_a_known_build_and_a_whole_path(project, linked, fields, is_sure):
    store_sources(BUILD, [("a.cpp", TEXT)])
    top = frame(**fields)
    source = sources_of(crash_of(top), project).of(top)
    if is_sure:
        assert source.url == "https://git.example/a/b/blob/abc1234/src/a.cpp#L50"
        assert (source.path, source.lines[5]) == ("src/a.cpp", "line 50")
    else:
        assert source is None


def test_line_zero_links_to_the_file(project, linked):
    source = source_at(project, 0)
    assert (source.url, source.lines) == ("https://git.example/a/b/blob/abc1234/b.cpp", None)


def test_other_stacks_have_links_alone(project, linked):
    freed = Thread("Freed", [frame()])
    of_crash = sources_of(crash_of(heap_stacks=[freed]), project)
    for sources in of_crash, links_of([freed.frames], project):
        source = sources.of(freed.frames[0])
        assert source.url.endswith("/src/a.cpp#L50")
        assert source.lines is None


def test_lines_can_be_limited_to_the_first_crashes(project, linked):
    first, second = frame(), frame()
    sources = sources_of_all([crash_of(first), crash_of(second)], project, lines_for=1)
    assert sources.of(first).lines
    assert sources.of(second).url
    assert sources.of(second).lines is None


def test_queries_do_not_grow_with_crashes_or_builds(project, linked, django_assert_num_queries):
    others = [crash_of(frame(build_id=f"{number:040x}")) for number in range(30)]
    with django_assert_num_queries(4):
        sources_of_all([crash_of(frame()), *others], project)


def test_a_stack_with_no_files_costs_no_query(project, django_assert_num_queries):
    with django_assert_num_queries(0):
        assert not sources_of(crash_of(frame(file=None)), project)

"""Sessions that a real gdb does not print on demand: old, wrapped, edited and from other CPUs."""

from dataclasses import asdict

import pytest

from crashboard.upstream.findings.rules import findings_for
from ingest.grouping import sign
from tests.ingest.formats.consoles.samples import GDB
from tests.ingest.formats.samples import crashes, names, only, refusal

NAMES = ["ink::Pen::dab", "ink::stroke", "ink::draw<int>", None, "start_thread"]
STACK = GDB[GDB.index("#0") : GDB.index("(gdb) quit")]
IDLE = "#0  0x00007ffff7b1b26f in poll () from /lib/libc.so.6\n"


def test_a_signal_that_a_catchpoint_caught():
    hit = 'Thread 2 "painter" hit Catchpoint 1 (signal SIGSEGV), 0x1000 in dab () from libink.so'
    crash = only(f"Catchpoint 1 (signal SIGSEGV)\n(gdb) run\n{hit}\n(gdb) bt\n{STACK}")
    assert (crash.signal, crash.thread_name, names(crash.frames)) == ("SIGSEGV", "painter", NAMES)


def test_numbers_that_github_made_into_addresses():
    linked = GDB.replace("#3 ", "https://github.com/ink/ink/pull/3 ")
    assert linked != GDB
    assert only(linked).frames == only(GDB).frames


def test_a_session():
    crash = only(GDB)
    assert (crash.format, crash.signal, crash.platform) == ("gdb", "SIGSEGV", "linux")
    assert (crash.process, crash.thread_name, crash.partial) == ("notes", "painter", False)
    assert names(crash.frames) == NAMES
    assert [frame.is_inlined for frame in crash.frames] == [False, True, False, False, False]
    assert (crash.frames[0].file, crash.frames[0].line) == ("src/pen.cc", 12)
    assert crash.frames[3].module == "libstdc++.so.6"


@pytest.mark.parametrize(
    ("printed", "function", "place"),
    [
        ("0x0000fffff6b9fccc [PAC] in draw () from libink.so", "draw", "libink.so"),
        ("0x1000 in draw(int (*)(int)) () from target:/lib/libink.so", "draw(int (*)(int))", "libink.so"),
        ("0x1000 in Pen::operator() (this=0x8) at pen.cc:1", "Pen::operator()", "pen.cc"),
        ("0x1000 in Fn<void ()>::run() const () at fn.h:1", "Fn<void ()>::run() const", "fn.h"),
        ("(anonymous namespace)::run (n=1) at a b.cc:1", "(anonymous namespace)::run", "a b.cc"),
        ("draw (c=41 ')', s=0x10 \"x) at hunter2.c:9\") at pen.c:1", "draw", "pen.c"),
        ("0x1000 in draw (\n    s=0x10 \"hunter2\", \n    n=1)\n    at pen.c:1", "draw", "pen.c"),
        ("0x1000 in draw\n    (s=0x10 \"hunter2\") at pen.c:1", "draw", "pen.c"),
        ("0x1000 in draw ()\n   from /lib/libink.so.1", "draw", "libink.so.1"),
        ("0x1000 in draw (s=0x10 \"hunter2, cut off", "draw", None),
        ("0x1000 in draw (n=1, \n--Type <RET> for more, q to quit, c to continue without paging--c\n    s=2) at pen.c:1", "draw", "pen.c"),
    ],
)  # fmt: skip
def test_frames(printed, function, place):
    crash = only(f"(gdb) bt\n#0  {printed}\n#1  0x00002000 in main () at main.c:2\n")
    assert names(crash.frames) == [function, "main"]
    assert (crash.frames[0].module or crash.frames[0].file) == place
    assert "hunter2" not in str(asdict(crash))


def test_a_pager_prompt_before_a_frame():
    prompt = "---Type <return> to continue, or q <return> to quit---"
    assert names(only(GDB.replace("#3", f"{prompt}#3")).frames) == NAMES
    assert only(GDB.replace("(gdb) quit", f"{prompt}q\nQuit")).partial


def test_a_variable_is_no_message():
    local = '        text = 0x1000 "Assertion failed: hunter2"\n'
    assert only(GDB.replace("SIGSEGV", "SIGABRT").replace("#1", f"{local}#1")).message is None


def test_a_stack_that_is_printed_again_is_one_crash():
    top = STACK.splitlines(keepends=True)[0]
    assert names(only(f"{GDB}(gdb) frame 0\n{top}(gdb) bt\n{STACK}").frames) == NAMES


def test_two_runs_are_two_crashes():
    assert len(crashes(GDB + GDB)) == 2
    assert len(crashes(STACK + STACK.replace("6d21 in ink::stroke", "7d21 in ink::fill"))) == 2


def test_the_stack_of_a_thread_that_was_switched_to_is_not_the_crash():
    crash = only(f"{GDB}(gdb) thread 1\n[Switching to thread 1 (LWP 4100)]\n{IDLE}")
    assert names(crash.frames) == NAMES
    assert [thread.name for thread in crash.threads] == ["Thread 1"]


def test_with_no_stop_the_thread_that_aborts_is_the_crashed_one():
    aborting = "#0  0x00007ffff7a45472 in abort () from /lib/libc.so.6\n"
    crash = only(f"Thread 2 (LWP 4123):\n{aborting}\nThread 1 (LWP 4100):\n{IDLE}")
    assert names(crash.frames) == ["abort"]


def test_a_stop_with_no_backtrace_is_partial():
    crash = only(GDB.partition("(gdb) bt")[0])
    assert (names(crash.frames), crash.partial) == (["ink::Pen::dab"], True)


def test_a_signal_by_its_number():
    assert only(f"Program terminated with signal 6, Aborted.\n{STACK}").signal == "SIGABRT"


def test_a_harmless_signal_is_no_crash():
    assert "harmless signal" in refusal(GDB.replace("SIGSEGV", "SIGINT"))


def test_the_wait_of_a_program_that_runs_gdb_on_itself_is_not_blamed():
    crash = only(
        "ggml.c:12: GGML_ASSERT(size > 0) failed\n"
        "#0  0x00007f1701b7c42f in __GI___wait4 (pid=5187) at ../sysdeps/wait4.c:30\n"
        "#1  0x00007f170119973b in ggml_print_backtrace () from /lib/libggml-base.so\n"
        "#2  0x00007f17011998d2 in ggml_abort () from /lib/libggml-base.so\n"
        "#3  0x00007f1700264bc5 in ggml_view () from /lib/libggml-base.so\n"
    )
    assert sign(crash).title == "ggml_view: Check failed: size > 0"


def test_xcodes_navigator_is_not_taken_for_gdb():
    text = "Thread 2: EXC_BAD_ACCESS (code=1, address=0x0)\n#0\t0x00000001f0bce618 in draw ()\n"
    assert only(text).format == "xcode"


def test_a_signal_copied_from_the_middle_of_its_line():
    assert only(f"received signal SIGBUS, Bus error.\n{STACK}").signal == "SIGBUS"


def test_glibcs_complaint_about_the_heap():
    crash = only(f"free(): invalid pointer\nProgram received signal SIGABRT, Aborted.\n{STACK}")
    assert crash.message == "free(): invalid pointer"
    assert [finding.kind for finding in findings_for(crash)] == ["heap_error"]


@pytest.mark.parametrize(
    ("top", "title"),
    [
        (["__GI___pthread_mutex_lock", "__gthread_mutex_lock"], "__pthread_mutex_lock from draw"),
        (["__GI___wait4", "ggml_abort"], "Abort in draw"),
        (["wait4", "ggml_print_backtrace", "ggml_abort", "ggml_cuda_error"], "Abort in draw"),
    ],
)  # fmt: skip
def test_glibcs_inner_names_end_no_signature(top, title):
    frames = [f"#{n}  0x0000100{n} in {name} ()\n" for n, name in enumerate([*top, "draw"])]
    assert sign(only("(gdb) bt\n" + "".join(frames))).title == title

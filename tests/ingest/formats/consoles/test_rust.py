import pytest

from ingest.grouping import sign
from tests.ingest.formats.consoles.samples import PANIC, RUST
from tests.ingest.formats.samples import crashes, names, only, prefixed, refusal

MESSAGE = "panicked at src/pen.rs:3:49: index out of bounds: the len is 1 but the index is 3"
NOTE = "note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace\n"
FULL = """\
stack backtrace:
   0:     0x5654d5e9166a - std::backtrace_rs::backtrace::libunwind::trace::h0123456789abcdef
                               at /rustc/0123abcd/library/backtrace/src/libunwind.rs:117:9
   1:     0x5654d5e9166a - std::sys::backtrace::_print_fmt::h1123456789abcdef
   2:     0x5654d5ea203a - core::panicking::panic_fmt::h2123456789abcdef
   3:     0x5654d5eb0010 - ink::pen::pick::h3123456789abcdef
   4:     0x5654d5eb0010 - ink::pen::pick::h3123456789abcdef
   5:                0x0 - <unknown>
"""
CANNOT_UNWIND = (
    "thread 'painter' (4123) panicked at library/core/src/panicking.rs:225:5:\n"
    "panic in a function that cannot unwind\n"
)


def test_a_short_backtrace():
    crash = only(RUST)
    assert (crash.format, crash.message, crash.thread_name) == ("rust", MESSAGE, "painter")
    assert names(crash.frames)[2:] == ["ink::pen::pick", "<ink::Pen as ink::Tool>::draw"]
    assert (crash.frames[2].file, crash.frames[2].line) == ("./src/pen.rs", 3)


def test_a_full_backtrace_signs_as_the_short_one():
    crash = only(PANIC + FULL)
    assert names(crash.frames)[3:] == ["ink::pen::pick", "ink::pen::pick", None]
    assert [frame.is_inlined for frame in crash.frames] == [True] + [False] * 5
    assert sign(crash).key == sign(only(RUST)).key


@pytest.mark.parametrize(
    "text",
    [
        PANIC + NOTE,
        PANIC.replace(" (4123)", "") + "\nAny idea?\n",
        f"thread 'main' panicked at '{MESSAGE[29:]}', src/pen.rs:3:49\nAny idea?\n",
        f"thread 'main' panicked at '{MESSAGE[29:]}': src/pen.rs:3:49\n",
        f"Our hook says: {PANIC.partition(') ')[2]}",
        prefixed("E/RustPanic: ", PANIC) + "I/Choreographer: Skipped 30 frames\n",
    ],
)
def test_every_form_gives_one_message(text):
    crash = only(text)
    assert (crash.message, crash.frames) == (MESSAGE, [])


def test_a_message_of_several_lines():
    words = "assertion failed: sizes differ\nleft: 1\nright: 2"
    crash = only(f"thread 'main' panicked at '{words}', src/pen.rs:3:49\n{NOTE}")
    assert crash.message == f"panicked at src/pen.rs:3:49: {words}"


def test_logcat_with_other_lines_between():
    lines = prefixed("03-04 10:11:12.345  4100  4123 I RustStdoutStderr: ", RUST).splitlines()
    crash = only("\n03-04 10:11:12.345  4100  4100 D Page    : 7: shown\n".join(lines))
    assert (crash.pid, crash.os_name, crash.message) == (4100, "Android", MESSAGE)
    assert crash.frames == only(RUST).frames


def test_a_prefix_of_no_known_log():
    assert only(prefixed("GlueStdouterr: ", RUST)).frames == only(RUST).frames


def test_a_panic_that_only_follows_from_another_is_not_counted():
    crash = only(PANIC + NOTE + CANNOT_UNWIND + FULL)
    first, second = crash.message.splitlines()
    assert (first, len(crash.frames)) == (MESSAGE, 6)
    assert second.endswith("cannot unwind")


def test_a_destructor_that_panics_meanwhile_is_not_counted():
    in_destructor = "thread 'painter' panicked at src/page.rs:9:5:\nnot saved\n"
    abort = CANNOT_UNWIND.replace("function that cannot unwind", "destructor during cleanup")
    crash = only(RUST + in_destructor + abort)
    assert crash.message.splitlines()[:2] == [
        MESSAGE,
        "Then it panicked at src/page.rs:9:5: not saved",
    ]
    assert sign(crash).key == sign(only(RUST)).key
    assert only(PANIC + in_destructor + FULL + abort).frames == []


def test_a_stripped_backtrace_does_not_join_panics_of_different_places():
    stripped = "stack backtrace:\n   0:     0x5654d5e9166a - <unknown>\n"
    first, second = (only(PANIC.replace("pen.rs", name) + stripped) for name in ("a.rs", "b.rs"))
    assert sign(first).key != sign(second).key


def test_different_panics_are_counted_and_kept_apart():
    first, second = crashes(PANIC + NOTE + PANIC.replace("pen.rs", "page.rs") + NOTE)
    assert sign(first).key != sign(second).key


def test_a_stack_overflow():
    text = "thread 'main' has overflowed its stack\nfatal runtime error: stack overflow\n"
    assert only(text).message == "fatal runtime error: stack overflow"


def test_a_backtrace_alone_must_show_a_panic():
    assert len(only(RUST[RUST.index("   0:") :]).frames) == 4
    assert refusal("Error: no ink\n\nstack backtrace:\n   0: ink::pen::load\n   1: main\n")


def test_prose_is_no_panic():
    assert refusal("We panicked at first, then it panicked at 12:30:45 again.\n")


@pytest.mark.parametrize(
    "place", ["src/pen.rs:3", "src/pen.rs:3:49", "C:\\My Apps\\src\\pen.rs:3:49"]
)
def test_the_place_is_in_the_title_once(place):
    crash = only(f"thread 'main' panicked at 'no ink', {place}\n")
    assert sign(crash).title == "Panic at pen.rs:3: no ink"


def test_a_place_in_an_old_standard_library_is_no_title():
    crash = only("thread 'main' panicked at 'no ink', ../src/libcore/result.rs:785\n")
    assert sign(crash).title == "no ink"


def test_a_backtrace_that_starts_with_a_plain_name():
    crash = only(f"{PANIC}stack backtrace:\n   0: begin\n   1: ink::pen::pick\n")
    assert names(crash.frames) == ["begin", "ink::pen::pick"]


@pytest.mark.parametrize("export", ["_ink_register", "__mh_execute_header"])
def test_the_nearest_export_of_a_stripped_library_names_no_frame(export):
    frames = "".join(f"   {n}:        0x10{n}2c7fc7 - {export}\n" for n in range(3))
    crash = only(f"{PANIC}stack backtrace:\n{frames}")
    assert names(crash.frames) == [None] * 3
    assert sign(crash).title.startswith("Panic at pen.rs:3")


def test_a_poisoned_lock_that_is_quoted_first_keeps_its_backtrace():
    panic = "thread 'main' panicked at src/pen.rs:3:49:\nlocking failed: PoisonError { .. }\n"
    assert len(only(panic + "\n" + panic + FULL).frames) == 6


@pytest.mark.parametrize(
    "line",
    [
        "memory allocation of 4096 bytes failed",
        "fatal runtime error: Rust cannot catch foreign exceptions",
    ],
)
def test_an_abort_by_the_runtime(line):
    assert only(f"{line}\n").message == line


def test_the_log_before_a_panic():
    log = prefixed("I/Notes   ( 4100): ", "opened\n") + prefixed("I/Other   ( 5100): ", "idle\n")
    crash = only(log + prefixed("I/RustStdoutStderr( 4100): ", RUST))
    assert [line.text for line in crash.log] == ["opened"]


def test_an_old_message_with_blank_lines_and_notes_keeps_its_place():
    words = "no ink\n\nCaused by:\n    note: label = `pen`\n    empty\n\n"
    crash = only(f"thread 'main' panicked at '{words}', src/pen.rs:3:49\n{NOTE}")
    assert sign(crash).title == "Panic at pen.rs:3: no ink"


def test_a_backtrace_whose_first_frames_are_cut_off():
    crash = only("  17:     0x5654d5ea103a - rust_begin_unwind\n  18: ink::pen::pick\n")
    assert sign(crash).title == "Abort in ink::pen::pick"

"""One failed check is one signature, and two checks are two."""

import pytest

from ingest.crash import InlinedCall
from ingest.grouping import Rules, hash_trace, sign
from ingest.grouping.message import check_place
from ingest.grouping.text.gists import gist_of
from ingest.grouping.walk import walk
from tests.ingest.grouping.stacks import ABORT, crash, frame, key

STACK = [*ABORT, "libink.so`ink::check_failed", "libink.so`ink::Pen::load"]
THROWN = "terminating due to uncaught exception of type "


def failed(message):
    return key(*STACK, message=message)


@pytest.mark.parametrize(
    "message",
    [
        "Check failed: width > 16",
        "[src/pen.cc:9] Check failed: width > 16",
        "F1122 10:02:11.500123  812 pen.cc:9] Check failed: width > 16 (3 vs. 16) ",
        "F0000 00:00:1700000000.5 812 pen.cc:9] Check failed: width > 16 (-1 vs. 16)",
        "2026-11-22 10:02:11.5: F ink/core/pen.cc:9] Check failed: width > 16",
        "[F 11/22 10:02:11.500 812] [pen.cc:load@9] Check failed: width > 16",
        "[1122/100211.5:FATAL:pen.cc(9)] Check failed: width > 16. ",
        "[libprotobuf FATAL ink/pen.cc:9] CHECK failed: width > 16: ",
        "pen.cc:9] Check failed: width > 16 (width=3, 16=16) ",
        "\n\n#\n# Fatal error in: ../pen.cc, line 9\n# last system error: 0\n"
        "# Check failed: width > 16\n# ",
        'ink/pen.cc:9: void ink::Pen::load(int): assertion "width > 16" failed',
        "app: pen.cc:9: void ink::Pen::load(int): Assertion `width > 16' failed.",
        "Assertion failed: (width > 16), function load, file pen.cc, line 9.",
        "Assertion failed: width > 16 (pen.cc: load: 9)",
        "Assertion failed: width > 16",
        "ink:ERROR:pen.c:9:load: assertion failed: (width > 16)",
        "thread 'main' panicked at src/pen.rs:9:5:\nassertion failed: width > 16",
        "F 00:00:00.003 executorch:pen.cpp:9] In function load(), assert failed (width > 16): ",
        "/src/ink/pen.c:9: GGML_ASSERT(width > 16) failed",
        "GGML_ASSERT: /src/ink/pen.c:9: width > 16",
        f"{THROWN}ink::Error: /src/pen.cc:9 void ink::Pen::load(std::function<void (int)>, int)"
        " const [T = float] width > 16 was false. ",
        "ink/kernels/pen.cc:9 width > 16 was not true.",
        f"{THROWN}c10::Error: Expected width > 16 to be true, but got false.  (Could this error",
        f'{THROWN}c10::Error: width > 16 INTERNAL ASSERT FAILED at "/src/pen.cpp":9, please report'
        " a bug to PyTorch. \nException raised from load at /src/pen.cpp:9",
        f"{THROWN}c10::Error: [enforce fail at pen.cpp:9] width > 16. ",
        "OpenCV(4.5.1) /src/pen.cpp:9: error: (-215:Assertion failed) width > 16 in function 'f'",
        '../pen.cpp:9: fatal error: "assert(width > 16)"',
        "* Assertion at pen.c:9, condition `width > 16' not met",
        "../vm/pen.cc: 9: error: expected: width > 16",
    ],
)
def test_every_form_of_a_check_gives_its_condition(message):
    signed = sign(crash(*STACK, message=message))

    assert signed.title == "ink::Pen::load: Check failed: width > 16"
    assert signed.key == failed("Check failed: width>16")


@pytest.mark.parametrize(
    "name",
    [
        "yolo-v8.int8.onnx",
        "models/clip.pte",
        "/data/user/0/com.example/files/clip.gguf",
        "clip.q4",
        "'whisper'",
        '"My Notes.tflite"',
        "whisper_tiny",
        "yolo640",
        "whisper",
    ],
)
def test_the_model_that_a_check_names_does_not_count(name):
    message = "Check failed: ver==3 unsupported schema in model {}"

    assert failed("[src/pen.cc:41] " + message.format(name)) == failed(message.format("a.pte"))


def test_a_shape_does_not_count_whatever_its_rank():
    message = "Check failed: rank == 4 cannot draw {}"

    assert failed(message.format("[1, 3]")) == failed(message.format("[1, 3, 224]"))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('assertion "x > 0" failed', 'assertion "y > 0" failed'),
        ('assertion "pen" failed', 'assertion "ink" failed'),
        ("Check failed: rank == 3", "Check failed: rank == 4"),
        ("Check failed: is_open(pen)", "Check failed: !is_open(pen)"),
        ("Check failed: a + b > 0", "Check failed: a - b > 0"),
        ("Check failed: n > 0 cannot read the header", "Check failed: n > 0 cannot read the body"),
        ("Check failed: s.ok() no kernel: top_k", "Check failed: s.ok() no kernel: conv_2d"),
        ("Check failed: kOk == s (OK vs. NOT_FOUND: a)", "Check failed: kOk == s (OK vs. BUSY: a)"),
        ("Check failed: false cannot run top_k", "Check failed: false cannot run conv_2d"),
        ("Check failed: fd >= 0 NOT_FOUND", "Check failed: fd >= 0 NO_ACCESS"),
        ("Check failed: f != 0 lacks aten::top_k", "Check failed: f != 0 lacks aten::add_out"),
        ("Check failed: f != 0 no symbol 'pen_up'", "Check failed: f != 0 no symbol 'pen_down'"),
        ("Check failed: h != 0 cannot load libv8.so", "Check failed: h != 0 cannot load libk2.so"),
    ],
)
def test_two_checks_in_one_function_are_two_bugs(one, other):
    assert failed(one) != failed(other)


def test_a_sentence_is_not_taken_for_a_condition():
    assert failed("Assertion failed: 3 pens are dry") == failed("Assertion failed: 7 pens are dry")
    assert failed("Assertion failed: a.pte is bad") == failed("Assertion failed: b.pte is bad")


@pytest.mark.parametrize("condition", ["size > 0", "pen"])
def test_one_condition_in_two_callers_of_an_unknown_helper_is_two_bugs(condition):
    def called_by(caller):
        return key(*ABORT, "a`give_up", caller, message=f"Check failed: {condition}")

    assert called_by("a`load") != called_by("a`save")


def test_with_no_stack_the_file_counts_but_not_the_line():
    def at(place):
        return sign(crash(*ABORT, message=f"[{place}] Check failed: size > 0"))

    assert at("a/pen.cc:9").key == at("b/pen.cc:14").key != at("a/ink.cc:9").key
    assert at("a/pen.cc:9").title == "pen.cc: Check failed: size > 0"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Check failed: rank == 3", "Check failed: rank == 4"),
        ("pen.cc:9] Check failed: a > b", "ink.cc:9] Check failed: a > b"),
        ('library "/a/b/libpen.so" not found', 'library "/a/b/libink.so" not found'),
        ("no class com/acme/Pen", "no class com/acme/Ink"),
    ],
)
def test_what_only_the_gist_keeps_is_in_the_trace_hash(one, other):
    assert key(*ABORT, message=one) != key(*ABORT, message=other)
    assert hash_trace(crash(*ABORT, message=one)) != hash_trace(crash(*ABORT, message=other))


def place(*stack, message):
    failure = crash(*ABORT, *stack, message=message)
    return check_place(failure, walk(failure, Rules.default()))


def test_the_place_of_a_check_is_in_its_prefix_or_else_in_its_frame():
    message = "Check failed: ver == 3 cannot use {}"
    named = frame("a.so`load", file="/src/pen.cc", line=9)
    inlined = frame("a.so`run", file="run.cc", line=2, inlined=[InlinedCall("load", "pen.cc", 9)])

    assert place("a.so`0x10", message="[src/pen.cc:9] " + message) == "pen.cc:9 ver==3"
    assert place("a.so`check_failed", named, message=message) == "pen.cc:9 ver==3"
    assert place(inlined, message=message) == "pen.cc:9 ver==3"
    assert place("a.so`load", message=message) == ""


def test_a_check_that_passes_on_an_error_has_a_place_for_each():
    message = "pen.cc:9] Check failed: status.ok() "

    assert place(message=message + "no memory") != place(message=message + "no GPU")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("no tensor 'logits' in the graph", "no tensor 'boxes' in the graph"),
        ('can\'t open "Trip 2"', 'can\'t open "Groceries"'),
        ("cannot map clip.pte", "cannot map /data/local/tmp/yolo.onnx"),
        ("[F 11/22 10:02:11.5 812] [pen.cc:9] no ink", "no ink"),
        ("Ink/Pen.swift:9: Precondition failed: no 'a'", "Thread 4: Precondition failed: no 'b'"),
        ("[2026-11-22 10:02:11.5] [critical] no ink", "no ink"),
        (f"{THROWN}ink::Error: [10:02:11] /src/pen.cc:9: no ink", f"{THROWN}ink::Error: no ink"),
    ],
)
def test_values_and_log_prefixes_count_in_no_message(one, other):
    assert failed(one) == failed(other)


@pytest.mark.parametrize(
    "message",
    [
        "-[Pen {}]: unrecognized selector sent to instance 0x10",
        "this class is not key value coding-compliant for the key '{}'.",
        'dlopen failed: cannot locate symbol "{}" referenced by "/data/app/a/libink.so"',
        'could not load "/data/app/a/lib/lib{}.so"',
        "Could not cast value of type 'Pen' (0x10) to '{}' (0x20).",
        "no function named '{}'",
        "cannot call 'ink::{}'",
        'Error Domain=Ink Code=4 "The pen cannot {}"',
        'no non-static method "Lcom/acme/Pen;.{}()V"',
        "[{}] no device",
        'bad reply {{"{}": 1}}',
    ],
)
def test_a_name_that_tells_two_bugs_apart_counts(message):
    assert failed(message.format("draw")) != failed(message.format("lift"))


@pytest.mark.parametrize(
    "stack", [ABORT, [*ABORT, "App`RCTFatal", "App`report"], [*ABORT, "UIKitCore`-[UINib load]"]]
)
def test_a_quoted_value_counts_where_the_frames_do_not_show_whose_error_it_is(stack):
    assert key(*stack, message="cannot find 'Home'") != key(*stack, message="cannot find 'Cart'")


def test_a_gist_says_what_it_masked():
    gist = gist_of("read 12 of 40 bytes of clip.pte in /data/local/tmp")

    assert gist.text == "read <n> of <n> bytes of <file> in <path>"


def test_the_labels_of_a_checks_numbers_are_no_values():
    gist = gist_of("assert failed (n < max): n_tokens 140 >= max_len 128 in phi_3")

    assert gist.text == "Check failed: n < max: n_tokens <n> >= max_len <n> in <value>"

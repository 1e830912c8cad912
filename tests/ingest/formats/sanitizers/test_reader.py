import pytest

from crashboard.upstream.findings.rules import findings_for
from ingest.crash import Platform
from ingest.formats.sanitizers.frames import parse_frame
from ingest.grouping import hash_trace, sign
from tests.ingest.formats.samples import ASAN, TSAN, crashes, names, only, prefixed, refusal
from tests.ingest.formats.test_unwrap import LINE_WRAPPINGS, WRAPPINGS
from tests.ingest.grouping.stacks import likeness

UBSAN = "/src/My App/pen.cpp:17:3: runtime error: index 5 out of bounds for type 'int[4]'\n"
SUMMARY = "SUMMARY: AddressSanitizer: heap-use-after-free /src/pen.cpp:17:3 in ink::draw(int)\n"


def essence(crash):
    stacks = [crash.frames, *(stack.frames for stack in crash.heap_stacks)]
    return sign(crash).key, stacks


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0x1a2c in ink::draw(int, char*) /src/pen.cpp:17:3", (None, "ink::draw(int, char*)", "/src/pen.cpp", 17)),
        ("0x1a2c in draw /My Projects/pen.c:17", (None, "draw", "/My Projects/pen.c", 17)),
        ("0x1a2c in draw /src/pen.cpp", (None, "draw", "/src/pen.cpp", None)),
        ("0x1a2c in draw C:\\src\\pen.cpp:17", (None, "draw", "C:\\src\\pen.cpp", 17)),
        ("0x1a2c in _ZN3ink4drawEv (/lib/libink.so+0x1a2c)", ("libink.so", "ink::draw()", None, None)),
        ("0x1a2c  (/app/base.apk!/lib/arm64-v8a/libink.so+0x1a2c)", ("libink.so", None, None, None)),
        ("0x1a2c in -[Pen draw:]+0x48 (/A.app/Notes (Beta):arm64+0x1a2c)", ("Notes (Beta)", "-[Pen draw:]", None, None)),
        ("0x1a2c in -[Pen draw:] Pen.m:17", (None, "-[Pen draw:]", "Pen.m", 17)),
        ("0x1a2c  (<unknown module>)", (None, None, None, None)),
        ("0x1a2c  ([anon:stack_and_tls:4123]+0xf1c)", (None, None, None, None)),
        ("0x1a2c  (/memfd:jit-cache (deleted)+0x2001f1c)", (None, None, None, None)),
        ("0x1a2c  (/data/app/com.exam", (None, None, None, None)),
        ("draw ../src/pen.c:17 (libink.so+0x1a2c)", ("libink.so", "draw", "../src/pen.c", 17)),
        ("<null> <null> (libink.so+0x1a2c)", ("libink.so", None, None, None)),
        ("draw <null>:190 (Ink+0x00000013a595)", ("Ink", "draw", None, None)),
        ("Pen.width.getter <compiler-generated> (Ink:x86_64+0x1a2c)", ("Ink", "Pen.width.getter", None, None)),
        ("ink::draw() in /src/pen.cpp:17:3", (None, "ink::draw()", "/src/pen.cpp", 17)),
        ("ink::draw() in ??:0:0", (None, "ink::draw()", None, None)),
        ("draw pen.c:? (libink.so+0x1a2c)", ("libink.so", "draw", "pen.c", None)),
        ("0x1a2c in draw /src/pen.c:17:3  <-- here", (None, "draw", "/src/pen.c", 17)),
        ("0x1a2c  (/lib/libink.so+0x1a2c) [...]", ("libink.so", None, None, None)),
        ("0x1a2c  (C:\\ink\\ink.dll+0x1a2c)", ("ink.dll", None, None, None)),
        ("0x... in ink::draw()", (None, "ink::draw()", None, None)),
    ],
)  # fmt: skip
def test_frame_layouts(text, expected):
    frame = parse_frame(f"#0 {text}")
    assert (frame.module, frame.function, frame.file, frame.line) == expected


def test_an_android_report():
    crash = only(ASAN)
    assert (crash.format, crash.os_name, crash.arch) == ("sanitizer", "Android", "arm64")
    assert (crash.pid, crash.thread_name, crash.signal) == (4100, "Worker-2", None)
    assert crash.message.startswith("ERROR: AddressSanitizer: heap-use-after-free on address")
    assert [frame.image_offset for frame in crash.frames] == [0x9F7C, 0x11234, 0x1234C, 0x6B2A0]
    assert crash.frames[0].build_id == "0123456789abcdef0123456789abcdef01234567"
    assert sign(crash).title == "heap-use-after-free in libink.so+0x11234"
    assert (sign(crash).library, sign(crash).provisional) == ("libink.so", True)


def test_a_race_in_the_simulator():
    crash = only(TSAN)
    assert (crash.platform, crash.os_name, crash.emulator) == (Platform.APPLE, "iOS", True)
    assert [(stack.name, len(stack.frames)) for stack in crash.heap_stacks] == [
        ("previous read of size 8 by main thread", 2),
        ("heap block of size 48 allocated by main thread", 2),
    ]
    assert sign(crash).title == "data race in Notebook.append and Notebook.pages.getter"


def test_the_other_side_of_a_race_is_in_the_trace_hash():
    other = only(TSAN.replace("Notebook.pages.getter", "Notebook.title.getter"))
    assert hash_trace(other) != hash_trace(only(TSAN))
    assert sign(other).key != sign(only(TSAN)).key


@pytest.mark.parametrize("text", [ASAN, TSAN], ids=["asan", "tsan"])
@pytest.mark.parametrize("wrapping", WRAPPINGS | LINE_WRAPPINGS)
def test_wrappings(wrapping, text):
    wrapped = (WRAPPINGS | LINE_WRAPPINGS)[wrapping](text)
    assert essence(only(wrapped)) == essence(only(text))


def test_two_tags_of_a_log_are_one_crash_with_what_came_before():
    before = "03-04 10:11:11.000  4100  4123 D Notes   : opening page 7\n"
    lines = [
        f"03-04 10:11:12.000  4090  4090 I wrap.sh : {line}\n"
        f"03-04 10:11:12.001   900   900 I Other   : #1 0x7100000010 in other /src/other.c:1\n"
        f"03-04 10:11:12.002  4100  4123 I m.example.notes: {line}\n"
        for line in ASAN.splitlines()
    ]
    crash = only(before + "".join(lines))
    assert essence(crash) == essence(only(ASAN))
    assert [line.text for line in crash.log] == ["opening page 7"]


@pytest.mark.parametrize("by_line", [False, True])
def test_xcode_shows_a_report_as_printed_and_as_logged(by_line):
    logged = prefixed("2026-03-04 10:11:12.345678+0100 Example Notes[4100:4123] ", TSAN)
    pairs = zip(TSAN.splitlines(keepends=True), logged.splitlines(keepends=True), strict=True)
    text = "".join(map("".join, pairs)) if by_line else TSAN + logged
    assert essence(only(text)) == essence(only(TSAN))


def test_every_report_of_one_process_is_a_crash():
    log = TSAN + TSAN.replace("0x00010fc26110", "0x00010fc26118") + UBSAN
    found = crashes(prefixed("2026-03-04 10:11:12.345 Notes[4100:4123] ", log))
    errors = [crash.sanitizer_error for crash in found]
    assert errors == ["data race", "data race", "out-of-bounds-index"]


def test_quoted_first_and_last_lines_are_no_crashes_of_their_own():
    headline = ASAN.splitlines()[1]
    text = f"I get\n\n{headline}\n\nand\n\n{SUMMARY}\nIn full:\n{ASAN}"
    assert essence(only(text)) == essence(only(ASAN))


@pytest.mark.parametrize("first_line", [2, 3])
def test_a_report_that_lost_its_headline(first_line):
    crash = only("\n".join(ASAN.splitlines()[first_line:]))
    assert essence(crash) == essence(only(ASAN))


def test_the_stack_that_freed_is_never_taken_for_the_access():
    lines = ASAN.splitlines()[10:16]
    crash = only("\n".join([*lines, SUMMARY]))
    assert (names(crash.frames), crash.partial) == (["ink::draw(int)"], True)


def test_frames_alone_are_a_crash_that_names_no_error():
    lines = ASAN.splitlines()
    crash = only("\n".join(lines[3:8]) + "\n")
    assert (crash.frames, crash.sanitizer_error) == (only(ASAN).frames, None)
    assert (crash.partial, findings_for(crash)) == (True, [])
    assert sign(only("\n".join(lines[3:12]))).title == "invalid access in libink.so+0x11234"
    assert crashes("\n".join(lines[9:16])) == []


def test_frame_numbers_that_github_made_into_links():
    text = ASAN.replace("#1 ", "ink/ink#1 ").replace("#2 ", "https://github.com/ink/ink/pull/2 ")
    assert essence(only(text)) == essence(only(ASAN))


def test_the_runtime_is_no_title_where_it_is_all_that_is_left():
    crash = only("\n".join(ASAN.splitlines()[:4]))
    assert (sign(crash).title, sign(crash).weak) == ("heap-use-after-free", True)
    assert (sign(crash).library, crash.partial) == (None, True)


def test_one_kind_of_error_makes_no_issues_similar():
    other = only(ASAN.replace("libink", "libpen"))
    assert likeness(only(ASAN), other).score == 0


def test_ubsan_places_are_issues_apart():
    first, second = crashes(UBSAN + UBSAN.replace(":17:", ":18:") + UBSAN)
    assert (first.frames[0].file, first.frames[0].line) == ("/src/My App/pen.cpp", 17)
    assert sign(first).key != sign(second).key
    assert sign(first).key == sign(only(UBSAN.replace("/src", "/ci").replace("5", "9"))).key


def test_a_lock_order_inversion_takes_its_first_stack():
    crash = only("""\
WARNING: ThreadSanitizer: lock-order-inversion (potential deadlock) (pid=4100)
  Mutex M1 acquired here while holding mutex M0 in main thread:
    #0 pthread_mutex_lock <null> (notes+0x4f34b)
    #1 save /src/notes.c:31:46 (notes+0xd41db)
""")
    assert sign(crash).title == "lock-order-inversion in save"


def test_a_linked_runtime_is_known_by_its_source():
    crash = only("""\
==7==ERROR: AddressSanitizer: stack-buffer-overflow on address 0x7ffd00000020 at pc 0x55d1c0
    #0 0x55d1c0 in inet_ntop /llvm/compiler-rt/lib/asan/../sanitizer_common/common.inc:2839:12
    #1 0x55e2d4 in describe /src/peer.c:12:3
""")
    assert sign(crash).title == "stack-buffer-overflow in describe"
    assert [finding.kind for finding in findings_for(crash)] == ["memory_error"]


@pytest.mark.parametrize("first_line", [0, 1])
def test_leaks_are_no_crash(first_line):
    lines = [
        "==7==ERROR: LeakSanitizer: detected memory leaks",
        "Direct leak of 16 byte(s) in 1 object(s) allocated from:",
        "    #0 0x55555560c13e in malloc (/opt/notes+0xb813e)",
        "    #1 0x555555646a0d in make /src/notes.c:9:27",
        "SUMMARY: AddressSanitizer: 16 byte(s) leaked in 1 allocation(s).",
    ]
    assert "never freed, not a crash" in refusal("\n".join(lines[first_line:]))


@pytest.mark.parametrize(
    "text",
    [
        "I turned on AddressSanitizer: it found nothing. See\n#1 in the list",
        "panic: runtime error: index out of range [5] with length 4",
        "a buffer of size 8\n#0 0x55555560c13e in make /src/notes.c:9:27",
    ],
)
def test_other_text_is_no_report(text):
    assert "sanitizer" not in [crash.format for crash in crashes(text)]


def report(error, *frames):
    lines = [f"    #{number} 0x1a2{number} in {frame}\n" for number, frame in enumerate(frames)]
    return f"==4100==ERROR: AddressSanitizer: {error}\n" + "".join(lines)


@pytest.mark.parametrize(
    "top",
    [
        "push_back /ndk/sysroot/usr/include/c++/v1/vector:1500:9",
        "read<u8> /rustc/0123abcd/library/core/src/ptr/mod.rs:1200:9",
        "__copy_helper_block_e8_32s (Notes:arm64+0x1a2c)",
    ],
)
def test_code_of_the_language_titles_no_error(top):
    crash = only(report("heap-use-after-free on address 0x30", top, "draw /src/pen.c:17"))
    assert sign(crash).title == "heap-use-after-free in draw"


@pytest.mark.parametrize(
    ("error", "kind"),
    [
        ("allocation-tail-overwritten; heap object [0x10,0x12) of size 2", "heap_error"),
        ("strcat-param-overlap: memory ranges [0x10,0x12) and [0x11,0x13) overlap", "memory_error"),
        ("unknown-crash on address 0x30 at pc 0x1a2c", "memory_error"),
    ],
)
def test_rarer_errors_have_findings(error, kind):
    crash = only(report(error, "draw /src/pen.c:17"))
    assert [finding.kind for finding in findings_for(crash)] == [kind]


def test_a_frame_after_a_gap_in_the_numbers_is_no_second_crash():
    text = report("heap-use-after-free on address 0x30", "draw /src/pen.c:17")
    crash = only(f"{text}    #21 0x7f2a in __libc_start_main\n")
    assert (names(crash.frames), crash.partial) == (["draw", "__libc_start_main"], True)


def test_an_abort_is_signed_by_the_assertion_above_it():
    abort = report("ABRT on unknown address 0x1 (pc 0x1 T0)", "abort a.c:1", "draw pen.c:17")
    crash = only(f"notes: pen.c:17: draw: Assertion `ink' failed.\n{abort}{abort}")
    assert sign(crash).title == "draw: Check failed: ink"
    assert sign(only(abort)).title == "Abort in draw"


@pytest.mark.parametrize(("pid", "is_its_own"), [(4100, True), (77, False)])
def test_an_abort_takes_no_words_from_another_process(pid, is_its_own):
    abort = report("ABRT on unknown address 0x1 (pc 0x1 T0)", "abort a.c:1", "draw pen.c:17")
    log = f"03-04 10:11:12.000 {pid} {pid} I Notes: Check failed: ink\n"
    crash = only(log + prefixed("03-04 10:11:12.001 4100 4100 I Notes: ", abort))
    assert ("Check failed" in crash.message) == is_its_own


XCODE_RACE = """\
Pen.m: runtime: Threading Issues: Data race in -[Pen fill] at 0x7b4400001000
Write of size 1 by thread 10
#0\t0x000000010d6e1000 in -[Pen fill] at /src/Pen.m:50
#1\t0x000000010d6e2000 in _dispatch_client_callout ()
Read of size 1 by thread 4
#0\t0x000000010d6e3000 in -[Pen draw] at /src/Pen.m:17
Heap block allocated by thread 5
#0\t0x000000010d6e4000 in calloc ()
"""


def test_a_race_from_xcodes_issue_navigator():
    crash = only(XCODE_RACE)
    assert sign(crash).title == "data race in -[Pen draw] and -[Pen fill]"
    assert [len(stack.frames) for stack in crash.heap_stacks] == [1, 1]
    assert len(crashes(XCODE_RACE + XCODE_RACE.replace("10d6e", "10d7e"))) == 2

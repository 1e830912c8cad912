import pytest

from ingest.crash import Addressing, Platform
from tests.ingest.formats.samples import LLDB, crashes, names, only, refusal

FUNCTIONS = [
    None,
    "RasterFillPath",
    "ink::Canvas::draw",
    "_dispatch_call_block_and_release",
    "_pthread_wqthread",
]
STOP = "".join(LLDB.splitlines(keepends=True)[:2])
LISTING = """\
libRaster.dylib`___lldb_unnamed_symbol411:
    0x190011230 <+48>: mov    x8, #0x0
->  0x190011234 <+52>: ldr    x9, [x8, #0x18]
"""


def test_a_backtrace():
    crash = only(LLDB)
    assert (crash.format, crash.platform, crash.addressing) == (
        "lldb",
        Platform.APPLE,
        Addressing.LOADED,
    )
    assert (crash.exception, crash.code, crash.fault_address) == (
        "EXC_BAD_ACCESS",
        "KERN_INVALID_ADDRESS",
        0x18,
    )
    assert (crash.os_name, crash.identity, crash.partial) == (None, None, False)
    assert crash.thread_name == "com.example.notes.render"
    assert names(crash.frames) == FUNCTIONS
    top = crash.frames[0]
    assert (top.module, top.address, top.image_offset) == ("libRaster.dylib", 0x190011234, None)
    assert (top.raw_function, top.function_offset) == ("___lldb_unnamed_symbol411", 52)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("My App`f + 4", ("My App", "f", 4, None, False)),
        ("App`f + 4  <-- here", ("App", "f", 4, None, False)),
        ('App`f(text="a at b.c:1") at my file.c:7:2 [opt]', ("App", "f", None, 7, False)),
        ("App`f(a=1) + 4 at f.c:7", ("App", "f", 4, 7, False)),
        ("App`outer(a=1) [inlined] inner(b=2) at f.c:7 [opt]", ("App", "inner", None, 7, True)),
        ("App`inner(b=2) at f.c:7 [opt] [inlined]", ("App", "inner", None, 7, True)),
        ("App`A::operator()(this=0x10) const at f.c:7", ("App", "A::operator()", None, 7, False)),
        ("App`operator==(A, A) + 4", ("App", "operator==(A, A)", 4, None, False)),
        (
            "App`thunk for () -> () at <compiler-generated>:0",
            ("App", "thunk for () -> ()", None, None, False),
        ),
        ("App`<redacted> + 4", ("App", None, 4, None, False)),
        ("libgame.so", ("libgame.so", None, None, None, False)),
        ("", (None, None, None, None, False)),
    ],
)
def test_spellings_of_a_frame(text, expected):
    (f,) = only(f"frame #0: 0x0000000100001234 {text}").frames
    assert (f.module, f.function, f.function_offset, f.line, f.is_inlined) == expected


@pytest.mark.parametrize(
    ("reason", "signal", "exception", "address", "message"),
    [
        ("signal SIGSEGV: invalid address (fault address: 0x8)", "SIGSEGV", None, 8, None),
        ("EXC_BREAKPOINT (code=1, subcode=0x190011234)", None, "EXC_BREAKPOINT", None, None),
        ("EXC_BAD_ACCESS (code=EXC_I386_GPFLT)", None, "EXC_BAD_ACCESS", None, None),
        ("ESR_EC_DABORT_EL0 (fault address: 0x8)", None, None, 8, None),
        ("Fatal error: Index out of range", None, None, None, "Fatal error: Index out of range"),
    ],
)
def test_stop_reasons(reason, signal, exception, address, message):
    crash = only(LLDB.replace("EXC_BAD_ACCESS (code=1, address=0x18)", reason))
    assert (crash.signal, crash.exception, crash.fault_address, crash.message) == (
        signal,
        exception,
        address,
        message,
    )


def test_a_whole_session():
    crash = only(
        f"Process 77 launched: '/tmp/Notes' (arm64)\nProcess 77 stopped\n{STOP}{LISTING}(lldb) bt all\n{LLDB}"
        "  thread #8, name = 'idle'\n    frame #0: 0x00000001d0001008 libsystem_kernel.dylib`poll + 8\n"
        "(lldb) register read\n        x8 = 0x0000000000000000\n(lldb) image list\n"
        "[  0] 00112233-4455-6677-8899-AABBCCDDEEFF 0x0000000104000000 /tmp/Notes\n"
        "      /tmp/Notes.dSYM/Contents/Resources/DWARF/Notes\n"
    )
    assert (crash.process, crash.arch, crash.registers) == ("Notes", "arm64", {"x8": 0})
    assert names(crash.frames) == FUNCTIONS
    assert (crash.frames[2].build_id, crash.frames[2].image_offset) == (
        "00112233445566778899aabbccddeeff",
        0x13F04,
    )
    assert [(t.name, names(t.frames)) for t in crash.threads] == [("Thread 8: idle", ["poll"])]
    assert [(i.text, i.is_current) for i in crash.instructions] == [
        ("mov x8, #0x0", False),
        ("ldr x9, [x8, #0x18]", True),
    ]


def test_two_builds_of_one_name_give_no_id():
    images = "".join(
        f"[  {n}] 0011223{n}-4455-6677-8899-AABBCCDDEEFF 0x000000010{n}000000 /{n}/Notes\n"
        for n in (3, 4)
    )
    assert only(LLDB + images).frames[2].build_id is None


def test_two_runs_are_two_crashes():
    assert [c.pid for c in crashes(f"Process 1 stopped\n{LLDB}Process 2 stopped\n{LLDB}")] == [1, 2]


def test_two_backtraces_with_the_same_top_frames():
    other = LLDB.replace(
        "0x0000000104013f04 Notes`ink::Canvas::draw", "0x0000000104020000 Notes`ink::Page::show"
    )
    first, second = crashes(LLDB + other)
    assert names(first.frames) == FUNCTIONS
    assert names(second.frames) == [*FUNCTIONS[:2], "ink::Page::show", *FUNCTIONS[3:]]


def test_a_breakpoint_before_the_crash_is_passed_over():
    paused = "* thread #7, stop reason = breakpoint 1.1\n    frame #0: 0x0000000104000100 Notes`main\n(lldb) c\n"
    assert names(only(paused + LLDB).frames) == FUNCTIONS


def test_a_core_file_shows_the_thread_that_aborted():
    waiting = "* thread #1, stop reason = signal SIGSTOP\n  * frame #0: 0x10 libc.dylib`poll + 8\n"
    dying = "  thread #2, stop reason = signal SIGSTOP\n    frame #0: 0x20 libc.dylib`abort + 8\n"
    assert names(only(waiting + dying).frames) == ["abort"]
    assert "paused" in refusal(waiting)


def test_the_console_gives_the_message():
    words = "Assertion failed: (size > 0), function fill, file fill.c, line 7."
    text = LLDB.replace("EXC_BAD_ACCESS (code=1, address=0x18)", "hit program assert")
    assert only(f"{words}\n{text}").message == words


def test_disassembly_alone():
    crash = only(f"Thread 7: EXC_BAD_ACCESS (code=1, address=0x18)\n\n{LISTING}")
    assert (crash.format, crash.arch, crash.fault_address, crash.partial) == (
        "xcode",
        "arm64",
        0x18,
        True,
    )
    assert [(f.module, f.function_offset) for f in crash.frames] == [("libRaster.dylib", 52)]


def test_the_navigator():
    crash = only(
        "Task 3: Fatal error: Index out of range\nThread 2 Queue : com.example.render (serial)\n"
        "#0\t0x0000000104011234 in ___lldb_unnamed_symbol7$$My App ()\n"
        "#1\t0x0000000104012350 in closure #1 in Canvas.draw() at /src/My App/Canvas.swift:88\n"
    )
    assert (crash.message, crash.thread_name) == (
        "Fatal error: Index out of range",
        "com.example.render",
    )
    assert [(f.module, f.function, f.line) for f in crash.frames] == [
        ("My App", None, None),
        (None, "closure #1 in Canvas.draw()", 88),
    ]


def test_the_navigator_glues_a_title_to_its_first_frame():
    crash = only(
        "com.example.worker (4)#0\t0x0000000104011234 in run ()\n"
        "Enqueued from com.apple.main-thread (Thread 1) Queue : main (serial)\n#0\t0x0000000104000010 in start ()\n"
    )
    assert (crash.thread_name, names(crash.frames)) == ("com.example.worker", ["run"])


@pytest.mark.parametrize(
    ("module", "platform"),
    [("libart.so", Platform.ANDROID), ("libc.so.6", Platform.LINUX), ("game", None)],
)
def test_modules_show_the_platform(module, platform):
    assert (
        only(f"* thread #1, stop reason = signal SIGABRT\nframe #0: 0x10 {module}`f + 4").platform
        == platform
    )


def test_a_return_address_at_a_function_start_is_doubted():
    frames = only("frame #0: 0x10 App`f + 0\nframe #1: 0x20 App`next + 0").frames
    assert [frame.name_is_doubtful for frame in frames] == [False, True]


@pytest.mark.parametrize(
    "line",
    [
        "#0  draw() [inlined] at /src/page.c:12",
        "#0  0x0000000104012350 in draw() [inlined] at /src/page.c:12  <- here",
    ],
)
def test_a_navigator_frame_that_was_edited(line):
    crash = only(f"Task 4 Queue : com.example.sync (serial)\n{line}\n#1  main ()")
    top = crash.frames[0]
    assert (names(crash.frames), top.line, top.is_inlined) == (["draw()", "main"], 12, True)
    assert crash.thread_name == "com.example.sync"


def test_a_listing_in_which_only_the_stop_reason_marks_the_instruction():
    crash = only(
        "Notes`draw:\n0x1620:  cbz r0, 0x165e\n"
        "0x1622:  ldr r9, [r0]   <- Thread 1:EXC_BAD_ACCESS (code=1,address=0x18)\n0x1626:  bx lr"
    )
    assert (crash.frames[0].address, crash.fault_address) == (0x1622, 0x18)
    assert [code.text for code in crash.instructions if code.is_current] == ["ldr r9, [r0]"]


def test_what_a_cxx_exception_says_on_linux():
    crash = only(
        "terminate called after throwing an instance of 'std::range_error'\n  what():  no pen\n"
        "* thread #1, stop reason = signal SIGABRT\n  * frame #0: 0x00007f0000001000 libc.so.6`abort"
    )
    assert crash.message.endswith("'std::range_error' what():  no pen")


def test_a_listing_whose_heading_names_only_the_module():
    (frame,) = only("dyld`:\n->  0x1087f2418 <+8>:  b.lo   0x1087f2430").frames
    assert (frame.module, frame.function, frame.function_offset) == ("dyld", None, 8)


@pytest.mark.parametrize("prompt", ["(lldb) ", "(lldb)", "(lldb) \n"])
def test_a_closing_prompt_is_no_part_of_the_last_frame(prompt):
    text = (
        "* thread #1, queue = 'main', stop reason = EXC_BAD_ACCESS (code=1, address=0x8)\n"
        "  * frame #0: 0x0000000102bf0774 Ink`ink::draw(int) + 60\n"
        "    frame #1: 0x00000001e96b1374 libsystem_pthread.dylib`_pthread_wqthread + 232\n"
    )
    last = only(text + prompt).frames[-1]
    assert (last.function, last.function_offset) == ("_pthread_wqthread", 232)


def test_two_runs_that_stop_in_the_same_thread_keep_their_queues():
    runs = [
        f"* thread #3, queue = '{queue}', stop reason = signal SIGABRT\n"
        f"  * frame #0: 0x190011234 libsystem_kernel.dylib`__pthread_kill + 8\n"
        f"    frame #1: {address} Notes`{queue} + 8\n"
        for queue, address in [("camera", "0x104012350"), ("sync", "0x104012450")]
    ]
    assert [crash.thread_name for crash in crashes("".join(runs))] == ["camera", "sync"]

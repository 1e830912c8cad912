from datetime import UTC, datetime

import pytest

from ingest.crash import Addressing, FrameStatus, InlinedCall, LogLine, Platform
from tests.ingest.formats.samples import (
    NOTICE,
    THREADTIME,
    TOMBSTONE,
    crashes,
    message,
    names,
    only,
    prefixed,
    protobuf_tombstone,
    refusal,
)

FUNCTIONS = [
    "ink::Stroke::append(ink::Point const&)",
    "ink::Canvas::draw()",
    None,
    "__start_thread",
]
FINGERPRINT = "acme/comet/comet:15/AP3A.240905.015"


def test_header():
    crash = only(TOMBSTONE)
    assert (crash.format, crash.platform, crash.addressing) == (
        "tombstone",
        Platform.ANDROID,
        Addressing.ELF,
    )
    assert (crash.os_name, crash.os_version, crash.os_build) == ("Android", "15", "AP3A.240905.015")
    assert (crash.arch, crash.device, crash.emulator, crash.beta) == (
        "arm64",
        "acme comet",
        False,
        False,
    )
    assert (crash.process, crash.pid, crash.tid, crash.thread_name) == (
        "com.example.notes",
        4100,
        4123,
        "Worker-2",
    )
    assert (crash.signal, crash.code, crash.fault_address) == ("SIGSEGV", "SEGV_MAPERR", 0x18)
    assert crash.occurred_at == datetime(2026, 3, 4, 9, 11, 12, 123456, UTC)
    assert crash.causes == ["null pointer dereference"]
    assert crash.registers["pc"] == 0x7100011234
    assert not crash.partial


def test_frames():
    frames = only(TOMBSTONE).frames
    assert names(frames) == FUNCTIONS
    second = frames[1]
    assert (second.module, second.address, second.image_offset) == ("libink.so", 0x1234C, 0x1234C)
    assert (second.raw_function, second.function_offset) == ("_ZN3ink6Canvas4drawEv", 120)
    assert second.build_id == "00112233445566778899aabbccddeeff00112233"
    assert (second.status, frames[2].status) == (FrameStatus.REPORTED, FrameStatus.UNKNOWN)


@pytest.mark.parametrize(
    ("line", "module", "function", "offset"),
    [
        ("#00 pc 00001234  /lib/liba.so (operator+(A, A)+4)", "liba.so", "operator+(A, A)", 4),
        ("#00 pc 00001234  /lib/liba.so (operator+(A, A))", "liba.so", "operator+(A, A)", None),
        (
            "#00 pc 00001234  /lib/liba.so ((anonymous namespace)::f()+4)",
            "liba.so",
            "(anonymous namespace)::f()",
            4,
        ),
        ("#00 pc 00001234  /lib/liba.so (f+4) <-- here", "liba.so", "f", 4),
        (
            "#00 pc 00001234  /lib/liba.so (Router::SubRoutine (int)+4)",
            "liba.so",
            "Router::SubRoutine (int)",
            4,
        ),
        ("#00 pc 00001234  /lib/liba.so (offset 0x10", "liba.so", None, None),
        ("#00 pc 00001234  /lib/liba.so ()", "liba.so", None, None),
        ("#00 pc 00001234  /lib/liba.so (???)", "liba.so", None, None),
        ("#00 pc 00001234  /sdcard/My Files/liba.so (deleted) (f+4)", "liba.so", "f", 4),
        ("#00 pc 00001234  /memfd:jit-cache (deleted) (offset 0x2000) (a.B.c+8)", None, "a.B.c", 8),
        (
            "#00 pc 00001234  [anon:dalvik-classes.dex extracted in memory] (a.B.c+8)",
            None,
            "a.B.c",
            8,
        ),
        ("#00 pc 00001234  <anonymous:7f001000>", None, None, None),
        ("#00  pc 0x0000000000001234  /app/split.apk!liba.so (f+4)", "liba.so", "f", 4),
        ("#00 pc 00001234 /lib/liba.so (f+4) [armeabi-v7a::0123456789abcdef]", "liba.so", "f", 4),
        ("#00 pc 00001234 /lib/liba.so f(int) (a.cpp:3) [arm64-v8a]", "liba.so", "f(int)", None),
        ("/lib/liba.so (f(int, int)+4, pc 1234)", "liba.so", "f(int, int)", 4),
        ("/lib/liba.so (pc 1234)", "liba.so", None, None),
        ("at liba.0x1234(Native Method)", "liba.so", None, None),
    ],
)
def test_spellings_of_a_frame(line, module, function, offset):
    (frame,) = only(line).frames
    assert (frame.module, frame.function, frame.function_offset) == (module, function, offset)
    assert (frame.address, frame.build_id) == (0x1234, None)


def test_a_cut_off_build_id_is_not_used():
    assert only("#00 pc 00001234  /lib/liba.so (BuildId: 0011223344").frames[0].build_id is None


@pytest.mark.parametrize(
    ("fingerprint", "version", "emulator", "beta"),
    [
        ("google/sdk_gphone64_arm64/emu64a:16/BE4B.251210.005", "16", True, False),
        ("generic/vbox86p/vbox86p:6.0.1/MOB30M", "6.0.1", True, False),
        ("acme/comet_beta/comet:16/BP41.250822.007", "16", False, True),
        ("acme/comet/comet:Baklava/BP22.250103.008", None, False, True),
        ("unknown", None, None, False),
    ],
)
def test_fingerprints(fingerprint, version, emulator, beta):
    crash = only(TOMBSTONE.replace(FINGERPRINT, fingerprint))
    assert (crash.os_version, crash.emulator, crash.beta) == (version, emulator, beta)


def test_an_abort_message_keeps_its_quotes_and_lines():
    message = "Abort message: 'can't open\n  SIGNED data\nCause: unknown'\n"
    crash = only(TOMBSTONE.replace("Cause: null pointer dereference\n", message))
    assert crash.message == "can't open\nSIGNED data\nCause: unknown"
    assert names(crash.frames) == FUNCTIONS


def test_a_stack_inside_an_abort_message_is_not_the_crash():
    message = "Abort message: 'lock held since\n#00 pc 00000010  /lib/libother.so (lock+4)\n'\n"
    assert (
        names(only(TOMBSTONE.replace("Cause: null pointer dereference\n", message)).frames)
        == FUNCTIONS
    )


def test_heap_stacks_other_threads_and_the_copied_log():
    earlier = prefixed(THREADTIME, TOMBSTONE.replace("4123", "3999"))
    crash = only(
        TOMBSTONE
        + "\ndeallocated by thread 4100:\n  #00 pc 00000010  /lib/libc.so (free+4)\n"
        + "\nallocated by thread 4100:\n  #00 pc 00000020  /lib/libc.so (malloc+4)\n"
        + "\nstack:\n    #00  0000007fc0000f00  0000000000000001\n"
        + f"--------- tail end of log main\n{earlier}"
        + "--- --- --- --- --- ---\nCmdline: com.example.notes\n"
        + "pid: 4100, tid: 4100, name: main  >>> com.example.notes <<<\n"
        + "    x0  00000000000000ff\nbacktrace:\n  #00 pc 00000030  /lib/libc.so (poll+4)\n"
    )
    assert names(crash.frames) == FUNCTIONS
    assert [(s.name, names(s.frames)) for s in crash.heap_stacks + crash.threads] == [
        ("deallocated by thread 4100", ["free"]),
        ("allocated by thread 4100", ["malloc"]),
        ("main (4100)", ["poll"]),
    ]
    assert crash.registers["x0"] == 0


def test_two_dumps_that_are_logged_at_once():
    first = prefixed(THREADTIME, TOMBSTONE).splitlines()
    second = prefixed(
        THREADTIME.replace("5000", "5001"), TOMBSTONE.replace("41", "42")
    ).splitlines()
    found = crashes("\n".join(line for pair in zip(first, second, strict=True) for line in pair))
    assert [(crash.pid, len(crash.frames)) for crash in found] == [(4100, 4), (4200, 4)]


def test_a_log_gives_the_time_where_the_tombstone_has_none():
    text = "".join(line for line in TOMBSTONE.splitlines(True) if "Timestamp" not in line)
    crash = only(prefixed(THREADTIME.replace("03-04", "02-29"), text))
    assert f"{crash.occurred_at:%m-%d %H:%M:%S.%f%z}" == "02-29 10:11:12.345000"
    assert not crash.year_is_known
    assert only(prefixed("1772615472.345 5000 5000 F DEBUG : ", text)).occurred_at.tzinfo == UTC
    assert only(prefixed("   86.345 5000 5000 F DEBUG : ", text)).occurred_at is None


def test_a_notice_alone_is_a_partial_crash():
    crash = only(NOTICE)
    assert (crash.signal, crash.fault_address, crash.partial) == ("SIGSEGV", 0x18, True)
    assert crash.process is None  # the kernel has cut the name short


def test_a_log_that_ends_in_the_header():
    crash = only(NOTICE + prefixed(THREADTIME, TOMBSTONE[: TOMBSTONE.index("Revision")]))
    assert (crash.signal, crash.os_version, crash.partial) == ("SIGSEGV", "15", True)


def test_a_cut_off_report_says_so():
    lines = TOMBSTONE.splitlines(keepends=True)
    assert only("".join(lines[:-1])).notes == ["The report lists 3 of 4 frames."]
    bottom = only("".join(lines[-2:]))
    assert (bottom.partial, bottom.starts_at_top) == (True, False)


def test_ndk_stack_source_lines_and_inlining():
    (frame,) = only(
        "********** Crash dump: **********\n#00 0x0000000000001234 /lib/liba.so (outer+8)\n"
        "                inner()\n                /src/a.h:3:9\n"
        "                outer\n                /src/a.cpp:20:5\nCrash dump is completed\n"
    ).frames
    assert (frame.function, frame.file, frame.line) == ("outer", "/src/a.cpp", 20)
    assert frame.inlined == [InlinedCall("inner()", "/src/a.h", 3)]


def test_old_ndk_stack():
    (frame,) = only(
        "Stack frame #00 pc 00001234  /lib/liba.so (f+13): Routine f(int) at /src/a.c:128"
    ).frames
    assert (frame.module, frame.function, frame.file, frame.line) == (
        "liba.so",
        "f(int)",
        "/src/a.c",
        128,
    )


def test_xcrash_lists_build_ids_apart():
    crash = only(
        "Tombstone maker: 'xCrash 3.0.0'\nCrash type: 'native'\nCrash time: '2026-03-04T10:11:12.000+0000'\n"
        "App version: '2.4'\nOS version: '12'\nsignal 6 (SIGABRT), code -6 (SI_TKILL), fault addr --------\n"
        "backtrace:\n    #00 pc 00001234  /lib/liba.so\n\n"
        "build id:\n    /lib/liba.so (BuildId: 0123456789abcdef. FileSize: 10.)\n"
    )
    assert (crash.format, crash.app_version, crash.os_version) == ("xcrash", "2.4", "12")
    assert crash.frames[0].build_id == "0123456789abcdef"


def test_crashlytics_threads_and_nearest_exports():
    crash = only(
        "Crashed: Thread: SIGSEGV  0x0000000000000020\n"
        "#00 pc 0x10000 liba.so (JNI_OnLoad)\n#01 pc 0x90000 liba.so (JNI_OnLoad)\n"
        "#02 pc 0x500 libb.so (run(int) [run.cpp:12])\n\nRenderThread:\n#00 pc 0x100 libc.so\n"
    )
    assert (crash.format, crash.fault_address) == ("crashlytics", 0x20)
    assert [frame.name_is_doubtful for frame in crash.frames] == [True, True, False]
    assert (crash.frames[2].function, crash.frames[2].line) == ("run(int)", 12)
    assert [thread.name for thread in crash.threads] == ["RenderThread"]


def test_a_far_offset_is_doubted_and_an_impossible_one_dropped():
    far, impossible = only(
        "#00 pc 00900000 /liba.so (f+800000)\n#01 pc 00001000 /libb.so (g+9000000)"
    ).frames
    assert (far.name_is_doubtful, impossible.name_is_doubtful) == (True, False)
    assert impossible.function_offset is None


def test_an_address_in_memory_is_no_offset():
    (frame,) = only("#00 pc 0x73121a9748 liba.so").frames
    assert (frame.address, frame.image_offset) == (0x73121A9748, None)


def test_frame_numbers_that_github_rewrote():
    assert len(only("#00 pc 10 /a.so\nacme/app#7 pc 20 /a.so\nacme/lib#2 pc 30 /a.so").frames) == 3


def test_unity_frames_in_a_java_error():
    crash = only(
        "Fatal Exception: java.lang.Error: signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0000001c\n"
        "pid: 10, tid: 11, name: UnityMain  >>> com.example.game <<<\n"
        "  at libunity.0012abcd(Native Method)\n  at libc.abort(abort:160)\n  at libcore.io.Linux.read(Native Method)\n"
    )
    assert [(f.module, f.function) for f in crash.frames] == [
        ("libunity.so", None),
        ("libc.so", "abort"),
    ]


def test_a_stack_that_a_library_logs_is_no_crash():
    assert refusal("03-04 10:11:12.345 10 10 D CallStack: #00 pc 00001234  /lib/liba.so (f+4)")


@pytest.mark.parametrize("after", ["+48", "", "(new map)", "+48(map is not rw)", "(unknown map)"])
def test_frames_with_stack_pointers(after):
    text = TOMBSTONE.replace("  /", f" sp 0000007fc0000f00{after}  /")
    assert only(text).frames == only(TOMBSTONE).frames


def test_crash_details_go_to_the_log_whatever_they_say():
    value = "signal 6 (SIGABRT) #00 pc 00001234 /lib/liba.so"
    detail = f"Extra crash detail: last: '{value}'\n"
    text = only(TOMBSTONE.replace("    x0 ", f"{detail}    x0 "))
    binary = only(protobuf_tombstone((21, message((1, "last"), (2, value)))))
    assert text.log == binary.log == [LogLine(f"last: {value}", category="crash detail")]
    assert (text.signal, text.frames) == ("SIGSEGV", only(TOMBSTONE).frames)


def test_another_threads_signal_starts_no_crash():
    thread = """\
--- --- --- --- --- --- --- ---
pid: 4100, tid: 4130, name: Audio  >>> com.example.notes <<<
signal 5 (SIGTRAP), code -32763 (?), fault addr 0x1022
    r0 fffffffc  r1 00000010
backtrace:
    #00 pc 00049f8c  /system/lib/libc.so (read+20)
"""
    crash = only(TOMBSTONE + thread)
    assert (crash.signal, crash.threads[-1].name) == ("SIGSEGV", "Audio (4130)")


def test_an_abi_with_no_quotes():
    assert only(TOMBSTONE.replace("'arm64'", "x86")).arch == "x86"

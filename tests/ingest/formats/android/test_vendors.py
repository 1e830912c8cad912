"""Android stacks as consoles, tools and people rewrite them."""

import pytest

from ingest.grouping import sign
from tests.ingest.formats.samples import (
    NOTICE,
    THREADTIME,
    TOMBSTONE,
    names,
    only,
    prefixed,
    refusal,
)

PLAY = "pid: 0, tid: 7 >>> com.example.notes <<<\n\nbacktrace:\n"
TOP = "#00 pc 00001234 /app/libink.so (draw+8)\n"


def places(frames):
    return [(f.module, f.function, f.function_offset, f.image_offset) for f in frames]


@pytest.mark.parametrize(
    ("line", "place"),
    [
        ("#01 pc ... /app/libink.so (fill+4)", ("libink.so", "fill", 4, None)),
        ("#01 libink.so  ink::fill(int)+4  <-- ours", ("libink.so", "ink::fill(int)", 4, None)),
        ("#01 libink.so ink_fill", ("libink.so", "ink_fill", None, None)),
        ("#01 libink.so looks wrong", ("libink.so", None, None, None)),
        ("#01 libink.so+0x2a0", ("libink.so", None, None, 0x2A0)),
        ("#01 libink.so  pc 0x2a0", ("libink.so", None, None, 0x2A0)),
        ("#01 inkd (main+4)", ("inkd", "main", 4, None)),
        ("#01 ink::fill()+4", (None, "ink::fill()", 4, None)),
        ("#01 <unknown>", (None, None, None, None)),
        ("#01 pc 000002a0 libink.so fill+0x10", ("libink.so", "fill", 16, 0x2A0)),
        ("#01 pc 000002a0 libink.so ours", ("libink.so", None, None, 0x2A0)),
        ("#01 pc 0x2a0 memfd:jit-cache (a.B.c + 8)", (None, "a.B.c", 8, None)),
        ("#01 pc 000002a0 libink.so [arm64-v8a:4.0.4:00ff]", ("libink.so", None, None, 0x2A0)),
        ("#01 pc 000002a0 fill (/src/ink.cpp:7) [armeabi]", (None, "fill", None, None)),
    ],
)
def test_a_frame_that_has_been_rewritten(line, place):
    assert places(only(TOP + line).frames)[1:] == [place]


@pytest.mark.parametrize("line", ["#12 is the same bug", "#01  7fc00f00  00000001"])
def test_other_lines_that_start_with_a_number_are_no_frames(line):
    assert names(only(TOP + line).frames) == ["draw"]


def test_prose_about_an_issue_and_a_library_is_no_crash():
    assert refusal("#12 libink.so fails to load")


def test_play_consoles_unknown_top_frame():
    crash = only(f"{PLAY}  Unknown\n{TOP.replace('#00', '#01')}")
    assert (names(crash.frames), crash.partial) == ([None, "draw"], False)


@pytest.mark.parametrize("header", [PLAY, "\nbacktrace:\n"])
@pytest.mark.parametrize("start", ["", "[base.apk!libink.so] - "])
@pytest.mark.parametrize("message", ["Pure virtual function called!", "[FATAL:pen.cc(7)] Dry."])
def test_play_consoles_message_with_no_banner(message, start, header):
    assert only(f"{start}{message}\n{header}{TOP}").message == message


def test_a_signal_line_with_its_own_spacing():
    crash = only(f"signal:11 (SIGSEGV),code:1 (SEGV_MAPERR),fault addr:0x18\n{TOP}")
    assert (crash.signal, crash.code, crash.fault_address) == ("SIGSEGV", "SEGV_MAPERR", 0x18)


def test_a_vendors_pid_line_above_the_banner():
    report = "".join(line for line in TOMBSTONE.splitlines(True) if "Timestamp" not in line)
    log = prefixed(THREADTIME, f"pid: 4100, tid: 4123, pkg name: com.example.notes\n{report}")
    assert only(NOTICE + log).frames == only(TOMBSTONE).frames


@pytest.mark.parametrize("separator", [" ", "\n"])
def test_buglys_signal_within_a_title(separator):
    crash = only(f"Seen in the field: it is SIGBUS(BUS_ADRERR){separator}{TOP}")
    assert (crash.signal, crash.code, names(crash.frames)) == ("SIGBUS", "BUS_ADRERR", ["draw"])


def test_a_crashlytics_download_names_the_app():
    head = "# Application: com.example.notes\n\nCrashed: Thread: SIGSEGV  0x0000000000000018\n"
    assert only(head + TOP).process == "com.example.notes"


@pytest.mark.parametrize(
    "text",
    [
        f"Worker (native):tid=9 systid=4123\n{TOP}",
        f"{TOP}  at com.example.notes.Pen.draw (Native method)\n",
        f"ABI: 'arm'\n24 bytes unreachable at a1001234\n{TOP}",
        prefixed("E/malloc_debug( 4100): ", f"Backtrace at time of allocation:\n{TOP}"),
    ],
)
def test_a_live_programs_stack_is_no_crash(text):
    assert refusal(text)


def test_a_process_that_has_no_name_yet():
    crash = only(
        TOMBSTONE.replace(
            "Worker-2  >>> com.example.notes", "re-initialized>  >>> <pre-initialized>"
        )
    )
    assert (crash.process, crash.thread_name) == ("<pre-initialized>", "re-initialized>")


@pytest.mark.parametrize(
    "tail", [": Routine draw at /src/ink.c:7 (discriminator 2)", " : Routine draw in /src/ink.c:7"]
)
def test_the_old_ndk_stacks_routines(tail):
    (frame,) = only(f"Stack frame #00 pc 00001234  /data/local/inkd{tail}").frames
    assert (frame.module, frame.function, frame.line) == ("inkd", "draw", 7)


def test_ndk_stacks_sources_with_no_indent_are_not_taken_for_wrapping():
    function = "ink::Canvas::draw(ink::Stroke const&, ink::Point const&, int)"
    listed = f"/data/app/com.example.notes/lib/arm64/libink.so\n{function}\n/src/ink.cpp:7:3\n"
    crash = only(f"#00 0x0000000000001234 {listed}#01 0x0000000000002340 {listed}")
    assert [(f.function, f.line) for f in crash.frames] == [(function, 7)] * 2


def test_the_table_of_the_stack_script():
    crash = only(
        "signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x18\n\nStack Trace:\n"
        "  RELADDR   FUNCTION          FILE:LINE\n"
        "  v------>  ink::Pen::tip()   ink/pen.h:3:5\n"
        "  00001234  draw+8            ink/draw.cpp:7\n"
        "  00002340  <unknown>         /system/lib/libc.so\n"
    )
    assert [(f.module, f.function, f.line, f.is_inlined) for f in crash.frames] == [
        (None, "ink::Pen::tip()", 3, True),
        (None, "draw", 7, False),
        ("libc.so", None, None, False),
    ]


def test_android_studios_debugger():
    crash = only(
        "SIGSEGV (signal SIGSEGV: invalid address (fault address: 0x18))\n\n"
        "[Inlined] ink::Pen::tip() const pen.h:3\n::draw(int, char *) draw.cpp:7\n"
        "art_quick_generic_jni_trampoline 0x0000007100011234\n"
    )
    assert (crash.os_name, crash.signal, crash.fault_address) == ("Android", "SIGSEGV", 0x18)
    assert [(f.function, f.line, f.address, f.is_inlined) for f in crash.frames] == [
        ("ink::Pen::tip() const", 3, None, True),
        ("draw(int, char *)", 7, None, False),
        ("art_quick_generic_jni_trampoline", None, 0x7100011234, False),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "base 0x0000007100010000\nsize 0x0000000000001000\nend 0x0000007100011000\n",
        "Java_Pen_draw pen.cpp:7\n",
    ],
)
def test_lines_that_only_look_like_android_studios(text):
    assert refusal(text)


@pytest.mark.parametrize(
    "text",
    [
        "Reason:Signal:SIGSEGV(SEGV_MAPERR)@0x0000000000000008\n#00 pc 00001000 /lib/libink.so",
        "#00 pc 0000000000001000 /system/lib/ld-musl-aarch64.so.1(abort+20)(00112233aabbccdd)",
        "#00 pc 0000000000001000 /data/storage/el1/bundle/libs/arm64/libink.so(ink::draw+28)",
    ],
)
def test_openharmony_is_not_android(text):
    assert "from OpenHarmony" in refusal(text)


def test_bugsnags_offsets():
    crash = only("SIGSEGV: Segmentation violation\nlibc.so +0x921c  strlen\nlibink.so +0x2dc draw")
    assert [(frame.image_offset, frame.function) for frame in crash.frames] == [
        (0x921C, "strlen"),
        (0x2DC, "draw"),
    ]


def test_a_stripped_copy_of_the_cpp_runtime_is_no_title():
    crash = only("""\
signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------
#00 pc 00003000  /data/app/libink.so (std::set_unexpected(void (*)()))
#01 pc 00002000  /data/app/libink.so (__cxa_get_exception_ptr)
#02 pc 00001000  /data/app/libink.so (ink::draw()+8)
""")
    assert sign(crash).title == "Abort in ink::draw"


@pytest.mark.parametrize("build_id", ["", " (BuildId: 00112233aabbccdd)"])
def test_play_consoles_source_lines(build_id):
    line = "#00  pc 0x1000  /data/app/libink.so (ink::draw(int)) (SourceCode: /src/pen.cpp:17)"
    (frame,) = only(line + build_id).frames
    assert (frame.function, frame.file, frame.line) == ("ink::draw(int)", "/src/pen.cpp", 17)
    assert bool(frame.build_id) == bool(build_id)


def test_a_method_that_shares_its_code_is_no_title():
    crash = only("""\
#00 pc 00001000  /data/app/libink.so
#01 pc 00002000  /data/app/base.odex (com.example.Ink.other [DEDUPED]+144)
""")
    assert sign(crash).title == "libink.so+0x1000"


def test_a_shortened_stack_that_leaves_out_its_top():
    crash = only("Fatal signal 6 (SIGABRT)\n#01 scudo::die()\n#02 libink.so (draw+8)")
    assert [frame.function for frame in crash.frames] == ["scudo::die()", "draw"]

import uuid

import pytest

from ingest.crash import Addressing, Kind, Platform, Trust
from ingest.formats import ReportLimits
from tests.ingest.formats.samples import only, reading
from tests.support import crashy
from tests.support.sentry_events import (
    APP,
    APP_LOAD,
    LIBC_LOAD,
    LOAD,
    bare,
    elf,
    enveloped,
    event,
    exception,
    macho,
    ndk,
    stack,
)


def offsets(crash):
    return [frame.image_offset for frame in crash.frames]


def cocoa(type, value, mechanism, **fields):
    stacktrace = stack(APP_LOAD + 0x4004, APP_LOAD + 0x4028)
    error = exception(type, stacktrace, mechanism=mechanism, value=value)
    return only(bare(event("cocoa", error, **{"images": [macho()]} | fields)))


def test_an_ndk_event_has_the_frames_of_its_tombstone():
    crash, tombstone = only(enveloped(ndk())), only(crashy.tombstone())

    assert (crash.format, crash.kind, crash.signal) == ("sentry-event", Kind.NATIVE, "SIGSEGV")
    assert (crash.addressing, crash.platform) == (Addressing.ELF, Platform.ANDROID)
    assert offsets(crash) == offsets(tombstone)
    assert {(f.module, f.build_id) for f in crash.frames} == {("libcrashy.so", crashy.BUILD_ID)}
    assert crash.frames[0].address == LOAD + crashy.PCS[0]
    assert crash.message is None


@pytest.mark.parametrize(
    ("adjustment", "expected"),
    [
        (None, [0x100, 0x1FC]),
        ("auto", [0x100, 0x1FC]),
        ("all_but_first", [0x100, 0x1FC]),
        ("all", [0xFC, 0x1FC]),
        ("none", [0x100, 0x200]),
    ],
)
def test_return_addresses_are_moved_into_the_call(adjustment, expected):
    assert offsets(only(bare(ndk(LOAD + 0x100, LOAD + 0x200, adjustment=adjustment)))) == expected


def test_the_registers_give_the_architecture_and_show_where_the_handler_ends():
    sent = ndk(LIBC_LOAD + 8, LOAD + 0x100, LOAD + 0x200, adjustment=None)
    registers = {"eax": "0x0", "eip": hex(LOAD + 0x100), "junk": []}
    sent["exception"]["values"][0]["stacktrace"]["registers"] = registers

    crash = only(bare(sent))

    assert (crash.arch, crash.registers) == ("x86", {"eax": 0, "eip": LOAD + 0x100})
    assert offsets(crash) == [0x100, 0x1FF]


@pytest.mark.parametrize(
    ("image", "build_id"),
    [
        (elf(code_id=None), crashy.BUILD_ID[:32]),
        (elf(code_id=None, debug_id=str(uuid.UUID(int=0))), None),
        (elf(debug_id="nonsense"), crashy.BUILD_ID),
    ],
)
def test_an_elf_image_s_id(image, build_id):
    top = only(bare(ndk(images=[image]))).frames[0]

    assert (top.module, top.build_id) == ("libcrashy.so", build_id)


def test_an_address_outside_every_image_has_no_module():
    crash = only(bare(ndk(0, LOAD + 0x100000, LOAD + 0xFFFFF)))

    assert [frame.module for frame in crash.frames] == [None, None, "libcrashy.so"]
    assert crash.frames[0].address == 0


def test_a_program_at_a_fixed_address_keeps_its_virtual_addresses():
    assert offsets(only(bare(ndk(0x401234, images=[elf("/opt/game", 0x400000)])))) == [0x401234]


def test_a_signed_return_address_finds_its_image():
    assert offsets(only(bare(ndk(LOAD + 4, 0x3A << 48 | LOAD + 0x40)))) == [4, 0x40]


def test_a_frame_keeps_the_name_and_trust_that_the_device_gave():
    named = {"instruction_addr": hex(LOAD + 0x110), "symbol_addr": hex(LOAD + 0x100)}

    (frame,) = only(bare(ndk(named | {"function": "_Z4drawi", "trust": "scan"}))).frames

    assert (frame.function, frame.function_offset, frame.trust) == ("draw(int)", 16, Trust.SCAN)


def test_an_event_made_from_a_tombstone_has_its_abort_message():
    meta = {"number": 6, "name": "SIGABRT", "code": -1, "code_name": "SI_QUEUE"}
    apk = "/data/app/x/base.apk"
    top = {"instruction_addr": hex(LOAD + 8), "package": f"{apk}!libink.so", "function": ""}
    error = exception(
        "SIGABRT", stack(top), mechanism={"type": "Tombstone", "meta": meta}, thread_id=7
    )
    said = "out of ink: Fatal signal SIGABRT (6), SI_QUEUE (-1), pid = 7 (com.example.app:sync -x)"
    threads = [{"id": 7, "name": "main"}, {"id": 8, "name": "Worker", "stacktrace": stack(LOAD)}]

    crash = only(
        bare(
            event("native", error, images=[elf(apk)], message={"formatted": said}, threads=threads)
        )
    )

    assert (crash.message, crash.code) == ("out of ink", "SI_QUEUE")
    assert (crash.pid, crash.tid, crash.process) == (7, 7, "com.example.app:sync")
    assert (crash.frames[0].module, crash.thread_name) == ("libink.so", "main")
    assert [thread.name for thread in crash.threads] == ["Thread 8: Worker"]


def test_a_brief_reading_has_the_same_stack_and_as_many_lines_of_log():
    threads = {"values": [{"id": 8, "stacktrace": stack(LOAD)}]}
    sent = bare(ndk(threads=threads, breadcrumbs=[{"message": "paid"}]))

    (brief,) = reading(sent, ReportLimits(is_brief=True)).crashes

    assert (brief.frames, len(brief.log)) == (only(sent).frames, 1)
    assert [thread.frames for thread in brief.threads] == [[]]


def test_a_long_stack_keeps_its_top():
    (crash,) = reading(bare(ndk()), ReportLimits(max_frames=2)).crashes

    assert offsets(crash) == crashy.PCS[:2]
    assert crash.notes == ["Only the top 2 of 5 frames are kept (CRASHBOARD_MAX_FRAMES)."]


def test_a_cocoa_fault_takes_no_message_from_the_strings_in_memory():
    meta = {
        "signal": {"name": "SIGSEGV", "code_name": "SEGV_NOOP"},
        "mach_exception": {"name": "EXC_BAD_ACCESS"},
    }
    mechanism = {"type": "mach", "meta": meta, "data": {"relevant_address": "0x0000000000000010"}}

    crash = cocoa("EXC_BAD_ACCESS", "hunter2 > objectAtIndex:", mechanism)

    assert (crash.exception, crash.signal, crash.code) == ("EXC_BAD_ACCESS", "SIGSEGV", None)
    assert (crash.fault_address, crash.message) == (0x10, None)
    assert (crash.addressing, offsets(crash)) == (Addressing.LOADED, [0x4004, 0x4028])
    assert crash.frames[0].build_id == crashy.UUID


@pytest.mark.parametrize(
    ("type", "value", "mechanism", "message"),
    [
        ("SIGABRT", "Signal 6, Code 0", "signal", None),
        ("EXC_BREAKPOINT", "A/B.swift:3: Fatal error: No ink\n", "mach", "Fatal error: No ink"),
        (
            "NSRangeException",
            "index 3 >\nApplication threw exception",
            "nsexception",
            "Terminating app due to uncaught exception 'NSRangeException', reason: 'index 3'",
        ),
        (
            "C++ Exception",
            "std::out_of_range: vector",
            "cpp_exception",
            "terminating due to uncaught exception of type std::out_of_range: vector",
        ),
    ],
)
def test_a_cocoa_reason_is_worded_as_apple_s(type, value, mechanism, message):
    assert cocoa(type, value, mechanism).message == message


def test_the_old_cocoa_shape():
    image = {"type": "apple", "name": APP, "uuid": crashy.UUID, "image_addr": APP_LOAD}
    mechanism = {
        "posix_signal": {"name": "SIGBUS"},
        "mach_exception": {"exception_name": "EXC_BAD_ACCESS"},
    }

    crash = cocoa(
        "EXC_BAD_ACCESS", "Attempted to dereference null pointer.", mechanism, images=[image]
    )

    assert (crash.signal, crash.fault_address) == ("SIGBUS", 0)
    assert (crash.frames[0].module, crash.frames[0].build_id) == ("libcrashy.dylib", crashy.UUID)


def test_the_nearest_symbol_of_an_apple_app_is_doubtful():
    top = {
        "instruction_addr": hex(APP_LOAD + 64),
        "symbol_addr": hex(APP_LOAD + 8),
        "function": "f",
    }
    error = exception("SIGABRT", stack(top), mechanism="signal")

    assert only(bare(event("cocoa", error, images=[macho()]))).frames[0].name_is_doubtful

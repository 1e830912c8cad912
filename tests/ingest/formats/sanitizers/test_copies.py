"""A sanitizer's report beside, or inside, the report of the death that it led to."""

import json

import pytest

from crashboard.upstream.findings.rules import findings_for
from ingest.grouping import sign
from tests.ingest.formats.samples import (
    ASAN,
    IPS,
    THREADTIME,
    TOMBSTONE,
    TSAN,
    crashes,
    message,
    names,
    only,
    prefixed,
    protobuf_tombstone,
)

CONSOLE = prefixed("03-04 10:11:12.001  4100  4123 I m.example.notes: ", ASAN)
NOTICE = (
    "03-04 10:11:12.002  4100  4123 F libc    : Fatal signal 6 (SIGABRT), code -1 (SI_QUEUE) "
    "in tid 4123 (Worker-2), pid 4100 (m.example.notes)\n"
)
LLDB_STOP = """\
AddressSanitizer report breakpoint hit. Use 'thread info -s' to get extended information.
(lldb) bt
* thread #3, queue = 'notes', stop reason = Use of deallocated memory
  * frame #0: 0x0000000103d82f9c libclang_rt.asan_ios_dynamic.dylib`__asan::AsanDie()
    frame #1: 0x0000000103d831a8 libclang_rt.asan_ios_dynamic.dylib`wrap_strlen + 284
    frame #2: 0x0000000100011238 Notes`ink::draw() + 52
"""


def aborted(report=None):
    """Return the tombstone of ASAN's process, with a report as its abort message."""
    head = TOMBSTONE.partition("signal 11")[0]
    library = "/data/app/com.example.notes-1/lib/arm64"
    said = f"Abort message: '{report}'\n" if report else ""
    return f"""{head}signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------
{said}    x0  0000000000000000  x1  000000000000101b  x2  0000000000000006  x3  0000000000000001

backtrace:
      #00 pc 000000000005bee4  /apex/com.android.runtime/lib64/bionic/libc.so (abort+164)
      #01 pc 000000000002b710  {library}/libclang_rt.asan-aarch64-android.so
      #02 pc 0000000000011234  {library}/libink.so (ink::draw()+52) (BuildId: 0011223344556677)
"""


@pytest.mark.parametrize(
    "text",
    [
        aborted(ASAN),
        prefixed(THREADTIME, aborted(ASAN)),
        CONSOLE + NOTICE + prefixed(THREADTIME, aborted(ASAN)),
        CONSOLE + NOTICE + prefixed(THREADTIME, aborted(ASAN[:450])),
        CONSOLE + prefixed(THREADTIME, aborted()),
        aborted(ASAN.partition("\n")[2]),
    ],
    ids=["file", "logcat", "with console", "message cut off", "no message", "no rule"],
)
def test_the_stack_is_the_access_and_the_facts_are_the_tombstones(text):
    crash = only(text)
    assert (crash.format, crash.os_version, crash.signal) == ("tombstone", "15", "SIGABRT")
    assert crash.identity == only(TOMBSTONE).identity
    assert names(crash.frames) == [None, "ink::draw()", None, "__start_thread"]
    assert crash.heap_stacks[0].frames[1].build_id == "0011223344556677"
    assert names(crash.threads[0].frames) == ["abort", None, "ink::draw()"]
    assert sign(crash).title == "heap-use-after-free in ink::draw"


@pytest.mark.parametrize("length", range(60, 700, 23))
def test_a_message_that_is_cut_anywhere_gives_one_crash_and_a_plain_title(length):
    title = sign(only(aborted(ASAN[:length]))).title
    assert "==" not in title
    assert "libclang_rt" not in title


def test_the_message_of_a_protobuf_tombstone():
    crash = only(protobuf_tombstone((14, ASAN), (10, message((1, 6), (2, "SIGABRT")))))
    assert (crash.format, crash.sanitizer_error) == ("tombstone-proto", "heap-use-after-free")
    assert [len(stack.frames) for stack in crash.heap_stacks] == [2, 2]
    assert sign(crash).title == "heap-use-after-free in ink::Stroke::append"


def test_a_signal_that_asan_caught_is_the_same_issue_as_without_it():
    report = """\
==4100==ERROR: AddressSanitizer: SEGV on unknown address 0x000000000018 (pc 0x7100011234 T3)
    #0 0x7100011234 in ink::Stroke::append(ink::Point const&) (/data/app/libink.so+0x11234)
    #1 0x710001234c  (/data/app/libink.so+0x1234c)
"""
    crash = only(aborted(report))
    assert sign(crash).key == sign(only(report)).key == sign(only(TOMBSTONE)).key
    assert [finding.kind for finding in findings_for(crash)] == ["null_dereference"]
    assert only(report + TOMBSTONE).os_version == "15"


def test_the_application_specific_information_of_an_apple_report():
    report = """\
==812==ERROR: AddressSanitizer: heap-buffer-overflow on address 0x1060 at pc 0x102a1
    #0 0x102a12000 in wrap_strlen+0x14c (libclang_rt.asan_ios_dynamic.dylib:arm64e+0x1a2c)
    #1 0x100012000 in -[Pen draw:] Pen.m:17
"""
    metadata, body = IPS.split("\n", 1)
    fields = {"asi": {"libclang_rt": [report]}, "exception": {"signal": "SIGABRT"}}
    crash = only(f"{metadata}\n{json.dumps(json.loads(body) | fields)}")
    assert (crash.format, crash.os_version) == ("ips", only(IPS).os_version)
    assert sign(crash).title == "heap-buffer-overflow in -[Pen draw:]"


def test_a_race_and_a_later_fault_of_its_process_stay_apart():
    assert [crash.format for crash in crashes(TSAN + TOMBSTONE)] == ["sanitizer", "tombstone"]


def test_another_process_keeps_its_own_crash():
    assert len(crashes(ASAN.replace("4100", "4200") + aborted())) == 2


def test_the_debuggers_stop_after_a_report():
    crash = only(ASAN + LLDB_STOP)
    assert (crash.thread_name, sign(crash).key) == ("notes", sign(only(ASAN)).key)


def test_the_debuggers_stop_alone():
    crash = only(LLDB_STOP)
    assert sign(crash).title == "ink::draw: Use of deallocated memory"
    assert [finding.kind for finding in findings_for(crash)] == ["heap_error"]

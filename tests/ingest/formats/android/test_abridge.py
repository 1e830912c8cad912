"""The worker cuts most of a whole tombstone away, and must store what a whole reading gives."""

import pytest

from ingest.formats import read
from ingest.formats.android.abridge import abridge
from tests.ingest.formats.samples import THREADTIME, TOMBSTONE, names, prefixed
from tests.ingest.formats.test_brief_reading import BRIEF, assert_same_is_stored

ROWS = "    0000007a109f0ae0 0000007a1805c45e 0000000000000000  ^...z...........\n" * 8
MAPPING = "    00000000'12c00000-00000000'2abfffff rw-         0  18000000  [anon:dalvik]\n"
DUMPS = f"\nmemory near x1 ([stack]):\n{ROWS}\nmemory near sp ([stack]):\n{ROWS}"
DUMPS += f"\nmemory map (200 entries):\n{MAPPING * 200}"
THREAD = """\
--- --- --- --- --- --- --- --- --- --- --- --- --- --- --- ---
Cmdline: com.example.notes
pid: 4100, tid: {tid}, name: Pool  >>> com.example.notes <<<
uid: 10123
    x0  0000000000000046  x1  00000074c65fb61c

2 total frames
backtrace:
      #00 pc 00000000000bd6a4  /system/lib64/libc.so (read+4)
      #01 pc 000000000005efc4  /data/app/libpool.so (wait+64) (BuildId: abababababababab)
"""
THREADS = "".join(THREAD.format(tid=tid) for tid in range(4200, 4230))
FILES = "\nopen files:\n" + "    fd 3: /dev/null (unowned)\n" * 50
LOG = """\
--------- log main
03-04 10:11:11.000  4100  4200 I Pool    : idle
03-04 10:11:12.100  4100  4123 F Ink     : no points left
"""
WHOLE = TOMBSTONE + DUMPS + THREADS + FILES + LOG
SECOND = TOMBSTONE.replace("4100", "7100").replace("4123", "7123").replace("10:11", "11:30")

WRAPPINGS = {
    "plain": WHOLE,
    "crlf": WHOLE.replace("\n", "\r\n"),
    "fenced": f"It closes:\n\n```\n{WHOLE}```\nThanks",
    "quoted": prefixed("> ", WHOLE),
    "logcat": "".join(
        THREADTIME.replace("345", f"{number:03}") + line
        for number, line in enumerate(WHOLE.splitlines(keepends=True))
    ),
}


@pytest.mark.parametrize("text", WRAPPINGS.values(), ids=WRAPPINGS)
def test_few_lines_are_left_and_nothing_stored_is_lost(text):
    assert abridge(text).count("\n") < 80
    assert_same_is_stored(text.encode())
    (brief,), (whole,) = read(text.encode(), BRIEF).crashes, read(text.encode()).crashes
    assert len(brief.threads) == 30
    assert [names(thread.frames) for thread in whole.threads] == [["read", "wait"]] * 30


def test_the_log_still_gives_the_message():
    (crash,) = read(WHOLE.encode(), BRIEF).crashes
    assert (crash.message, len(crash.log)) == ("no points left", 2)


@pytest.mark.parametrize("last_line", ["[anon:dalvik]\n", "tid: 4220", "(read+4)\n", "(unowned)\n"])
def test_a_second_crash_is_read_wherever_the_first_is_cut_off(last_line):
    end = WHOLE.index("\n", WHOLE.rindex(last_line)) + 1
    data = (WHOLE[:end] + SECOND + THREADS).encode()
    assert [crash.pid for crash in read(data, BRIEF).crashes] == [4100, 7100]
    assert_same_is_stored(data)


def test_another_writers_crash_is_not_cut_with_the_threads_around_it():
    ours = prefixed(THREADTIME, TOMBSTONE + DUMPS + THREADS).splitlines(keepends=True)
    theirs = prefixed(THREADTIME.replace("5000", "7200"), SECOND).splitlines(keepends=True)
    for number, line in enumerate(theirs):
        ours.insert(260 + 10 * number, line)
    data = "".join(ours).encode()
    assert [len(crash.frames) for crash in read(data, BRIEF).crashes] == [4, 4]
    assert_same_is_stored(data)


def test_an_abort_message_keeps_the_dump_that_it_quotes():
    message = f"Abort message: 'bad block\nmemory near x1 (heap):\n{ROWS}giving up'\n"
    (crash,) = read(WHOLE.replace("Cause:", f"{message}Cause:").encode(), BRIEF).crashes
    assert crash.message.count("0000007a109f0ae0") == 8


def test_a_sanitizers_stack_still_takes_a_build_id_from_another_thread():
    report = (
        "==4100==ERROR: AddressSanitizer: heap-use-after-free on address 0x0070 at pc 0x7001\n"
        "READ of size 4 at 0x0070 thread T1\n"
        "    #0 0x7a00001234  (/data/app/libpool.so+0x1234)\n"
        "    #1 0x7a00005678  (/data/app/libpool.so+0x5678)\n"
    )
    whole = WHOLE.replace("Cause:", f"Abort message: '{report}'\nCause:")
    last = whole.rindex("libpool.so")
    text = whole[:last] + whole[last:].replace("libpool", "libother")
    (crash,) = read(text.encode(), BRIEF).crashes
    assert crash.frames[0].build_id == "ab" * 8

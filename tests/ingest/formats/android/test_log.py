"""The log before an Android crash, and the fatal line that stands in for an abort message."""

from datetime import timedelta

import pytest

from ingest.grouping import sign
from tests.ingest.formats.samples import (
    NOTICE,
    THREADTIME,
    TOMBSTONE,
    crashes,
    message,
    only,
    prefixed,
    protobuf_tombstone,
)
from tests.support import needs

REPORT = prefixed(THREADTIME, TOMBSTONE)
FATAL = 7


def logged(text, level="I", *, at="03-04 10:11:12.000", pid=4100, tid=4123):
    return f"{at}  {pid}  {tid} {level} Ink     : {text}\n"


def texts(crash):
    return [line.text for line in crash.log]


def buffer(*messages):
    """A protobuf's log buffer, from (time, pid, tid, priority, text)."""
    encoded = [
        message((1, time), (2, pid), (3, tid), (4, priority), (5, "Ink"), (6, text))
        for time, pid, tid, priority, text in messages
    ]
    return 18, message((1, "main"), *((2, each) for each in encoded))


def test_the_log_is_the_crashing_processs_own_up_to_the_signal():
    log = (
        logged("opened", at="03-04 10:11:10.123", tid=4100)
        + logged("another app", pid=77)
        + logged("no pen", "W")
        + NOTICE
        + logged("after the signal", tid=4100)
    )
    opened, no_pen = only(log + REPORT + logged("after the dump")).log
    assert (opened.text, opened.level, opened.category) == ("opened", "info", "Ink")
    assert opened.before_crash == timedelta(seconds=2, microseconds=456)
    assert (opened.in_crashed_thread, no_pen.in_crashed_thread) == (False, True)


def test_it_needs_neither_libcs_line_nor_a_tombstone():
    assert texts(only(logged("opened") + REPORT)) == ["opened"]
    assert texts(only(logged("opened") + NOTICE)) == ["opened"]


def test_each_crash_of_a_log_has_its_own_lines():
    other = (logged("second") + NOTICE + REPORT).replace("4100", "5100").replace("4123", "5123")
    found = crashes(logged("first") + NOTICE + REPORT + other)
    assert [texts(crash) for crash in found] == [["first"], ["second"]]


def test_the_head_of_a_report_that_the_process_wrote_itself_is_no_log():
    report = prefixed("03-04 10:11:12.345  4100  4123 E CRASH   : ", TOMBSTONE)
    assert "Revision" in report
    assert texts(only(logged("opened") + report)) == ["opened"]


def test_a_later_process_with_the_same_id_starts_a_new_log():
    later = (logged("second") + NOTICE + REPORT).replace("10:11:", "15:11:")
    found = crashes(logged("first") + NOTICE + REPORT + later)
    assert [texts(crash) for crash in found] == [["first"], ["second"]]


def test_the_log_above_an_engines_own_dump_goes_to_the_tombstone_below_it():
    own_dump = prefixed("03-04 10:11:12.000  4100  4123 E CRASH   : ", TOMBSTONE)
    log = logged("opened") + logged("drew") + own_dump + logged("forwarding the signal")
    assert texts(only(log + NOTICE + REPORT)) == ["opened", "drew"]


@pytest.mark.parametrize("writer", [4100, 4099])
def test_a_sanitizers_report_has_the_log_of_the_process_that_it_names(writer):
    report = (
        "==4100==ERROR: AddressSanitizer: heap-use-after-free on address 0x10 at pc 0x20\n"
        "    #0 0x20 in draw ink.cc:3\n"
    )
    prefix = f"03-04 10:11:12.345  {writer}  {writer} I wrap.sh : "
    assert texts(only(logged("opened") + prefixed(prefix, report))) == ["opened"]


def test_only_the_last_lines_are_kept():
    log = "".join(logged(f"line {number}") for number in range(500))
    assert texts(only(log + REPORT)) == [f"line {number}" for number in range(300, 500)]


@pytest.mark.parametrize(
    ("prefix", "in_crashed_thread"),
    [
        ("03-04 10:11:12.000  4100  4123 F Ink     : ", True),
        ("03-04 10:11:12.000 4100-4123/com.example.notes A/Ink: ", True),
        ("2026-03-04 10:11:12.000  4100-4123  Ink    com.example.notes    A  ", True),
        ("2026/03/04 10:11:12.000 4100 4123 Fatal Ink ", True),
        ("[ 03-04 10:11:12.000  4100: 4123 F/Ink ]\n", True),
        ("F( 4100: 4123) ", True),
        ("03-04 10:11:12.000 F/Ink     ( 4100): ", None),
        ("F/Ink     ( 4100): ", None),
    ],
)
def test_a_fatal_line_is_the_message_in_every_layout_with_a_pid(prefix, in_crashed_thread):
    crash = only(f"{prefix}the pen is dry\n\n{NOTICE}{REPORT}")
    assert crash.message == "the pen is dry"
    assert crash.log[0].in_crashed_thread is in_crashed_thread


def test_a_fatal_message_may_have_several_lines_between_those_of_other_threads():
    log = logged("calm") + logged("check failed", "F") + logged("tick", tid=4100)
    assert only(log + logged("in draw()", "F") + REPORT).message == "check failed\nin draw()"


@pytest.mark.parametrize(
    "log",
    [
        logged("only an error", "E"),
        logged("another thread", "F", tid=4100),
        logged("another process", "F", pid=77),
        logged("long ago", "F", at="03-04 10:10:00.000"),
        logged("survived", "F") + logged("went on"),
        logged("  at a.Thread.in(Dump.java:1)", "F") * 40,
    ],
)
def test_other_lines_are_no_message(log):
    assert only(log + NOTICE + REPORT).message is None


def test_an_abort_message_comes_first():
    report = TOMBSTONE.replace("backtrace:", "Abort message: 'the real one'\nbacktrace:")
    log = logged("the pen is dry", "F") + NOTICE
    assert only(log + prefixed(THREADTIME, report)).message == "the real one"


def test_a_log_shown_in_another_zone_keeps_its_distances():
    log = (logged("the pen is dry", "F") + NOTICE + REPORT).replace("\n03-04 10:", "\n03-04 02:")
    crash = only(log.replace("03-04 10:", "03-04 02:", 1))
    assert crash.log[0].before_crash == timedelta(milliseconds=345)
    assert crash.message == "the pen is dry"


def test_a_files_copied_log_is_read_once_and_in_order():
    first, last = logged("first", at="03-04 10:11:10.000"), logged("last", "F")
    system = logged("system", at="03-04 10:11:11.000")
    crash = only(
        f"{TOMBSTONE}--------- tail end of log main\n{last}"
        f"--------- log main\n{first}{logged('another app', pid=77)}{last}"
        f"--------- log system\n{system}"
    )
    assert (texts(crash), crash.message) == (["first", "system", "last"], "last")


@pytest.mark.parametrize(
    ("crashed_at", "kept"), [("12.123456789", ["before"]), ("12", ["before", "that second"])]
)
def test_what_other_threads_logged_during_the_dump_is_left_out(crashed_at, kept):
    times = {"before": "12.000", "that second": "12.900", "after": "13.500"}
    log = "".join(logged(text, at=f"03-04 10:11:{at}", tid=4100) for text, at in times.items())
    report = TOMBSTONE.replace("12.123456789", crashed_at)
    assert texts(only(f"{report}--------- log main\n{log}")) == kept


def test_a_log_that_runs_into_the_new_year():
    report = TOMBSTONE.replace("2026-03-04 10:11:12.123456789", "2026-01-01 00:00:01.000")
    log = logged("old", at="12-31 23:59:59.000") + logged("new", at="01-01 00:00:00.000")
    crash = only(f"{report}--------- log main\n{log}")
    seconds = [(line.text, line.before_crash.total_seconds()) for line in crash.log]
    assert seconds == [("old", 2), ("new", 1)]


def test_a_protobuf_reads_and_signs_as_its_logcat_does():
    main = buffer(
        ("03-04 10:11:10.000", 4100, 4100, 4, "two\nlines\n"),
        ("03-04 10:11:11.000", 77, 77, 4, "another app"),
        ("03-04 10:11:12.000", 4100, 4123, FATAL, "the pen is dry"),
    )
    early = {"at": "03-04 10:11:10.000", "tid": 4100}
    log = logged("two", **early) + logged("lines", **early) + logged("the pen is dry", "F")
    binary, text = only(protobuf_tombstone(main)), only(log + REPORT)
    assert (binary.log, binary.message) == (text.log, "the pen is dry")
    assert sign(binary).key == sign(text).key


def test_a_real_protobuf_has_a_log():
    logs = [only(path.read_bytes()).log for path in needs.corpus("android").glob("proto-*.pb")]
    lines = [line for log in logs for line in log]
    assert lines
    assert all(line.level and line.before_crash is not None for line in lines)

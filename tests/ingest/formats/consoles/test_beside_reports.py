"""Console output and the report of the same death are one crash."""

import pytest

from tests.ingest.formats.consoles.samples import (
    CONSOLES,
    DART,
    GDB,
    GODOT,
    PANIC,
    RUST,
    TERMINATING,
)
from tests.ingest.formats.samples import (
    APPLE,
    NOTICE,
    THREADTIME,
    TOMBSTONE,
    crashes,
    names,
    only,
    prefixed,
    zipped,
)
from tests.ingest.formats.test_unwrap import LINE_WRAPPINGS, WRAPPINGS, essence

ABORT = TOMBSTONE.replace("11 (SIGSEGV), code 1 (SEGV_MAPERR)", "6 (SIGABRT), code -1 (SI_QUEUE)")
APPLE_ABORT = (
    "Exception Type: EXC_CRASH (SIGABRT)\nThread 0 Crashed:\n"
    "0   libsystem_c.dylib   0x00000001a0001000 abort + 180\n"
)


def logged(text, pid=4100):
    return prefixed(f"03-04 10:11:12.001  {pid}  4123 E Notes   : ", text)


@pytest.mark.parametrize("report", [ABORT, APPLE_ABORT])
def test_a_panic_gives_its_message_and_stack_to_the_report(report):
    crash = only(RUST + report)
    assert (crash.signal, crash.message) == ("SIGABRT", only(RUST).message)
    assert crash.frames == only(report).frames
    assert names(crash.exception_frames) == names(only(RUST).frames)


def test_in_logcat_the_pid_decides():
    tombstone = prefixed(THREADTIME, ABORT)
    assert "panicked" in only(logged(PANIC) + tombstone).message
    assert len(crashes(logged(PANIC, pid=77) + tombstone)) == 2
    assert len(crashes(logged(TERMINATING, pid=77) + tombstone)) == 2


@pytest.mark.parametrize(
    ("time", "report", "is_cause"),
    [("10:05:00", ABORT, False), ("10:11:12", TOMBSTONE, False), ("04:41:10", ABORT, True)],
)
def test_a_panic_that_the_process_survived_is_not_its_cause(time, report, is_cause):
    log = logged(RUST).replace("10:11:12", time) + prefixed(THREADTIME, report)
    tombstone, *panics = crashes(log)
    assert (bool(tombstone.exception_frames), not panics) == (is_cause, is_cause)


def test_libcs_notice_takes_the_dumps_stack():
    crash = only(logged(DART) + NOTICE)
    assert (crash.thread_name, crash.frames) == ("Worker-2", only(DART).frames)


def test_a_panic_is_not_the_cause_of_a_bad_access():
    assert [crash.format for crash in crashes(PANIC + TOMBSTONE)] == ["tombstone", "rust"]


@pytest.mark.parametrize("reports", [TOMBSTONE, APPLE, GDB, GODOT, ABORT + APPLE_ABORT])
def test_a_terminating_line_adds_no_crash_to_reports(reports):
    assert len(crashes(TERMINATING + reports)) == len(crashes(reports))


def test_an_engines_dump_takes_the_message_above_it():
    crash = only(TERMINATING + GODOT.replace("signal 11", "signal 6"))
    assert (crash.format, crash.message) == ("godot", only(TERMINATING).message)


def test_another_file_of_an_archive_is_another_crash():
    first, second = crashes(zipped({"a.txt": ABORT, "b.txt": TERMINATING}))
    assert (first.message, second.format) == (None, "terminate")


@pytest.mark.parametrize(
    ("quote", "text"),
    [(PANIC, RUST), (GODOT.splitlines()[1], GODOT), (TERMINATING, TERMINATING), (DART, DART)],
)
def test_a_quoted_start_is_not_counted(quote, text):
    assert only(f"{quote}\n\nThe whole log:\n{text}") == only(text)


@pytest.mark.parametrize("name", CONSOLES)
@pytest.mark.parametrize("wrapping", [*WRAPPINGS, *LINE_WRAPPINGS])
def test_wrappings(wrapping, name):
    wrapped = (WRAPPINGS | LINE_WRAPPINGS)[wrapping](CONSOLES[name])
    assert essence(only(wrapped)) == essence(only(CONSOLES[name]))

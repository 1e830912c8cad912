from datetime import UTC, datetime

import pytest

from ingest.crash import Kind, Termination
from tests.ingest.formats.samples import crashes, only, refusal
from tests.support.kills import exit_info


def test_an_exit_for_low_memory():
    crash = only(exit_info())
    assert (crash.kind, crash.process, crash.partial) == (Kind.MEMORY, "com.example.notes", False)
    assert (crash.os_name, crash.os_version, crash.arch) == ("Android", "15", "arm64")
    assert crash.occurred_at == datetime(2026, 3, 4, 9, 11, 12, 345_000, tzinfo=UTC)
    assert crash.termination == Termination(None, None, "LOW_MEMORY", True, 900 << 20)
    assert crash.tags == {"importance": "foreground"}


def test_what_the_system_did_not_measure():
    termination = only(exit_info(pss=0, rss=0, importance=None)).termination
    assert (termination.footprint, termination.in_foreground) == (None, None)


def test_whole_numbers_with_a_point():
    assert only(exit_info(reason=3.0, pss=1024.0)).termination.footprint == 1 << 20


def test_a_list_counts_each_exit_once():
    later = exit_info(timestamp=1772715472345)
    assert len(crashes(f"[{exit_info()}, {later}, {exit_info(fingerprint='')}]")) == 2


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (exit_info(reason=5), "For a native crash, send the bytes"),
        (exit_info(reason=6), "For an ANR, send the bytes"),
        (exit_info(reason=10), "Send only low-memory exits"),
        (exit_info(reason="LOW"), "Send getReason()"),
        (exit_info(timestamp=1772615472), "milliseconds"),
        (exit_info(pid=None), "Send getPid()"),
        (exit_info()[:-20], "cut off"),
    ],
)
def test_a_refusal_says_what_to_send(text, words):
    assert words in refusal(text)

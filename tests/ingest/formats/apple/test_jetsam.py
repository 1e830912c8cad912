from datetime import UTC, datetime

import pytest

from ingest.crash import Kind, Termination
from tests.ingest.formats.samples import only, refusal
from tests.support.kills import JETSAM, JETSAM_TEXT, jetsam, process


def test_an_app_over_its_limit():
    crash = only(JETSAM)
    assert (crash.kind, crash.process, crash.partial) == (Kind.MEMORY, "Notes", False)
    assert (crash.os_version, crash.device) == ("26.4", "iPhone16,2")
    assert crash.occurred_at == datetime(2026, 3, 4, 9, 11, 12, 340_000, tzinfo=UTC)
    assert crash.termination == Termination("JETSAM", None, "per-process-limit", True, 2 << 30)
    assert crash.termination.limit == 2 << 30
    assert crash.identity


def test_the_text_of_ios_8():
    crash = only(JETSAM_TEXT)
    assert (crash.process, crash.os_version) == ("My Notes", "8.3")
    assert crash.termination == Termination("JETSAM", None, "per-process-limit", True, 650 << 20)


@pytest.mark.parametrize("report", [JETSAM, JETSAM_TEXT])
def test_other_apps_are_left_out(report):
    assert "Diary" not in repr(only(report))


def test_the_frontmost_app_is_the_one_among_many():
    cleared = process("Maps", "suspended", reason="vm-pageshortage", pages=900_000)
    crash = only(jetsam(cleared, process("Notes", "frontmost", reason="vm-pageshortage")))
    assert (crash.process, crash.termination.limit) == ("Notes", None)


def test_one_app_in_the_background():
    crash = only(jetsam(process("Notes", "suspended", reason="vm-pageshortage")))
    assert crash.termination.in_foreground is False


def test_of_several_in_the_background_none_is_guessed():
    apps = [process(name, "suspended", reason="vm-pageshortage") for name in ("Maps", "Notes")]
    assert "which is yours" in refusal(jetsam(*apps))


@pytest.mark.parametrize(
    "victim",
    [
        ("Indexer", "daemon", "idle"),
        ("backboardd", "active"),
        ("SpringBoard",),
        ("com.apple.WebKit.WebContent", "suspended"),
    ],
)
def test_the_systems_own_process_is_no_crash(victim):
    assert "No app was killed" in refusal(jetsam(process(*victim, reason="highwater")))


def test_an_event_that_is_cut_before_its_victim():
    assert "Upload all of it" in refusal(JETSAM[: JETSAM.index('"Notes"')])


def test_an_excerpt_does_not_guess_the_page_size():
    crash = only(JETSAM[JETSAM.rindex("{") : JETSAM.rindex("]")])
    assert (crash.process, crash.termination.footprint) == ("Notes", None)

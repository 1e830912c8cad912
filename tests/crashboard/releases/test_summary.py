"""The figures of releases, and the choice of the previous one."""

from datetime import date, timedelta

import pytest

from crashboard.releases.baseline import previous
from crashboard.releases.summary import OsSessions, by_day, by_os, summaries
from ingest.models import ProjectRelease, ReleaseDay
from ingest.releases.order import releases_of
from ingest.releases.queries import SessionTotals
from tests.support.crashes import backtrace, crash
from tests.support.sessions import add_sessions, post_usage

DAYS = [date(2026, 6, 15) + timedelta(number) for number in range(3)]
MONDAY, TUESDAY, WEDNESDAY = DAYS


def crash_in(project, version, day=MONDAY, **facts):
    moment = f"{day}T10:00:00+00:00"
    return crash(project, backtrace("run"), app_version=version, occurred_at=moment, **facts)


def test_a_summary_has_all_time_figures_and_recent_adoption(project):
    add_sessions(project, "2.9", MONDAY, 1000, crashed=1)
    add_sessions(project, "2.9", TUESDAY, 300, crashed=1)
    post_usage(project, "2.10", WEDNESDAY, 100)
    for install in ("a", "a", "b"):
        crash_in(project, "v2.10", WEDNESDAY, install=install)
    crash_in(project, "")

    new, old = summaries(project, releases_of(project)[::-1])
    assert (new.version, new.first_day, new.adoption) == ("2.10", WEDNESDAY, 0.25)
    assert (new.crashes, new.crash_share, new.installs.count) == (3, 0.75, 2)
    assert new.sessions.crash_free == 0.97
    assert (old.crashes, old.installs, old.adoption) == (0, None, 0.75)
    assert old.sessions == SessionTotals(1300, crashed=2)


def test_installations_that_crashed_give_no_rate(project):
    crash_in(project, "2.1", install="a", os_version="26.4")
    (summary,) = summaries(project, releases_of(project)[::-1])
    assert (summary.crash_share, summary.adoption, summary.sessions.crash_free) == (1, None, None)
    assert by_os(project, "2.1") == []


def test_crashes_that_only_may_be_its_own_are_given_apart(project):
    crash_in(project, "2.1")
    uncertain = {"project": project, "release": "2.1", "is_certain": False, "count": 7}
    ProjectRelease.objects.create(**uncertain)
    ReleaseDay.objects.create(day=MONDAY, **uncertain)
    post_usage(project, "2.1", MONDAY, 100)
    for figures in (
        summaries(project, releases_of(project)[::-1])[0],
        by_day(project, ["2.1"], DAYS)["2.1"][0],
    ):
        assert (figures.crashes, figures.possible_crashes, figures.sessions.crashed) == (1, 7, 1)


def test_days_have_shares_only_where_there_is_something_to_share(project):
    add_sessions(project, "2.0", MONDAY, 50)
    add_sessions(project, "2.0", TUESDAY, 60)
    add_sessions(project, "2.1", TUESDAY, 40, crashed=4)
    crash_in(project, "2.1", TUESDAY)
    crash_in(project, "2.0", TUESDAY)
    days = by_day(project, ["2.1"], DAYS)["2.1"]
    assert [day.adoption for day in days] == [0, 0.4, None]
    assert [day.crash_share for day in days] == [None, 0.5, None]
    assert [day.sessions.crash_free for day in days] == [None, 0.9, None]


def test_os_versions_come_newest_first_and_only_from_sessions_that_name_one(project):
    for os in (("iOS", "26.4"), ("Android", "9"), ("Android", "15"), ("", "")):
        add_sessions(project, "2.1", MONDAY, 10, 1, *os)
    assert by_os(project, "2.1") == [
        OsSessions(*os, SessionTotals(10, crashed=1))
        for os in (("Android", "15"), ("Android", "9"), ("iOS", "26.4"))
    ]


@pytest.mark.parametrize(
    ("sessions", "version", "expected"),
    [
        ({"2.9": 50, "2.10": 50, "2.11": 50}, "2.11", "2.10"),
        ({"2.0": 50, "2.1": 50}, "2.0", None),
        ({"2.0": 50, "2.2": 50}, "2.1", "2.0"),
        ({"2.0": 5000, "2.0.99": 1, "2.1-debug": 3, "2.1": 20, "21": 1}, "2.1", "2.0"),
        ({"2.0": 900_000, "2.0.1": 2000, "2.1": 20}, "2.1", "2.0.1"),
        ({"1.9": 1, "2.0": 1, "2.1": 5000}, "2.1", "2.0"),
        ({"2.0": 5000, "2.1-rc.1": 5000, "2.1": 50}, "2.1", "2.0"),
        ({"2.0": 50, "2.1-rc.1": 50, "2.1-rc.2": 50}, "2.1-rc.2", "2.1-rc.1"),
        ({"1.0-rc.1": 50, "1.0": 50}, "1.0", "1.0-rc.1"),
        ({"ffff123": 50, "aaaa123": 50, "cccc123": 50}, "cccc123", "aaaa123"),
        ({"2.0": 5000, **{f"2.0.{n}": 1 for n in range(1, 13)}, "2.1": 500}, "2.1", "2.0"),
    ],
)
def test_the_previous_release_is_one_that_people_used(project, sessions, version, expected):
    for number, (name, count) in enumerate(sessions.items()):
        add_sessions(project, name, MONDAY + timedelta(number), count)
    assert previous(project, version) == expected


def test_without_sessions_a_stray_version_is_known_by_its_crashes(project):
    for version in ("2.0", "2.0.99", "2.1"):
        crash_in(project, version)
    assert previous(project, "2.1") == "2.0.99"
    ProjectRelease.objects.filter(release="2.0").update(count=500)
    assert previous(project, "2.1") == "2.0"


def test_the_previous_release_ran_on_the_same_os(project):
    add_sessions(project, "2.0", MONDAY, 50, os_name="Android")
    add_sessions(project, "2.1", MONDAY, 50)
    add_sessions(project, "2.2", MONDAY, 50, os_name="Android")
    for _ in range(5):
        assert previous(project, "2.2") == "2.1"
        crash_in(project, "2.1", os_name="iOS")
    assert (previous(project, "2.2"), previous(project, "2.1")) == ("2.0", None)

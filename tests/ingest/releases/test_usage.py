"""Posted counts, the crashes that count against them, and how they meet an SDK's sessions."""

from datetime import date

import pytest

from crashboard import changes
from ingest.issues.corrections import correct_crash
from ingest.maintenance.delete import delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.models import SessionDay, Usage
from ingest.releases import session_days, usage
from ingest.releases.order import Release, releases_of
from ingest.releases.queries import SessionTotals, session_totals
from ingest.releases.usage import Row
from tests.support.crashes import backtrace, crash
from tests.support.sessions import add_sessions, post_usage

MONDAY, TUESDAY = date(2026, 6, 15), date(2026, 6, 16)
BY_OS = ("os_name", "os_version")


def crash_on(project, day, os_name="iOS", os_version="26.4", app_version="2.1"):
    facts = {"os_name": os_name, "os_version": os_version, "app_version": app_version}
    return crash(project, backtrace("run"), occurred_at=f"{day}T10:00:00+00:00", **facts)


def total(project):
    """The sum of everything, which the roll-up and the detailed rows must agree on."""
    rolled_up = session_totals(project, ()).get((), SessionTotals())
    assert sum(session_totals(project, BY_OS).values(), SessionTotals()) == rolled_up
    return rolled_up


@pytest.mark.parametrize("crashes_come_first", [True, False])
def test_crashed_sessions_are_the_crashes_of_the_same_release_day_and_os(
    project, crashes_come_first
):
    def send_crashes():
        crash_on(project, MONDAY)
        crash_on(project, MONDAY, app_version="v2.1 (7)")
        crash_on(project, TUESDAY)
        crash_on(project, MONDAY, os_version="26.5")
        crash_on(project, MONDAY, app_version="2.0")

    def post():
        post_usage(project, "2.1", MONDAY, 100, "iOS", "26.4")

    for act in (send_crashes, post) if crashes_come_first else (post, send_crashes):
        act()
    assert total(project) == SessionTotals(100, crashed=2, posted=100)


def test_crashed_sessions_follow_a_correction_and_a_deletion(project):
    post_usage(project, "app@2.1+7", MONDAY, 100)
    stored = crash_on(project, MONDAY, app_version="2.0")
    correct_crash(stored, {"app_version": "app@2.1+7"})
    assert total(project).crashed == 1
    delete_issue(stored.issue)
    changes.apply_pending()
    assert total(project) == SessionTotals(100, posted=100)


def test_a_crash_counts_once_in_the_narrowest_row_that_covers_it(project):
    for os in (("iOS", "26.4"), ("iOS", "26.5"), ("iOS", "18.1"), ("macOS", "15.1")):
        crash_on(project, MONDAY, *os)
    rows = [("", ""), ("iOS", ""), ("iOS", "26"), ("iOS", "26.4")]
    usage.replace(project, [Row(MONDAY, "2.1", *os, 10) for os in rows])
    assert session_totals(project, BY_OS) == dict.fromkeys(rows, SessionTotals(10, 1, posted=10))


def test_no_more_sessions_crash_than_there_are(project):
    for _ in range(4):
        crash_on(project, MONDAY)
    post_usage(project, "2.1 (7)", MONDAY, 1, "iOS", "26.4")
    post_usage(project, "2.1 (8)", MONDAY, 2, "iOS", "26.4")
    assert total(project) == SessionTotals(3, crashed=3, posted=3)
    post_usage(project, "2.1+8", MONDAY, 20, "iOS", "26.4")
    assert total(project) == SessionTotals(21, crashed=4, posted=21)


def test_a_row_replaces_the_one_with_its_key_however_it_is_spelled(project):
    post_usage(project, "v2.1", MONDAY, 5, "android", "14.0")
    post_usage(project, "com.example.app@2.1", MONDAY, 7, "", "API 34")
    assert session_totals(project, ("app_version", *BY_OS)) == {
        ("2.1", "Android", "14"): SessionTotals(7, posted=7)
    }
    assert releases_of(project) == [Release("2.1", MONDAY)]


def test_in_one_request_spellings_add_up_and_a_repeat_replaces(project):
    counts = [("iOS", 1), ("iPadOS", 20), ("iOS", 300)]
    usage.replace(project, [Row(MONDAY, "2.1", name, "26.4", count) for name, count in counts])
    assert total(project).sessions == 320


def test_zero_takes_a_mistake_back(project):
    post_usage(project, "21", MONDAY, 5)
    post_usage(project, "21", MONDAY, 0)
    assert (releases_of(project), Usage.objects.count()) == ([], 0)


@pytest.mark.parametrize(
    ("sdk_os", "posted_os", "from_sdk", "expected"),
    [
        ("", "iOS", 90, SessionTotals(90, crashed=1)),
        ("iOS", "", 90, SessionTotals(90, crashed=1)),
        ("iOS", "iOS", 10, SessionTotals(10, crashed=1)),
        ("iOS", "iOS", 9, SessionTotals(100, crashed=1, posted=100)),
        ("Android", "iOS", 90, SessionTotals(190, crashed=2, posted=100)),
    ],
)
def test_nothing_is_counted_twice_beside_an_sdk(project, sdk_os, posted_os, from_sdk, expected):
    crash_on(project, MONDAY)
    add_sessions(project, "2.1", MONDAY, from_sdk, crashed=1, os_name=sdk_os)
    post_usage(project, "2.1", MONDAY, 100, posted_os)
    assert total(project) == expected


def test_each_day_and_release_has_its_own_source(project):
    add_sessions(project, "2.1", TUESDAY, 90, environment="production")
    for version, day in (("2.1", MONDAY), ("2.1", TUESDAY), ("2.0", TUESDAY)):
        post_usage(project, version, day, 100)
    assert session_totals(project, ("app_version", "day", "environment")) == {
        ("2.0", TUESDAY, ""): SessionTotals(100, posted=100),
        ("2.1", MONDAY, ""): SessionTotals(100, posted=100),
        ("2.1", TUESDAY, "production"): SessionTotals(90),
    }
    assert session_totals(project, (), environment="production") == {(): SessionTotals(90)}


def test_a_rebuilt_roll_up_is_the_same(project):
    crash_on(project, MONDAY)
    post_usage(project, "2.1", MONDAY, 100)
    add_sessions(project, "2.0", MONDAY, 0)
    for os_version in ("14", "15"):
        add_sessions(project, "2.1", TUESDAY, 90, 2, "Android", os_version)
    rows = SessionDay.objects.values_list("day", "is_posted", "sessions", "crashed").order_by("day")
    assert list(rows) == [(MONDAY, True, 100, 1), (TUESDAY, False, 180, 4)]
    session_days.rebuild(project)
    assert list(rows.all()) == [(MONDAY, True, 100, 1), (TUESDAY, False, 180, 4)]


def test_a_deleted_projects_counts_go_in_steps(project, other_project, tiny_steps):
    usage.replace(project, [Row(MONDAY, f"2.{minor}", "", "", 5) for minor in range(5)])
    post_usage(other_project, "2.1", MONDAY, 5)
    delete_project(project)
    assert Usage.objects.count() == 4
    changes.apply_pending()
    assert (Usage.objects.count(), SessionDay.objects.count()) == (1, 1)

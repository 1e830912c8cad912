"""Sessions, from the route to the counters."""

import gzip
import itertools
from datetime import UTC, datetime, timedelta

import pytest

from ingest.models import SeenSession, SessionCount, Upload
from ingest.releases.queries import SessionTotals, session_totals
from tests.support.envelopes import RELEASE, envelope, item, session

NOW = datetime(2026, 6, 15, 12, tzinfo=UTC)


@pytest.fixture
def totals(project):
    return lambda *by: session_totals(project, by)


def aggregates(*buckets):
    return item("sessions", {"attrs": {"release": RELEASE}, "aggregates": buckets})


def test_sessions_are_counted_by_release_environment_and_os(send, totals):
    send(envelope(session(), session("crashed"), session(environment=None)), os="Android-14")
    send(
        envelope(session("abnormal", release="app@v2.0 (7)", environment="beta")),
        os="iPadOS-18.1.0",
    )
    send(envelope(session("unhandled"), session("exited", errors=3)))
    assert totals("app_version", "environment", "os_name", "os_version") == {
        ("1.2.0", "production", "Android", "14"): SessionTotals(2, crashed=1),
        ("1.2.0", "", "Android", "14"): SessionTotals(1),
        ("2.0", "beta", "iOS", "18.1"): SessionTotals(1, abnormal=1),
        ("1.2.0", "production", "", ""): SessionTotals(2, unhandled=1),
    }
    assert totals()[()].crash_free == pytest.approx(5 / 6)
    assert not Upload.objects.exists()


@pytest.mark.parametrize(
    ("text", "os"),
    [
        ("Android-8.1", ("Android", "8.1.0")),
        ("Android-Baklava", ("Android", "Baklava")),
        ("Mac%20OS%20X-15.2", ("macOS", "15.2")),
        ("iOS-Version%2026.4%20(Build%2023E246)", ("iOS", "26.4")),
        ("Android", ("", "")),
        ("-", ("", "")),
        ("a%00b-" + "9" * 500, ("ab", "9" * 100)),
    ],
    ids=range(7),
)
def test_the_os_is_spelled_as_that_of_crashes(send, totals, text, os):
    assert send(envelope(session()), os=text).status_code == 200
    assert list(totals("os_name", "os_version")) == [os]


def test_repeats_and_disorder_do_no_harm(send, totals):
    orders = list(itertools.permutations(["ok", "exited", "abnormal", "crashed"]))
    for number, order in enumerate(orders):
        for status in (*order, order[0]):
            send(envelope(session(status, sid=f"{number:032}")))
    assert totals() == {(): SessionTotals(len(orders), crashed=len(orders))}


def test_a_session_stays_where_it_was_first_counted(send, totals):
    send(envelope(session(sid="7084B690-0000-4000-8000-00000000000A")), os="Android-14")
    send(envelope(session("crashed", sid="7084b69000004000800000000000000a")), os="Android-15")
    assert totals("os_version") == {("14",): SessionTotals(1, crashed=1)}


def test_an_installations_further_crashes_of_a_day_are_repeats(send):
    for number in range(3):
        for status in ("ok", "crashed", "crashed"):
            send(envelope(session(status, sid=f"{number:032}", did="looping")))
    others = session("crashed", did="other"), session("abnormal", did="other"), session("crashed")
    send(envelope(*others, session("crashed", did=["not text"])))
    send(envelope(session("crashed", did="looping", release="2.0")))
    counters = SessionCount.objects.values_list("app_version", "crashed", "identified", "repeated")
    assert set(counters) == {("1.2.0", 6, 4, 2), ("2.0", 1, 1, 0)}


def test_aggregates_are_added_and_a_repeat_of_the_request_is_not(send, totals):
    body = envelope(
        aggregates({"exited": 2, "errored": 1, "crashed": 1}, {"abnormal": 2, "unhandled": 3})
    )
    for _ in range(2):
        send(gzip.compress(body, mtime=1))
    assert totals() == {(): SessionTotals(9, crashed=1, abnormal=2, unhandled=3)}
    send(gzip.compress(body, mtime=2))  # from another process, with the same sums
    assert totals()[()].sessions == 18


@pytest.mark.parametrize(
    "bad",
    [
        session("sleeping"),
        item("session", {}),
        item("sessions", {"aggregates": "none"}),
        aggregates({"exited": -1}),
        aggregates({"exited": 1, "crashed": 10**18}),
        aggregates({"exited": 1.5}),
        aggregates([]),
    ],
    ids=range(7),
)
def test_what_cannot_be_read_is_counted_as_such(send, totals, discarded, bad):
    assert send(envelope(bad, session())).status_code == 200
    assert (totals(), discarded()) == ({(): SessionTotals(1)}, {"malformed": 1})


@pytest.mark.parametrize(
    ("started", "sent_at", "days_ago"),
    [
        ("2026-06-12T23:59:59.999999999Z", None, 3),
        ("2026-06-13T01:00:00+02:00", "2026-06-15T11:59:00Z", 3),
        (NOW.timestamp() - 86400, None, 1),
        ("2026-06-01T00:00:00", None, 14),
        # A clock that is wrong still tells how long ago the session started.
        ("2015-03-01T12:00:00Z", "2015-03-03T12:00:00Z", 2),
        ("2037-03-01T12:00:00Z", "2037-03-02T12:00:00Z", 1),
        *((odd, None, 0) for odd in ("1970-01-01T00:00:09Z", "9999-12-31T23:59:59-23:00", "soon")),
        *((odd, None, 0) for odd in ("2037-01-01T00:00:00Z", None, 1e300, float("nan"), [])),
    ],
)
def test_the_day_is_that_of_the_start_by_our_clock(
    send, totals, monkeypatch, started, sent_at, days_ago
):
    monkeypatch.setattr("django.utils.timezone.now", lambda: NOW)
    send(envelope(session(started=started), sent_at=sent_at))
    assert totals("day") == {(NOW.date() - timedelta(days_ago),): SessionTotals(1)}


@pytest.mark.parametrize("sent_at", [None, "9999-12-31T00:00:00Z"])
def test_a_session_too_old_to_be_recognised_is_not_counted(send, discarded, sent_at):
    started = datetime.now(UTC) - timedelta(15)
    assert send(envelope(session(started=started.isoformat()), sent_at=sent_at)).status_code == 200
    assert discarded() == {"old_session": 1}
    assert not SeenSession.objects.exists()


def test_invented_releases_do_not_grow_the_table(send, totals, settings):
    settings.CRASHBOARD_MAX_SESSION_GROUPS = 2
    for number in (1, 2, 3, 4, 1):
        send(envelope(session(release=f"{number}.0")))
    counts = {version: total.sessions for (version,), total in totals("app_version").items()}
    assert counts == {"1.0": 2, "2.0": 1, "": 2}


def test_one_request_brings_a_bounded_number_of_updates(send, totals, discarded):
    send(envelope(*[aggregates(*[{"exited": 1}] * 600)] * 3))
    assert (totals()[()].sessions, discarded()) == (1000, {"malformed": 1})

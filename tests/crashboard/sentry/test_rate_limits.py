"""The limits of a key, which is public."""

from types import SimpleNamespace

import pytest

from crashboard.sentry import dsns, rate_limits
from ingest.models import SessionCount, Upload
from tests.support.envelopes import DUMP, crash, dump, envelope, session


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    clock = SimpleNamespace(now=7200 + 45)
    monkeypatch.setattr(rate_limits, "time", SimpleNamespace(time=lambda: clock.now))
    return clock


def test_crashes_over_the_rate_are_refused_and_counted(send, settings, discarded, clock, project):
    settings.CRASHBOARD_MAX_DSN_CRASHES_PER_MINUTE = 2
    assert [send(envelope(crash())).status_code for _ in range(2)] == [200, 200]
    refused = send(envelope(crash(), session("crashed")))
    assert (refused.status_code, refused["Retry-After"]) == (429, "15")
    assert "CRASHBOARD_MAX_DSN_CRASHES_PER_MINUTE" in refused.json()["detail"]
    assert "error" not in refused["X-Sentry-Rate-Limits"]
    assert send(DUMP, "minidump/").status_code == 429
    assert discarded() == {"crash_rate": 2}
    assert SessionCount.objects.get().crashed == 1

    assert send(envelope(crash()), key=dsns.rotate(project).key).status_code == 200
    clock.now += 15
    assert send(envelope(crash())).status_code == 200
    assert Upload.objects.count() == 4


def test_sessions_and_handled_errors_do_not_crowd_crashes_out(send, settings, discarded):
    settings.CRASHBOARD_MAX_DSN_CRASHES_PER_MINUTE = 1
    settings.CRASHBOARD_MAX_DSN_SESSIONS_PER_MINUTE = 2
    assert send(envelope(session(), session(), crash(handled=True))).status_code == 200
    refused = send(envelope(session()))
    assert refused.status_code == 429
    assert "CRASHBOARD_MAX_DSN_SESSIONS_PER_MINUTE" in refused.json()["detail"]
    assert send(envelope(crash(handled=True))).status_code == 200

    assert send(envelope(crash(), session("crashed"))).status_code == 200
    assert Upload.objects.count() == 1
    # Counting this session alone would make the release look worse than it is.
    assert SessionCount.objects.values_list("sessions", "crashed").get() == (2, 0)
    assert discarded() == {"handled": 2, "session_rate": 2}


def test_stored_bytes_are_limited_by_the_hour(send, settings, discarded, clock):
    settings.CRASHBOARD_MAX_DSN_BYTES_PER_HOUR = 25_000
    first, second, third = (envelope(dump(DUMP + bytes([n]) * 10_000)) for n in range(3))
    # A repeat stores nothing, and so costs nothing.
    assert [send(body).status_code for body in (first, first, first, second)] == [200] * 4
    refused = send(third)
    assert (refused.status_code, refused["Retry-After"]) == (429, "3555")
    assert "CRASHBOARD_MAX_DSN_BYTES_PER_HOUR" in refused.json()["detail"]
    assert discarded() == {"stored_bytes": 1}
    assert send(envelope(crash())).status_code == 200

    clock.now += 3555
    assert send(third).status_code == 200

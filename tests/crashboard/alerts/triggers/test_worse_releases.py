from datetime import timedelta

import pytest

from crashboard.alerts.triggers import releases
from tests.support.live_crashes import events, report, send, spread
from tests.support.sessions import add_sessions, post_usage


@pytest.fixture
def roll_out(project, clock):
    add_sessions(project, "2.0", clock.now.date(), 100_000, crashed=500)
    return lambda version, crashed: add_sessions(
        project, version, clock.now.date(), 20_000, crashed
    )


@pytest.fixture
def listen(project, django_capture_on_commit_callbacks):
    def add_channel():
        with django_capture_on_commit_callbacks(execute=True):
            return project.channels.create(type="webhook", events=["release_worse"])

    return add_channel


def test_a_release_alerts_once_when_it_turns_worse(listen, check, roll_out):
    listen()
    roll_out("2.1/rc", 100)
    assert check() == []
    roll_out("2.1/rc", 900)
    (alert,) = check()
    roll_out("2.1/rc", 900)

    assert (alert.event, alert.release) == ("release_worse", "2.1/rc")
    assert alert.note.startswith("2.1/rc crashes more often than 2.0")
    assert alert.data["release"]["against"] == "2.0"
    assert check() == []


def test_a_first_channel_is_not_told_of_a_release_that_was_worse_before(listen, check, roll_out):
    roll_out("2.1", 900)
    listen()
    roll_out("2.1", 900)
    assert check() == []

    roll_out("2.2", 9_000)
    assert [alert.release for alert in check()] == ["2.2"]


def test_nor_is_one_that_comes_after_the_last_was_removed(listen, check, roll_out):
    listen().delete()
    check()
    roll_out("2.1", 900)
    listen()
    roll_out("2.1", 900)

    assert check() == []


def test_live_crashes_make_a_release_worse_and_an_import_does_not(project, listen, check, clock):
    for version in ("2.0", "2.1"):
        post_usage(project, version, clock.now.date(), 10_000)
    listen()
    for version, count in (("2.0", 20), ("2.1", 200)):
        reports = spread("decode", count, timedelta(hours=5), ago=timedelta(hours=2))
        send(project, *reports, sender="import", app_version=version)
    assert check() == []

    send(project, report("decode"), app_version="2.1")
    assert events(check()) == ["release_worse"]


def test_nothing_is_judged_without_a_change_or_a_channel(
    project, listen, check, roll_out, monkeypatch
):
    channel = listen()
    roll_out("2.1", 100)
    send(project, report("decode"), app_version="2.1")
    check()
    monkeypatch.delattr(releases, "judge")

    assert check() == []
    channel.delete()
    roll_out("2.1", 900)
    assert check() == []

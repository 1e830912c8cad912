"""Spikes through the database. test_rises.py has the statistics."""

from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command

from crashboard.alerts.triggers import sessions
from crashboard.alerts.triggers.models import SessionSample
from crashboard.alerts.triggers.rises import DAY, HOUR, MINUTE, Period
from crashboard.digests import scheduling
from crashboard.digests.mail.message import DigestMail
from crashboard.digests.models import Subscription
from ingest.issues import merging, triage
from tests.support.crashes import settle, tombstone
from tests.support.live_crashes import events, report, send, spread
from tests.support.sessions import add_sessions, post_usage


@pytest.fixture
def issue(project, channel, check):
    """It has had 26 crashes in two weeks."""
    send(project, *spread("decode", 26, 14 * DAY, ago=HOUR))
    check()
    return project.issues.get()


def burst(project, count=40, function="decode", **options):
    send(project, *spread(function, count, MINUTE), **options)


def test_26_crashes_and_then_400_alert_once(project, issue, check, signed_in, viewer):
    burst(project, 400)
    (alert,) = check()
    burst(project)

    assert (alert.event, alert.issue) == ("spike", issue)
    assert alert.note == "400 crashes in 5 minutes, against at most 1 expected."
    assert alert.data["spike"].keys() == {"crashes", "minutes", "expected"}
    assert check() == []
    assert "Spiked</b>: 400 crashes" in signed_in(viewer).get(f"/issues/{issue.pk}/").text


@pytest.mark.parametrize(("length", "ago"), [(20 * HOUR, MINUTE), (MINUTE, 8 * HOUR)])
def test_a_rise_that_is_reported_hours_later_alerts_once(
    project, channel, check, clock, length, ago
):
    send(project, *spread("decode", 26, 3 * DAY, ago=DAY))
    check()
    send(project, *spread("decode", 400, length, ago=ago))
    (alert,) = check()
    assert alert.note.startswith("400 crashes in 24 hours")

    clock.advance(hours=2)
    check()
    send(project, report("decode"))
    assert check() == []


@pytest.mark.parametrize("minutes", [0, 6, 90])
def test_a_young_issue_in_a_new_project_spikes_too(project, channel, check, clock, minutes):
    burst(project, 26)
    assert events(check()) == ["new"]
    clock.advance(minutes=minutes)
    burst(project, 400)

    assert events(check()) == ["spike"]


@pytest.mark.parametrize("status", ["open", "resolved"])
def test_a_spike_goes_into_the_digest_without_a_channel(project, check, status):
    send(project, *spread("decode", 26, 14 * DAY, ago=HOUR))
    triage.set_status(project.issues.get(), status, None, resolved_in="9" * (status != "open"))
    subscription = Subscription.objects.create(project=project, email="team@example.com")
    burst(project)
    assert check() == []

    mail = DigestMail(scheduling.draft(subscription))
    assert mail.subject == "[Example App] 1 spike: decode"
    assert "Spiked: 40 crashes in 5 minutes" in mail.body


def test_the_digest_command_does_not_wait_for_the_next_check(project, issue, smtp):
    Subscription.objects.create(project=project, email="team@example.com")
    burst(project)
    call_command("digest", "--now", stdout=StringIO())

    assert [mail.subject for mail in smtp.take()] == ["[Example App] 1 spike: decode"]


def test_a_digest_lists_a_new_issue_once_with_its_spike(project, check):
    subscription = Subscription.objects.create(project=project, email="team@example.com")
    burst(project, 100)
    check()

    mail = DigestMail(scheduling.draft(subscription))
    assert mail.summary == "1 new signature"
    assert "Spiked: 100 crashes" in mail.body


def test_it_alerts_again_only_after_it_has_calmed(project, issue, check, clock):
    burst(project)
    assert events(check()) == ["spike"]
    for _ in range(3):
        clock.advance(minutes=50)
        assert check() == []
        burst(project)
        assert check() == []

    clock.advance(minutes=80)
    check()
    send(project, report("decode"))
    assert check() == []
    burst(project, 100)
    assert events(check()) == ["spike"]


def test_an_ignored_issue_stays_quiet(project, issue, check):
    triage.set_status(issue, "ignored", None)
    burst(project)

    assert check() == []
    assert not issue.activities.filter(kind="spike").exists()


def test_one_phone_in_a_loop_is_no_spike(project, issue, check):
    burst(project, 200, install="one phone")
    for phone in range(3):
        send(project, report("decode"), install=f"phone {phone}")

    assert check() == []


@pytest.mark.parametrize("sender", ["import", "token:1:bulk", "user:1"])
def test_imported_crashes_that_state_no_time_are_no_spike(project, issue, check, sender):
    send(project, *(report("decode", None) for _ in range(40)), sender=sender)
    send(project, report("decode"))

    assert check() == []


def test_a_backlog_is_no_spike(project, channel, check):
    send(project, *spread("decode", 200, 20 * HOUR, ago=10 * HOUR))
    check()
    send(project, *spread("decode", 100, 10 * HOUR))

    assert check() == []


def test_merging_a_spike_into_another_issue_does_not_repeat_it(project, issue, check):
    send(project, *spread("encode", 50, 14 * DAY, ago=HOUR))
    burst(project)
    assert events(check()) == ["spike"]
    merging.merge(project.issues.get(title="encode"), [issue], None)
    settle()
    burst(project, 1)

    assert check() == []


def test_splitting_a_spike_does_not_repeat_it(project, channel, check):
    def crash_in_both(count):
        for name in ("guard_a", "guard_b"):
            send(project, *(tombstone(name, "decode", "run", at=None) for _ in range(count)))

    project.skip_patterns = "guard_*"
    project.save()
    crash_in_both(100)
    assert events(check()) == ["new", "spike"]
    project.skip_patterns = ""
    project.save()
    settle()
    crash_in_both(1)

    assert check() == []


@pytest.mark.parametrize(("growth", "alerts"), [(1, ["spike"]), (10, [])])
def test_more_sessions_are_no_spike(project, channel, check, clock, growth, alerts):
    for _ in range(15):
        clock.advance(minutes=5)
        add_sessions(project, "2.0", clock.now.date(), 1_000)
        sessions.take_samples()
    send(project, *spread("decode", 90, 75 * MINUTE))
    check()
    clock.advance(minutes=5)
    add_sessions(project, "2.0", clock.now.date(), 1_000 * growth)
    burst(project, 60)

    assert events(check()) == alerts


@pytest.mark.parametrize(("growth", "alerts"), [(1, ["spike"]), (10, [])])
def test_more_posted_sessions_are_no_spike(project, issue, check, clock, growth, alerts):
    for days in range(1, 8):
        post_usage(project, "2.0", clock.now.date() - timedelta(days), 1_000)
    post_usage(project, "2.0", clock.now.date(), 1_000 * growth)
    burst(project, 20)

    assert events(check()) == alerts


def test_yesterdays_posted_sessions_explain_yesterdays_crashes(project, issue, check, clock):
    for days in range(8):
        count = 20_000 if days == 1 else 1_000
        post_usage(project, "2.0", clock.now.date() - timedelta(days), count)
    send(project, *spread("decode", 40, 10 * HOUR, ago=13 * HOUR))

    assert check() == []


@pytest.mark.parametrize(("rising", "spikes"), [(1, 1), (6, 0)])
def test_without_sessions_the_other_issues_tell_the_traffic(
    project, channel, check, rising, spikes
):
    for number in range(6):
        send(project, *spread(f"bug_{number}", 24, 2 * HOUR, ago=5 * MINUTE))
    check()
    for number in range(rising):
        burst(project, 30, f"bug_{number}")

    assert events(check()) == ["spike"] * spikes


def test_pruned_days_are_not_taken_for_quiet_ones(project, issue, check, settings):
    settings.CRASHBOARD_KEEP_CRASHES_DAYS = 1
    send(project, *spread("decode", 24, 6 * HOUR))

    assert check() == []


def test_samples_run_on_over_midnight_and_old_ones_go(project, clock):
    for _ in range(50):
        clock.advance(hours=1)
        add_sessions(project, "2.0", clock.now.date(), 200)
        sessions.take_samples()
        sessions.take_samples()
    clock.advance(hours=1)
    add_sessions(project, "2.0", clock.now.date(), 600)

    assert sessions.growth(project, Period(clock.now - HOUR, clock.now)) == 3
    assert SessionSample.objects.count() == 49

"""Retries, outages and floods, as a webhook's receiver sees them."""

import threading
from datetime import timedelta

import pytest
from django.db import connection, transaction
from django.db.models import F
from standardwebhooks import Webhook, WebhookVerificationError

from crashboard.alerts import history, pacing, tasks
from crashboard.alerts.announce import Alert, announce, queue_test
from crashboard.alerts.models import Channel, Delivery, Event, new_secret
from crashboard.queues import QUEUES
from ingest.issues.merging import merge
from ingest.maintenance.delete import delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.models import Issue
from tests.support.alerts import announce_issues, send
from tests.support.crashes import crash, settle, tombstone
from tests.support.receiver import SECRET_PATH, Answer, Receiver
from tests.support.servers import eventually

SECOND, MINUTE, HOUR = timedelta(seconds=1), timedelta(minutes=1), timedelta(hours=1)


def types(requests):
    return [request.json["type"] for request in requests]


def issue_ids(requests):
    """Return every issue that the requests tell of, alone or in a summary."""
    ids = []
    for data in (request.json["data"] for request in requests):
        for some in data.get("issue_ids", {}).values() or [[data["issue"]["id"]]]:
            ids += some
    return ids


def start_worker():
    def run():
        tasks.send_alerts.run()
        connection.close()

    thread = threading.Thread(target=run)
    thread.start()
    return thread


def test_a_webhook_is_signed_and_shows_the_issue_as_the_api_does(
    project, channel, receiver, with_token
):
    issue = crash(project, tombstone("décode")).issue
    announce(project, [Alert(Event.SPIKE, issue, data={"spike": {"crashes": 400}})])
    send()

    (request,) = receiver.requests
    payload = Webhook(channel.secret).verify(request.body, request.headers)
    assert payload.keys() == {"type", "timestamp", "data"}
    assert payload["type"] == "issue.spike"
    assert payload["data"] == {
        "issue": with_token("read").get(f"/api/v1/issues/{issue.pk}/").json(),
        "spike": {"crashes": 400},
    }
    with pytest.raises(WebhookVerificationError):
        Webhook(new_secret()).verify(request.body, request.headers)


def test_a_channel_gets_only_its_events_of_its_project(
    project, other_project, add_channel, receiver
):
    add_channel(events=["regressed", "release_worse"])
    announce_issues(other_project, event=Event.REGRESSED)
    for event in (Event.NEW, Event.REGRESSED, Event.SPIKE):
        announce_issues(project, event=event)
    announce(project, [Alert(Event.RELEASE_WORSE, release="2.1")])
    send()
    assert types(receiver.requests) == ["issue.regressed", "release.worse"]


def test_an_alert_is_rolled_back_with_its_cause(project, channel):
    with transaction.atomic():
        announce_issues(project)
        transaction.set_rollback(True)
    assert not Delivery.objects.exists()


def test_every_try_has_the_same_id_and_body(project, channel, receiver, caplog):
    receiver.answers += [Answer(status) for status in (500, 404, 302, 401, 503)]
    announce_issues(project)
    send()
    send()
    assert len(receiver.requests) == 1

    Issue.objects.update(count=99)
    for _ in range(7):
        send(after=6 * HOUR)
    assert len(receiver.requests) == 6
    assert len({(request.id, request.body) for request in receiver.requests}) == 1
    Webhook(channel.secret).verify(receiver.requests[-1].body, receiver.requests[-1].headers)
    assert (Delivery.objects.get().status, Delivery.objects.get().tries) == ("processed", 6)
    assert "answered 404" in caplog.text
    assert SECRET_PATH not in caplog.text


def test_a_dead_receiver_is_given_up_on_and_is_no_ill_health(project, channel, receiver):
    receiver.stop()
    announce_issues(project)
    send()
    send(after=2 * 24 * HOUR)
    assert Delivery.objects.get().status == "pending"
    assert max(queue.oldest_pending_seconds() for queue in QUEUES) == 0

    send(after=25 * HOUR)
    delivery = Delivery.objects.get()
    assert (delivery.status, delivery.body) == ("rejected", "")
    assert delivery.detail == "Given up after 3 days. The receiver refused the connection."


def test_retry_after_pauses_the_whole_channel(project, channel, receiver):
    receiver.answers.append(Answer(429, {"Retry-After": "3600"}))
    issues = announce_issues(project, 2)
    send()
    issues += announce_issues(project)
    send(after=50 * MINUTE)
    assert len(receiver.take()) == 1

    send(after=10 * MINUTE)
    assert issue_ids(receiver.requests) == [issue.pk for issue in issues]


def test_410_turns_a_channel_off_until_a_test_gets_through(project, channel, receiver):
    receiver.answers.append(Answer(410))
    announce_issues(project, 3)
    send()
    announce_issues(project)
    send(after=HOUR)
    assert len(receiver.take()) == 1
    assert list(Delivery.objects.values_list("status", flat=True)) == ["rejected"] * 3

    queue_test(channel)
    send()
    announce_issues(project)
    send()
    assert types(receiver.requests) == ["channel.test", "issue.new"]


def test_a_refused_message_and_a_test_are_tried_once(project, channel, receiver):
    receiver.answers += [Answer(400), Answer(503)]
    announce_issues(project)
    queue_test(channel)
    send()
    send(after=HOUR)
    assert types(receiver.requests) == ["issue.new", "channel.test"]
    assert not Delivery.objects.pending().exists()


def test_messages_that_a_receiver_chokes_on_hold_up_no_others(project, channel, receiver):
    receiver.usual_answer = lambda handler: Answer(500 if b"spike" in handler.body else 200)(
        handler
    )
    for _ in range(2 * pacing.OUTAGE_MESSAGES):
        announce_issues(project, event=Event.SPIKE)
        (issue,) = announce_issues(project)
        send(after=10 * MINUTE)
        assert issue.pk in issue_ids(receiver.take())


def test_a_burst_leaves_at_once_and_in_order(project, channel, receiver):
    issues = announce_issues(project, pacing.BURST)
    send()
    assert types(receiver.requests) == ["issue.new"] * pacing.BURST
    assert issue_ids(receiver.requests) == [issue.pk for issue in issues]


def test_a_flood_becomes_one_summary_that_names_every_issue(project, channel, receiver):
    issues = announce_issues(project, 200)
    send()
    issues += announce_issues(project, 100)
    (spiking,) = announce_issues(project, event=Event.SPIKE)
    send()
    assert receiver.requests == []

    send(after=pacing.QUIET)
    (request,) = receiver.requests
    data = request.json["data"]
    assert request.json["type"] == "alerts.summary"
    assert data["counts"] == {"issue.new": 300, "issue.spike": 1}
    assert data["issue_ids"] == {
        "issue.new": [issue.pk for issue in issues],
        "issue.spike": [spiking.pk],
    }
    assert [alert["type"] for alert in data["alerts"]] == ["issue.spike", *["issue.new"] * 9]
    assert Delivery.objects.get().headline == "1 spike, 300 new issues"


def test_a_lasting_flood_is_summarised_within_a_minute_and_then_seldom(project, channel, receiver):
    arrivals, issues = [], []
    for seconds in range(10, 400, 10):
        issues += announce_issues(project, 11)
        send(after=10 * SECOND)
        arrivals += [seconds] * (len(receiver.requests) - len(arrivals))
    # The test's own running time passes too, and can only bring them forward.
    first, second = arrivals
    assert first <= 40
    assert 200 <= second <= 340

    issues += announce_issues(project, event=Event.SPIKE)
    send()
    assert sorted(issue_ids(receiver.requests)) == [issue.pk for issue in issues]


def test_what_piles_up_in_an_outage_becomes_one_summary(project, channel, receiver):
    receiver.stop()
    issues = []
    for _ in range(20):
        issues += announce_issues(project)
        send(after=HOUR)
    receiver.start()
    send(after=pacing.MAX_PAUSE)
    assert types(receiver.requests) == [*["issue.new"] * 3, "alerts.summary"]
    assert issue_ids(receiver.requests) == [issue.pk for issue in issues]


def test_rows_do_not_pile_up_in_an_outage(project, channel, receiver, monkeypatch):
    monkeypatch.setattr(pacing, "MAX_SUMMARY", 20)
    receiver.stop()
    issues = announce_issues(project, 105)
    send()
    assert Delivery.objects.count() == 5 + 5

    receiver.start()
    send(after=HOUR)
    assert issue_ids(receiver.requests) == [issue.pk for issue in issues]


def test_a_silent_channel_holds_up_no_other(transactional_db, project, add_channel, receiver):
    may_answer = threading.Event()
    with Receiver() as silent:
        silent.usual_answer = lambda handler: may_answer.wait() and Answer()(handler)
        add_channel(url=silent.url, events=["new"])
        add_channel(events=["spike"])
        announce_issues(project)
        worker = start_worker()
        eventually(lambda: silent.requests)
        announce_issues(project, event=Event.SPIKE)
        eventually(lambda: receiver.requests)
        assert Delivery.objects.first().tries == 0
        may_answer.set()
        worker.join()
    assert list(Delivery.objects.values_list("status", flat=True)) == ["processed"] * 2


def test_several_workers_tell_of_each_issue_once(transactional_db, project, channel, receiver):
    issues = announce_issues(project, 200)
    Delivery.objects.update(created_at=F("created_at") - MINUTE)
    for worker in [start_worker() for _ in range(3)]:
        worker.join()
    assert sorted(issue_ids(receiver.requests)) == [issue.pk for issue in issues]


def test_alerts_follow_merges_and_end_with_their_issue(project, channel, receiver):
    kept, merged, deleted = (crash(project, tombstone(name)).issue for name in "abc")
    Delivery.objects.all().delete()
    announce(project, [Alert(Event.NEW, merged), Alert(Event.SPIKE, merged)])
    announce(project, [Alert(Event.SPIKE, deleted)])
    merge(kept, [merged], None)
    delete_issue(deleted)
    send()
    assert (types(receiver.requests), issue_ids(receiver.requests)) == (["issue.spike"], [kept.pk])


def test_a_deleted_project_sends_nothing(project, channel, receiver):
    announce_issues(project)
    delete_project(project)
    send()
    settle()
    assert (receiver.requests, Channel.objects.count(), Delivery.objects.count()) == ([], 0, 0)


def test_only_the_last_results_are_kept(project, channel, receiver):
    for _ in range(3):
        announce_issues(project, pacing.BURST)
        send(after=HOUR)
    assert Delivery.objects.count() == history.KEPT

    send(after=history.KEPT_FOR)
    announce_issues(project)
    tasks.delete_old_deliveries.run()
    assert Delivery.objects.get().status == "pending"

"""Outages, refusals, killed workers and racing schedulers."""

import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from crashboard.digests import scheduling, sending
from crashboard.digests.models import Digest, Subscription
from symbols.base.jobs import MAX_ATTEMPTS, requeue
from tests.support.crashes import tombstone, upload

pytestmark = pytest.mark.usefixtures("subscription")


def test_an_outage_drops_nothing_and_spends_no_attempt(project, subscription, smtp, next_round):
    smtp.stop()
    for name in ("a_bug", "b_bug", "c_bug"):
        upload(project, tombstone(name))
        for _ in range(MAX_ATTEMPTS):
            assert next_round() == []
    waiting = Digest.objects.get()
    assert (waiting.status, waiting.attempts) == ("pending", 0)
    assert subscription.problem.detail == "Could not connect to the mail server: Connection refused"

    smtp.start()
    first, second = next_round() + next_round()
    assert (first.titles, second.titles) == (["a_bug"], ["b_bug", "c_bug"])
    assert waiting.pk.hex in first.message["Message-ID"]
    assert subscription.problem is None
    assert next_round() == []


@pytest.mark.parametrize(("waited", "pause"), [(0, 5), (120, 60), (86_400, 600)])
def test_the_pause_grows_with_the_outage(project, smtp, next_round, waited, pause):
    smtp.stop()
    upload(project, tombstone("decode"))
    next_round()
    Digest.objects.update(created_at=timezone.now() - timedelta(seconds=waited))
    next_round()
    digest = Digest.objects.get()
    assert (digest.due_at - digest.tried_at).total_seconds() == pytest.approx(pause, abs=4)
    assert sending.send_pending() == 0


def test_a_dead_server_is_tried_once_for_everyone(project, smtp):
    Subscription.objects.create(project=project, email="second@example.com")
    upload(project, tombstone("decode"))
    Subscription.objects.update(next_at=timezone.now())
    scheduling.schedule_due()
    smtp.stop()
    assert sending.send_pending() == 1
    assert [bool(subscription.problem) for subscription in Subscription.objects.all()] == [
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("step", "reply"),
    [("sender_reply", "530 Authentication required"), ("data_reply", "451 Try again later")],
)
def test_a_server_that_is_busy_or_set_up_wrongly_is_an_outage(
    project, subscription, smtp, next_round, step, reply
):
    setattr(smtp, step, reply)
    upload(project, tombstone("decode"))
    assert next_round() == []
    assert (subscription.problem.status, subscription.problem.attempts) == ("pending", 0)
    assert reply in subscription.problem.detail

    setattr(smtp, step, "250 OK")
    assert next_round()[0].titles == ["decode"]


@pytest.mark.parametrize(
    ("reply", "status"), [("550 No such user", "rejected"), ("452 Mailbox full", "pending")]
)
def test_a_bad_address_holds_up_no_other_and_loses_nothing(
    project, subscription, smtp, next_round, reply, status
):
    for name in ("first", "zed"):
        Subscription.objects.create(project=project, email=f"{name}@example.com")
    smtp.refusals["team@example.com"] = reply
    for name in ("a_bug", "b_bug"):
        upload(project, tombstone(name))
        assert {mail.recipients[0]: mail.titles for mail in next_round()} == {
            "first@example.com": [name],
            "zed@example.com": [name],
        }
    assert subscription.problem.status == status
    assert reply in subscription.problem.detail

    smtp.refusals.clear()
    late = next_round() + next_round()
    assert {mail.recipients[0] for mail in late} == {"team@example.com"}
    assert [title for mail in late for title in mail.titles] == ["a_bug", "b_bug"]


def test_a_failed_sign_in_is_an_outage(project, subscription, settings, next_round):
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "crashboard", "made-up-password"
    upload(project, tombstone("decode"))
    assert next_round() == []
    assert (subscription.problem.status, subscription.problem.attempts) == ("pending", 0)
    assert "AUTH" in subscription.problem.detail


def test_refused_content_goes_into_the_next_digest(project, smtp, next_round):
    smtp.data_reply = "554 Looks like spam"
    upload(project, tombstone("a_bug"))
    assert next_round() == []
    smtp.data_reply = "250 OK"
    upload(project, tombstone("b_bug"))
    assert next_round()[0].titles == ["a_bug", "b_bug"]


def test_a_mail_that_is_sent_again_keeps_its_message_id(project, next_round):
    upload(project, tombstone("decode"))
    (first,) = next_round()
    requeue(Digest.objects.all())  # as if its worker had died before recording it
    (second,) = next_round()
    assert first.message["Message-ID"] == second.message["Message-ID"]


def test_only_the_latest_mails_are_remembered(subscription, smtp):
    for _ in range(scheduling.HISTORY + 3):
        scheduling.queue_test(subscription)
        sending.send_pending()
    assert Digest.objects.count() == scheduling.HISTORY + 1


@pytest.mark.django_db(transaction=True)
def test_racing_schedulers_and_workers_announce_each_signature_once(project, smtp):
    for number in range(4):
        Subscription.objects.create(project=project, email=f"person{number}@example.com")
    together = threading.Barrier(3)

    def scheduler_and_worker():
        try:
            for step in (scheduling.schedule_due, sending.send_pending):
                together.wait(30)
                step()
        finally:
            connection.close()

    names = ["a_bug", "b_bug", "c_bug"]
    with ThreadPoolExecutor(together.parties) as pool:
        for name in names:
            upload(project, tombstone(name))
            Subscription.objects.update(next_at=timezone.now())
            for run in [pool.submit(scheduler_and_worker) for _ in range(together.parties)]:
                run.result()

    told = sorted((mail.recipients[0], *mail.titles) for mail in smtp.take())
    assert told == [(row.email, name) for row in Subscription.objects.all() for name in names]

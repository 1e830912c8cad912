from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from crashboard.digests.models import Subscription
from ingest.models import Project
from tests.support.crashes import tombstone, upload


def run(*arguments):
    output = StringIO()
    call_command(*arguments, stdout=output)
    return output.getvalue()


def test_subscribe_means_the_default_project_and_needs_no_account(db):
    Project.objects.get_or_create(slug="default", defaults={"name": "Default"})
    said = run("subscribe", "Team@Example.com")
    assert (
        said
        == "team@example.com will hear every day at 08:00 (UTC) of what is new in default from now on.\n"
    )
    assert Subscription.objects.get().user is None


def test_an_accounts_address_gets_its_time_zone(project, member):
    member.timezone = "Asia/Tokyo"
    member.save()
    run("subscribe", member.email, "--project", "app", "--every", "hourly")
    subscription = Subscription.objects.get()
    assert (subscription.user, subscription.timezone, subscription.every) == (
        member,
        "Asia/Tokyo",
        "hourly",
    )


def test_subscribing_again_changes_the_schedule_and_keeps_the_news(
    project, subscription, next_round
):
    upload(project, tombstone("decode"))
    said = run(
        "subscribe",
        "team@example.com",
        "--project=app",
        "--every=weekly",
        "--day=Friday",
        "--hour=0",
        "--timezone=Europe/Berlin",
    )
    assert "every Friday at 00:00 (Europe/Berlin)" in said
    subscription.refresh_from_db()
    assert f"{subscription.next_at.astimezone(subscription.zone):%A %H:%M}" == "Friday 00:00"
    assert next_round()[0].titles == ["decode"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nobody", "--project=app"], "email 'nobody': Enter a valid email address"),
        (["a@example.com\nBcc: b@example.com", "--project=app"], "Enter a valid email address"),
        (["a@example.com", "--project=nope"], "There is no project 'nope'"),
        (["a@example.com", "--project=app", "--timezone=Mars"], "not a time zone name"),
        (["a@example.com", "--project=app", "--hour=24"], "hour 24"),
        (["a@example.com", "--project=app", "--day=friday"], "--every weekly"),
    ],
)
def test_subscribe_names_what_is_wrong(project, arguments, message):
    with pytest.raises(CommandError, match=message):
        run("subscribe", *arguments)
    assert not Subscription.objects.exists()


def test_digest_keeps_to_the_schedule_unless_told_now(project, subscription, smtp):
    upload(project, tombstone("a_bug"))
    assert run("digest") == "Nothing to send.\n"
    assert run("digest", "--now") == "Sent to team@example.com about app: 1 new signature.\n"
    assert run("digest", "--now") == "Nothing to send.\n"

    upload(project, tombstone("b_bug"))
    Subscription.objects.update(next_at=timezone.now())
    run("digest")
    assert [mail.titles for mail in smtp.take()] == [["a_bug"], ["b_bug"]]


def test_digest_fails_aloud_in_an_outage_and_catches_up_afterwards(project, subscription, smtp):
    smtp.stop()
    upload(project, tombstone("a_bug"))
    with pytest.raises(CommandError, match=r"team@example.com: Could not connect"):
        run("digest", "--now")

    smtp.start()
    upload(project, tombstone("b_bug"))
    run("digest", "--now")
    assert [mail.titles for mail in smtp.take()] == [["a_bug"], ["b_bug"]]


def test_digest_finishes_a_regroup_first(project, subscription, smtp):
    upload(project, tombstone("wrapper", "the_bug"))
    Project.objects.update(skip_patterns="wrapper")
    run("digest", "--now")
    assert smtp.take()[0].titles == ["the_bug"]


def test_digest_says_where_mail_goes_without_smtp(project, subscription, settings):
    upload(project, tombstone("decode"))
    assert str(settings.EMAIL_FILE_PATH) in run("digest", "--now")

from io import StringIO

import pytest
from django.core.management import call_command

from crashboard.accounts import roles
from crashboard.accounts.models import User
from crashboard.digests import scheduling
from crashboard.digests.models import Subscription
from tests.support.crashes import crash, tombstone

FIELDS = {
    "email": "member@example.com",
    "every": "daily",
    "weekday": 0,
    "hour": 8,
    "timezone": "UTC",
}


@pytest.fixture
def client(signed_in, admin):
    return signed_in(admin)


def test_an_address_that_an_admin_subscribed_pauses_with_its_account(
    client, project, member, next_round
):
    client.post("/projects/app/digests/new/", FIELDS)
    User.objects.filter(pk=member.pk).update(email="moved@example.com")
    roles.set_active(member, False)
    crash(project, tombstone("decode"))
    assert next_round() == []
    assert "Paused: account deactivated" in client.get("/projects/app/digests/").text

    roles.set_active(member, True)
    assert next_round()[0].titles == ["decode"]


def test_a_subscription_that_is_older_than_the_account_pauses_too(
    admin, project, subscription, next_round
):
    roles.set_active(User.objects.create_user("late", "Team@example.com"), False)
    crash(project, tombstone("decode"))
    assert next_round() == []

    User.objects.create_user("colleague", "team@example.com")
    assert next_round()[0].titles == ["decode"]


def test_a_digest_that_was_waiting_is_not_sent(admin, subscription, next_round):
    scheduling.queue_test(subscription)
    roles.set_active(User.objects.create_user("late", subscription.email), False)
    assert next_round() == []


def test_subscribing_a_deactivated_accounts_address_says_that_it_is_paused(client, project, member):
    roles.set_active(member, False)
    page = client.post("/projects/app/digests/new/", FIELDS, follow=True).text
    assert "paused while its account is deactivated" in page
    assert "Send a test mail" not in page
    test_url = f"/projects/app/digests/{Subscription.objects.get().pk}/test/"
    assert "No mail was sent" in client.post(test_url, follow=True).text

    call_command("subscribe", member.email, project="app", stdout=(printed := StringIO()))
    assert "paused" in printed.getvalue()

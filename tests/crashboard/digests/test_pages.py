import pytest
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from crashboard.digests import scheduling, sending
from crashboard.digests.forms import SubscriptionForm
from crashboard.digests.models import Digest, Subscription
from tests.support.crashes import tombstone, upload

SETTINGS = "/projects/app/digests/"
FIELDS = {"email": "me@example.com", "every": "daily", "weekday": 0, "hour": 8, "timezone": "UTC"}


@pytest.fixture
def own(project, viewer):
    return Subscription.objects.create(project=project, user=viewer, email="me@example.com")


def test_any_role_subscribes_itself(project, viewer, signed_in):
    viewer.timezone = "Asia/Tokyo"
    viewer.save()
    client = signed_in(viewer)
    initial = client.get(SETTINGS).context["form"].initial
    assert (initial["email"], initial["timezone"]) == (viewer.email, "Asia/Tokyo")
    assert not Subscription.objects.exists()

    page = client.post(SETTINGS, FIELDS | initial | {"hour": 17}, follow=True)
    assert "17:00 JST" in page.text
    assert Subscription.objects.get().user == viewer


@pytest.mark.parametrize("role", ["viewer", "member"])
@pytest.mark.parametrize("account_address", ["mine@example.com", ""])
def test_only_admins_subscribe_a_strangers_address(
    project, viewer, signed_in, role, account_address
):
    viewer.role, viewer.email = role, account_address
    viewer.save()
    client = signed_in(viewer)
    client.post("/account/", {"form": "profile", "email": FIELDS["email"], "timezone": "UTC"})
    assert "only to your own address" in client.post(SETTINGS, FIELDS).text
    assert not Subscription.objects.exists()


def test_a_subscription_cannot_be_turned_to_a_stranger(own, signed_in):
    for route in (SETTINGS, f"{SETTINGS}{own.pk}/"):
        signed_in(own.user).post(route, FIELDS | {"email": "stranger@example.com"})
    signed_in(own.user).post(SETTINGS, FIELDS | {"hour": 9})
    assert Subscription.objects.values_list("email", "hour").get() == ("me@example.com", 9)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"email": "TEAM@example.com"}, "already gets"),
        ({"email": "nobody"}, "valid email address"),
        ({"timezone": "../etc"}, "not a time zone name"),
        ({"hour": 24}, "valid choice"),
        ({"weekday": 7}, "valid choice"),
    ],
)
def test_bad_settings_are_explained_and_not_saved(
    own, subscription, admin, signed_in, change, message
):
    assert message in signed_in(admin).post(f"{SETTINGS}{own.pk}/", FIELDS | change).text
    assert Subscription.objects.filter(**FIELDS).get() == own


def test_saving_keeps_a_watermark_that_moved_meanwhile(project, own, next_round):
    form = SubscriptionForm(FIELDS | {"every": "hourly"}, instance=own)
    upload(project, tombstone("decode"))
    assert len(next_round()) == 1
    assert form.is_valid()
    form.save()
    assert next_round() == []


def test_a_corrected_address_gets_what_waited_and_a_new_link(
    project, own, smtp, next_round, signed_in
):
    smtp.refusals["me@example.com"] = "450 Unknown domain"
    upload(project, tombstone("decode"))
    next_round()
    signed_in(own.user).post(SETTINGS, FIELDS | {"email": own.user.email})
    sending.send_pending()
    (mail,) = smtp.take()
    assert (mail.recipients, mail.titles) == ([own.user.email], ["decode"])
    assert own.token not in mail.text


@pytest.mark.parametrize(
    ("method", "route"),
    [
        ("get", "digest-settings"),
        ("post", "digest-settings"),
        ("get", "digest-preview"),
        ("get", "digest-deliveries"),
        ("post", "digest-test"),
        ("post", "digest-remove"),
    ],
)
def test_only_admins_reach_other_peoples_subscriptions(
    own, member, admin, other_project, signed_in, method, route
):
    def status(client, slug="app"):
        return getattr(client, method)(reverse(route, args=[slug, own.pk]), FIELDS).status_code

    assert status(signed_in(member)) == 403
    assert status(signed_in(admin), "other") == 404
    assert status(signed_in(admin)) in {200, 302}


def test_only_admins_see_and_add_other_addresses(project, member, admin, signed_in):
    assert signed_in(member).post(f"{SETTINGS}new/", FIELDS).status_code == 403
    signed_in(admin).post(f"{SETTINGS}new/", FIELDS)
    assert Subscription.objects.get().user is None
    assert "me@example.com" in signed_in(admin).get(SETTINGS).text
    assert "me@example.com" not in signed_in(member).get(SETTINGS).text


def test_the_page_says_when_mail_is_not_set_up(project, viewer, admin, settings, signed_in):
    assert "Mail is not set up" in signed_in(viewer).get(SETTINGS).text
    assert str(settings.EMAIL_FILE_PATH) not in signed_in(viewer).get(SETTINGS).text
    assert str(settings.EMAIL_FILE_PATH) in signed_in(admin).get(SETTINGS).text


def test_the_page_shows_the_last_error_until_mail_goes_out(
    project, own, admin, smtp, next_round, signed_in
):
    def pages():
        return [signed_in(user).get(SETTINGS).text for user in (own.user, admin)]

    smtp.refusals["me@example.com"] = "550 No such <user>"
    upload(project, tombstone("decode"))
    next_round()
    assert all("550 No such &lt;user&gt;" in page and "not set up" not in page for page in pages())
    smtp.refusals.clear()
    next_round()
    assert not any("550 No such" in page for page in pages())


def test_the_preview_has_a_policy_of_its_own_and_announces_nothing(
    project, own, next_round, signed_in
):
    upload(project, tombstone("decode"))
    client = signed_in(own.user)
    preview = client.get(f"{SETTINGS}preview/")
    assert "1 new signature" in preview.text
    assert preview["Content-Security-Policy"].startswith(
        "default-src 'none'; style-src 'unsafe-inline';"
    )
    assert preview["X-Frame-Options"] == "SAMEORIGIN"
    assert "* decode" in client.get(f"{SETTINGS}preview/?as=text").text
    assert "unsafe-inline" not in client.get(SETTINGS)["Content-Security-Policy"]
    assert next_round()[0].titles == ["decode"]


def test_without_news_the_preview_shows_the_latest_signatures(project, viewer, signed_in):
    assert "no crashes to show yet" in signed_in(viewer).get(f"{SETTINGS}preview/").text
    upload(project, tombstone("decode"))
    preview = signed_in(viewer).get(f"{SETTINGS}preview/").text
    assert "Latest signatures" in preview
    assert "decode" in preview


def test_a_test_mail_is_sent_once_and_announces_nothing(project, own, smtp, next_round, signed_in):
    upload(project, tombstone("decode"))
    for _ in range(2):
        signed_in(own.user).post(f"{SETTINGS}{own.pk}/test/")
    sending.send_pending()
    assert [mail.subject for mail in smtp.take()] == [
        "[Example App] Test mail: 1 new signature: decode"
    ]
    assert next_round()[0].subject == "[Example App] 1 new signature: decode"


@pytest.mark.parametrize(
    "request_body",
    [
        {"data": {"List-Unsubscribe": "One-Click"}},
        {"data": "List-Unsubscribe=One-Click", "content_type": "application/x-www-form-urlencoded"},
    ],
)
def test_one_click_unsubscribes_without_cookies_or_a_redirect(
    project, subscription, own, request_body
):
    upload(project, tombstone("decode"))
    Subscription.objects.update(next_at=timezone.now())
    scheduling.schedule_due()
    response = Client(enforce_csrf_checks=True).post(
        f"/unsubscribe/{subscription.token}/", **request_body
    )
    assert response.status_code == 200
    assert list(Subscription.objects.all()) == [own]
    assert Digest.objects.get().subscription == own


def test_a_link_scanner_or_a_wrong_token_unsubscribes_nobody(subscription, client):
    assert "Unsubscribe?" in client.get(f"/unsubscribe/{subscription.token}/").text
    wrong = client.post("/unsubscribe/not-a-token/")
    assert (wrong.status_code, "no longer in use" in wrong.text) == (404, True)
    assert Subscription.objects.exists()


@pytest.mark.parametrize(
    ("subscribed", "shown"), [(False, "Not subscribed"), (True, "Unsubscribe?")]
)
def test_the_previews_unsubscribe_link_leads_somewhere(
    signed_in, viewer, project, subscribed, shown
):
    if subscribed:
        Subscription.objects.create(project=project, user=viewer, email=viewer.email)
    client = signed_in(viewer)
    text = client.get("/projects/app/digests/preview/?as=text").text
    link = text.rpartition("Unsubscribe: ")[2].strip()
    assert f'href="{link}"' in client.get("/projects/app/digests/preview/").text
    assert shown in client.get(link).text


def test_an_account_without_an_address_is_offered_no_form(signed_in, viewer, project):
    viewer.email = ""
    viewer.save()
    page = signed_in(viewer).get("/projects/app/digests/").text
    assert "Ask an admin to add one" in page
    assert 'id="subscription"' not in page

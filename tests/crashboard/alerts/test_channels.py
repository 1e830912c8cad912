"""Setting channels up, on their page and through the API."""

from datetime import timedelta
from uuid import uuid4

import pytest
from standardwebhooks import Webhook

from crashboard.alerts.announce import tell
from crashboard.alerts.models import Channel
from tests.support.alerts import announce_issues, send
from tests.support.receiver import SECRET_PATH, Answer

PAGE, ROUTE = "/projects/app/alerts/", "/api/v1/projects/app/channels/"
JSON = "application/json"


@pytest.fixture
def api(project, with_token):
    return with_token("admin")


@pytest.fixture
def browser(project, admin, signed_in):
    return signed_in(admin)


def test_the_api_gives_a_webhooks_secret_once_and_its_url_never(api, receiver):
    created = api.post(ROUTE, {"type": "webhook", "url": receiver.url}, JSON)
    assert created.status_code == 201
    assert created.json()["events"] == ["new", "regressed", "spike", "release_worse"]
    secret, own = created.json()["secret"], f"/api/v1/channels/{created.json()['id']}/"

    tested = api.post(f"{own}test/")
    send()
    (request,) = receiver.requests
    assert Webhook(secret).verify(request.body, request.headers)["data"] == {"project": "app"}
    changed = api.patch(own, {"events": ["spike"]}, JSON)
    assert changed.json()["events"] == ["spike"]
    assert [result["status"] for result in changed.json()["last_results"]] == ["processed"]
    assert Channel.objects.get().url == receiver.url

    later = "".join(each.text for each in (tested, changed, api.get(own), api.get(ROUTE)))
    assert secret not in later
    assert SECRET_PATH not in later + created.text
    assert api.delete(own).status_code == 204
    assert api.get(ROUTE).json()["results"] == []


def test_a_wrong_choice_is_answered_with_the_right_ones(api):
    answer = api.post(ROUTE, {"type": "Slack", "events": ["new", "issue.spike"]}, JSON)

    assert answer.json()["detail"] == (
        'events: "issue.spike" is not a valid choice. '
        "Give one of new, regressed, spike, release_worse. "
        'type: "Slack" is not a valid choice. '
        "Give one of slack, discord, teams, mattermost, mail, webhook."
    )


def test_only_a_webhook_has_a_secret(api):
    created = api.post(ROUTE, {"type": "mail", "email": "team@example.com"}, JSON).json()
    assert (created["email"], created["secret"]) == ("team@example.com", None)


@pytest.mark.parametrize(
    ("fields", "complaint"),
    [
        ({"url": f"ftp://chat.test{SECRET_PATH}"}, "url: Enter the whole URL"),
        ({"url": f"chat.test{SECRET_PATH}"}, "url: Enter the whole URL"),
        ({"url": f"http://[{SECRET_PATH}"}, "url: Enter the whole URL"),
        ({"url": f"http://chat.test:99999{SECRET_PATH}"}, "url: Enter the whole URL"),
        ({"url": f"http://chat.test{SECRET_PATH}\r\nX: y"}, "url: Percent-encode"),
        ({"url": f"http://chat.test{SECRET_PATH}\0"}, "url: Null characters"),
        ({"url": f"http://127.0.0.1{SECRET_PATH}"}, "CRASHBOARD_WEBHOOK_NETWORKS"),
        ({"url": f"http://[::ffff:127.0.0.1]{SECRET_PATH}"}, "CRASHBOARD_WEBHOOK_NETWORKS"),
        ({"url": ""}, "url: This field"),
        ({"type": "mail"}, "email: This field is required"),
        ({"type": "mail", "email": "team"}, "email: Enter a valid email"),
        ({"type": "pager"}, "type: "),
        ({"events": []}, "events: Choose at least one"),
        ({"events": ["assigned"]}, "assigned"),
        ({"name": "x" * 101}, "name: "),
    ],
)
def test_bad_input_is_explained_without_the_url(api, browser, fields, complaint):
    values = {"type": "slack", "url": f"https://chat.test{SECRET_PATH}", "events": ["new"]} | fields
    response, page = api.post(ROUTE, values, JSON), browser.post(PAGE, values)
    assert response.status_code == 400
    assert complaint in response.json()["detail"]
    assert "errorlist" in page.text
    assert SECRET_PATH not in response.text + page.text
    assert not Channel.objects.exists()


def test_the_page_shows_a_secret_once_also_when_it_is_reloaded(browser, receiver):
    form = {"type": "webhook", "url": receiver.url, "events": ["new"], "form_id": uuid4()}
    first, again = browser.post(PAGE, form), browser.post(PAGE, form, follow=True)
    channel = Channel.objects.get()
    assert channel.secret in first.text
    assert "no-store" in first["Cache-Control"]
    later = again.text + browser.get(f"{PAGE}{channel.pk}/").text
    assert channel.secret not in later
    assert SECRET_PATH not in first.text + later


def test_editing_keeps_the_url_and_the_type(browser, channel):
    browser.post(f"{PAGE}{channel.pk}/", {"name": "Ops", "events": ["spike"], "type": "slack"})
    saved = Channel.objects.get()
    assert (saved.name, saved.events, saved.type) == ("Ops", ["spike"], "webhook")
    assert (saved.url, saved.secret) == (channel.url, channel.secret)


def test_a_new_url_gets_what_was_waiting(project, browser, channel, receiver):
    receiver.answers.append(Answer(503, {"Retry-After": "9000"}))
    announce_issues(project)
    send()
    page = browser.get(PAGE).text
    assert "The receiver answered 503 Service Unavailable. Tried 1 time." in page
    assert "asked for a pause" in page

    browser.post(f"{PAGE}{channel.pk}/", {"url": f"{receiver.url}2", "events": ["new"]})
    send(after=timedelta())
    assert [request.path for request in receiver.requests] == [SECRET_PATH, f"{SECRET_PATH}2"]


def test_a_persons_mail_is_no_channel_to_set_up(project, member, api, browser):
    tell(project, member, [])
    pk = Channel.objects.get().pk
    assert api.get(ROUTE).json()["results"] == []
    assert api.delete(f"/api/v1/channels/{pk}/").status_code == 404
    assert browser.get(f"{PAGE}{pk}/").status_code == 404


def test_results_keep_refreshing_if_a_test_leaves_while_they_are_read(
    browser, channel, monkeypatch
):
    read = Channel.last_results.fget

    def read_and_then_finish(channel):
        results = read(channel)
        channel.deliveries.update(status="processed")
        return results

    monkeypatch.setattr(Channel, "last_results", property(read_and_then_finish))

    fragment = browser.post(f"{PAGE}{channel.pk}/test/", headers={"HX-Request": "true"}).text

    assert "Sending" in fragment
    assert "hx-get" in fragment

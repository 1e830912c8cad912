"""Alert channels from the settings page to a receiver, through the real worker."""

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.support.crashes import tombstone
from tests.support.receiver import SECRET_PATH, Answer, Receiver
from tests.support.servers import Server, eventually


@pytest.fixture(scope="module")
def server(tmp_path_factory, new_database):
    data = tmp_path_factory.mktemp("alerts") / "data"
    with Server(data, CRASHBOARD_WEBHOOK_NETWORKS="127.0.0.0/8", **new_database()) as running:
        yield running


@pytest.fixture
def receiver():
    with Receiver() as running:
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_add_a_webhook_test_it_and_outlast_an_outage(page, server, site, receiver):
    page.goto(f"{site.url}digests/")
    page.get_by_role("link", name="Alerts").click()
    page.get_by_label("Type").select_option("Webhook")
    page.get_by_label("URL").fill(receiver.url)
    press(page, "Add channel")
    webhook = Webhook(page.locator("#new-secret pre").inner_text())

    results = page.get_by_role("list", name="Last results")
    receiver.answers.append(Answer(404, body=SECRET_PATH.encode()))
    press(page, "Send a test")
    expect(results).to_contain_text("The receiver answered 404 Not Found.")
    press(page, "Send a test")
    expect(results.get_by_text("Sent", exact=True)).to_have_count(1)

    receiver.take()
    receiver.answers.append(Answer(503))
    site.upload(tombstone("decode_frame", at=None))
    eventually(lambda: receiver.requests)
    page.goto(f"{site.url}alerts/")
    expect(results.get_by_text("Sent", exact=True)).to_have_count(2)
    failed, repeated = receiver.requests
    assert (failed.id, failed.body) == (repeated.id, repeated.body)
    event = webhook.verify(repeated.body, repeated.headers)
    assert (event["type"], event["data"]["issue"]["id"]) == ("issue.new", site.issues()[0]["id"])
    assert SECRET_PATH not in page.content() + server.serve.output


def test_add_change_and_remove_a_mail_channel(page, site):
    page.goto(f"{site.url}alerts/")
    expect(page.get_by_label("Address")).to_be_hidden()
    page.get_by_label("Type").select_option("Mail")
    expect(page.get_by_label("URL")).to_be_hidden()
    press(page, "Add channel")
    expect(page.get_by_text("This field is required.")).to_be_visible()
    page.get_by_label("Address").fill("team@example.com")
    press(page, "Add channel")

    card = page.get_by_role("region", name="team@example.com")
    press(page, "Send a test")
    expect(card).to_contain_text("Written to a file")
    card.get_by_role("link", name="Edit").click()
    page.get_by_label("New issue").uncheck()
    press(page, "Save")
    expect(card.get_by_text("Regression · Spike · Worse release", exact=True)).to_be_visible()

    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Remove")
    expect(page.get_by_text("No channels yet")).to_be_visible()

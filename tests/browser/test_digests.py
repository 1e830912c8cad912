"""Digests from the settings page to the inbox, through the real scheduler, worker and SMTP."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.crashes import tombstone
from tests.support.mail_server import MailServer
from tests.support.servers import Installation, Server, eventually

MAKE_DUE = (
    "from django.utils.timezone import now; from crashboard.digests.models import Subscription; "
    "Subscription.objects.update(next_at=now())"
)


@pytest.fixture(scope="module")
def smtp():
    mail_server = MailServer()
    mail_server.start()
    yield mail_server
    mail_server.close()


@pytest.fixture(scope="module")
def server(smtp, tmp_path_factory, new_database):
    data = tmp_path_factory.mktemp("digests") / "data"
    with Server(data, EMAIL_URL=f"smtp://127.0.0.1:{smtp.port}", **new_database()) as running:
        yield running


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_subscribe_outlast_an_outage_and_unsubscribe(page, server, site, smtp):
    page.goto(f"{site.url}digests/")
    page.get_by_label("Address").fill("ada@example.com")
    expect(page.get_by_label("Day", exact=True)).to_be_hidden()
    page.get_by_label("How often").select_option("weekly")
    page.get_by_label("Day", exact=True).select_option("Friday")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    press(page, "Subscribe")
    expect(page.get_by_text(re.compile(r"Next: Fri .* 08:00 JST"))).to_be_visible()

    site.upload(tombstone("decode_frame"))
    page.reload()
    heading = page.frame_locator("iframe").get_by_role("heading", name="1 new signature")
    expect(heading).to_have_css("font-size", "21px")

    smtp.stop()
    server.python(MAKE_DUE)
    eventually(lambda: "Connection refused" in page.request.get(page.url).text())
    page.reload()
    expect(page.get_by_role("alert")).to_contain_text("Nothing is lost")
    smtp.start()
    expect(page.locator("#deliveries .badge")).to_have_text("Sent")
    expect(page.get_by_role("alert")).to_have_count(0)
    (mail,) = smtp.take()
    assert (mail.recipients, mail.titles) == (["ada@example.com"], ["decode_frame"])

    page.context.clear_cookies()
    page.goto(mail.message["List-Unsubscribe"].strip("<>"))
    press(page, "Unsubscribe")
    expect(page.get_by_role("heading")).to_have_text("Unsubscribed")


def test_a_shell_without_the_mail_settings_leaves_sending_to_the_server(server, site, smtp):
    server.run("subscribe", "shell@example.com", "--project", site.slug)
    site.upload(tombstone("decode_frame"))
    shell = Installation(server.data, DATABASE_URL=server.env.get("DATABASE_URL", ""))
    output = shell.run("digest", "--now")
    assert output == f"Sent to shell@example.com about {site.slug}: 1 new signature."
    assert [mail.recipients for mail in smtp.take()] == [["shell@example.com"]]
    assert not list(server.data.glob("mail/*"))


def test_an_admin_adds_tests_and_removes_an_address(page, site, smtp):
    smtp.refusals["tema@example.com"] = "550 No such user"
    page.goto(f"{site.url}digests/")
    page.get_by_role("link", name="Add an address").click()
    page.get_by_label("Address").fill("tema@example.com")
    press(page, "Subscribe")
    press(page, "Send a test mail")
    expect(page.get_by_role("alert")).to_contain_text("550 No such user")

    page.goto(f"{site.url}digests/")
    expect(page.locator("#others")).to_contain_text("550 No such user")
    page.get_by_role("link", name="tema@example.com").click()
    page.get_by_label("Address").fill("team@example.com")
    press(page, "Save")
    press(page, "Send a test mail")
    expect(page.locator("#deliveries .badge")).to_have_text(["Sent", "Refused"])
    assert [mail.recipients for mail in smtp.take()] == [["team@example.com"]]

    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Unsubscribe")
    expect(page.locator("#others")).to_contain_text("Nobody else yet")

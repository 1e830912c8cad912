"""A new installation's first day, through the real server, worker and scheduler."""

import email
import email.policy
import re

import pytest
from playwright.sync_api import expect

from tests.support.crashes import backtrace
from tests.support.servers import Server, eventually

AN_HOUR_PASSES = "from django.utils.timezone import now; Subscription.objects.update(next_at=now())"


@pytest.fixture
def page(page_after_sign_in):
    return page_after_sign_in


@pytest.fixture
def server(tmp_path, new_database):
    with Server(tmp_path / "data", migrates=True, **new_database()) as running:
        yield running


def test_sign_in_paste_see_the_chart_and_find_the_digest(page, server):
    server.run("subscribe", "team@example.com", "--every", "hourly")
    for version, slide in (("26.4", 0), ("26.5", 0x4000)):
        page.goto("/projects/default/paste/")
        report = backtrace("xnn_run_operator", "Model.predict()", slide=slide)
        page.get_by_label("Crash report").fill(report)
        page.get_by_label("OS version").fill(version)
        page.get_by_role("button", name="Save to").click()
        page.wait_for_url(re.compile(r"/issues/\d+/"))

    expect(page.get_by_role("heading", level=1)).to_contain_text("xnn_run_operator")
    expect(page.get_by_role("group", name=re.compile("^Crashes per day"))).to_be_visible()
    expect(page.locator(".legend li")).to_contain_text(["iOS 26.4", "iOS 26.5"])
    report = page.locator('a[href^="https://github.com/google/XNNPACK/issues/new?"]').first
    expect(report).to_have_attribute("href", re.compile("title=.*xnn_run_operator"))

    server.python(AN_HOUR_PASSES)
    (path,) = eventually(lambda: list(server.data.glob("mail/*.eml")))
    mail = email.message_from_bytes(path.read_bytes(), policy=email.policy.default)
    assert (mail["To"], "xnn_run_operator" in mail["Subject"]) == ("team@example.com", True)
    assert page.url in mail.get_body(["plain"]).get_content()
    assert page.url in mail.get_body(["html"]).get_content()

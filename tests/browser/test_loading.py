"""A request that fails leaves no notice waiting for ever."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.crashes import tombstone


@pytest.fixture(autouse=True)
def _failures_are_expected(console_errors):
    yield
    console_errors[:] = [
        line for line in console_errors if not re.search("htmx|[Ss]tatus|net::", line)
    ]


def answer(status, text):
    return lambda route: route.fulfill(status=status, body=text, content_type="text/plain")


def test_finding_the_issue_says_what_failed_and_recovers_by_itself(page, site):
    page.goto(f"{site.url}paste/")
    page.route("**/paste/progress/**", lambda route: route.abort())
    page.get_by_label("Crash report").fill(tombstone("decode"))
    page.get_by_role("button", name="Save to").click()
    expect(page.get_by_role("alert")).to_contain_text("Saved, but its issue could not be looked up")
    expect(page.get_by_role("alert")).to_contain_text("could not be reached")
    expect(page.get_by_text("Finding its issue")).to_be_hidden()
    page.unroute("**/paste/progress/**")
    page.wait_for_url(re.compile(r"/issues/\d+/"))


def test_reading_the_upload_can_be_tried_again(page, site):
    (crash,) = site.upload(tombstone("decode"))["crashes"]
    page.goto(f"/crashes/{crash['id']}/")
    page.route("**/threads/", answer(404, "It is gone."))
    page.get_by_text("Registers and other threads").click()
    expect(page.get_by_role("alert")).to_contain_text("It is gone.")
    expect(page.get_by_text("Reading the upload")).to_be_hidden()
    page.unroute("**/threads/")
    page.get_by_role("button", name="Try again").click()
    expect(page.get_by_text("The report lists no")).to_be_visible()
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_page_that_polls_shows_one_failure_and_carries_on(page, site):
    upload = site.upload(tombstone("decode"))
    address = f"/uploads/{upload['id']}/"
    polling = f'<div id="live" hx-get="{address}" hx-trigger="every 50ms" hx-select="#live" hx-swap="outerHTML"'
    answers = [answer(503, "Busy.")] * 2

    def as_if_pending(route):
        if route.request.is_navigation_request():
            response = route.fetch()
            route.fulfill(
                response=response, body=response.text().replace('<div id="live"', polling)
            )
        elif answers:
            answers.pop()(route)
        else:
            route.continue_()

    page.route(f"**{address}", as_if_pending)
    page.goto(address)
    expect(page.get_by_role("alert")).to_contain_text("Busy. The page keeps trying.")
    expect(page.locator("#toasts")).to_be_empty()
    expect(page.get_by_role("alert")).to_have_count(0)
    assert not answers


def test_a_failed_preview_gives_way_to_its_reason(page, site):
    page.goto(f"{site.url}paste/")
    preview = page.get_by_label("Preview")
    page.get_by_label("Crash report").fill(tombstone("decode"))
    expect(preview.get_by_role("heading")).to_have_text("decode")
    page.route("**/paste/preview/", answer(503, "Busy."))
    page.get_by_label("Crash report").fill(tombstone("render"))
    expect(preview).to_have_text(re.compile(r"^\s*The preview failed. Busy.\s*Try again\s*$"))
    page.unroute("**/paste/preview/")
    preview.get_by_role("button", name="Try again").click()
    expect(preview.get_by_role("heading")).to_have_text("render")

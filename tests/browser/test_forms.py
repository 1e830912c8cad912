"""What holds for every form: it is sent once, and its errors are in sight."""

import pytest
from playwright.sync_api import expect

from tests.browser.triaging import PHONE, comments, posts_held_back, press, send, settled
from tests.support.crashes import backtrace, tombstone

#: Counts the submissions that are let through, and keeps the page from leaving as a slow server would.
COUNT_SUBMISSIONS = """() => {
  window.submissions = 0;
  addEventListener("submit", (event) => {
    submissions += 1;
    event.preventDefault();
  });
}"""


@pytest.fixture
def issue(site):
    return send(site, tombstone(*(f"step{n}" for n in range(30))))


def second_click(page):
    """Finish a double click, wherever the pointer is."""
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)


def test_a_plain_form_is_sent_once_while_the_server_is_slow(page, site, issue):
    for url, field, text, button in (
        (f"/issues/{issue}/upstream/", "Link or FB number", "FB1234567", "Record the report"),
        ("/tokens/", "Name", "Nightly", "Create token"),
        (f"{site.url}settings/", "Name", "Renamed", "Save settings"),
    ):
        page.goto(url)
        page.evaluate(COUNT_SUBMISSIONS)
        page.get_by_label(field, exact=True).fill(text)
        page.get_by_role("button", name=button).dblclick()
        press(page, button)
        page.get_by_label(field, exact=True).press("Enter")
        assert page.evaluate("submissions") == 1, url


def test_a_form_whose_sending_was_stopped_can_be_sent_again(page, site):
    page.goto(f"{site.url}settings/")
    page.route("**/settings/", lambda route: None, times=1)
    with page.expect_request("**/settings/"):
        page.evaluate(
            "document.querySelector('#main form').requestSubmit(); setTimeout(() => stop(), 200)"
        )
    expect(page.locator("form[aria-busy]")).to_have_count(0)
    page.unroute_all()
    press(page, "Save settings")
    expect(page.get_by_text("The settings are saved.")).to_be_visible()


def test_a_comment_is_recorded_once(page, site, issue):
    page.goto(f"/issues/{issue}/")
    page.get_by_label("Comment").fill("Once.")
    with posts_held_back(page):
        page.get_by_role("button", name="Comment").dblclick()
        page.get_by_label("Comment").press("Control+Enter")
    expect(page.locator("#history blockquote")).to_have_count(1)
    settled(page)
    assert comments(site, issue) == ["Once."]


def test_a_second_click_does_not_press_the_button_that_took_the_place(page, site, issue):
    page.goto(f"/issues/{issue}/")
    press(page, "Ignore")
    page.get_by_role("button", name="Reopen").hover()
    second_click(page)
    settled(page)
    assert site.issues()[0]["status"] == "ignored"
    press(page, "Reopen")
    expect(page.get_by_role("button", name="Ignore")).to_be_visible()


def test_the_error_of_a_field_is_in_sight_on_a_phone(page, site, issue):
    page.set_viewport_size(PHONE)
    page.goto(f"/issues/{issue}/upstream/")
    page.get_by_label("Link or FB number").fill("soon")
    press(page, "Record the report")
    expect(page.locator(".errorlist")).to_be_in_viewport(ratio=1)

    page.goto("/tokens/")
    page.get_by_label("Name").fill("Nightly")
    page.get_by_label("(upload)").uncheck()
    press(page, "Create token")
    expect(page.locator(".errorlist")).to_be_in_viewport(ratio=1)

    page.goto("/account/")
    page.get_by_label("Current password").fill("not the password")
    page.get_by_label("New password", exact=True).fill("a long enough phrase")
    page.get_by_label("New password again").fill("a long enough phrase")
    page.set_viewport_size(PHONE | {"height": 300})
    press(page, "Change password")
    expect(page.locator(".errorlist")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Current password")).to_be_focused()


def test_the_error_of_a_form_that_answers_in_place_is_in_sight(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}paste/")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#outcome [role=alert]")).to_be_in_viewport(ratio=1)


def test_messages_come_to_a_user_who_has_scrolled_down(page, site, issue):
    page.set_viewport_size(PHONE)
    page.goto(f"/issues/{issue}/")
    page.get_by_label("Comment").fill("   ")
    press(page, "Comment")
    expect(page.get_by_text("The comment is empty.")).to_be_in_viewport(ratio=1)
    page.get_by_label("Comment").fill("Seen.")
    press(page, "Comment")
    expect(page.get_by_text("Commented on")).to_be_in_viewport(ratio=1)
    expect(page.get_by_text("The comment is empty.")).to_have_count(0)
    expect(page.get_by_label("Comment")).to_be_in_viewport()


def test_an_error_about_a_row_far_down_the_list_is_in_sight(page, site):
    for number in range(8):
        send(site, backtrace(f"crash{number}"))
    page.set_viewport_size(PHONE)
    page.goto(site.url)
    page.keyboard.type("j" * 8 + "m")
    expect(page.get_by_role("alert")).to_contain_text("at least two")
    expect(page.get_by_role("alert")).to_be_in_viewport(ratio=1)


def test_an_error_that_a_poll_brings_is_repeated_in_sight(page, site):
    page.set_viewport_size(PHONE)
    page.goto(f"/issues/{send(site, backtrace('decode'))}/")
    settled(page)
    page.route("**/similar/", lambda route: route.fulfill(body='<p role="alert">It failed.</p>'))
    page.evaluate("htmx.ajax('get', 'similar/', '#history')")
    expect(page.locator("#toasts")).to_have_text("It failed.")
    assert page.evaluate("scrollY") == 0

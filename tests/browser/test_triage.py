"""A morning's triage: the list, an issue, and the OS versions."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.browser.triaging import ago, press, send, settled, shows
from tests.support.crashes import backtrace, tombstone


@pytest.fixture
def issues(site):
    """Three issues, of which `predict` is the latest and `decode` the oldest."""
    site.turn_joining_off()
    send(site, backtrace("predict", "run", "loop"), os_version="26.3", occurred_at=ago(9))
    return {
        "decode": send(site, tombstone("decode", at=""), occurred_at=ago(3)),
        "render": send(
            site,
            backtrace("render", "predict", "run", "loop"),
            os_version="26.4 beta",
            occurred_at=ago(2),
        ),
        "predict": send(
            site, backtrace("predict", "run", "loop"), os_version="26.4 beta", occurred_at=ago(1)
        ),
    }


def test_search_facets_and_the_back_button(page, site, issues):
    page.goto(site.url)
    page.keyboard.press("/")
    page.keyboard.type("predict")
    page.keyboard.press("Enter")
    shows(page, "predict", "render")

    page.locator("#facet-os-version").click()
    page.get_by_role("link", name="iOS 26.3").click()
    shows(page, "predict")
    assert parse_qs(urlsplit(page.url).query) == {"q": ['is:open predict os_version:"iOS 26.3"']}

    page.go_back()
    shows(page, "predict", "render")
    expect(page.get_by_label("Search issues")).to_have_value("is:open predict ")
    page.get_by_role("link", name="New", exact=True).click()
    shows(page, "render", "predict")

    page.get_by_label("Search issues").fill("is:odd")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("is: takes open")


def test_triage_by_keyboard(page, site, issues):
    page.goto(site.url)
    page.keyboard.press("e")
    page.keyboard.type("jje")
    shows(page, "predict", "decode")
    expect(page.get_by_role("link", name="decode")).to_be_focused()

    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("decode")
    page.wait_for_load_state()
    page.keyboard.press("i")
    expect(page.locator(".issue-header")).to_contain_text("Ignored")
    page.go_back()
    shows(page, "predict")

    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keyboard shortcuts")).to_be_visible()
    page.keyboard.press("Escape")
    page.keyboard.type("go")
    expect(page).to_have_url(f"{site.url}os-versions/")


def test_bulk_actions_merge_and_unmerge(page, site, issues):
    page.goto(site.url)
    page.get_by_label("Select all").check()
    expect(page.locator(".bulk")).to_contain_text("3 selected")
    page.locator(".bulk summary").click()
    press(page, "Me")
    expect(page.get_by_title("Assigned to admin")).to_have_count(3)
    settled(page)

    page.keyboard.type("jxjxm")
    shows(page, "predict", "decode")
    page.get_by_role("link", name="predict").click()
    press(page, "Unmerge")
    expect(page.locator("#history")).to_contain_text("Separated")
    expect(page.locator("#similar")).to_contain_text("render")
    press(page, "Merge")
    expect(page.get_by_role("link", name="3 crashes")).to_be_visible()


def test_resolve_in_a_version_comment_and_regress(page, site, issues):
    page.goto(f"/issues/{issues['decode']}/")
    page.keyboard.press("a")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator("#history")).to_contain_text("Assigned to admin")
    settled(page)
    page.get_by_label("Resolve in an app version").click()
    page.get_by_label("Fixed in app version").fill("2.0")
    page.keyboard.press("Enter")
    expect(page.locator(".issue-header")).to_contain_text("Resolved in 2.0")
    settled(page)
    page.keyboard.type("cFixed by <b>locking</b>.")
    page.keyboard.press("Control+Enter")
    expect(page.locator("#history blockquote")).to_have_text("Fixed by <b>locking</b>.")

    send(site, tombstone("decode", at=""), app_version="2.1")
    page.reload()
    expect(page.locator("#history")).to_contain_text("Regressed in app version 2.1")


def test_the_chart_and_the_crashes_behind_it(page, site, issues):
    page.goto(f"/issues/{issues['predict']}/")
    expect(page.locator(".legend span")).to_have_text(["iOS 26.3", "iOS 26.4 beta"])
    segment = page.locator("[data-series='1']")
    colour = segment.evaluate("element => getComputedStyle(element).fill")
    expect(page.locator(".crash-facts .swatch")).to_have_css("background-color", colour)
    segment.hover()
    expect(page.locator(".tooltip .pointed")).to_have_text("iOS 26.4 beta1")

    page.get_by_role("link", name="7d").click()
    expect(page.locator(".legend span")).to_have_text(["iOS 26.4 beta"])
    expect(page.locator("[data-series]")).to_have_css("fill", colour)
    settled(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert f"{ago(1)[:10]},1,1" in download.value.path().read_text()
    page.get_by_role("link", name="Table").click()
    expect(page.locator(".figures tbody tr")).to_have_count(7)

    page.go_back()
    page.wait_for_load_state()
    page.locator("[data-series]").click()
    expect(page.locator(".chip").last).to_have_text("iOS 26.4 beta")
    page.locator(".crashes tbody a").click()
    page.locator("#crash-filter").get_by_role("link", name="Clear").click()
    page.get_by_role("link", name="Older").click()
    expect(page.locator(".crash-facts")).to_contain_text("iOS 26.3")


def test_reading_a_stack(page, site):
    system = [f"000000000000{n}000  /system/lib64/libhwui.so (step{n}+8)" for n in (1, 2, 3)]
    report = tombstone(
        "media::Codec::decode(char const*, int)",
        "0000000000002000  /data/app/lib/arm64/libapp.so (BuildId: 0a1b2c3d4e5f6071)",
        *system,
    )
    report = report.replace(
        "backtrace:", "    x0  00000000000000ab  x1  0000000000000000\nbacktrace:"
    )
    page.goto(f"/issues/{send(site, report)}/")

    kept = page.locator(".frame.kept")
    expect(kept.locator("summary")).not_to_contain_text("char const*")
    kept.click()
    expect(kept.get_by_text("decode(char const*, int)")).to_be_visible()
    expect(kept.locator("dd").last).to_contain_text("specific to this crash")
    expect(page.locator(".reason")).to_contain_text("libapp.so")
    expect(page.locator(".findings")).to_contain_text(re.compile("null", re.IGNORECASE))
    expect(page.locator(".name", has_text="step2")).to_be_hidden()
    press(page, "Unfold all")
    expect(page.locator(".name", has_text="step2")).to_be_visible()

    page.get_by_text("Registers and other threads").click()
    expect(page.locator(".registers")).to_contain_text("00000000000000ab")
    page.keyboard.press("y")
    expect(page.locator("#toasts")).to_have_text("Copied.")
    assert "media::Codec::decode" in page.evaluate("navigator.clipboard.readText()")


def test_taking_a_suggested_version_correcting_and_deleting(page, site):
    issue = send(site, "It crashes on iOS 26.4 every time:\n\n" + backtrace("predict"))
    page.goto(f"/issues/{issue}/")
    press(page, "Use this version")
    expect(page.locator(".legend span")).to_have_text(["iOS 26.4"])

    page.get_by_label("More about this crash").click()
    page.get_by_role("link", name="Edit details").click()
    page.get_by_label("Device").fill("iPad")
    press(page, "Save")
    expect(page.locator("#shares")).to_contain_text("iPad")

    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("More about the issue").click()
    press(page, "Delete issue")
    expect(page.get_by_role("button", name="Explore the demo")).to_be_visible()


def test_what_a_version_broke(page, site, issues):
    page.goto(f"{site.url}os-versions/")
    expect(page.locator("#first-seen .title")).to_have_text(["render"])
    expect(page.locator("#known .title")).to_have_text(["predict"])
    page.locator(".versions").get_by_role("link", name="Android 15").click()
    shows(page, "decode")
    page.get_by_role("link", name="Open in the issue list").click()
    expect(page.get_by_label("Search issues")).to_have_value(re.compile("first_on:"))
    shows(page, "decode")


def test_failed_requests_say_what_happened(page, site, issues, console_errors):
    page.goto(f"/issues/{issues['decode']}/")
    expect(page.locator("#similar")).to_be_visible()
    page.context.set_offline(True)
    press(page, "Ignore")
    expect(page.locator("#toasts")).to_contain_text("could not be reached")
    page.context.set_offline(False)
    page.context.clear_cookies(name="csrftoken")
    press(page, "Ignore")
    expect(page.locator("#toasts")).to_contain_text("Reload the page")
    console_errors.clear()


def test_a_phone_in_the_dark(page, site, issues):
    long = send(site, backtrace("a_very_long_name_" * 20), device="d" * 100, os_version="v" * 100)
    page.set_viewport_size({"width": 360, "height": 740})
    page.goto(site.url)
    page.get_by_label("Menu of admin").click()
    press(page, "Dark")
    for url in (
        site.url,
        f"{site.url}os-versions/",
        f"/issues/{long}/",
        f"/issues/{long}/crashes/",
    ):
        page.goto(url)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, url
        expect(page.locator("html")).to_have_css("color-scheme", "dark")

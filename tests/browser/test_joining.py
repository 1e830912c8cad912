from playwright.sync_api import expect

from tests.browser.triaging import press, send, settled
from tests.support.alike import alike


def turn_joining_off(page, site):
    page.goto(f"{site.url}settings/")
    page.get_by_label("Join similar stacks").uncheck()
    press(page, "Save settings")
    expect(page.get_by_role("status").first).to_contain_text("The settings are saved.")
    expect(page.get_by_label("Join similar stacks")).not_to_be_checked()


def test_a_pasted_crash_joins_is_compared_and_is_taken_out_again(page, site):
    send(site, alike(0), app_version="2.0")
    page.goto(f"{site.url}paste/")
    page.locator("textarea").fill(alike(1))
    expect(page.get_by_text(f"Joins {site.slug.upper()}-1")).to_be_visible()
    page.get_by_role("button", name="Save").click()

    page.locator("#joins").get_by_role("link", name="Compare").click()
    expect(page.locator(".relation")).to_have_text(["? may match"] * 3 + ["= same"] * 4)
    page.set_viewport_size({"width": 375, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    press(page, "Undo the join")
    expect(page.locator(".flash")).to_contain_text("is an issue of its own")
    assert len(site.issues()) == 2


def test_a_suggestion_is_joined_and_undone_on_the_issue(page, site):
    turn_joining_off(page, site)
    first = send(site, alike(0), app_version="2.0")
    page.goto(f"/issues/{send(site, alike(1))}/")
    expect(page.locator("#suggestion")).to_contain_text("-1, from release 2.0.")
    press(page, "Join")
    expect(page).to_have_url(f"{site.server.url}/issues/{first}/")
    settled(page)
    page.locator("#joins").get_by_role("button", name="Undo").click()
    expect(page.locator("#joins")).to_have_count(0)
    expect(page.locator("#suggestion")).to_have_count(0)
    assert len(site.issues()) == 2


def test_several_suggestions_are_answered_at_once(page, site):
    turn_joining_off(page, site)
    for release in range(4):
        send(site, alike(release))
    page.goto(site.url)
    page.get_by_role("link", name="3 suggested joins").click()

    page.locator(".suggestions [type=checkbox]").last.check()
    expect(page.locator("[data-selected]")).to_have_text("1")
    press(page, "Not the same")
    expect(page.locator(".suggestions li")).to_have_count(2)
    settled(page)
    page.get_by_label("Select all").check()
    press(page, "Join")
    expect(page.get_by_role("heading", name="No suggestions")).to_be_visible()
    assert sorted(issue["count"] for issue in site.issues()) == [1, 3]

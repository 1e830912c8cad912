"""Narrowing the list to a release and some days."""

from playwright.sync_api import expect

from tests.browser.triaging import ago, send, shows
from tests.support.crashes import backtrace


def choose(page, menu, choice):
    page.locator(f"#facet-{menu}").click()
    page.locator(".facets details[open]").get_by_role("link", name=choice).click()


def test_counts_follow_the_menus_and_a_hit_opens_a_matching_crash(page, site):
    for version, days in [("2.0", 1), ("2.0", 2), ("2.1", 3), ("2.1", 20), ("2.1", 21)]:
        send(site, backtrace("old"), app_version=version, occurred_at=ago(days))
    for days in (2, 3):
        send(site, backtrace("young"), app_version="v2.1", occurred_at=ago(days))
    send(site, backtrace("gone"), app_version="2.0", occurred_at=ago(4))
    page.goto(f"{site.url}?sort=count")
    shows(page, "old", "young", "gone")
    counts = page.locator("td.count b")

    choose(page, "release", "2.1")
    shows(page, "old", "young")
    expect(counts).to_have_text(["3", "2"])

    choose(page, "date", "Last 7 days")
    shows(page, "young", "old")
    expect(counts).to_have_text(["2", "1"])
    expect(page.locator("#counted")).to_contain_text("in release 2.1, from")

    page.get_by_role("link", name="old", exact=True).click()
    page.get_by_role("link", name="List them").click()
    expect(page.locator(".crashes tbody tr")).to_have_count(1)
    expect(page.locator(".crashes tbody tr")).to_contain_text("2.1")

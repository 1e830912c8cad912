"""Deciding on a rollout."""

import pytest
from playwright.sync_api import expect

from tests.support.crashes import tombstone

DAYS = ("2026-06-14", "2026-06-15")
LONG_NAME = "feature/../a very long branch name/" + "x" * 60
#: Each release's crashes a day, by function.
CRASHES = {
    "1.0": {"decode": 2},
    "2.0": {"decode": 2, "mix": 12},
    "2.1": {"decode": 25, "render": 15},
    LONG_NAME: {"decode": 1},
}


def add_crashes(site, version, counts):
    reports = [
        tombstone(function, at=f"{day} 10:00:00+0000")
        for function, count in counts.items()
        for day in DAYS * count
    ]
    site.upload("".join(reports), app_version=version)


@pytest.fixture(scope="module")
def rollout(server):
    site = server.new_project()
    for version, counts in CRASHES.items():
        add_crashes(site, version, counts)
    os = {"os_name": "Android", "os_version": "15"}
    usage = [
        {"day": day, "app_version": version, "sessions": sessions, **os}
        for version, sessions in {"1.0": 1000, "2.0": 5000, "2.1": 4000}.items()
        for day in DAYS
    ]
    site.api.put(f"projects/{site.slug}/usage/", json=usage).raise_for_status()
    return site


def test_from_the_issues_to_the_verdict_and_the_issue_behind_it(page, rollout):
    page.goto(rollout.url)
    page.keyboard.type("gr")
    expect(page.locator("#latest h2")).to_have_text("2.1: Worse than 2.0")
    expect(page.locator("#releases tr", has_text="2.1")).to_contain_text("99.00%")

    page.get_by_role("link", name="See the evidence").click()
    expect(page.locator(".topnav [aria-current=page]")).to_have_text("Releases")
    expect(page.locator("#verdict h2")).to_be_in_viewport()
    expect(page.locator("#verdict .interval")).to_contain_text("the crash rate")
    for group, function in {"new": "render", "worse": "decode", "gone": "mix"}.items():
        expect(page.locator(f"#{group} .title")).to_have_text(function)

    page.locator("#gone").get_by_role("link", name="Search").click()
    expect(page.locator(".issues .title")).to_have_text("mix")
    page.go_back()
    page.locator("#new").get_by_role("link", name="Search").click()
    expect(page.locator(".issues .title")).to_have_text("render")
    page.go_back()
    page.get_by_role("link", name="decode").click()
    expect(page.locator("h1")).to_have_text("decode")


def test_another_release_can_be_chosen_to_compare_with(page, rollout):
    page.goto(f"{rollout.url}releases/2.0/")
    page.locator("#against").click()
    page.locator(".menu-items").get_by_role("link", name="2.1").click()
    expect(page.locator("#verdict h2")).to_have_text("Better than 2.1")

    page.get_by_role("link", name="7d").click()
    expect(page.locator("#days-7")).to_have_attribute("aria-current", "true")
    page.reload()
    expect(page.locator("#verdict h2")).to_have_text("Better than 2.1")


def test_a_chart_gives_its_figures_under_the_pointer_and_as_a_table(page, rollout):
    page.goto(f"{rollout.url}releases/")
    chart = page.locator("#crash-free-sessions")
    chart.locator(".lane").last.hover()
    expect(chart.locator(".tooltip div")).to_have_text(
        ["15 Jun 2026 (UTC)", "2.199.00%", "2.099.72%", "1.099.80%"]
    )
    chart.locator(".legend a").last.hover()
    expect(chart.locator(".tooltip")).to_be_hidden()
    expect(chart.locator(".stroke:not(.dimmed)")).to_have_count(1)

    page.get_by_role("link", name="Table").click()
    expect(chart.locator("tbody tr").first.locator("td")).to_have_text(
        ["99.80%", "99.72%", "99.00%"]
    )


def test_without_sessions_the_page_leads_to_the_set_up(page, site):
    add_crashes(site, "1.0", {"decode": 1})
    page.goto(f"{site.url}releases/")
    expect(page.locator("#no-sessions")).to_contain_text("not rates")
    page.get_by_role("link", name="set up an SDK").click()
    page.wait_for_url(f"{site.url}setup/")


@pytest.mark.parametrize("width", [320, 375, 900, 1000])
def test_nothing_is_cut_off_on_a_narrow_screen(page, rollout, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{rollout.url}releases/")
    for link in page.locator(".topnav a").all():
        expect(link).to_be_in_viewport(ratio=0.99)
    assert page.evaluate("document.documentElement.scrollWidth") == width

    page.locator("#releases").get_by_role("link", name=LONG_NAME).click()
    expect(page.locator("h1")).to_have_text(LONG_NAME)
    assert page.evaluate("document.documentElement.scrollWidth") == width

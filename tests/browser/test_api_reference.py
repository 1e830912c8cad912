import re

import pytest
from playwright.sync_api import expect


def is_dark(page):
    colour = page.evaluate("getComputedStyle(document.body).backgroundColor")
    return max(map(int, re.findall(r"\d+", colour))) < 64


@pytest.mark.parametrize(
    ("system", "chosen", "expected"),
    [("light", "", False), ("dark", "", True), ("light", "dark", True), ("dark", "light", False)],
)
def test_it_has_the_dashboards_theme(page, system, chosen, expected):
    page.emulate_media(color_scheme=system)
    page.evaluate("theme => localStorage.setItem('theme', theme)", chosen)
    page.goto("/api/docs/")
    assert is_dark(page) is expected


def test_it_describes_answers_and_leads_back(page):
    page.goto("/api/docs/")
    page.locator("#operations-builds-builds_list .opblock-summary-control").click()
    expect(page.get_by_text("A page of builds.")).to_be_visible()
    page.get_by_role("link", name="Back to Crashboard").click()
    expect(page.get_by_role("navigation", name="Main")).to_be_visible()

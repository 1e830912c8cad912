"""The Export menu, in a browser and from a real server."""

import json

from playwright.sync_api import expect

from tests.support.crashes import tombstone


def downloaded(page, name):
    if not page.get_by_role("link", name=name).is_visible():
        page.locator("#export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return download.value.path().read_text("utf-8-sig").splitlines()


def test_the_menu_follows_a_search_that_changes_the_list_in_place(page, site):
    site.upload(tombstone("decode", os="15"))
    site.upload(tombstone("decode", os="16"))
    site.upload(tombstone("mix", os="15"))
    page.goto(f"/projects/{site.slug}/")
    assert len(downloaded(page, "Issues as CSV")) == 3

    page.fill("#q", "os_version:16")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="mix", exact=True)).to_have_count(0)
    _, row = downloaded(page, "Issues as CSV")
    assert ",decode," in row
    (line,) = downloaded(page, "Crashes as JSON lines")
    assert json.loads(line)["os_version"] == "16"

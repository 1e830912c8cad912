from playwright.sync_api import expect

from tests.support.crashes import tombstone


def test_a_segment_leads_to_its_crashes_and_older_keeps_to_them(page, site):
    for os, at in [("14", "14 09"), ("14", "15 09"), ("15", "15 10"), ("14", "15 11")]:
        site.upload(tombstone("decode", os=os, at=f"2026-06-{at}:00:00+0000"))
    page.goto(f"{site.url}os-versions/?days=all")

    page.locator('[data-series="0"]').last.click()
    expect(page.locator("#crashes .chip").last).to_have_text("Android 14")
    expect(page.locator("#crashes tbody")).not_to_contain_text("Android 15")

    page.get_by_role("link", name="2026-06-15 11:00").click()
    page.get_by_role("link", name="Older").click()
    expect(page.locator("#crash h2")).to_contain_text("2026-06-15 09:00")

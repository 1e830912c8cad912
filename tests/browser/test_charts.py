from datetime import UTC, datetime, timedelta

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


def test_an_issue_splits_by_release_and_shows_a_rate(page, site):
    yesterday = datetime.now(UTC) - timedelta(days=1)
    for second, version in enumerate(["2.0", "2.1", "v2.1"]):
        at = f"{yesterday:%F} 09:00:0{second}+0000"
        site.upload(tombstone("decode", os="15", at=at), app_version=version)
    usage = {"day": f"{yesterday:%F}", "os_name": "Android", "os_version": "15", "sessions": 500}
    rows = [{**usage, "app_version": version} for version in ("2.0", "2.1")]
    assert site.api.put(f"projects/{site.slug}/usage/", json=rows).is_success
    page.goto(site.issues()[0]["url"])
    expect(page.locator("#first-seen")).to_contain_text("first seen in 2.0")
    expect(page.locator(".release-mark text")).to_have_text("2.1")

    page.locator("#by-app").click()
    expect(page.locator("#trend .legend li")).to_have_text(["2.01", "2.12"])
    page.locator("#measure-rate").click()
    expect(page.locator("#trend .legend b")).to_have_text(["3.00", "2.00", "4.00"])
    page.locator("#measure-count").click()
    page.locator("#trend .legend").get_by_role("link", name="2.1").click()
    expect(page.locator("tbody tr")).to_have_count(2)

    page.goto(f"{site.url}os-versions/")
    expect(page.locator("#crash-free tbody")).to_have_text("Android 15 1,000 99.70%")

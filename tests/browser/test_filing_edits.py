from playwright.sync_api import expect

from tests.support.crashes import tombstone


def test_two_editors_of_a_filing_lose_nothing(page, site):
    issue = site.upload(tombstone("xnn_run"))["crashes"][0]["issue"]
    page.goto(f"/issues/{issue}/upstream/")
    page.get_by_label("Link or FB number").fill("https://github.com/google/XNNPACK/issues/12")
    page.get_by_label("Workaround").fill("Wait.\nRetry.")
    page.get_by_role("button", name="Record the report").click()
    page.get_by_role("link", name="Edit google/XNNPACK#12").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Edit the filed report")

    other = page.context.new_page()
    other.goto(page.url)
    other.get_by_label("Fixed in OS or library").select_option(label="XNNPACK")
    other.get_by_label("Fixed in version").fill("0.8.5")
    other.get_by_role("button", name="Save").click()
    expect(other.locator("#filings")).to_contain_text("Fixed in XNNPACK 0.8.5")

    page.get_by_label("Workaround").fill("Use one thread.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#differences")).to_contain_text("XNNPACK 0.8.5")
    expect(page.get_by_label("Workaround")).to_have_value("Use one thread.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#filings")).to_contain_text("Use one thread.")
    expect(page.locator("#filings")).to_contain_text("Fixed in XNNPACK 0.8.5")

from playwright.sync_api import expect

from tests.support.sites import at_line


def test_a_crash_site_is_looked_at_split_off_and_taken_back(page, site):
    site.upload(at_line(42), app_version="2.0")
    (issue,) = site.issues()
    page.goto(f"/issues/{issue['id']}/")
    expect(page.locator("#main")).not_to_contain_text("crash site")

    site.upload(at_line(43), app_version="2.0")
    site.upload(at_line(42, deeper="other_loop"), app_version="2.1")
    page.reload()
    sites = page.locator("#variants")
    expect(sites).to_contain_text("2 crash sites")
    expect(sites.locator("li").first).to_contain_text("in 2.1, 2.0")
    expect(sites.locator("li").first).to_contain_text("2 crashes")
    sites.get_by_role("link", name="codec.cpp:43").click()
    expect(page.locator("#crash-filter")).to_contain_text("codec.cpp:43")
    expect(page.locator("#crash")).not_to_contain_text("codec.cpp:42")

    sites.get_by_role("checkbox", name="codec.cpp:43").check()
    sites.get_by_role("button", name="Split off").click()
    expect(page.locator("h1")).to_contain_text("codec.cpp:43")
    expect(page.locator("#history")).to_contain_text("Split off from")
    assert sorted(each["count"] for each in site.issues()) == [1, 2]

    page.get_by_role("button", name="Undo split").click()
    expect(sites).to_contain_text("2 crash sites")
    assert [each["count"] for each in site.issues()] == [3]

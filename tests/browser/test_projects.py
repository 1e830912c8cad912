from playwright.sync_api import expect


def test_a_project_is_created_set_up_and_deleted(page):
    main = page.get_by_role("main")
    page.goto("/new-project/")
    page.get_by_label("Name").fill("Short Lived")
    page.get_by_role("button", name="Create project").click()
    page.wait_for_url("**/projects/short-lived/")

    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Skip patterns").fill("^acme")
    page.get_by_role("button", name="Save settings").click()
    expect(main).to_contain_text("looks like a regular expression")
    page.get_by_label("Skip patterns").fill("acme::*")
    page.get_by_role("button", name="Save settings").click()
    expect(main).to_contain_text("The settings are saved")

    page.get_by_role("link", name="Delete project").click()
    page.get_by_label("to confirm").fill("short-lived")
    page.get_by_role("button", name="Delete permanently").click()
    expect(main).to_contain_text("Short Lived is deleted")

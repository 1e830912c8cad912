import httpx
import pytest
from playwright.sync_api import expect


@pytest.fixture
def page(page_after_sign_in):
    return page_after_sign_in


def sign_in(page, username, password):
    page.get_by_label("Username").fill(username)
    page.get_by_label("Password").fill(password)
    with page.expect_navigation():
        page.get_by_role("button", name="Sign in").click()


def sign_out(page):
    page.get_by_label("Menu of").click()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading")).to_have_text("Sign in")


def choose_password(page, password, button):
    page.get_by_label("New password", exact=True).fill(password)
    page.get_by_label("New password again").fill(password)
    page.get_by_role("button", name=button).click()


def test_a_user_is_added_gets_in_and_is_deactivated(page, server):
    main = page.get_by_role("main")
    page.goto("/users/")
    page.get_by_label("Username").fill("newcomer")
    page.get_by_role("button", name="Add user").click()
    link = page.locator("#password-link pre").inner_text()
    page.get_by_label("Role of newcomer", exact=True).select_option("viewer")
    page.get_by_role("button", name="Change role of newcomer").click()
    expect(main).to_contain_text("newcomer now has the role viewer")
    sign_out(page)

    page.goto(link)
    choose_password(page, "a first phrase", "Set password and sign in")
    expect(main).to_contain_text("Your password is set")
    page.goto("/account/")
    page.get_by_label("Time zone").select_option("Asia/Tokyo")
    page.get_by_role("button", name="Save profile").click()
    expect(main).to_contain_text("Your profile is saved")
    page.get_by_label("Current password").fill("a first phrase")
    choose_password(page, "a second phrase", "Change password")
    expect(main).to_contain_text("Your password is changed")
    sign_out(page)

    sign_in(page, "admin", server.password)
    page.goto("/users/")
    page.get_by_label("More for newcomer").click()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Deactivate").click()
    expect(main).to_contain_text("newcomer is deactivated")
    sign_out(page)
    sign_in(page, "newcomer", "a second phrase")
    expect(page.get_by_role("alert")).to_contain_text("is wrong")


def test_a_token_is_copied_used_and_revoked(page, site):
    page.goto(f"/tokens/?project={site.slug}")
    page.get_by_label("Name").fill("Nightly report")
    page.get_by_label("(read)").check()
    page.get_by_role("button", name="Create token").click()
    page.get_by_role("button", name="Copy").first.click()
    secret = page.evaluate("navigator.clipboard.readText()")

    def read():
        url = f"{site.server.url}/api/v1/projects/{site.slug}/issues/"
        return httpx.get(url, headers={"Authorization": f"Bearer {secret}"}, trust_env=False)

    assert read().status_code == 200
    page.reload()
    expect(page.get_by_role("main")).to_contain_text("was already created")
    expect(page.get_by_label("Revoke Nightly report")).to_have_count(1)
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_label("Revoke Nightly report").click()
    expect(page.get_by_role("main")).to_contain_text("is revoked")
    assert secret not in page.content()
    assert read().status_code == 401

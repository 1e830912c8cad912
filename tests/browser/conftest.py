"""Chromium, driving the real server."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support import needs

CHROMIUM_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
expect.set_options(timeout=30_000)


# Playwright keeps an event loop running, in which Django refuses to query: it must not outlive
# the module that uses it.
@pytest.fixture(scope="module")
def browser():
    # The headless shell opens a page with about a third less CPU than the full browser.
    executable = needs.program(
        "chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"
    )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=CHROMIUM_FLAGS)


@pytest.fixture
def console_errors():
    """What the browser complained of. A test that provokes an error clears the list."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def anonymous_page(browser, server, console_errors):
    context = browser.new_context(
        base_url=server.url,
        viewport={"width": 1280, "height": 900},
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.on("console", lambda line: line.type == "error" and console_errors.append(line.text))
    context.on("weberror", lambda error: console_errors.append(str(error.error)))
    yield context.new_page()
    context.close()


@pytest.fixture
def page(anonymous_page, server):
    """A page that is signed in as the admin, with the session that tests share."""
    anonymous_page.context.add_cookies(
        [
            {"name": name, "value": value, "url": server.url}
            for name, value in server.session.items()
        ]
    )
    anonymous_page.goto("/")
    return anonymous_page


@pytest.fixture
def page_after_sign_in(anonymous_page, server):
    """A page that signed in as the admin through the form, and so may sign out."""
    anonymous_page.goto("/login/")
    anonymous_page.fill("[name=username]", "admin")
    anonymous_page.fill("[name=password]", server.password)
    anonymous_page.get_by_role("button", name="Sign in").click()
    anonymous_page.wait_for_url(lambda url: "/login/" not in url)
    return anonymous_page

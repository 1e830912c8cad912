"""Steps that the browser tests of triage share."""

from contextlib import contextmanager
from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.support.crashes import backtrace

PHONE = {"width": 360, "height": 640}


def ago(days):
    return (datetime.now(UTC) - timedelta(days)).isoformat()


def send(site, report, **fields):
    return site.upload(report, **fields)["crashes"][0]["issue"]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def settled(page):
    """Wait until htmx has wired up what it swapped in."""
    expect(page.locator(".htmx-request, .htmx-added, .htmx-settling")).to_have_count(0)


def shows(page, *titles):
    expect(page.locator(".issues .title")).to_have_text(list(titles))
    settled(page)


def open_list(page, site, *titles):
    """Make issues that the list shows in this order, open it, and return their ids."""
    ids = [send(site, backtrace(title), occurred_at=ago(n + 1)) for n, title in enumerate(titles)]
    page.goto(site.url)
    return ids


def comments(site, issue):
    history = site.api.get(f"issues/{issue}/history/").json()["results"]
    return [entry["text"] for entry in history if entry["kind"] == "comment"]


@contextmanager
def posts_held_back(page):
    """Make the server seem slow: what htmx posts in the block is sent at its end."""
    page.evaluate(
        """() => {
          window.held = [];
          document.addEventListener("htmx:beforeSend", ({ detail: { xhr, requestConfig } }) => {
            if (!window.held || requestConfig.verb !== "post") return;
            const send = xhr.send.bind(xhr);
            xhr.send = (body) => held.push(() => send(body));
          });
        }"""
    )
    yield
    page.evaluate("held.forEach((send) => send()); held = null")

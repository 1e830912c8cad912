"""Following the set-up page with the real clients, while it watches."""

import subprocess

import httpx
import pytest
from playwright.sync_api import expect

from tests.support import crashy, envelopes, needs, sentry_events
from tests.support.minidumps import true_dump
from tests.support.sentry_cli import NEW, program
from tests.support.servers import Server

PAGE = "/projects/default/setup/"


@pytest.fixture(scope="module")
def server(tmp_path_factory, new_database):
    """Builds belong to the installation, so the shared one has had its first."""
    with Server(tmp_path_factory.mktemp("setup") / "data", **new_database()) as running:
        yield running


def copied(page, text):
    page.locator(".snippet", has_text=text).first.get_by_role("button", name="Copy").click()
    return page.evaluate("navigator.clipboard.readText()")


def send(dsn, body):
    url = httpx.URL(dsn)
    route = f"http://{url.netloc.decode()}/api{url.path}/envelope/?sentry_key={url.username}"
    return httpx.post(route, content=body, trust_env=False, timeout=90).status_code


def run(script, folder):
    folders = [str(path).rpartition("/")[0] for path in (program(NEW), needs.program("curl"))]
    env = {"PATH": ":".join(folders), "HOME": str(folder), "SENTRY_DISABLE_UPDATE_CHECK": "true"}
    subprocess.run(["/bin/sh", "-ec", script], cwd=folder, env=env, check=True, timeout=300)


def test_the_page_shows_the_first_event_and_build_as_they_arrive(page, server, tmp_path):
    page.get_by_role("link", name="Set up an SDK").click()
    event, build = page.locator("#first-event"), page.locator("#first-build")
    expect(page.locator("#address")).to_contain_text("No phone can reach")
    expect(event).to_contain_text("Waiting for the first event")
    expect(build).to_contain_text("Waiting for the first build")

    dsn = copied(page, "@127.0.0.1")
    assert send(dsn, envelopes.envelope(envelopes.crash(handled=True))) == 200
    expect(event).to_contain_text("First event received")
    expect(event).to_contain_text("No crash is stored yet")
    expect(page.locator("#not-kept")).to_contain_text("Handled errors")

    page.get_by_role("link", name="Crashpad").click()
    (tmp_path / "crash.dmp").write_bytes(true_dump().data)
    run(copied(page, "curl -F"), tmp_path)
    expect(event).to_contain_text("See the issues")
    expect(build).to_contain_text("Waiting for the first build")

    (tmp_path / "build").mkdir()
    (tmp_path / "build/libcrashy.so").write_bytes(crashy.STRIPPED.read_bytes())
    token = server.run("token", "--scope", "symbols", "--project", "default")
    run(copied(page, "sentry-cli").replace("YOUR_TOKEN", token), tmp_path)
    expect(build).to_contain_text("First build received")
    expect(build).to_contain_text("libcrashy.so")


def test_a_rotated_dsn_works_until_it_is_revoked(page, site):
    page.goto(f"{site.url}setup/")
    page.on("dialog", lambda dialog: dialog.accept())
    old = copied(page, "@127.0.0.1")
    page.get_by_role("button", name="Rotate").click()
    expect(page.locator("#dsn")).to_contain_text("Still works")
    new = copied(page, "@127.0.0.1")
    body = envelopes.envelope(envelopes.session())
    assert new != old
    assert (send(old, body), send(new, body)) == (200, 200)

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_role("main")).to_contain_text("is revoked")
    assert (send(old, body), send(new, body)) == (403, 200)
    expect(page.locator("#refused")).to_contain_text("revoked key")


def test_the_dsn_with_the_os_version_is_kept_from_tab_to_tab(page):
    page.goto(PAGE)
    page.get_by_role("link", name="Count sessions by OS version").click()
    expect(page.locator("#steps")).to_contain_text("/os/$os/")
    page.get_by_role("link", name="iOS", exact=True).click()
    expect(page.locator("#steps")).to_contain_text(r"/os/\(os)/")


def test_breadcrumbs_open_on_the_crashs_page(page, site):
    crumb = {"timestamp": "2026-06-15T09:59:58.250Z", "message": "Tapped play"}
    site.upload(sentry_events.bare(sentry_events.watchdog() | {"breadcrumbs": [crumb]}))
    page.goto(site.issues()[0]["url"])
    page.locator("summary", has_text="Log before the crash").click()
    expect(page.get_by_label("Log, oldest first")).to_contain_text("Tapped play")

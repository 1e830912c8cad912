import re

import pytest
from playwright.sync_api import expect

from tests.browser.dropping import drop
from tests.support import crashy
from tests.support.crashes import backtrace, tombstone

ISSUE = re.compile(r"/issues/\d+/")


@pytest.fixture
def box(page, site):
    page.goto(f"{site.url}paste/")
    return page.get_by_label("Crash report")


def save(page):
    page.get_by_role("button", name="Save to").click()


def test_paste_confirm_the_os_version_and_land_on_the_issue(page, site, box):
    box.fill("Since iOS 26.4 we get this:\n\n" + backtrace("decode_frame", "play"))
    preview = page.get_by_label("Preview")
    expect(preview.get_by_role("heading")).to_have_text("decode_frame")
    expect(preview).to_contain_text("version unknown")
    page.get_by_role("button", name="Use iOS 26.4").click()
    expect(preview).not_to_contain_text("version unknown")
    box.press("Control+Enter")

    page.wait_for_url(ISSUE)
    (issue,) = site.issues(q="os_version:26.4")
    assert page.url == issue["url"]
    page.go_back()
    expect(box).to_have_value("")
    box.fill(backtrace("decode_frame", "seek"))
    expect(preview).to_contain_text(f"Joins {issue['short_id']}")


def test_dropped_files_and_folders_land_on_a_summary(page, box, tmp_path):
    (tmp_path / "logs/deeper").mkdir(parents=True)
    (tmp_path / "one.txt").write_text(tombstone("decode"))
    (tmp_path / "logs/two.txt").write_text(tombstone("decode") + tombstone("encode"))
    (tmp_path / "logs/deeper/java.txt").write_text("FATAL EXCEPTION: main")
    drop(page, tmp_path / "one.txt", tmp_path / "logs", crashy.STRIPPED)
    expect(page.get_by_label("Preview")).to_contain_text("This is a build")
    expect(page.get_by_label("Preview")).to_contain_text("Java or Kotlin")
    save(page)
    expect(page.get_by_role("alert").get_by_role("link", name="Builds")).to_be_visible()

    page.get_by_label(f"Remove {crashy.STRIPPED.name}").click()
    save(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("3 crashes in 2 issues")
    page.get_by_role("link", name="java.txt").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download original").click()
    assert download.value.suggested_filename == "java.txt"
    assert download.value.path().read_text() == "FATAL EXCEPTION: main"


def test_a_paste_of_several_megabytes(page, site, box):
    log = ("I chatty: " + "x" * 990 + "\n") * 3000 + tombstone("decode")
    page.evaluate("text => navigator.clipboard.writeText(text)", log)
    box.press("Control+V")
    expect(page.get_by_label("Preview").get_by_role("heading")).to_have_text("decode")
    save(page)
    page.wait_for_url(ISSUE)
    page.goto(f"{site.url}uploads/")
    expect(page.get_by_role("main")).to_contain_text("2.9 MB")


def test_what_was_typed_outlives_every_failed_save(page, server, box, console_errors):
    text = tombstone("decode")
    box.fill(text)
    page.get_by_label("Tags").fill("npu")
    save(page)
    expect(page.locator("#outcome")).to_contain_text("must look like key:value")

    page.get_by_label("Tags").fill("unit:npu")
    expect(page.get_by_label("Preview")).to_contain_text("unit:npu")
    page.context.set_offline(True)
    save(page)
    expect(page.locator("#toasts")).to_contain_text("could not be reached")
    console_errors.clear()
    page.context.set_offline(False)

    page.context.clear_cookies(name="sessionid")
    save(page)
    page.get_by_label("Username").fill("admin")
    page.get_by_label("Password").fill(server.password)
    page.get_by_role("button", name="Sign in").click()
    expect(box).to_have_value(text)
    expect(page.get_by_label("Preview")).to_contain_text("unit:npu")
    save(page)
    page.wait_for_url(ISSUE)

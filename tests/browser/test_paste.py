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
    expect(preview).to_contain_text(f"Belongs to {issue['short_id']}")


def test_an_unsaved_text_comes_back_and_the_next_paste_replaces_it(page, site, box):
    box.fill(tombstone("only_looked_up"))
    page.goto(site.url)
    page.goto(f"{site.url}paste/")
    headings = page.get_by_label("Preview").get_by_role("heading")
    expect(headings).to_have_text(["only_looked_up"])

    page.keyboard.insert_text(tombstone("decode"))
    expect(headings).to_have_text(["decode"])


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


def test_a_version_is_confirmed_for_one_of_several_files(page, site, box, tmp_path):
    for name in ("gone", "decode", "render"):
        (tmp_path / name).write_text(f"On iOS 26.4 beta 1:\n\n{backtrace(name)}")
    drop(page, tmp_path / "gone", tmp_path / "decode", tmp_path / "render")
    cards = page.get_by_role("article")
    for name in ("render", "decode"):
        cards.filter(has_text=name).get_by_role("button", name="Use iOS 26.4 beta 1").click()
        expect(cards.filter(has_text=name)).to_contain_text("Beta 1")
    cards.filter(has_text="render").get_by_role("button", name="Undo").click()
    page.get_by_label("Remove gone").click()
    expect(cards).to_contain_text(["You chose", "version unknown"])
    save(page)
    expect(page.get_by_role("heading", level=1)).to_have_text("2 crashes in 2 issues")
    assert [issue["title"] for issue in site.issues(q="os_version:26.4")] == ["decode"]


def test_text_is_pasted_although_the_clipboard_holds_a_picture_of_it(page, box):
    copy_with_picture = """async (text) => {
      const canvas = new OffscreenCanvas(1, 1);
      canvas.getContext("2d");
      const parts = {"image/png": await canvas.convertToBlob(), "text/plain": new Blob([text], {type: "text/plain"})};
      await navigator.clipboard.write([new ClipboardItem(parts)]);
    }"""
    page.evaluate(copy_with_picture, backtrace("decode"))
    box.press("Control+V")
    expect(box).to_have_value(backtrace("decode"))
    expect(page.locator("#attached")).to_be_hidden()


def test_a_second_press_while_the_issue_is_found_saves_nothing(page, box):
    saves = []
    page.on("request", lambda request: request.url.endswith("/paste/") and saves.append(request))
    page.route("**/paste/progress/**", lambda route: None)  # held until unrouted
    box.fill(backtrace("decode"))
    with page.expect_request("**/paste/progress/**"):
        page.get_by_role("button", name="Save to").dblclick()
    box.press("Control+Enter")
    expect(page.get_by_role("button", name="Save to")).to_be_disabled()
    page.unroute("**/paste/progress/**")
    page.wait_for_url(ISSUE)
    assert len(saves) == 1
    expect(page.get_by_text("sent before")).to_have_count(0)

"""Filing upstream. The outside links are decoded, never followed."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support import needs
from tests.support.crashes import backtrace, tombstone


def open_upstream(page, site, report, **fields):
    issue = site.upload(report, **fields)["crashes"][0]["issue"]
    page.goto(f"/issues/{issue}/upstream/")
    return page.url


def owners(page):
    return page.locator(".owners h3")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


@pytest.mark.parametrize(
    ("case", "chain"),
    [
        (
            "android/logcat-threadtime-in-issue",
            ["Android Emulator", "KleidiAI", "XNNPACK", "ExecuTorch", "react-native-executorch"],
        ),
        ("apple/lldb-bt-unnamed-system-frames", ["Apple"]),
        ("apple/xcode-disassembly-two-functions", ["LiteRT"]),
    ],
)
def test_the_example_crashes_name_their_owners(page, site, case, chain):
    open_upstream(page, site, needs.corpus(f"{case}.txt").read_bytes())
    assert owners(page).all_text_contents()[: len(chain)] == chain
    page.set_viewport_size({"width": 375, "height": 700})
    page.get_by_text("What the link").first.click()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_page_shows_exactly_what_its_links_send(page, site):
    open_upstream(page, site, tombstone("xnn_run_operator", message="no /data/user/0/ada/a.bin"))
    owner = page.locator(".owners > li").first
    owner.get_by_text("What the links send").click()
    sent = [
        field
        for name in ("Search existing reports", "File a report")
        for field in parse_qsl(
            urlsplit(owner.get_by_role("link", name=name).get_attribute("href")).query
        )
    ]
    names, values = (owner.locator(tag).all_text_contents() for tag in ("dt", "dd"))
    assert list(zip(names, values, strict=True)) == sent
    assert "xnn_run_operator" in dict(sent)["body"]
    assert "/ada/" not in page.content()


def test_apples_path_is_a_checklist_copy_and_download(page, site):
    open_upstream(page, site, backtrace("BNNSFilterApply", module="libBNNS.dylib"))
    page.get_by_label("Attach a sysdiagnose").check()

    press(page, "Copy report")
    expect(page.get_by_text("Copied.")).to_be_visible()
    copied = page.evaluate("navigator.clipboard.readText()")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert "BNNSFilterApply" in copied
    assert download.value.path().read_text() == copied


def test_a_filing_is_recorded_flagged_and_removed(page, site):
    open_upstream(
        page, site, backtrace("BNNSFilterApply", module="libBNNS.dylib"), os_version="26.6"
    )
    page.get_by_label("Link or FB number").fill("soon")
    press(page, "Record the report")
    expect(page.locator(".errorlist")).to_contain_text("FB1234567")
    page.get_by_label("Link or FB number").fill("fb 7654321")
    page.get_by_label("Workaround").fill("Run the model on the GPU.")
    press(page, "Save")
    expect(page.locator("#filings")).to_contain_text("Run the model on the GPU.")

    page.get_by_role("link", name="Edit FB7654321").click()
    page.get_by_label("State").select_option("fixed")
    page.get_by_label("Fixed in OS").select_option("iOS")
    page.get_by_label("Fixed in version").fill("26.5")
    press(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("1 crash on iOS 26.6")

    page.get_by_role("link", name="Edit FB7654321").click()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Remove")
    expect(page.get_by_text("Removed FB7654321")).to_be_visible()
    expect(page.locator("#filings")).to_have_count(0)


def test_a_project_adds_its_own_tracker_and_libraries(page, site):
    upstream = open_upstream(page, site, tombstone("acme::decode()", "Player::tick()"))
    page.get_by_role("link", name="Set the project").click()
    page.get_by_label("Address").fill("https://github.com/example/app")
    press(page, "Save")

    page.get_by_role("link", name="Add a library").click()
    page.get_by_label("Name", exact=True).fill("Acme Codec")
    page.get_by_label("Symbols").fill("acme::*")
    page.get_by_label("Tracker", exact=True).select_option("jira")
    expect(page.get_by_label("Template")).to_be_hidden()
    page.get_by_label("Address").fill("https://jira.example.com/")
    press(page, "Save")
    expect(page.locator(".errorlist")).to_contain_text("numeric ids")
    page.get_by_label("Address").fill("https://jira.example.com/?pid=1&issuetype=2")
    press(page, "Save")
    expect(page.locator("#libraries")).to_contain_text("Acme Codec")

    page.goto(upstream)
    links = page.get_by_role("link", name="File a report").all()
    assert [urlsplit(link.get_attribute("href")).netloc for link in links] == [
        "jira.example.com",
        "github.com",
    ]

    page.goto(f"{site.url}trackers/")
    page.get_by_role("link", name="Acme Codec").click()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Remove")
    expect(page.locator("#libraries")).to_contain_text("None yet")


@pytest.mark.parametrize("width", [1440, 1280, 1024, 375])
def test_badges_leave_room_for_the_title_in_the_list(page, site, width):
    issue = site.upload(tombstone("media::Player::decode_the_next_frame"))["crashes"][0]["issue"]
    for number, state in enumerate(["confirmed", "filed", "fixed"]):
        page.goto(f"/issues/{issue}/upstream/filings/new/")
        page.fill("#id_reference", f"https://github.com/google/XNNPACK/issues/{number}")
        page.select_option("#id_state", state)
        page.fill("#id_fixed_in_version", "0.8.5")
        page.press("#id_fixed_in_version", "Enter")
        expect(page.get_by_role("link", name=f"Edit google/XNNPACK#{number}")).to_be_visible()
    page.set_viewport_size({"width": width, "height": 700})
    page.get_by_role("link", name="Issues", exact=True).first.click()
    page.wait_for_selector("td.summary")
    cell = page.locator("td.summary").bounding_box()
    assert page.locator(".issues .title").bounding_box()["width"] > 200
    for badge in page.locator(".headline .badge").all():
        box = badge.bounding_box()
        assert box["x"] + box["width"] <= cell["x"] + cell["width"]

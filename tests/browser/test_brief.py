"""Copying, viewing and saving a brief."""

from playwright.sync_api import expect

from tests.support.crashes import tombstone


def test_copying_and_saving_a_brief(page, site):
    issue = site.upload(tombstone("media::Codec::decode"))["crashes"][0]["issue"]
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto(f"/issues/{issue}/")
    assert not any("/brief/" in url for url in requests)

    page.get_by_role("button", name="Copy brief").click()
    expect(page.locator("#toasts")).to_contain_text("Copied the brief")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert "* #0 media::Codec::decode" in copied

    page.get_by_label("More about the brief").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download the brief").click()
    assert download.value.suggested_filename.endswith("-1-brief.md")
    assert download.value.path().read_text() == copied

    # Over plain HTTP, a page has no clipboard API.
    page.reload()
    page.evaluate("""async () => {
      window.realClipboard = navigator.clipboard;
      await realClipboard.writeText("");
      Object.defineProperty(navigator, "clipboard", { value: undefined });
    }""")
    page.keyboard.press("b")
    expect(page.locator("#toasts")).to_contain_text("Copied the brief")
    assert page.evaluate("realClipboard.readText()") == copied

    page.context.clear_cookies()
    page.keyboard.press("b")
    expect(page.locator("#toasts")).to_contain_text("signed out")

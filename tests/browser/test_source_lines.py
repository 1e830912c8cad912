from playwright.sync_api import expect

from tests.support import sourced_app


def test_source_opens_scrolls_and_copies_on_a_phone(page, site, tmp_path):
    app = sourced_app.build(tmp_path)
    site.upload_build(app.library)
    site.server.python(
        "from symbols.sources.store import store_sources;"
        f"store_sources({app.build_id!r}, {sourced_app.sources()!r})"
    )
    (crash,) = site.upload(app.crash(*sourced_app.IN_FAILED_CHECK))["crashes"]
    page.set_viewport_size({"width": 375, "height": 800})
    page.goto(crash["url"])

    lines = page.get_by_role("group", name="infer.cpp around line 28")
    expect(lines.locator("[aria-current]")).to_have_text('check_failed("token >= 0");')
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    lines.press("ArrowRight")
    expect(lines).not_to_have_js_property("scrollLeft", 0)

    lines.select_text()
    page.keyboard.press("ControlOrMeta+c")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert copied.splitlines() == sourced_app.FILES["src/infer.cpp"].splitlines()[22:33]

    callers_lines = page.get_by_role("group", name="infer.cpp around line 38")
    expect(callers_lines).to_be_hidden()
    page.locator(".frame > summary", has_text="shop_infer").press("Enter")
    expect(callers_lines).to_be_visible()

"""Acting on selected issues, with the mouse and with keys that are typed ahead."""

from playwright.sync_api import expect

from tests.browser.triaging import PHONE, comments, open_list, posts_held_back, press, shows


def states(site):
    return {issue["title"]: (issue["status"], issue["resolved_in"]) for issue in site.issues()}


def test_a_selection_is_resolved_in_a_version(page, site):
    page.set_viewport_size(PHONE)
    open_list(page, site, "one", "two", "three")
    page.keyboard.type("jxjx")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    press(page, "Resolve in an app version")
    dialog = page.get_by_role("dialog", name="Resolve 2 selected")
    page.keyboard.type("next release\n")
    expect(dialog.get_by_role("alert")).to_contain_text("“next release” is not one version")
    expect(dialog.get_by_role("alert")).to_be_in_viewport(ratio=1)
    expect(dialog.get_by_label("Fixed in app version")).to_have_value("next release")

    dialog.get_by_label("Fixed in app version").fill("V2.4.0")
    press(page, "Resolve in this version")
    shows(page, "three")
    resolved = ("resolved", "2.4.0")
    assert states(site) == {"one": resolved, "two": resolved, "three": ("open", None)}


def test_a_selection_is_commented_on(page, site):
    ids = open_list(page, site, "one", "two", "three")
    page.keyboard.type("jxjjxcSame cause.")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Commented on 2 issues.")).to_be_visible()
    assert [comments(site, issue) for issue in ids] == [["Same cause."], [], ["Same cause."]]


def test_keys_typed_ahead_act_as_if_typed_slowly(page, site):
    ids = open_list(page, site, "one", "two", "three", "four", "five")
    with posts_held_back(page):
        page.keyboard.type("jejev2.4\nkcOdd.")
        page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Commented on")).to_be_visible()
    shows(page, "two", "five")
    assert [states(site)[title][1] for title in ("one", "three", "four")] == [None, None, "2.4"]
    assert comments(site, ids[1]) == ["Odd."]


def test_keys_typed_ahead_on_an_issue(page, site):
    [issue] = open_list(page, site, "one")
    page.goto(f"/issues/{issue}/")
    with posts_held_back(page):
        page.keyboard.type("iv2.4\ncIt is fixed.")
    expect(page.get_by_label("Comment")).to_have_value("It is fixed.")
    assert states(site) == {"one": ("resolved", "2.4")}


def test_a_key_that_is_kept_down_resolves_one_issue(page, site):
    open_list(page, site, "one", "two", "three")
    page.keyboard.press("j")
    page.keyboard.down("e")
    shows(page, "two", "three")
    page.keyboard.down("e")
    page.keyboard.up("e")
    page.keyboard.type("ji")
    shows(page, "two")


def test_a_stale_selection_is_refused_and_so_are_the_keys_after_it(page, site):
    one, two, _ = open_list(page, site, "one", "two", "three")
    site.api.post(f"issues/{two}/merge/", json={"issues": [one]})
    with posts_held_back(page):
        page.keyboard.type("jiji")
    prefix = site.slug.upper()
    expect(page.get_by_role("alert")).to_have_text(
        f"{prefix}-1 has since been merged into {prefix}-2. Nothing changed."
    )
    shows(page, "two", "three")
    assert set(states(site).values()) == {("open", None)}

from playwright.sync_api import expect

from tests.support.crashes import tombstone
from tests.support.servers import eventually


def test_a_pattern_is_previewed_saved_and_its_join_undone(page, site):
    site.turn_joining_off()
    site.upload(tombstone("decode"))
    site.upload(tombstone("acme::guard", "decode"))
    first = min(issue["id"] for issue in site.issues())

    page.goto(f"/projects/{site.slug}/settings/")
    preview = page.locator("#pattern-preview")
    page.get_by_label("Skip patterns").fill("libacme.so")
    expect(preview).to_contain_text("module:libacme.so")
    page.get_by_label("Skip patterns").fill("acme::*")
    expect(preview).to_contain_text("Saving would move 1 crash of 1 issue.")
    expect(preview).to_contain_text("joined with")
    assert len(site.issues()) == 2

    page.get_by_role("button", name="Save settings").click()
    eventually(lambda: len(site.issues()) == 1)
    page.goto(f"/issues/{first}/")
    page.get_by_role("button", name="Separate").click()
    expect(page.locator("#history")).to_contain_text("Separated")
    assert len(site.issues()) == 2

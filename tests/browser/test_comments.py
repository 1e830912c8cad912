"""A half-written comment, and a history that is longer than its page."""

import pytest
from playwright.sync_api import expect

from tests.browser.triaging import ago, comments, posts_held_back, press, send, settled
from tests.support.crashes import backtrace

DRAFT = "Half a <thought>\n  and more"


@pytest.fixture
def issue(page, site):
    send(site, backtrace("decode"), os_version="26.3", occurred_at=ago(2))
    issue = send(site, backtrace("decode"), os_version="26.4", occurred_at=ago(1))
    page.goto(f"/issues/{issue}/")
    return issue


@pytest.fixture
def box(page):
    return page.get_by_label("Comment")


def test_a_draft_outlives_every_step_within_its_issue(page, site, issue, box):
    def still_there(selector, text):
        expect(page.locator(selector)).to_contain_text(text)
        expect(box).to_have_value(DRAFT)

    box.fill(DRAFT)
    press(page, "Resolve")
    still_there(".issue-header", "Resolved")
    page.get_by_title("Assign").click()
    press(page, "Me")
    still_there("#history", "Assigned to admin")
    page.get_by_role("link", name="Older").click()
    still_there(".crash-facts", "26.3")
    page.get_by_role("link", name="7d").click()
    still_there(".trend [aria-current] >> nth=0", "7d")
    page.reload()
    still_there("h1", "decode")
    page.get_by_role("link", name="2 crashes", exact=True).click()
    expect(box).to_have_count(0)
    page.go_back()
    still_there("h1", "decode")

    other = send(site, backtrace("render"))
    page.goto(f"/issues/{other}/")
    expect(box).to_have_value("")
    page.goto(f"/issues/{issue}/")
    still_there("h1", "decode")


def test_a_draft_goes_once_it_is_posted(page, site, issue, box):
    box.fill(DRAFT)
    press(page, "Comment")
    expect(page.locator("#history blockquote")).to_have_count(1)
    expect(box).to_have_value("")
    page.reload()
    expect(box).to_have_value("")

    box.fill(DRAFT)
    page.reload()
    expect(box).to_have_value(DRAFT)


def test_a_post_that_another_request_overtakes_is_shown(page, site, issue, box):
    box.fill("First.")
    with posts_held_back(page):
        press(page, "Comment")
        page.get_by_role("link", name="Older").click()
        expect(page.locator(".crash-facts")).to_contain_text("26.3")
        box.press("End")
        box.press_sequentially(" Second")
    expect(page.locator("#history blockquote")).to_have_text("First.")
    page.keyboard.type(".")
    expect(box).to_have_value("Second.")


def test_typing_goes_on_while_the_page_renews_itself(page, server, issue, box):
    def mark_stack(status):
        traces = f"Trace.objects.filter(signature__issue={issue})"
        server.python(
            f"from ingest.models import Trace; {traces}.update(status={status!r}, due_at=None)"
        )

    mark_stack("pending")
    page.reload()
    page.keyboard.type("cNot ours")
    page.keyboard.press("Home")
    mark_stack("processed")
    expect(page.locator("#resolving")).to_have_count(0)
    page.keyboard.type("Sorry. ")
    expect(box).to_have_value("Sorry. Not ours")


def test_a_draft_stays_if_posting_fails(page, site, issue, box, console_errors):
    expect(page.locator("#similar")).to_be_visible()
    box.fill(DRAFT)
    page.context.set_offline(True)
    press(page, "Comment")
    expect(page.locator("#toasts")).to_contain_text("could not be reached")
    page.context.set_offline(False)
    page.reload()
    expect(box).to_have_value(DRAFT)
    console_errors.clear()

    site.api.delete(f"issues/{issue}/")
    press(page, "Comment")
    expect(page.locator("#history [role=alert]")).to_contain_text("no longer in this project")
    expect(box).to_have_value(DRAFT)


def test_a_draft_survives_the_merge_of_its_issue(page, site, issue, box):
    survivor = send(site, backtrace("render"))
    box.fill(DRAFT)
    site.api.post(f"issues/{survivor}/merge/", json={"issues": [issue]})
    press(page, "Ignore")
    expect(page.get_by_role("alert")).to_contain_text("has since been merged into")
    expect(box).to_have_value(DRAFT)
    press(page, "Comment")
    expect(box).to_have_value("")
    assert len(comments(site, survivor)) == 1
    assert site.issues()[0]["status"] == "open"


def test_earlier_history_loads_in_place(page, server, issue, box):
    server.python(
        "from ingest.models import Activity; Activity.objects.bulk_create("
        f"Activity(issue_id={issue}, kind='comment', text=str(n)) for n in range(410))"
    )
    page.reload()
    box.fill(DRAFT)
    for shown in (400, 410):
        page.get_by_role("link", name="Show earlier entries").click()
        expect(page.locator("#history blockquote")).to_have_count(shown)
        settled(page)
    assert page.locator("#history blockquote").all_inner_texts() == [str(n) for n in range(410)]
    expect(page.locator("#history li").first).to_contain_text("first saw this issue")
    expect(box).to_have_value(DRAFT)


def test_a_posted_comment_leaves_no_draft_though_it_is_shown_as_markdown(page, issue, box):
    box.fill('**Fixed** by "this"\n- one')
    page.get_by_role("button", name="Comment", exact=True).click()
    expect(page.locator("#history strong")).to_have_text("Fixed")
    expect(box).to_have_value("")

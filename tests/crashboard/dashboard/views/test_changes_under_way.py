"""What pages and the API show while a large change is under way."""

import pytest
from django.urls import reverse

from crashboard.accounts.models import Token
from ingest.issues import merging
from ingest.issues.joins import hand_over
from ingest.maintenance.delete import delete_issue
from ingest.maintenance.delete_project import delete_project
from ingest.models import Change, Crash, Issue
from tests.support.crashes import crash, settle, tombstone, upload

pytestmark = pytest.mark.usefixtures("tiny_steps")


@pytest.fixture
def last_crash(project):
    """Of an issue that takes several steps."""
    return upload(project, "".join(tombstone("decode") for _ in range(7))).crashes.last()


@pytest.fixture
def survivor(project, last_crash):
    return merging.merge(crash(project, tombstone("render")).issue, [last_crash.issue], None)


def test_pages_with_counts_say_so_until_it_ends(project, survivor, signed_in, viewer):
    browser = signed_in(viewer)
    pages = [reverse(name, args=[project.slug]) for name in ("issues", "os-versions", "uploads")]
    pages += [reverse(name, args=[survivor.pk]) for name in ("issue", "issue-crashes")]
    notice = reverse("project-changes", args=[project.slug])
    for page in (*pages, notice):
        assert "Updating crashes and counts… The numbers" in browser.get(page).text

    settle()
    assert not any("under-way" in browser.get(page).text for page in pages)
    assert "has finished" in browser.get(notice).text
    assert "hx-get" not in browser.get(notice).text


def test_a_change_that_failed_is_not_shown_as_running(project, survivor, signed_in, viewer):
    Change.objects.update(status=Change.Status.FAILED, due_at=None)
    page = signed_in(viewer).get(reverse("issue", args=[survivor.pk])).text
    assert "Updating crashes and counts failed" in page


def test_the_notice_ends_with_its_project(project, survivor, signed_in, viewer):
    delete_project(project)
    notice = signed_in(viewer).get(reverse("project-changes", args=["app"])).text
    assert "has been deleted" in notice
    assert "hx-get" not in notice


def test_an_issue_opens_before_its_first_crash_has_moved_in(project, last_crash, signed_in, viewer):
    holder = crash(project, tombstone("render")).issue
    merging.merge(holder, [last_crash.issue], None)
    settle()
    Issue.objects.filter(pk=last_crash.issue_id).update(merged_into=None, merged_by_hand=False)
    hand_over(holder.signatures.filter(home=last_crash.issue), last_crash.issue_id)

    browser = signed_in(viewer)
    for name in ("issue", "issue-crashes", "issue-csv", "issue-upstream"):
        assert browser.get(reverse(name, args=[last_crash.issue_id])).status_code == 200
    uploads = browser.get(reverse("uploads", args=["app"])).context["receipts"]
    assert [(row.issue, row.crashes) for row in uploads[1].issues] == [(last_crash.issue, 7)]


def test_the_api_lists_them(project, survivor, with_token):
    def listed():
        return with_token("read").get("/api/v1/projects/app/changes/").json()["results"]

    project.skip_patterns = "nothing"
    project.save()
    assert listed() == [
        {"kind": "regroup", "has_failed": False},
        {"kind": "update_crashes", "has_failed": False},
    ]
    settle()
    assert listed() == []


def test_a_crash_that_has_yet_to_move_opens_in_its_new_issue(
    survivor, last_crash, signed_in, viewer
):
    page = signed_in(viewer).get(reverse("crash", args=[last_crash.pk]))
    assert page.context["issue"] == survivor


@pytest.mark.parametrize("whole_project", [False, True])
def test_what_is_being_deleted_is_gone_at_once(
    project, other_project, last_crash, signed_in, admin, with_token, whole_project
):
    Token.issue(["read"], project=project)
    if whole_project:
        delete_project(project)
    else:
        delete_issue(last_crash.issue)
    last_crash = Crash.objects.last()  # Of those that the first step left.

    browser, api = signed_in(admin), with_token("admin")
    for name in ("issue", "issue-crashes", "issue-upstream"):
        assert browser.get(reverse(name, args=[last_crash.issue_id])).status_code == 404
    for name in ("crash", "crash-correct", "crash-threads"):
        assert browser.get(reverse(name, args=[last_crash.pk])).status_code == 404
    assert api.get(f"/api/v1/issues/{last_crash.issue_id}/").status_code == 404
    assert api.get(f"/api/v1/crashes/{last_crash.pk}/").status_code == 404
    assert not api.get("/api/v1/projects/app/issues/").json().get("results")
    assert not api.get(f"/api/v1/uploads/{last_crash.upload_id}/").json().get("crashes")
    assert "/issues/" not in browser.get(reverse("upload", args=[last_crash.upload_id])).text
    assert Token.objects.filter(project=project).exists() != whole_project
    shown_in = other_project if whole_project else project
    assert "Deleting a" in browser.get(reverse("issues", args=[shown_in.slug])).text

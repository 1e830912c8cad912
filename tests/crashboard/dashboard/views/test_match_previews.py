"""The previews of a paste and of new patterns say of joins what saving then does."""

from copy import copy

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from ingest.issues import triage
from ingest.issues.matches import actions
from ingest.models import Match
from ingest.traces.pattern_preview import preview_patterns
from tests.support.alike import alike, loosely_alike
from tests.support.crashes import crash, settle, tombstone
from tests.support.pages import words
from tests.support.pasting import land, preview
from tests.support.sites import split_off, store_lines
from tests.support.suggested import join


@pytest.fixture
def client(signed_in, admin):
    return signed_in(admin)


def files(*texts):
    return [SimpleUploadedFile(f"{n}.txt", text.encode()) for n, text in enumerate(texts)]


def test_a_paste_says_which_issue_it_joins_and_why(client, project):
    crash(project, alike(0))
    text = alike(1)
    shown = words(preview(client, text=text))
    assert "New issue" not in shown
    assert (project.issues.count(), Match.objects.count()) == (1, 0)

    landed = client.get(land(client, text=text))
    match = Match.objects.joined().get()
    assert "Joins APP-1" in shown
    assert f"which is open and has 1 crash. {match.reason}" in shown
    assert "This crash has another signature" in landed.text
    upload = project.uploads.latest("created_at")
    assert f"Joined: {match.reason}" in words(client.get(f"/uploads/{upload.pk}/").text)


def test_with_joining_off_a_paste_says_what_it_probably_is(client, project, no_joining):
    crash(project, alike(0), app_version="2.0")
    text = alike(1)
    shown = words(preview(client, text=text))
    assert "New issue" in shown
    assert "Probably APP-1, from release 2.0." in shown
    assert "Probably APP-1, from release 2.0." in words(client.get(land(client, text=text)).text)
    upload = project.uploads.latest("created_at")
    assert "Probably APP-1. Compare" in words(client.get(f"/uploads/{upload.pk}/").text)


def test_a_paste_is_not_promised_to_an_ignored_issue_on_weak_evidence(client, project):
    triage.set_status(crash(project, loosely_alike(0)).issue, "ignored", None)
    assert "Probably APP-1, which is ignored." in words(preview(client, text=loosely_alike(1)))


def test_files_that_are_saved_together_join_each_other(client, project):
    texts = alike(0), alike(1), alike(1), tombstone("unrelated")
    shown = words(preview(client, files=files(*texts)))
    assert shown.count("Shares its new issue with a crash in 0.txt.") == 2
    land(client, files=files(*texts))
    assert sorted(issue.count for issue in project.issues.live()) == [1, 3]


def test_the_summary_of_several_files_says_which_are_suggested(client, project, no_joining):
    crash(project, alike(0))
    shown = words(client.get(land(client, files=files(alike(1), tombstone("unrelated")))).text)
    assert "1 of the issues is probably the same bug as another" in shown
    assert shown.count("Probably APP-1. Compare") == 1


def test_a_paste_searches_for_all_its_new_signatures_at_once(client, project):
    def queries(*texts):
        with CaptureQueriesContext(connection) as captured:
            preview(client, files=files(*texts))
        return sum("ingest_indexentry" in query["sql"] for query in captured)

    crash(project, alike(0))
    assert queries(alike(0)) == 0
    assert 0 < queries(alike(1)) == queries(*map(alike, range(1, 6)))


def with_patterns(project, skip):
    edited = copy(project)
    edited.skip_patterns = skip
    return edited


def save(edited):
    edited.save()
    settle()


def test_new_patterns_leave_a_joined_stack_in_its_issue(client, project):
    old = crash(project, tombstone("decode", "play"))
    join(crash(project, tombstone("acme::guard", "render")), old)
    crash(project, tombstone("acme::guard2", "seek", "scan"))
    edited = with_patterns(project, "acme::*")
    moves = preview_patterns(project, edited).moves
    assert [(move.issue.short_id, move.stays) for move in moves] == [
        ("APP-1", True),
        ("APP-3", False),
    ]
    page = client.post("/projects/app/settings/", {"preview": 1, "skip_patterns": "acme::*"})
    assert page.text.count("Stays in APP-1") == 1
    save(edited)
    assert sorted(issue.count for issue in project.issues.live()) == [1, 2]


def test_new_patterns_do_not_promise_a_join_that_was_undone(project, no_joining):
    old = crash(project, tombstone("decode"))
    actions.undo(join(crash(project, tombstone("acme::guard", "decode")), old), None)
    edited = with_patterns(project, "acme::*")
    assert [move.joins for move in preview_patterns(project, edited).moves] == [[]]
    save(edited)
    assert project.issues.live().count() == 2


def test_new_patterns_do_not_promise_to_join_what_was_split_off(project):
    split_off(store_lines(project, 42, 43), ":43")
    edited = with_patterns(project, "codec::*")
    assert [move.joins for move in preview_patterns(project, edited).moves] == [[], []]
    save(edited)
    assert project.issues.live().count() == 2

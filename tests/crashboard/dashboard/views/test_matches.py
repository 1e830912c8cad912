"""Joins and suggestions on the pages."""

import re

import pytest

from ingest.issues import merging, triage
from ingest.issues.matches import actions
from ingest.maintenance.delete import delete_issue
from ingest.models import Issue, Match
from tests.support import pages, vendor_library
from tests.support.crashes import add_build, assert_counts_agree, crash, tombstone
from tests.support.pages import query_count
from tests.support.suggested import join, suggestion

SUGGESTIONS = "/projects/app/suggestions/"


@pytest.fixture
def client(signed_in, member):
    return signed_in(member)


@pytest.fixture
def old(project):
    return crash(project, tombstone("decode", "play"), app_version="2.0")


@pytest.fixture
def new(project, old):
    return crash(project, tombstone("render", "draw", os="16"), app_version="2.1")


def unrelated(project, count):
    start = project.issues.count()
    return [crash(project, tombstone(f"bug{start + n}")) for n in range(count)]


def words(response):
    return pages.words(response.text)


def act(client, action, *selected):
    """Press a button, and return the messages that follow."""
    fields = {"action": action, "match": [match.pk for match in selected], "next": SUGGESTIONS}
    response = client.post("/projects/app/matches/", fields, follow=True)
    assert response.redirect_chain == [(SUGGESTIONS, 302)]
    return [str(message) for message in response.context["messages"]]


def test_both_issues_of_a_suggestion_name_the_other(client, old, new):
    triage.set_status(old.issue, "resolved", None)
    suggestion(new, old)
    later, earlier = (words(client.get(f"/issues/{each.issue_id}/")) for each in (new, old))
    assert "Probably APP-1, from release 2.0, which is resolved. Compare Join Not the same" in later
    assert "Probably the same bug as the later APP-2, from release 2.1." in earlier


def test_an_issue_shows_its_best_suggestion_and_leads_to_the_rest(client, project):
    first, second, third, last = unrelated(project, 4)
    suggestion(last, first, score=0.3)
    suggestion(last, second, score=0.4)
    suggestion(third, first, score=0.9)
    assert "Probably APP-2. 1 more suggestion" in words(client.get(f"/issues/{last.issue_id}/"))
    page = client.get(f"/issues/{last.issue_id}/suggestions/").context["page"]
    assert [match.other for match in page] == [second.issue, first.issue]


def test_an_accepted_suggestion_shows_on_the_issue_its_history_and_its_crash(client, old, new):
    match = suggestion(new, old, reason="Same callers.")
    assert act(client, "accept", match) == [
        "Joined APP-2 to APP-1. You can undo that under Grouping."
    ]
    page = words(client.get(f"/crashes/{new.pk}/"))
    assert "Joined as the same bug render Same callers. APP-2Compare Undo" in page
    assert "Joined with APP-2 by member Same callers." in page
    assert "Joined This crash has another signature" in page
    assert "The crash shown has a signature of its own. Grouped by" in page
    first_page = words(client.get(f"/crashes/{old.pk}/"))
    assert "has another signature" not in first_page
    assert "a signature of its own" not in first_page


def test_undoing_says_what_happened_and_leaves_a_way_back(client, project, old, new):
    match = join(new, old)
    assert act(client, "undo", match) == [
        "APP-2 is an issue of its own, and will not join APP-1 again."
    ]
    assert project.issues.live().count() == 2
    assert_counts_agree(project)
    page = words(client.get(f"/matches/{match.pk}/"))
    assert "Merge member said that these are not the same bug" in page


def test_a_stale_click_says_what_became_of_the_match(client, project, admin):
    first, accepted, dismissed, undone, deleted, merged = unrelated(project, 6)
    stale = [suggestion(each, first) for each in (accepted, dismissed, deleted, merged)]
    undone = join(undone, first)
    actions.accept(stale[0], admin)
    actions.dismiss(stale[1], admin)
    delete_issue(deleted.issue)
    merging.merge(first.issue, [merged.issue], admin)
    actions.undo(undone, admin)

    gone = "One of the two issues has since been merged, regrouped or deleted. Nothing changed."
    assert [act(client, "accept", match) for match in stale] == [
        ["APP-2 has already joined APP-1. Nothing changed."],
        ["admin has already said that APP-3 is another bug. Nothing changed."],
        [gone],
        [gone],
    ]
    assert act(client, "undo", undone) == [
        "admin has already said that APP-4 is another bug. Nothing changed."
    ]


def test_several_are_accepted_though_one_settles_another(client, project):
    first, second, third = unrelated(project, 3)
    pairs = [(second, first), (third, first), (third, second)]
    done, skipped = act(client, "accept", *(suggestion(*pair) for pair in pairs))
    assert done.startswith("Accepted 2 suggestions.")
    assert skipped == "1 of those selected was settled already."
    assert [issue.count for issue in project.issues.live()] == [3]


def test_several_are_dismissed(client, project):
    first, *others = unrelated(project, 3)
    (done,) = act(client, "dismiss", *(suggestion(other, first) for other in others))
    assert done.startswith("Dismissed 2 suggestions.")
    assert "No suggestions" in words(client.get(SUGGESTIONS))


def test_a_bad_selection_changes_nothing(client, project, other_project):
    first, second = unrelated(other_project, 2)
    foreign = suggestion(second, first)
    assert act(client, "accept") == ["Select between 1 and 25 first."]
    assert "Nothing changed" in act(client, "accept", foreign)[0]
    assert "valid choice" in act(client, "merge", foreign)[0]
    assert Match.objects.get().state == "suggested"


def test_the_issue_list_offers_suggestions_only_if_there_are_some(client, old, new):
    assert SUGGESTIONS not in client.get("/projects/app/").text
    suggestion(new, old)
    assert "1 suggested join" in words(client.get("/projects/app/"))


def test_suggestions_are_paged_best_first_in_a_fixed_number_of_queries(client, project):
    first, *others = unrelated(project, 28)
    suggestion(others[0], first, score=0)
    few = query_count(client, SUGGESTIONS)
    for number, other in enumerate(others):
        suggestion(other, first, score=number / 100)
    assert query_count(client, SUGGESTIONS) == few
    last_page = client.get(SUGGESTIONS, {"page": 2}).context["page"]
    assert [match.score for match in last_page] == [0.01, 0]


def test_an_issue_that_many_joined_shows_the_latest(client, project, old):
    url = f"/issues/{old.issue_id}/"
    for other in unrelated(project, 4):
        join(other, old)
    few = query_count(client, url)
    for other in unrelated(project, 6):
        join(other, old)
    assert query_count(client, url) == few
    assert re.findall(r"the join of (APP-\d+)", client.get(url).text) == [
        "APP-11",
        "APP-10",
        "APP-9",
    ]
    assert "All 10" in words(client.get(url))
    assert client.get(f"{url}joins/").text.count('value="undo"') == 10


def test_a_viewer_sees_everything_and_gets_no_button(signed_in, viewer, project, old, new):
    joined, suggested = join(unrelated(project, 1)[0], old), suggestion(new, old)
    issue = f"/issues/{old.issue_id}/"
    urls = [
        issue,
        f"{issue}joins/",
        SUGGESTIONS,
        f"/matches/{joined.pk}/",
        f"/matches/{suggested.pk}/",
    ]
    for url in urls:
        page = signed_in(viewer).get(url).text
        assert "They look alike." in page
        assert 'name="action"' not in page


def test_each_side_has_the_facts_of_its_own_stack(client, project, old, new):
    crash(project, tombstone("decode", "play", os="9"), app_version="1.10 (7)")
    response = client.get(f"/matches/{join(new, old).pk}/")
    sides = response.context["comparison"].sides
    assert [side.releases for side in sides] == [["1.10", "2.0"], ["2.1"]]
    assert [side.os_versions for side in sides] == [["Android 9", "Android 15"], ["Android 16"]]
    assert "APP-2 joined APP-1" in words(response)


def test_twins_in_two_stripped_builds_are_shown_as_the_same_code(client, project, tmp_path):
    for release in (1, 2):
        library = vendor_library.build(tmp_path, release)
        add_build(library.stripped)
        crash(project, tombstone(*library.stack("read_tensor", "run_kernel", "schedule")))
    match = Match.objects.get(basis="twins")
    page = words(client.get(f"/matches/{match.pk}/"))
    assert match.reason in page
    assert page.count("≈ same code") == 3


def test_a_match_outlives_the_stacks_that_were_compared(client, old, new):
    match = join(new, old)
    Match.objects.update(trace=None, other_trace=None)
    Issue.objects.filter(pk=new.issue_id).update(trace=None)
    assert "Undo the join Nothing to compare" in words(client.get(f"/matches/{match.pk}/"))


def test_a_similar_issue_says_that_it_was_kept_apart(client, project, old):
    similar = crash(project, tombstone("seek", "decode", "play", signal="6 (SIGABRT), code -1"))
    actions.dismiss(suggestion(similar, old), None)
    listed = client.get(f"/issues/{old.issue_id}/similar/").text
    assert "Kept apart" in listed
    assert 'name="merge"' in listed
    page = client.get(f"/issues/{old.issue_id}/compare/{similar.issue_id}/")
    assert "said that these are not the same bug" in words(page)
    assert 'name="merge"' in page.text


def test_similar_issues_are_compared_before_they_are_merged(client, project, other_project, old):
    similar = crash(project, tombstone("seek", "decode", "play", signal="6 (SIGABRT), code -1"))
    url = f"/issues/{old.issue_id}/compare/{similar.issue_id}/"
    Match.objects.all().delete()
    assert url in client.get(f"/issues/{old.issue_id}/similar/").text
    page = client.get(url)
    assert [row.relation for row in page.context["comparison"].rows] == ["only-new", "same", "same"]
    assert 'name="merge"' in page.text

    match = suggestion(similar, old)
    assert client.get(url).url == f"/matches/{match.pk}/"
    actions.accept(match, None)
    assert "Those are one issue now: APP-1." in words(client.get(url, follow=True))
    foreign = crash(other_project, tombstone("decode"))
    assert client.get(f"/issues/{old.issue_id}/compare/{foreign.issue_id}/").status_code == 404


@pytest.mark.parametrize(
    ("stored", "sent", "saved"),
    [
        (True, {"initial-joins_similar_stacks": "True"}, False),
        (False, {"initial-joins_similar_stacks": "False", "joins_similar_stacks": "on"}, True),
        # The page is older than a colleague's change.
        (False, {"initial-joins_similar_stacks": "True", "joins_similar_stacks": "on"}, False),
        (True, {"initial-joins_similar_stacks": "False"}, True),
        # The page had no such box.
        (True, {}, True),
    ],
)
def test_the_switch_changes_only_when_it_was_pressed(
    signed_in, admin, project, stored, sent, saved
):
    project.joins_similar_stacks = stored
    project.save()
    fields = {"name": "App", "timezone": "UTC", "apple_platform": "iOS", **sent}
    assert signed_in(admin).post("/projects/app/settings/", fields).status_code == 302
    project.refresh_from_db()
    assert project.joins_similar_stacks is saved

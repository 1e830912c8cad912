"""A tag with too many values is no longer summed, and stays on its crashes."""

import pytest
from django.urls import reverse

from ingest.issues.corrections import correct_crash
from ingest.maintenance import unused_environments
from ingest.maintenance.reprocess import Reprocessing
from ingest.models import Crash, Environment, IssueFacet, ProjectFacet, Tally
from tests.support.crashes import assert_counts_agree, crash, settle, tombstone
from tests.support.search import find_issues


@pytest.fixture(autouse=True)
def three_values(settings):
    settings.CRASHBOARD_MAX_TAG_VALUES = 3


def add_users(project, *users, function="decode"):
    tags = [{"user": user, "model": "small"} for user in users]
    stored = [crash(project, tombstone(function), tags=each) for each in tags]
    settle()
    project.refresh_from_db()
    return stored


def summed_tags(model=ProjectFacet):
    return dict(model.objects.filter(key="tag").values_list("value", "count"))


def test_up_to_the_limit_every_value_is_summed(project):
    add_users(project, "a", "b", "c", "c")
    assert summed_tags() == {"model:small": 4, "user:a": 1, "user:b": 1, "user:c": 2}


def test_past_the_limit_no_table_keeps_a_row_for_a_user(project):
    add_users(project, *"abcdef")
    unused_environments.sweep()
    assert summed_tags() == summed_tags(IssueFacet) == {"model:small": 6}
    assert (Environment.objects.count(), Tally.objects.count()) == (1, 1)
    assert_counts_agree(project)


def test_each_project_has_a_limit_of_its_own(project, other_project):
    add_users(project, *"abcd")
    add_users(other_project, "a")
    unused_environments.sweep()
    assert other_project.facets.get(value="user:a").count == 1


def test_crashes_from_before_and_after_keep_their_tags(project, with_token):
    stored = add_users(project, *"abcde")
    Reprocessing(project, dry_run=False).run(lambda _: None)
    api = with_token("read")
    tags = [api.get(f"/api/v1/crashes/{each.pk}/").json()["tags"] for each in stored]
    assert tags == [{"user": user, "model": "small"} for user in "abcde"]


@pytest.mark.parametrize(
    ("query", "titles"),
    [
        ("tag:user:ann", {"decode"}),
        ("tag:USER:Ann", {"decode"}),
        ("tag:user:an", set()),
        ("tag:user:an*", {"decode", "render"}),
        ("tag:us*", {"decode", "render"}),
        ("tag:user", {"decode", "render"}),
        ("-tag:user", {"export"}),
        ("-tag:user:ann", {"render", "export"}),
        ("tag:user:andy tag:model:small", {"render"}),
    ],
)
def test_search_finds_them(project, query, titles):
    add_users(project, "ann", "bob", "cat")
    add_users(project, "andy", function="render")
    crash(project, tombstone("export"))
    assert {issue.title for issue in find_issues(project, query)} == titles


def test_pages_show_and_filter_by_them(project, signed_in, viewer):
    first, *_ = add_users(project, *"abcd")
    browser = signed_in(viewer)
    page = browser.get(reverse("crash", args=[first.pk])).text
    assert "model:small, user:a" in page
    assert "too many values to sum, which search still finds: user." in page
    listed = browser.get(reverse("issue-crashes", args=[first.issue_id]), {"tag": "user:a"})
    assert [row for row, _ in listed.context["crashes"]] == [first]


def test_a_correction_keeps_or_replaces_them(project):
    first, *_ = add_users(project, *"abcd")
    assert correct_crash(first, {"device": "other"}).report.tags["user"] == "a"
    assert correct_crash(first, {"tags": {"user": "z"}}).report.tags == {"user": "z"}
    assert not find_issues(project, "tag:user:a")
    assert_counts_agree(project)


def test_an_environment_is_kept_for_the_counts_of_pruned_crashes(project):
    stored = crash(project, tombstone("decode", device="old"))
    correct_crash(stored, {"device": "new"})
    Crash.objects.all().delete()
    unused_environments.sweep()
    assert [environment.device for environment in Environment.objects.all()] == ["new"]

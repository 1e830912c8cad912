from ingest.releases.first_seen import FirstRelease, first_release, first_seen_in
from ingest.releases.order import releases_of
from tests.support.dated_crashes import on_android
from tests.support.release_crashes import in_one_of


def test_an_issue_is_first_seen_in_the_oldest_release_that_may_have_it(project, other_project):
    # A late crash of an old release still shows that the bug was there.
    old = on_android(project, "old", app_version="2.10", ago=9).issue
    on_android(project, "old", app_version="v2.9 (41)")
    new = on_android(project, "new", app_version="2.10").issue
    on_android(project, "new", ago=30)
    unsure = in_one_of(project, ["2.9", "2.9.1"], "unsure").issue
    on_android(project, "unsure", app_version="2.9.1")
    sure = in_one_of(project, ["2.9.1", "2.10"], "sure").issue
    on_android(project, "sure", app_version="2.9.1")
    unversioned = on_android(project, "unversioned").issue
    on_android(other_project, "new", app_version="2.9")

    assert first_release(old, releases_of(project)) == FirstRelease("2.9", is_certain=True)
    assert first_release(new, releases_of(project)) == FirstRelease("2.10", is_certain=True)
    assert first_release(unsure, releases_of(project)) == FirstRelease("2.9", is_certain=False)
    assert first_release(sure, releases_of(project)) == FirstRelease("2.9.1", is_certain=True)
    assert first_release(unversioned, releases_of(project)) is None

    assert set(first_seen_in(project, ["2.9"])) == {old.pk, unsure.pk}
    assert set(first_seen_in(project, ["2.9.1"])) == {sure.pk}
    assert set(first_seen_in(project, ["2.10"])) == {new.pk}
    assert set(first_seen_in(project, ["2.9", "2.10"])) == {old.pk, unsure.pk, new.pk}
    assert set(project.issues.filter(pk__in=first_seen_in(project, ["2.10", "3"]))) == {new}
    assert not first_seen_in(project, ["3"])
    assert not first_seen_in(project, [])


def test_releases_named_by_commit_are_ordered_by_their_first_day(project):
    on_android(project, "other", app_version="f00dfeed", ago=9)
    issue = on_android(project, "both", app_version="abc1234", ago=5).issue
    on_android(project, "both", app_version="f00dfeed")

    assert first_release(issue, releases_of(project)).version == "f00dfeed"
    assert not first_seen_in(project, ["abc1234"])

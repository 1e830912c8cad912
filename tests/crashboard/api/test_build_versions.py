"""Giving a build a version and taking it off, and the versions in a crash's JSON."""

import pytest

from symbols.builds import index_uploads
from tests.support import crashy
from tests.support.crashes import crash, settle
from tests.support.shipped import id_of, in_builds, ship

BUILD = f"/api/v1/builds/{id_of('libapp-1')}/"


def versions_of(api, stored):
    settle()
    answer = api.get(f"/api/v1/crashes/{stored.pk}/").json()
    return answer["app_version"], answer["app_versions"], answer["overruled_app_version"]


def test_a_crash_lists_every_release_that_it_may_belong_to(api, project):
    ship("2.0", "libapp-1")
    ship("2.0.1", "libapp-1")
    ship("2.1", "libapp-2")
    expected = {
        ("libapp-1", ""): (None, ["2.0", "2.0.1"], None),
        ("libapp-1", "2.1"): (None, ["2.0", "2.0.1"], "2.1"),
        ("libapp-2", "v2.1 (7)"): ("2.1 (7)", ["2.1"], None),
        ("libapp-3", ""): (None, [], None),
    }
    for (build, sent), versions in expected.items():
        assert versions_of(api, crash(project, in_builds(build), app_version=sent)) == versions


def test_crashes_are_filtered_by_any_spelling(api, project):
    stored = crash(project, in_builds("libapp-1"), app_version="v2.1")
    for version, count in (("2.1", 1), ("V2.1", 1), ("2.2", 0)):
        listed = api.get(f"/api/v1/issues/{stored.issue_id}/crashes/?app_version={version}")
        assert len(listed.json()["results"]) == count


@pytest.mark.parametrize(("typo", "in_path"), [("20", "v20"), ("feature/a b", "feature/a%20b")])
def test_a_mistyped_version_is_replaced(api, project, typo, in_path):
    ship(typo, "libapp-1")
    stored = crash(project, in_builds("libapp-1"))
    assert api.put(f"{BUILD}versions/v2.0/").json()["app_versions"] == [typo, "2.0"]
    assert versions_of(api, stored)[0] == typo
    assert api.delete(f"{BUILD}versions/{in_path}/").status_code == 204
    assert versions_of(api, stored)[0] == "2.0"
    again = api.delete(f"{BUILD}versions/{in_path}/")
    assert (again.status_code, "has no app version" in again.json()["detail"]) == (404, True)


@pytest.mark.parametrize(
    ("version", "cause"), [("%20", "empty"), ("2%001", "control character"), ("1" * 101, "longer")]
)
def test_what_is_no_version_is_refused(api, version, cause):
    ship("2.0", "libapp-1")
    answer = api.put(f"{BUILD}versions/{version}/")
    assert (answer.status_code, cause in answer.json()["detail"]) == (400, True)
    assert api.delete(f"{BUILD}versions/{version}/").status_code == 404


def test_a_token_for_one_project_gives_and_takes_versions_for_that_alone(
    api, with_token, project, other_project
):
    own, others = (with_token("symbols", project=each) for each in (project, other_project))
    own.post("/api/v1/builds/?app_version=2.0", crashy.STRIPPED.read_bytes(), "application/x-elf")
    index_uploads.index_pending()
    assert versions_of(api, crash(project, crashy.tombstone()))[0] == "2.0"
    assert versions_of(api, crash(other_project, crashy.tombstone()))[0] is None
    # Or `crashboard upload` would skip the other app's build, as one that has this version.
    for client, versions in ((api, ["2.0"]), (own, ["2.0"]), (others, [])):
        assert client.get("/api/v1/builds/").json()["results"][0]["app_versions"] == versions
    route = f"/api/v1/builds/{crashy.BUILD_ID}/versions/2.0/"
    assert (others.delete(route).status_code, own.delete(route).status_code) == (403, 204)

"""What the pages say of a crash's app version, and taking a version off builds."""

import pytest

from ingest.issues import triage
from symbols.models import BuildVersion
from tests.support.crashes import crash
from tests.support.shipped import id_of, in_builds, ship

SAME_BINARY = "ships the very build of libapp.so that crashed"


@pytest.fixture
def client(signed_in, member, project):
    return signed_in(member)


def test_an_ambiguous_crash_shows_its_candidates_on_its_page_and_in_lists(client, project):
    ship("2.0", "libapp-1")
    ship("2.0.1", "libapp-1")
    stored = crash(project, in_builds("libapp-1"))
    for page in (f"/crashes/{stored.pk}/", f"/issues/{stored.issue_id}/crashes/"):
        assert "2.0 or 2.0.1" in client.get(page).text


def test_a_crash_says_that_its_sender_was_overruled(client, project):
    ship("2.1", "libapp-2")
    for build, is_overruled in (("libapp-1", True), ("libapp-2", False)):
        stored = crash(project, in_builds(build), app_version="2.1")
        page = client.get(f"/crashes/{stored.pk}/").text
        assert ("sent as 2.1, which ships another build" in page) == is_overruled


@pytest.mark.parametrize(
    ("fixed_in", "is_said"),
    [("2.0.1", True), ("v2.0.1 (7)", True), ("2.1", False), ("2.2", False), ("", False)],
)
def test_an_issue_says_if_its_fix_ships_the_binary_that_crashed(client, project, fixed_in, is_said):
    ship("2.0", "libapp-1", "libcaller-1")
    ship("2.0.1", "libapp-1", "libcaller-1")
    ship("2.1", "libapp-2", "libcaller-1")
    issue = crash(project, in_builds("libapp-1", "libcaller-1")).issue
    triage.set_status(issue, "resolved", None, resolved_in=fixed_in)
    page = client.get(f"/issues/{issue.pk}/").text
    assert (SAME_BINARY in page, "fixed-in-warning" in page) == (is_said, is_said)


def test_a_version_is_taken_off_one_build_or_off_all(client):
    ship("20", "libapp-1", "libcodec-1", "libgame-1")
    ship("2.0", "libapp-1")

    def take_off(**form):
        return client.post("/builds/versions/remove/", form, follow=True).text

    assert "off every build" not in client.get("/builds/?q=2").text
    assert "Take 20 off every build?" in client.get("/builds/?q=v20").text
    assert "20 is taken off 1 build." in take_off(version="20", build=id_of("libapp-1"))
    assert "20 is taken off 2 builds." in take_off(version="20")
    assert "taken off already" in take_off(version="2.0\0", build="\0")
    assert list(BuildVersion.objects.values_list("version", flat=True)) == ["2.0"]

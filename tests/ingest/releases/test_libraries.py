"""Which libraries changed between two releases."""

from ingest.models import Project
from ingest.releases.libraries import LibraryChanges, compare
from tests.support.crashes import crash
from tests.support.shipped import in_builds, ship

NOTHING = LibraryChanges([], [], [], [])


def test_each_library_is_changed_unchanged_added_or_removed(project):
    ship("2.0", "libapp-1", "libcodec-1", "libold-1")
    ship("v2.1 (7)", "libapp-2", "libcodec-1", "libnew-1")
    assert compare(project, "v2.1", "2.0") == LibraryChanges(
        changed=["libapp.so"], unchanged=["libcodec.so"], added=["libnew.so"], removed=["libold.so"]
    )


def test_nothing_is_claimed_of_a_release_without_builds(project):
    ship("2.0", "libapp-1")
    assert compare(project, "2.1", "2.0") == compare(project, "2.0", "1.9") == NOTHING
    assert not NOTHING.is_known


def test_only_an_architecture_of_both_releases_is_evidence(project):
    ship("2.0", "libapp-1", "libcodec-1")
    ship("2.1", "libapp-1")
    ship("2.1", "libapp-2", "libcodec-2", arch="x86_64")
    assert compare(project, "2.1", "2.0") == NOTHING._replace(unchanged=["libapp.so"])


def test_a_library_that_was_both_kept_and_rebuilt_is_left_out(project):
    ship("2.0", "libapp-1")
    ship("2.1", "libapp-1", "libapp-2")
    assert compare(project, "2.1", "2.0") == NOTHING


def test_os_libraries_and_those_of_other_apps_are_left_out(project):
    other = Project.objects.create(slug="other", name="Other")
    ship("2.0", "libapp-1", "libc-1", "libgame-1")
    ship("2.1", "libapp-1", "libc-2", "libgame-2")
    ship("2.1", "libmaps-1", project=other)
    crash(other, in_builds("libgame-1"))
    assert compare(project, "2.1", "2.0") == NOTHING._replace(unchanged=["libapp.so"])
    assert compare(other, "2.1", "2.0").changed == ["libgame.so"]

"""An installation's id is stored only as a salted hash."""

from ingest import pipeline
from ingest.models import Crash, Project, ReportText
from tests.support.crashes import backtrace, crash, tombstone


def test_crashes_of_one_installation_share_a_hash(project):
    first, second, other = (
        crash(project, tombstone("decode"), install=install) for install in ("a", "a", "b")
    )
    assert first.install == second.install != other.install
    assert crash(project, tombstone("decode")).install is None


def test_each_project_has_a_salt_of_its_own(project):
    other = Project.objects.create(slug="other", name="Other")
    assert project.hash_install("a") != other.hash_install("a")


def test_a_copy_gives_a_crash_its_installation(project):
    text = tombstone("decode")
    first = crash(project, text)
    assert crash(project, text, install="a").pk == first.pk
    assert Crash.objects.get().install == project.hash_install("a")


def test_one_text_from_two_installations_is_two_crashes(project, with_token):
    client = with_token("upload")
    for install in ("phone-1", "phone-2", "phone-1"):
        route = f"/api/v1/projects/app/uploads/?install={install}"
        client.post(route, backtrace("decode"), "text/plain")
    pipeline.process_pending()

    assert set(Crash.objects.values_list("install", flat=True)) == {
        project.hash_install("phone-1"),
        project.hash_install("phone-2"),
    }
    assert Crash.objects.count() == 2
    assert "phone" not in str(list(ReportText.objects.values()))

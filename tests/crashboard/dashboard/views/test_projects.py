import pytest

from crashboard.accounts.models import Token
from ingest.models import Crash, Project, Upload
from tests.support.crashes import crash, settle, tombstone

FIELDS = {"name": "Example App", "timezone": "UTC", "apple_platform": "iOS"}


@pytest.fixture
def client(signed_in, admin):
    return signed_in(admin)


def test_a_new_project_takes_its_slug_from_its_name(client):
    assert (
        client.post("/new-project/", FIELDS | {"name": "Café Cam 2"}).url == "/projects/cafe-cam-2/"
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": ""}, "is required"),
        ({"name": "相机"}, "so give a slug"),
        ({"slug": "APP"}, "Another project has the slug"),
        ({"slug": "a/b"}, "Enter a valid “slug”"),
        ({"name": "a\0"}, "Null characters"),
        ({"timezone": "../etc"}, "is not a time zone name"),
    ],
)
def test_a_refused_project_names_the_cause(client, project, fields, message):
    assert message in client.post("/new-project/", FIELDS | fields).text
    assert Project.objects.count() == 1


def test_new_patterns_regroup_old_crashes(client, project):
    crash(project, tombstone("acme::guard", "decode"))
    crash(project, tombstone("acme::guard", "encode"))
    fields = FIELDS | {"skip_patterns": "# ours\r\nacme::*"}
    assert "being regrouped" in client.post("/projects/app/settings/", fields, follow=True).text
    settle()
    assert sorted(issue.title for issue in project.issues.live()) == ["decode", "encode"]
    assert "being regrouped" not in client.post("/projects/app/settings/", fields, follow=True).text


def test_a_wrong_pattern_is_named_at_its_field_and_kept(client, project):
    page = client.post("/projects/app/settings/", FIELDS | {"prefix_patterns": "fine\n^regex"})
    assert list(page.context["form"].errors) == ["prefix_patterns"]
    assert "line 2" in page.text
    assert "fine\n^regex</textarea>" in page.text


def test_deleting_takes_the_slug_and_spares_other_projects(client, project, other_project):
    crash(project, tombstone("decode"))
    spared = crash(other_project, tombstone("decode"))
    Token.issue(["upload"], project=project)
    assert "Nothing was deleted" in client.post("/projects/app/delete/", {"slug": "other"}).text
    assert Crash.objects.count() == 2

    client.post("/projects/app/delete/", {"slug": "app"})
    assert list(Project.objects.all()) == [other_project]
    assert list(Crash.objects.all()) == [spared]
    assert (Upload.objects.count(), Token.objects.count()) == (1, 0)


def test_the_demo_button_opens_the_demo(client, signed_in, viewer):
    Project.objects.create(slug="shown", name="Demo", is_demo=True)
    assert client.post("/demo/").url == "/projects/shown/"
    assert signed_in(viewer).post("/demo/").status_code == 403


@pytest.mark.parametrize(
    "url", ["/new-project/", "/projects/app/settings/", "/projects/app/delete/"]
)
def test_only_admins_manage_projects(signed_in, member, project, url):
    assert signed_in(member).post(url, FIELDS | {"slug": "app"}).status_code == 403

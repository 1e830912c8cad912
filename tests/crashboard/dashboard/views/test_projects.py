import pytest

from crashboard.accounts.models import Token
from ingest.maintenance.reprocess import Reprocessing
from ingest.models import Crash, Project, Upload
from ingest.traces import pattern_preview
from tests.support.crashes import backtrace, crash, settle, tombstone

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


def test_a_preview_says_what_would_move_and_saves_nothing(client, project, no_joining):
    crash(project, tombstone("decode"))
    for caller in ("decode", "encode", "encode"):
        crash(project, tombstone("acme::guard", caller))
    fields = FIELDS | {"skip_patterns": "acme::*", "preview": "1"}

    page = client.post("/projects/app/settings/", fields)

    assert "Saving would move 3 crashes of 1 issue." in page.text
    moves = [(m.signature.title, m.crashes, m.joins) for m in page.context["preview"].moves]
    assert moves == [("encode", 2, []), ("decode", 1, [project.issues.get(number=1)])]
    assert Project.objects.get().skip_patterns == ""


def test_a_preview_of_a_large_project_looks_at_the_stacks_that_the_pattern_names(
    client, project, monkeypatch
):
    monkeypatch.setattr(pattern_preview, "MAX_TRACES", 1)
    for frames in (["decode"], ["decode"], ["acme::Guard", "encode"]):
        crash(project, tombstone(*frames))
    fields = FIELDS | {"skip_patterns": "*::Guard", "preview": "1"}
    page = client.post("/projects/app/settings/", fields).text
    assert "Saving would move 1 crash of 1 issue." in page
    assert "Of 2 distinct stacks, this looked at the 1 commonest" in page


def test_a_preview_says_when_nothing_would_move(client, project):
    crash(project, tombstone("decode"))
    fields = FIELDS | {"skip_patterns": "Decode", "preview": "1"}
    assert "move no crash" in client.post("/projects/app/settings/", fields).text


def test_a_pattern_that_cannot_match_is_refused_unless_it_is_stored_already(client, project):
    fields = FIELDS | {"skip_patterns": "libacme.so"}
    assert "module:libacme.so" in client.post("/projects/app/settings/", fields).text
    Project.objects.update(skip_patterns="libacme.so")
    assert client.post("/projects/app/settings/", fields).status_code == 302


def test_a_new_platform_is_for_new_crashes_until_reprocessing(client, project):
    stored = crash(project, backtrace("decode"))
    fields = FIELDS | {"apple_platform": "macOS", "timezone": project.timezone}
    page = client.post("/projects/app/settings/", fields, follow=True).text
    assert "The platform applies only to new crashes." in page
    assert "The time zone applies" not in page
    assert Crash.objects.get(pk=stored.pk).environment.os_name == "iOS"

    Reprocessing(Project.objects.get(), dry_run=False).run(lambda _: None)
    assert Crash.objects.get(pk=stored.pk).environment.os_name == "macOS"


def test_a_stale_page_keeps_what_another_saved_meanwhile(client, project):
    url = "/projects/app/settings/"
    assert 'name="initial-skip_patterns"' in client.get(url).text
    stale = FIELDS | {"initial-name": project.name, "initial-skip_patterns": ""}
    client.post(url, stale | {"skip_patterns": "check\r\nguard"})

    client.post(url, stale | {"name": "Renamed"})
    assert Project.objects.values_list("name", "skip_patterns").get() == ("Renamed", "check\nguard")

    refused = client.post(url, stale | {"skip_patterns": "log"})
    assert "has since changed this to “check\nguard”" in refused.text
    assert Project.objects.get().skip_patterns == "check\nguard"
    client.post(url, refused.context["form"].data)
    assert Project.objects.get().skip_patterns == "log"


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

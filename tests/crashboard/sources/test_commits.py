"""Every way to give a build its commit, and to take a wrong one off."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from ingest.maintenance.delete_project import delete_project
from symbols.builds import index_uploads
from symbols.models import Build, BuildCommit, BuildUpload
from tests.support import crashy
from tests.support.crashes import settle
from tests.support.shipped import id_of, ship

FIRST, SECOND = "9fceb02d0ae598e95dc970b74767f19372d61af8", "b" * 64
BUILD = f"/api/v1/builds/{id_of('libapp-1')}/"


def test_a_binary_and_its_debug_file_share_their_commits(api):
    file = SimpleUploadedFile("libcrashy.so", crashy.STRIPPED.read_bytes())
    api.post("/api/v1/builds/", {"file": file, "commit": f"{FIRST.upper()}\n"})
    for query in ("commit=", f"commit={SECOND}", f"commit={FIRST[:7]}"):
        api.post(f"/api/v1/builds/?{query}", crashy.DEBUG.read_bytes(), "application/x-elf")
    index_uploads.index_pending()
    (build,) = api.get(f"/api/v1/builds/?q={FIRST[:7]}").json()["results"]
    assert (build["commit"], build["commits"], len(build["files"])) == (FIRST, [FIRST, SECOND], 2)


@pytest.mark.parametrize("commit", ["main", "9fceb0", f"{FIRST}-dirty", "0" * 40, "a" * 65, "%00"])
def test_what_is_no_commit_is_refused_before_anything_is_stored(api, signed_in, member, commit):
    for client, route in ((api, "/api/v1/builds/"), (signed_in(member), "/builds/uploads/")):
        answer = client.post(f"{route}?commit={commit}", b"\x7fELF", "application/x-elf")
        assert (answer.status_code, "The commit" in answer.text) == (400, True)
    assert not BuildUpload.objects.exists()


def test_import_gives_a_stored_build_its_commit(project):
    command = ("import", "--project", project.slug, str(crashy.STRIPPED))
    with pytest.raises(CommandError, match="not 'HEAD'"):
        call_command(*command, "--commit", "HEAD")
    call_command(*command)
    assert Build.objects.get().commit is None
    call_command(*command, "--commit", FIRST)
    assert Build.objects.get().commit == FIRST


def test_whoever_gives_a_second_commit_is_told_that_links_stay(project, signed_in, admin, capsys):
    command = ("import", "--project", project.slug, str(crashy.STRIPPED), "--commit")
    call_command(*command, FIRST)
    call_command(*command, FIRST[:7])
    assert "links stay" not in capsys.readouterr().out
    call_command(*command, SECOND)
    assert f"1 build came with the commit {FIRST} before" in capsys.readouterr().out
    route = f"/builds/{Build.objects.get().pk}/commit/"
    page = signed_in(admin).post(route, {"commit": SECOND}, follow=True)
    assert f"Links stay at {FIRST}" in page.text


def test_a_wrong_commit_is_replaced_through_the_api(api):
    ship("2.0", "libapp-1")
    api.put(f"{BUILD}commits/{FIRST}/")
    assert api.put(f"{BUILD}commits/{SECOND}/").json()["commit"] == FIRST
    assert api.put(f"{BUILD}commits/main/").status_code == 400
    statuses = [api.delete(f"{BUILD}commits/{each}/").status_code for each in ("9", FIRST, FIRST)]
    assert statuses == [404, 204, 404]
    assert api.get(BUILD).json()["commit"] == SECOND


def test_a_token_for_one_project_gives_and_takes_for_that_alone(with_token, project, other_project):
    ship("2.0", "libapp-1")
    own, others = (with_token("symbols", project=each) for each in (project, other_project))
    assert own.put(f"{BUILD}commits/{FIRST}/").json()["commit"] == FIRST
    assert others.get(BUILD).json()["commits"] == []
    assert others.get("/api/v1/builds/").json()["results"][0]["commits"] == []
    assert others.delete(f"{BUILD}commits/{FIRST}/").status_code == 403
    delete_project(project)
    settle()
    assert not BuildCommit.objects.exists()


def test_the_builds_page_sets_shows_and_takes_off(signed_in, member):
    client = signed_in(member)
    ship("2.0", "libapp-1", "libapp-2", "libapp-3")
    for build in Build.objects.all():
        refused = client.post(f"/builds/{build.pk}/commit/", {"commit": "main"}, follow=True)
        assert "hex digits" in refused.text
        client.post(f"/builds/{build.pk}/commit/", {"commit": FIRST})
    assert f"Was the commit {FIRST} a mistake?" in client.get(f"/builds/?q={FIRST[:7]}").text
    client.post("/builds/commits/remove/", {"commit": FIRST, "build": id_of("libapp-1")})
    removed = client.post("/builds/commits/remove/", {"commit": FIRST}, follow=True)
    assert "is taken off 2 builds" in removed.text
    assert not BuildCommit.objects.exists()

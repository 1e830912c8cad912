"""What a release stored opens, whole, in this one."""

import gzip
import shutil
import sqlite3
from contextlib import closing

import pytest

from symbols.binaries import index
from tests.releases.freeze import FOLDER, PASSWORD, TOKEN
from tests.support import crashy
from tests.support.crashes import backtrace, tombstone
from tests.support.servers import Installation, Server, Site, api_client, eventually


@pytest.fixture(
    scope="module", params=sorted(FOLDER.glob("*/database.sql")), ids=lambda p: p.parent.name
)
def upgraded(request, tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("release") / "data")
    shutil.copytree(request.param.with_name("builds"), server.data / "builds")
    with closing(sqlite3.connect(server.data / "crashboard.sqlite3")) as database:
        database.executescript(request.param.read_text())
    with server, api_client(server.url, TOKEN) as api:
        yield server, lambda route: api.get(route).raise_for_status()


def test_issues_keep_what_people_decided(upgraded):
    _, get = upgraded
    issue = get("issues/1/").json()
    assert (issue["status"], issue["resolved_in"], issue["assignee"]) == (
        "resolved",
        "2.1",
        "member",
    )
    comment = get("issues/1/history/").json()["results"][0]
    assert (comment["actor"], comment["text"]) == ("member", "Only with the small model")
    assert (get("issues/4/").json()["id"], get("issues/3/").json()["count"]) == (3, 2)
    assert get("issues/3/filings/").json()["results"][0]["workaround"] == "Restart"
    assert get("issues/3/upstream/").json()["targets"][0]["name"] == "Player"
    series = get("issues/3/trend/?days=all").json()["series"]
    assert {(s["os_name"], s["os_version"]) for s in series} == {("Android", "15"), ("iOS", "26.5")}


def test_crashes_uploads_and_builds_are_whole(upgraded):
    _, get = upgraded
    crash = get("crashes/1/").json()
    assert [(f["function"], f["line"]) for f in crash["frames"]] == [c[:2] for c in crashy.STACK]
    assert (crash["app_version"], crash["tags"]) == ("2.0", {"model": "small"})
    assert get("crashes/4/").json()["device"] == "iPhone17,3"
    rejected, *others = get("projects/default/uploads/").json()["results"]
    assert (rejected["status"], len(others)) == ("rejected", 4)
    assert get(f"uploads/{rejected['id']}/raw/").text == "No crash here."
    (build,) = get("builds/").json()["results"]
    assert [get(file["url"]).content[:4] for file in build["files"]] == [b"\x7fELF"] * 2


def test_builds_gain_unwind_data_by_themselves(upgraded):
    server, get = upgraded
    eventually(lambda: get(f"builds/{crashy.BUILD_ID}/").json()["has_unwind_data"])
    code = f"""from symbols.builds.catalog import StoredCatalog
catalog = StoredCatalog()
rules = catalog.image({crashy.BUILD_ID!r}).unwind_rules({crashy.PCS[1]})
print(catalog.revision({crashy.BUILD_ID[:32]!r}), rules[".cfa"])"""
    assert server.python(code) == "3 x29 16 +"
    # The old crash still hears of its build, whose revision has a new key.
    behind = "print(TraceModule.objects.get(build_id__startswith='4786').revision)"
    eventually(lambda: server.python(behind) == "3")


def test_builds_are_scanned_by_themselves_which_counts_as_no_upload(upgraded):
    server, _ = upgraded
    code = f"""from symbols.models import BuildFile, Revision
file = BuildFile.objects.get(has_code=True, build__build_id={crashy.BUILD_ID!r})
print(file.index_version, Revision.objects.get(key=file.build.short_id).last_upload)"""
    eventually(lambda: server.python(code) == f"{index.VERSION} 0")


def test_stored_signatures_are_indexed_and_none_is_joined(upgraded):
    server, get = upgraded
    eventually(lambda: not get("projects/default/changes/").json()["results"])
    unindexed = "Signature.objects.filter(index_entry=None).count()"
    assert server.python(f"print({unindexed}, Match.objects.joined().count())") == "0 0"


def test_people_sign_in_and_hear_of_nothing_twice(upgraded):
    server, _ = upgraded
    assert (
        server.python(f"print(User.objects.get(username='member').check_password({PASSWORD!r}))")
        == "True"
    )
    assert "read differently: 0; newly found: 0" in server.run("reprocess")
    assert server.run("digest", "--now") == "Nothing to send."


def test_new_crashes_meet_the_old_issues_and_builds(upgraded):
    server, get = upgraded
    site = Site(server, "default")
    assert site.upload(crashy.tombstone(crashy.PCS[:4], pid=9))["crashes"][0]["issue"] == 1
    again = tombstone("log_fatal", "play_track", message="Track 7 is missing", pid=7)
    assert site.upload(f"Again:\n{again}")["crashes"][0]["id"] == 3
    site.upload_build(crashy.DSYM_FILE)
    eventually(lambda: get("crashes/2/").json()["frames"][0]["line"])
    server.run("recount", "--check")


def test_a_copy_of_an_old_report_with_no_identity_is_recognised(upgraded):
    server, get = upgraded
    eventually(lambda: not get("projects/default/changes/").json()["results"])
    copy = gzip.compress(backtrace("play_queue").encode())
    assert Site(server, "default").upload(copy, os_version="26.4")["crashes"][0]["id"] == 4


def test_a_backup_of_0_1_0_restores_with_its_repeats_linked(tmp_path, new_database):
    old = Installation(tmp_path / "old")
    shutil.copytree(FOLDER / "0.1.0" / "builds", old.data / "builds")
    with closing(sqlite3.connect(old.data / "crashboard.sqlite3")) as database:
        database.executescript((FOLDER / "0.1.0" / "database.sql").read_text())
        # As if this upload had been a copy of crash 3, and of one that was deleted since.
        database.execute("UPDATE ingest_upload SET repeats = '[3, 99]' WHERE status = 'rejected'")
        database.commit()
    old.run("backup", tmp_path / "backup.zip")

    new = Installation(tmp_path / "new", **new_database())
    new.run("restore", tmp_path / "backup.zip")

    assert new.run("recount", "--check").endswith("Crashes counted: 4.")
    links = new.python("print(*Repeat.objects.values_list('crash', 'upload__status'))")
    assert links == "(3, 'rejected')"

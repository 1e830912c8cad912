"""What a release stored opens, whole, in this one."""

import gzip
from contextlib import ExitStack
from functools import cache

import pytest

from symbols.binaries import index
from tests.releases.stored import PASSWORD, RELEASES, TOKEN, backup_of, write_data_folder
from tests.support import crashy, java_app, sourced_app
from tests.support.crashes import backtrace, tombstone
from tests.support.servers import Installation, Server, Site, api_client, eventually


@pytest.fixture(scope="module")
def opened(tmp_path_factory, new_database):
    """Serve a release's data folder, or its backup on the suite's kind of database. Each once."""
    with ExitStack() as running:

        @cache
        def serve(release, way):
            data = tmp_path_factory.mktemp(way) / "data"
            if way == "folder":
                server = Server(data, migrates=True)
                write_data_folder(release, data)
            else:
                server = Server(data, migrates=True, **new_database())
                server.run("restore", backup_of(release))
            running.enter_context(server)
            api = running.enter_context(api_client(server.url, TOKEN))
            return server, lambda route: api.get(route).raise_for_status()

        yield serve


@pytest.fixture(params=[pytest.param("folder", marks=pytest.mark.sqlite_only), "backup"])
def way(request):
    return request.param


@pytest.fixture(params=RELEASES)
def upgraded(request, opened, way):
    return opened(request.param, way)


@pytest.fixture
def from_0_1_0(opened, way):
    return opened("0.1.0", way)


@pytest.fixture(params=RELEASES[1:])
def shop(request, opened, way):
    """The project with what 0.2.0 brought, and a way to get the crash of a named upload."""
    server, get = opened(request.param, way)
    uploads = {each["name"]: each for each in get("projects/shop/uploads/").json()["results"]}

    def crash_in(name):
        (crash,) = get(uploads[name]["url"]).json()["crashes"]
        return get(f"crashes/{crash['id']}/").json()

    return server, get, crash_in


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
    build = get(f"builds/{crashy.BUILD_ID}/").json()
    assert [get(file["url"]).content[:4] for file in build["files"]] == [b"\x7fELF"] * 2


def test_the_start_that_migrates_says_so(from_0_1_0, way):
    server, _ = from_0_1_0
    # A restored backup is migrated already.
    assert ("Migrating the database" in server.serve.output) == (way == "folder")


def test_builds_gain_unwind_data_by_themselves(from_0_1_0):
    server, get = from_0_1_0
    eventually(lambda: get(f"builds/{crashy.BUILD_ID}/").json()["has_unwind_data"])
    code = f"""from symbols.builds.catalog import StoredCatalog
catalog = StoredCatalog()
rules = catalog.image({crashy.BUILD_ID!r}).unwind_rules({crashy.PCS[1]})
print(catalog.revision({crashy.BUILD_ID[:32]!r}), rules[".cfa"])"""
    assert server.python(code) == "3 x29 16 +"
    # The old crash still hears of its build, whose revision has a new key.
    behind = "print(TraceModule.objects.get(build_id__startswith='4786').revision)"
    eventually(lambda: server.python(behind) == "3")


def test_builds_are_scanned_by_themselves_which_counts_as_no_upload(from_0_1_0):
    server, _ = from_0_1_0
    code = f"""from symbols.models import BuildFile, Revision
file = BuildFile.objects.get(has_code=True, build__build_id={crashy.BUILD_ID!r})
print(file.index_version, Revision.objects.get(key=file.build.short_id).last_upload)"""
    eventually(lambda: server.python(code) == f"{index.VERSION} 0")


def test_stored_signatures_are_indexed_and_none_is_joined(from_0_1_0):
    server, get = from_0_1_0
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


def test_frames_keep_their_source_and_devices_their_names(shop):
    _, _, crash_in = shop
    crash = crash_in("sourced.txt")
    source = crash["frames"][1]["source"]
    assert source["url"] == sourced_app.url_of("return score(input")
    assert any("return score(input" in line for line in source["lines"])
    assert (crash["device_name"], crash["app_version"]) == ("Google Pixel 9", "1.2.0")


def test_a_join_and_a_split_hold_and_can_be_undone(shop):
    server, _, crash_in = shop
    joined, split = crash_in("joined.txt"), crash_in("split.txt")
    assert joined["issue"] == crash_in("anchor.txt")["issue"]
    assert crash_in("copy.txt")["id"] == crash_in("anchor.txt")["id"]
    assert split["issue"] != crash_in("two.zip")["issue"]

    server.api.post(f"matches/{joined['match']['id']}/undo/").raise_for_status()
    server.api.post(f"issues/{split['issue']}/unsplit/").raise_for_status()

    assert crash_in("joined.txt")["issue"] != crash_in("anchor.txt")["issue"]
    assert crash_in("split.txt")["issue"] == crash_in("two.zip")["issue"]


def test_events_and_sessions_from_the_field_are_kept(shop):
    _, get, _ = shop
    (issue,) = get("projects/shop/issues/?q=com.example.Player").json()["results"]
    (crash,) = get(f"issues/{issue['id']}/crashes/").json()["results"]
    assert crash["frames"][0]["function"] == java_app.FUNCTIONS[0]
    releases = get("projects/shop/releases/").json()["results"]
    assert {each["version"]: each["sessions"] for each in releases} == {"1.1.0": 900, "1.2.0": 3}


def test_a_minidump_still_waits_for_its_builds(shop):
    server, _, crash_in = shop
    assert crash_in("unwalked.dmp")["frames"][0]["trust"] == "context"
    assert server.python("print(LackedBuild.objects.exists())") == "True"


def test_channels_and_sign_in_identities_are_kept(shop):
    server, _, _ = shop
    (channel,) = server.api.get("projects/shop/channels/").json()["results"]
    assert (channel["type"], channel["name"]) == ("webhook", "On call")
    assert server.python("print(Identity.objects.get().user.username)") == "member"


def test_this_release_backs_up_an_unmigrated_folder_whose_repeats_are_then_linked(
    tmp_path, new_database
):
    old = Installation(tmp_path / "old")
    # As if this upload had been a copy of crash 3, and of one that was deleted since.
    repeated = "UPDATE ingest_upload SET repeats = '[3, 99]' WHERE status = 'rejected';"
    write_data_folder("0.1.0", old.data, then=repeated)
    old.run("backup", tmp_path / "backup.zip")

    new = Installation(tmp_path / "new", **new_database())
    new.run("restore", tmp_path / "backup.zip")

    assert new.run("recount", "--check").endswith("Crashes counted: 4.")
    links = new.python("print(*Repeat.objects.values_list('crash', 'upload__status'))")
    assert links == "(3, 'rejected')"

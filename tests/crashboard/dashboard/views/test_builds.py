import io
from urllib.parse import urlencode

import pytest
from django.core.files.storage import default_storage

from symbols.base import jobs
from symbols.builds import index_uploads
from symbols.models import Build, BuildFile, BuildUpload
from tests.support import crashy
from tests.support.builds import add_builds, zipped
from tests.support.crashes import crash, settle, tombstone
from tests.support.pages import query_count

MISSING = "/projects/app/missing-builds/"


@pytest.fixture
def client(signed_in, member, project):
    return signed_in(member)


def send(client, data, name="file", app_version="", **extra):
    query = urlencode({"name": name, "app_version": app_version})
    return client.post(f"/builds/uploads/?{query}", data, "application/octet-stream", **extra)


def outcome(client):
    index_uploads.index_pending()
    return client.get(f"/builds/uploads/{BuildUpload.objects.get().pk}/")


def stored(build_id):
    """Add rows alone, where only their number matters."""
    build = Build.objects.create(build_id=build_id, name="lib.so", arch="arm64")
    BuildFile.objects.create(build=build, name="lib.so", size=1, sha256=build_id)
    BuildUpload.objects.create(
        size=1, builds=[{"build_id": build_id, "name": "lib.so", "arch": "arm64"}]
    )


def needing(library, build_id, folder="/data/app/lib/arm64"):
    return tombstone(f"0000000000001234  {folder}/{library} (BuildId: {build_id})")


def test_the_answer_lists_what_was_stored_and_what_was_skipped(client):
    archive = zipped({"lib/libcrashy.so": crashy.STRIPPED, "<b>.a": b"!<arch>\n"})
    assert "Indexing" in send(client, archive, "symbols.zip", "2.4").text
    answer = outcome(client)
    assert "builds-stored" in answer["HX-Trigger"]
    for shown in (crashy.BUILD_ID, "&lt;b&gt;.a", "A static library"):
        assert shown in answer.text
    assert "hx-get" not in answer.text
    assert Build.objects.get().app_versions == ["2.4"]


def test_a_file_that_is_no_binary_is_told_so_once(client):
    send(client, b"hello", "../\0no\ntes.txt")
    answer = outcome(client).text
    assert "Nothing stored" in answer
    assert answer.count("Not an ELF or Mach-O binary") == 1


@pytest.mark.parametrize(
    ("data", "options", "status", "message"),
    [
        (b"", {}, 400, "The file is empty"),
        (b"x" * 11, {}, 413, "CRASHBOARD_MAX_BUILD_BYTES"),
        (b"x", {"app_version": "2\0.4"}, 400, "control character"),
    ],
)
def test_a_refusal_names_the_cause(client, settings, data, options, status, message):
    settings.CRASHBOARD_MAX_BUILD_BYTES = 10
    response = send(client, data, **options)
    assert (response.status_code, BuildUpload.objects.count()) == (status, 0)
    assert message in response.text


def test_an_upload_that_broke_off_is_not_kept(client):
    response = send(client, b"x", CONTENT_LENGTH="9", **{"wsgi.input": io.BytesIO(b"x")})
    assert "broke off" in response.text
    assert not BuildUpload.objects.exists()


def test_a_failed_upload_can_be_tried_again(client):
    send(client, crashy.STRIPPED.read_bytes())
    jobs.finish(BuildUpload.objects.all(), BuildUpload.Status.FAILED, "Failed three times")
    assert "Try again" in outcome(client).text
    retry = f"/builds/uploads/{BuildUpload.objects.get().pk}/retry/"
    assert client.post(retry, follow=True).status_code == 200
    assert "1 stored" in outcome(client).text


def test_the_list_says_what_a_build_holds_and_is_searched(client):
    assert "No builds yet" in client.get("/builds/").text
    add_builds(crashy.STRIPPED)
    assert "Exports only" in client.get("/builds/").text
    add_builds(crashy.DEBUG)
    page = client.get("/builds/", {"q": crashy.BUILD_ID[:8]}).text
    assert all(f">{held}</span>" in page for held in ("Code", "Symbols", "Lines"))
    for query in ("libother", "a\0(", "9" * 5000):
        assert "No build matches" in client.get("/builds/", {"q": query, "page": 10**30}).text


def test_downloading_and_deleting_take_their_roles(client, signed_in, admin, viewer):
    add_builds(crashy.STRIPPED)
    file = BuildFile.objects.get()
    download, delete = f"/builds/files/{file.pk}/", f"/builds/{file.build_id}/delete/"
    assert signed_in(viewer).get(download).status_code == 403
    assert send(signed_in(viewer), b"x").status_code == 403
    assert client.get(download).getvalue() == crashy.STRIPPED.read_bytes()
    default_storage.delete(file.file.name)
    assert "missing from the storage" in client.get(download, follow=True).text

    assert client.post(delete).status_code == 403
    signed_in(admin).post(delete)
    assert not Build.objects.exists()


@pytest.mark.parametrize("has_builds", [False, True])
def test_a_viewer_is_offered_nothing_that_needs_another_role(
    signed_in, viewer, project, has_builds
):
    crash(project, crashy.tombstone())
    if has_builds:
        add_builds(crashy.STRIPPED)
        settle()
        jobs.finish(BuildUpload.objects.all(), BuildUpload.Status.FAILED, "Failed three times")
    client = signed_in(viewer)
    for url in ("/builds/", MISSING):
        main = client.get(url).text.partition("<main")[2].partition("</main>")[0]
        assert "Builds</h1>" in main
        for control in ("<button", 'type="file"', "/builds/files/", "crashboard upload"):
            assert control not in main


def test_missing_builds_go_by_crashes_with_os_libraries_apart(client, project):
    assert "No app library is missing" in client.get(MISSING).text
    crash(project, needing("librare.so", "aa" * 20))
    for _ in range(2):
        crash(project, needing("libusual.so", "bb" * 20))
    crash(project, needing("libhwui.so", "cc" * 20, "/system/lib64"))

    page = client.get(MISSING)
    assert [(each.build.name, each.build.crashes) for each in page.context["rows"]] == [
        ("libusual.so", 2),
        ("librare.so", 1),
    ]
    assert "native-debug-symbols.zip from the same build" in page.text
    (system,) = client.get(MISSING, {"of": "os"}).context["rows"]
    assert system.build.name == "libhwui.so"
    assert "adb pull" in system.advice


def test_an_uploaded_build_is_no_longer_missing(client, project):
    crash(project, crashy.tombstone())
    assert crashy.BUILD_ID in client.get(MISSING).text
    add_builds(crashy.UNSTRIPPED)
    assert "every 2s" in client.get(MISSING).text
    settle()
    page = client.get(MISSING).text
    assert crashy.BUILD_ID not in page
    assert "every 2s" not in page


@pytest.mark.parametrize(
    ("report", "stripped", "debug_file", "words"),
    [
        (crashy.tombstone(), crashy.STRIPPED, crashy.DEBUG, "Upload the unstripped library"),
        (crashy.lldb_backtrace(image_list=True), crashy.DYLIB, crashy.DSYM_FILE, "Upload its dSYM"),
        (crashy.lldb_backtrace(), crashy.DYLIB, crashy.DSYM_FILE, "Upload its dSYM"),
    ],
    ids=["elf", "mach-o", "inferred"],
)
def test_a_stripped_library_asks_for_its_debug_file(
    client, project, report, stripped, debug_file, words
):
    crash(project, report)
    assert "Needs its debug file" not in client.get(MISSING).text
    add_builds(stripped)
    settle()

    page = client.get(MISSING)
    (row,) = page.context["rows"]
    assert (row.build.needs, row.build.crashes) == ("debug_file", 1)
    assert "is stripped" in row.advice
    assert words in row.advice
    assert "Needs its debug file" in page.text

    add_builds(debug_file)
    settle()
    assert "No app library is missing" in client.get(MISSING).text


@pytest.mark.parametrize(
    "report",
    [
        crashy.tombstone(crashy.PCS[3:]),
        crashy.tombstone([0x7FFFFF0]),
        crashy.tombstone().replace("/data/app/com.example.crashy/lib/arm64", "/system/lib64"),
    ],
    ids=["exports only", "outside the code", "of the OS"],
)
def test_no_debug_file_is_asked_for_where_none_would_help(client, project, report):
    add_builds(crashy.STRIPPED)
    crash(project, report)
    context = client.get(MISSING).context
    assert (context["own_count"], context["system_count"]) == (0, 0)


def test_queries_do_not_grow_with_builds(client, project):
    def counts_with(numbers):
        for number in numbers:
            stored(f"{number:08}")
            crash(project, needing(f"lib{number}.so", f"{number:040}"))
        settle()
        return query_count(client, "/builds/"), query_count(client, MISSING)

    assert counts_with([1]) == counts_with(range(2, 9))

from symbols.builds import index_uploads
from tests.support import crashy, java_app
from tests.support.crashes import crash, settle

ROUTE = "/api/v1/builds/"


def send(api, path):
    with path.open("rb") as file:
        response = api.post(ROUTE, {"file": file, "app_version": "2.0"})
    assert response.status_code == 202
    index_uploads.index_pending()
    settle()
    return api.get(response.json()["url"]).json()


def test_a_build_is_wanted_stored_downloaded_and_deleted(api, project):
    crash(project, crashy.tombstone())
    missing = "/api/v1/projects/app/missing-builds/"
    (wanted,) = api.get(missing).json()["results"]
    assert (wanted["name"], wanted["build_id"], wanted["crashes"]) == (
        "libcrashy.so",
        crashy.BUILD_ID,
        1,
    )

    answer = send(api, crashy.UNSTRIPPED)
    assert answer["builds"] == [
        {"build_id": crashy.BUILD_ID, "name": "libcrashy.so", "arch": "arm64"}
    ]
    assert api.get(missing).json()["results"] == []

    (build,) = api.get(ROUTE, {"q": "crashy"}).json()["results"]
    assert build["app_versions"] == ["2.0"]
    assert api.get(build["files"][0]["url"]).getvalue() == crashy.UNSTRIPPED.read_bytes()
    assert api.delete(f"{ROUTE}{crashy.BUILD_ID}/").status_code == 204
    assert api.get(ROUTE).json()["results"] == []


def test_a_stripped_build_still_needs_its_debug_file(api, project):
    def needs():
        results = api.get("/api/v1/projects/app/missing-builds/").json()["results"]
        return [(each["build_id"], each["needs"]) for each in results]

    crash(project, crashy.tombstone())
    assert needs() == [(crashy.BUILD_ID, "build")]
    send(api, crashy.STRIPPED)
    assert needs() == [(crashy.BUILD_ID, "debug_file")]
    send(api, crashy.DEBUG)
    assert needs() == []


def test_a_file_that_is_no_binary_is_named(api, tmp_path):
    (tmp_path / "notes.so").write_text("Just some words.")
    answer = send(api, tmp_path / "notes.so")
    assert answer["status"] == "rejected"
    assert "ELF" in answer["detail"]


def test_empty_and_oversized_bodies_are_refused(api, settings):
    settings.CRASHBOARD_MAX_BUILD_BYTES = 10
    empty, large = (api.post(ROUTE, body, "application/octet-stream") for body in (b"", b"x" * 11))
    assert (empty.status_code, large.status_code) == (400, 413)
    assert "CRASHBOARD_MAX_BUILD_BYTES" in large.json()["detail"]


def test_a_mapping_is_sent_with_its_uuid(api, project):
    crash(project, java_app.event())
    (wanted,) = api.get("/api/v1/projects/app/missing-builds/").json()["results"]
    assert (wanted["name"], wanted["needs"]) == ("R8 mapping", "mapping")

    refused = api.post(f"{ROUTE}?mapping_uuid=release", b"x", content_type="text/plain")
    assert (refused.status_code, "must be a UUID" in refused.json()["detail"]) == (400, True)
    with java_app.MAPPING.open("rb") as file:
        api.post(ROUTE, {"file": file, "mapping_uuid": wanted["build_id"]})
    index_uploads.index_pending()
    (file,) = api.get(f"{ROUTE}{java_app.BUILD_ID}/").json()["files"]
    assert (file["name"], file["kind"]) == (java_app.NAME, "mapping")


def test_a_build_tells_its_kinds_of_file_and_whether_it_has_unwind_data(api):
    route = f"{ROUTE}{crashy.BUILD_ID}/"
    send(api, crashy.DEBUG)
    assert api.get(route).json()["has_unwind_data"] is False
    send(api, crashy.SYMBOL_FILE)
    build = api.get(route).json()
    assert build["has_unwind_data"] is True
    assert {file["kind"]: api.get(file["url"]).getvalue() for file in build["files"]} == {
        "binary": crashy.DEBUG.read_bytes(),
        "breakpad": crashy.SYMBOL_FILE.read_bytes(),
    }

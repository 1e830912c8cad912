from symbols.builds import index_uploads
from tests.support import crashy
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

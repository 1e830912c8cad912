import gzip
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from crashboard.accounts.models import Token
from crashboard.api import long_lists
from crashboard.api.views import uploads
from crashboard.web import passes
from ingest import pipeline
from ingest.formats import ReportLimits
from ingest.maintenance.delete_project import delete_project
from ingest.models import Upload
from tests.support.crashes import backtrace, tombstone

ROUTE = "/api/v1/projects/app/uploads/"


def send(client, body, content_type="text/plain", headers=None, **query):
    return client.post(ROUTE, body, content_type, headers=headers, query_params=query)


def processed(client, response):
    pipeline.process_pending()
    return client.get(f"/api/v1/uploads/{response.json()['id']}/").json()


@pytest.mark.parametrize(
    "content_type", ["application/x-www-form-urlencoded", "application/json", "text/plain", "x"]
)
def test_the_body_is_the_file_under_any_content_type(api, project, content_type):
    response = send(api, tombstone("decode"), content_type, headers={"Accept": "text/html"})
    assert (response.status_code, response.json()["status"]) == (202, "pending")
    (crash,) = processed(api, response)["crashes"]
    assert crash["signature"]["title"] == "decode"


def test_a_crash_has_the_documented_fields(api, project):
    (crash,) = processed(api, send(api, gzip.compress(tombstone("decode").encode())))["crashes"]
    assert (
        crash.items()
        >= {
            "format": "tombstone",
            "os_name": "Android",
            "os_version": "15",
            "arch": "arm64",
            "emulator": False,
            "process": "com.example.app",
            "app_version": None,
            "occurred_at": "2026-06-15T10:00:00Z",
            "tags": {},
            "signal": "SIGSEGV",
            "exception": None,
            "code": "SEGV_MAPERR",
            "fault_address": "0x8",
            "message": None,
            "issue": project.issues.get().pk,
        }.items()
    )
    assert (
        crash["frames"][0].items()
        >= {
            "module": "libapp.so",
            "build_id": None,
            "address": "0x1000",
            "image_offset": "0x1000",
            "function": "decode",
            "raw_function": "decode",
            "function_offset": 8,
            "file": None,
            "line": None,
            "inlined": [],
            "is_inlined": False,
            "status": "reported",
        }.items()
    )
    assert "null" in crash["findings"][0]["kind"]


def test_a_form_carries_the_file_and_its_fields(api, project):
    file = SimpleUploadedFile("bt.txt", backtrace("run").encode())
    fields = {"file": file, "os_version": "26.4", "tag": ["model:a:b", "unit:gpu"]}
    upload = processed(api, api.post(f"{ROUTE}?app_version=2.0", fields))
    (crash,) = upload["crashes"]
    assert upload["name"] == "bt.txt"
    assert (crash["os_name"], crash["os_version"], crash["app_version"]) == ("iOS", "26.4", "2.0")
    assert crash["tags"] == {"model": "a:b", "unit": "gpu"}


def test_a_repeat_answers_with_the_first_upload(api, project):
    first = send(api, "one", headers={"Idempotency-Key": "k"})
    again = send(api, "two", headers={"Idempotency-Key": "k"})
    assert (again.status_code, again.json()["id"]) == (200, first.json()["id"])
    assert [send(api, "same").status_code for _ in range(2)] == [202, 200]


def test_waiting_gives_up_with_202(api, project, monkeypatch):
    monkeypatch.setattr(uploads, "WAIT_SECONDS", 0)
    assert send(api, "text", wait=1).status_code == 202


@pytest.mark.parametrize("memory_bytes", [100, 10_000_000], ids=["on disk", "in memory"])
def test_every_crash_of_a_file_is_in_each_answer(api, project, monkeypatch, memory_bytes):
    monkeypatch.setattr(long_lists, "MEMORY_BYTES", memory_bytes)
    names = [f"step_{number}" for number in range(2 * uploads.CRASHES_AT_ONCE + 1)]
    text = "".join(map(tombstone, names))
    url = f"/api/v1/uploads/{send(api, text).json()['id']}/"
    pipeline.process_pending()

    for response in (api.get(url), send(api, text), send(api, text, wait=1)):
        assert (response.status_code, response["Content-Type"]) == (200, "application/json")
        crashes = json.loads(b"".join(response))["crashes"]
        assert [crash["frames"][0]["function"] for crash in crashes] == names
    alone = api.get(f"/api/v1/crashes/{crashes[-1]['id']}/").json()
    assert alone == crashes[-1] | {"log": [], "registers": {}, "threads": [], "heap_stacks": []}


def test_a_request_of_several_passes_is_counted_and_stored_once(api, project, settings):
    settings.CRASHBOARD_MAX_UPLOADS_PER_MINUTE = 1
    small_archive = gzip.compress(bytes(uploads.LARGE_UNPACKED_BYTES + 1))
    progress = passes.Progress()

    def run_pass():
        return api.post(f"{ROUTE}?wait=1", small_archive, "x", **{passes.PROGRESS: progress})

    with pytest.raises(passes.NeedsLargeLane):
        run_pass()
    assert not Upload.objects.exists()
    progress.is_large = True
    with pytest.raises(passes.NeedsJob):
        run_pass()
    progress.has_waited = True
    assert run_pass().status_code == 202
    assert Upload.objects.count() == 1


def test_an_upload_with_no_crash_stays_listed_and_downloadable(api, project):
    upload = processed(api, send(api, b"<script>\xff\x00 no crash here", name='a"b\n.html'))
    assert upload["status"] == "rejected"
    assert upload["detail"]
    assert [row["id"] for row in api.get(ROUTE).json()["results"]] == [upload["id"]]
    raw = api.get(f"/api/v1/uploads/{upload['id']}/raw/")
    assert raw.getvalue() == b"<script>\xff\x00 no crash here"
    assert raw["Content-Type"] == "application/octet-stream"
    assert raw["Content-Disposition"] == 'attachment; filename="a\\"b.html"'


@pytest.mark.parametrize(
    ("body", "content_type", "query", "status", "words"),
    [
        ("", "text/plain", {}, 400, "empty"),
        ("x", "text/plain", {"occurred_at": "yesterday"}, 400, "occurred_at must look like"),
        ("x", "text/plain", {"tag": "gpu"}, 400, "key:value"),
        ("x", "text/plain", {"device": "a\0"}, 400, "control character"),
        ("x", "multipart/form-data", {}, 400, "multipart"),
        ("--b--", "multipart/form-data; boundary=b", {}, 400, "no field `file`"),
        ("x" * 2000, "text/plain", {}, 413, str(ReportLimits(max_bytes=1000).too_large())),
        ("x" * 200_000, "text/plain", {}, 413, str(ReportLimits(max_bytes=1000).too_large())),
    ],
    ids=range(8),
)
def test_bad_input_is_named(api, project, settings, body, content_type, query, status, words):
    settings.CRASHBOARD_MAX_UPLOAD_BYTES = 1000
    response = send(api, body, content_type, **query)
    assert response.status_code == status
    assert words in response.json()["detail"]
    assert not Upload.objects.exists()


def test_a_token_has_an_allowance(with_token, project, settings):
    settings.CRASHBOARD_MAX_UPLOADS_PER_MINUTE = 2
    client = with_token("upload")
    # Five, in case the minute turns in between.
    refusal = next(r for n in range(5) if (r := send(client, f"text {n}")).status_code == 429)
    assert "CRASHBOARD_MAX_UPLOADS_PER_MINUTE" in refusal.json()["detail"]
    assert 0 < int(refusal["Retry-After"]) <= 60
    assert send(with_token("upload"), "other").status_code == 202


def test_an_upload_token_learns_only_the_state_of_its_own(with_token, project, other_project):
    app, another = (with_token("upload", project=project) for _ in range(2))
    response = send(app, tombstone("decode"))
    upload = processed(app, response)
    assert (upload["status"], upload["crashes"]) == ("processed", [])
    assert another.get(f"/api/v1/uploads/{upload['id']}/").status_code == 404
    assert app.post("/api/v1/projects/other/uploads/", "x", "text/plain").status_code == 404


def test_tokens_are_stored_as_hashes_and_can_be_revoked(client, project):
    secret = Token.issue(["upload"])
    assert secret not in str(list(Token.objects.values()))
    headers = {"Authorization": f"Bearer {secret}"}
    assert send(client, "x", headers=headers).status_code == 202
    assert Token.objects.get().last_used_at
    Token.objects.all().delete()
    response = send(client, "x", headers=headers)
    assert (response.status_code, response["WWW-Authenticate"]) == (401, "Bearer")


def test_a_route_without_its_slash_says_so(api, project):
    response = api.post(ROUTE.rstrip("/"), "x", "text/plain")
    assert response.status_code == 404
    assert "end with a slash" in response.json()["detail"]


def test_a_deleted_project_takes_no_further_upload(api, project):
    assert send(api, "first").status_code == 202
    delete_project(project)
    assert send(api, "second").status_code == 404


def test_the_api_ignores_a_browsers_session(with_token, project, member):
    member.timezone = "Asia/Tokyo"
    member.save()
    client = with_token("upload")
    client.force_login(member)
    with CaptureQueriesContext(connection) as queries:
        response = send(client, "a report")
    assert response.json()["created_at"].endswith("Z")
    assert "Vary" not in response
    assert not [query for query in queries if "django_session" in query["sql"]]


def test_only_an_allowed_host_takes_uploads(api, project):
    response = send(api, "a report", headers={"Host": "other.example"})
    assert response.status_code == 400
    assert "other.example" in response.json()["detail"]

"""Each limit at its default, against a real server whose processes cannot take much memory."""

import gzip
import io
import resource
import zipfile

import psutil
import pytest

from tests.production.load import report
from tests.production.setups import Alone
from tests.support import crashes, needs
from tests.support.servers import api_client

pytestmark = pytest.mark.slow

MB = 1024 * 1024
#: What each process may allocate beyond what it has when the tests begin.
HEADROOM = 400 * MB
UPLOADS = "projects/default/uploads/"
PER_MINUTE = 30


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    if not hasattr(psutil.Process, "rlimit"):
        needs.unavailable("needs Linux, to cap the memory of a running process")
    data = tmp_path_factory.mktemp("limits") / "data"
    with Alone(data, CRASHBOARD_MAX_UPLOADS_PER_MINUTE=str(PER_MINUTE)) as setup:
        setup.site.upload(report(0))
        for process in setup.serve.descendants():
            cap = process.memory_info().data + HEADROOM
            process.rlimit(resource.RLIMIT_DATA, (cap, cap))
        yield setup


@pytest.fixture
def capped(running):
    """Also checks that the server came through the test unharmed."""
    before = set(running.serve.descendants())
    yield running
    assert set(running.serve.descendants()) == before
    assert running.logs.endswith("Ctrl-C stops the server.\n"), running.logs
    assert running.health().status_code == 200


def assert_too_large(response, setting):
    assert response.status_code == 413, response.text
    assert setting in response.json()["detail"]


def gzip_bomb():
    return gzip.compress(bytes(16 * MB)) * 256


def zip_bomb():
    bomb = zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1)
    with bomb, bomb.open("tombstone_00", "w") as member:
        member.writelines([bytes(MB)] * 600)
    return data.getvalue()


def nested_bomb():
    return gzip.compress(gzip_bomb())


def chunked():
    return iter([b"x" * MB] * 65)


@pytest.mark.parametrize("body", [gzip_bomb, zip_bomb, nested_bomb, chunked])
def test_an_upload_is_refused_once_it_passes_its_size(capped, body):
    assert_too_large(capped.api.post(UPLOADS, content=body()), "CRASHBOARD_MAX_UPLOAD_BYTES")


def test_an_archive_with_too_many_members_is_refused(capped):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for number in range(100_001):
            archive.writestr(str(number), b"")

    response = capped.api.post(UPLOADS, content=data.getvalue())

    assert_too_large(response, "CRASHBOARD_MAX_ARCHIVE_MEMBERS")


def test_a_stack_overflow_is_cut_and_is_still_an_issue(capped):
    upload = capped.site.upload(crashes.tombstone(*["descend", "visit"] * 25_000))

    (crash,) = upload["crashes"]
    assert len(crash["frames"]) == 512
    assert any("50,000 frames" in note and "MAX_FRAMES" in note for note in crash["notes"])
    assert capped.api.get(f"issues/{crash['issue']}/").json()["count"] == 1


def test_json_that_is_too_deep_is_refused(capped):
    frames = '{"subFrames": [' * 200_000 + "]}" * 200_000
    body = f'{{"crashDiagnostics": [{{"callStackTree": {frames}}}]}}'

    assert_too_large(capped.api.post(UPLOADS, content=body), "CRASHBOARD_MAX_JSON_DEPTH")


def test_a_file_with_too_many_crashes_is_refused(capped):
    body = "".join(crashes.tombstone("decode") for _ in range(20_000))

    assert_too_large(capped.api.post(UPLOADS, content=body), "CRASHBOARD_MAX_CRASHES_PER_FILE")


def test_a_crash_at_the_end_of_the_largest_log_is_found(capped):
    line = b"06-15 10:00:00.000  1234  1234 I Chatter : nothing of note has happened so far\n"
    log = line * (63 * MB // len(line)) + crashes.tombstone("needle").encode()

    response = capped.api.post(UPLOADS, content=log)
    capped.wait_until_idle()

    upload = capped.site.finished(response.json())
    assert upload["status"] == "processed", upload["detail"]
    assert upload["crashes"][0]["frames"][0]["function"] == "needle"


def test_a_token_that_sends_too_much_is_told_to_wait_and_others_are_not(capped):
    with api_client(capped.url, capped.run("token", "--scope", "upload")) as api:
        # The allowance starts anew with each minute, which may fall within the test.
        responses = (api.post(UPLOADS, content=report(n)) for n in range(1, 4 * PER_MINUTE))
        refusal = next(response for response in responses if not response.is_success)

    assert refusal.status_code == 429
    assert 0 < int(refusal.headers["Retry-After"]) <= 60
    assert "CRASHBOARD_MAX_UPLOADS_PER_MINUTE" in refusal.json()["detail"]
    assert capped.site.upload(report(999))["status"] == "processed"

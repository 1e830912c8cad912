"""A minidump is walked wherever a crash can come in."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from ingest import pipeline
from ingest.models import Crash
from tests.support import pasting
from tests.support.builds import add_builds
from tests.support.minidumps import CALLERS, true_dump
from tests.support.servers import Installation


@pytest.fixture
def aborted():
    return true_dump("x86_64", "abort")


def sent(client, data):
    answer = client.post("/api/v1/projects/app/uploads/", data, "application/octet-stream")
    assert answer.status_code == 202
    pipeline.process_pending()
    return client.get(f"/api/v1/uploads/{answer.json()['id']}/").json()


def assert_is_walked(crash):
    assert (crash["format"], crash["signal"]) == ("minidump", "SIGABRT")
    assert [frame["function"] for frame in crash["frames"][1:5]] == CALLERS
    assert [frame["trust"] for frame in crash["frames"][:3]] == ["context", "scan", "cfi"]
    assert crash["signature"]["title"].startswith("Abort in decode_row")


def test_rest(project, with_token, aborted):
    add_builds(*aborted.builds.own)
    (crash,) = sent(with_token("admin"), aborted.data)["crashes"]
    assert_is_walked(crash)


def test_rest_keeps_to_the_frame_limit(project, with_token, aborted, settings):
    settings.CRASHBOARD_MAX_FRAMES = 3
    add_builds(*aborted.builds.own)
    (crash,) = sent(with_token("admin"), aborted.data)["crashes"]
    assert len(crash["frames"]) == 3
    assert "Only the top 3 frames are kept (CRASHBOARD_MAX_FRAMES)." in crash["notes"]


def test_rest_rejects_a_truncated_dump(project, with_token, aborted):
    upload = sent(with_token("admin"), aborted.data[:400])
    assert upload["status"] == "rejected"
    assert "minidump is cut off" in upload["detail"]


def test_the_paste_page(project, signed_in, member, aborted):
    add_builds(*aborted.builds.own)
    client = signed_in(member)
    preview = pasting.preview(client, files=SimpleUploadedFile("a.dmp", aborted.data))
    assert "Abort in decode_row" in preview
    assert not Crash.objects.exists()

    page = client.get(pasting.land(client, files=SimpleUploadedFile("a.dmp", aborted.data))).text
    assert "decode_tile" in page
    assert "scanned" in page


def test_symbolicate(tmp_path, aborted):
    (tmp_path / "a.dmp").write_bytes(aborted.data)
    library, program = aborted.builds.own
    arguments = ("--json", "--symbols", library, "--symbols", program, tmp_path / "a.dmp")
    (entry,) = json.loads(Installation(tmp_path).attempt("symbolicate", *arguments).stdout)
    assert_is_walked(entry["crashes"][0])

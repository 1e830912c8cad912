"""Chunks: checked, bounded and swept."""

import gzip
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from crashboard.sentry.cli import chunks, tasks
from crashboard.sentry.cli.models import Chunk
from symbols.base.errors import OutageError
from symbols.builds import orphans
from symbols.models import LooseFile
from tests.support.chunk_uploads import CHUNK_BYTES, CHUNKS, announce, send, sha1, upload


def sweep_after(duration):
    Chunk.objects.update(expires_at=F("expires_at") - duration)
    tasks.sweep.run()


def test_a_chunk_is_stored_once_whether_gzipped_or_not(builder, stored_names):
    assert send(builder, b"piece", b"piece").status_code == 200
    plain = builder.post(CHUNKS, {"file": SimpleUploadedFile(sha1(b"piece"), b"piece")})
    assert plain.status_code == 200
    assert [path.read_bytes() for path in stored_names("chunks")] == [b"piece"]


@pytest.mark.parametrize(
    ("part", "status", "cause"),
    [
        (gzip.compress(b"other"), 400, "does not have that SHA-1"),
        (b"piece", 400, "gzip is truncated or damaged"),
        (gzip.compress(b"piece")[:-9], 400, "gzip is truncated or damaged"),
        (gzip.compress(bytes(CHUNK_BYTES + 1)), 413, "CRASHBOARD_MAX_CHUNK_BYTES (4,096)"),
        (gzip.compress(bytes(10**6)) * 500, 413, "CRASHBOARD_MAX_CHUNK_BYTES (4,096)"),
        (bytes(2 * 10**6), 413, "4 times CRASHBOARD_MAX_CHUNK_BYTES"),
    ],
    ids=["checksum", "plain", "cut", "large", "bomb", "request"],
)
def test_a_bad_chunk_is_refused_by_its_cause(builder, part, status, cause):
    response = builder.post(CHUNKS, {"file_gzip": SimpleUploadedFile(sha1(b"piece"), part)})
    assert response.status_code == status
    assert cause in response.json()["detail"]
    assert not Chunk.objects.exists()


def test_a_request_without_chunks_is_refused(builder):
    assert "`file_gzip`" in builder.post(CHUNKS, {"other": "1"}).json()["detail"]
    assert builder.post(CHUNKS, {}, content_type="application/json").status_code == 400


def test_all_chunks_together_are_bounded(builder, settings):
    settings.CRASHBOARD_MAX_STORED_CHUNK_BYTES = 10
    assert send(builder, b"first", b"again").status_code == 200
    refused = send(builder, b"third")
    assert refused.status_code == 413
    assert "CRASHBOARD_MAX_STORED_CHUNK_BYTES (10)" in refused.json()["detail"]
    assert send(builder, b"first").status_code == 200


def test_a_chunk_is_not_recorded_while_the_storage_is_down(builder, monkeypatch):
    def fail(*_):
        raise OutageError("down")

    monkeypatch.setattr("symbols.base.storage.save", fail)
    builder.raise_request_exception = False
    assert send(builder, b"piece").status_code == 503
    assert not Chunk.objects.exists()


@pytest.mark.django_db(transaction=True)
def test_spent_chunks_are_swept_soon_and_abandoned_ones_later(builder, stored_names):
    upload(builder, b'["spent"]')
    send(builder, b"abandoned")

    sweep_after(timedelta())
    assert len(stored_names("chunks")) == 2
    sweep_after(chunks.SPENT_TIME)
    assert [path.read_bytes() for path in stored_names("chunks")] == [b"abandoned"]
    sweep_after(chunks.WAITING_TIME)
    assert (stored_names("chunks"), Chunk.objects.count()) == ([], 0)


def test_a_chunk_that_a_client_counts_on_is_kept_for_it(builder):
    upload(builder, b'["shared"]')
    answer = announce(builder, b'["shared"]rest', chunks=[b'["shared"]', b"rest"])
    assert answer["missingChunks"] == [sha1(b"rest")]
    sweep_after(chunks.SPENT_TIME)
    assert Chunk.objects.count() == 1


def test_a_stored_chunk_is_no_orphan(builder, stored_names):
    send(builder, b"piece")
    LooseFile.objects.update(noted_at=F("noted_at") - orphans.GRACE_PERIOD)
    orphans.sweep()
    assert (len(stored_names("chunks")), LooseFile.objects.count()) == (1, 0)

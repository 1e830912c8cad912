"""What becomes of an announced file, and what its sender is told."""

import io
import zipfile

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import F

from crashboard.sentry.cli import assemble, files, tasks
from crashboard.sentry.cli.models import Assembly, Chunk
from symbols.builds.delete import delete_build
from symbols.models import Build, BuildFile, BuildUpload
from tests.support import crashy
from tests.support.chunk_uploads import ASSEMBLE, announce, send, sha1, split, upload, work

LIBRARY = crashy.UNSTRIPPED.read_bytes()


def test_only_the_missing_chunks_are_asked_for(builder):
    first, *others = split(LIBRARY)
    send(builder, *others)
    answer = announce(builder, LIBRARY)
    assert (answer["state"], answer["missingChunks"]) == ("not_found", [sha1(first)])

    send(builder, first)
    assert (
        announce(builder, LIBRARY)["state"] == announce(builder, LIBRARY)["state"] == "assembling"
    )
    assemble.assemble_pending()
    assert announce(builder, LIBRARY)["state"] == "assembling"
    work()

    assert announce(builder, LIBRARY)["state"] == "ok"
    assert BuildUpload.objects.get().name == "libcrashy.so"
    assert BuildFile.objects.get().file.read() == LIBRARY


def test_chunks_in_the_wrong_order_are_refused_and_do_not_shut_out_the_right_one(builder):
    send(builder, *split(LIBRARY))
    announce(builder, LIBRARY, chunks=split(LIBRARY)[::-1])
    work()
    refused = announce(builder, LIBRARY, chunks=split(LIBRARY)[::-1])
    assert refused["state"] == "error"
    assert "do not have the file's SHA-1" in refused["detail"]
    assert not BuildUpload.objects.exists()
    assert upload(builder, LIBRARY)["state"] == "ok"


@pytest.mark.parametrize("content", [None, b"rotten"])
def test_a_chunk_that_the_storage_lost_is_asked_for_again(builder, content):
    send(builder, *split(LIBRARY))
    announce(builder, LIBRARY)
    lost = Chunk.objects.get(checksum=sha1(split(LIBRARY)[0]))
    default_storage.delete(lost.file.name)
    if content:
        default_storage.save(lost.file.name, SimpleUploadedFile("chunk", content))
    work()
    assert announce(builder, LIBRARY)["missingChunks"] == [lost.checksum]
    assert upload(builder, LIBRARY)["state"] == "ok"


@pytest.mark.parametrize("is_deleted", [True, False])
def test_a_build_that_was_deleted_or_lost_is_asked_for_again(builder, is_deleted):
    upload(builder, LIBRARY)
    Chunk.objects.all().delete()
    assert announce(builder, LIBRARY)["state"] == "ok"
    if is_deleted:
        delete_build(Build.objects.get())
    else:
        default_storage.delete(BuildFile.objects.get().file.name)

    assert announce(builder, LIBRARY)["state"] == "not_found"
    upload(builder, LIBRARY)
    assert BuildFile.objects.get().file.read() == LIBRARY


def test_a_refusal_waits_to_be_told_and_a_later_run_gets_a_new_try(builder):
    cut = LIBRARY[:5000]
    send(builder, *split(cut))
    announce(builder, cut)
    work()
    Assembly.objects.update(created_at=F("created_at") - 100 * files.REFUSAL_TIME)

    for _ in range(2):
        answer = announce(builder, cut)
        assert answer["state"] == "error"
        assert "truncated" in answer["detail"]
    Assembly.objects.update(refusal_told_at=F("refusal_told_at") - files.REFUSAL_TIME)
    assert announce(builder, cut)["state"] == "assembling"


def test_a_repeated_chunk_counts_each_time(builder, settings):
    settings.CRASHBOARD_MAX_BUILD_BYTES = 14
    send(builder, b"piece")
    answer = announce(builder, b"piece" * 3, chunks=[b"piece"] * 3)
    assert answer["state"] == "error"
    assert "CRASHBOARD_MAX_BUILD_BYTES (14)" in answer["detail"]
    assert not Assembly.objects.exists()


@pytest.mark.parametrize(
    "content",
    [
        b"MZ\x90\0",
        b"Microsoft C/C++ MSF 7.00\r\n",
        b"BSJB\1\0",
        b"\0asm\1\0\0\0",
        b"BCSymbolMap Version: 2.0\n",
        b'<?xml version="1.0"?>',
        b'\n [\n"Player", "a1"]',
    ],
)
def test_a_kind_that_is_not_kept_is_accepted_once(builder, content):
    answer = upload(builder, content)
    assert answer["state"] == "ok"
    assert answer["detail"].startswith("Crashboard does not read ")
    assert not BuildUpload.objects.exists()


def test_only_records_of_stored_files_are_kept_for_good(builder):
    for content in (LIBRARY, b"[]", b"Just some words."):
        upload(builder, content)
    tasks.sweep.run()
    assert Assembly.objects.count() == 3
    Assembly.objects.update(created_at=F("created_at") - files.MEMORY_TIME)
    tasks.sweep.run()
    assert Assembly.objects.get().checksum == sha1(LIBRARY)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{", "JSON parse error"),
        ("[" * 100_000, "nested too deeply"),
        ([], "Send a JSON object"),
        ({"a" * 40: 1}, "Send a JSON object"),
        ({"short": {"name": "a", "chunks": ["a" * 40]}}, "checksum: A checksum is a SHA-1"),
        ({"a" * 40: {"name": "a", "chunks": ["../etc"]}}, "A checksum is a SHA-1"),
        ({"a" * 40: {"name": "a", "chunks": []}}, "chunks: This list may not be empty"),
        ({"a" * 40: {"chunks": ["a" * 40]}}, "name: This field is required"),
        ({"a" * 40: {"name": "a\0", "chunks": ["a" * 40]}}, "name: Null characters"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_malformed_announcement_is_refused_by_its_cause(builder, body, cause):
    response = builder.post(ASSEMBLE, body, content_type="application/json")
    assert response.status_code == 400
    assert cause in response.json()["detail"]


def test_a_project_may_be_named_by_its_number(builder, project):
    for name, status in ((project.pk, 200), ("9" * 30, 404), ("a%00", 404)):
        route = ASSEMBLE.replace("/app/", f"/{name}/")
        assert builder.post(route, {}, content_type="application/json").status_code == status


def test_version_2s_zip_is_not_taken_for_the_mapping_that_it_holds_uncompressed(builder):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        member = zipfile.ZipInfo(f"proguard/{'ab' * 16}.txt")
        archive.writestr(member, "com.example.Player -> a.a:\n    1:3:void play():10:12 -> b\n")
    part = SimpleUploadedFile("zip", packed.getvalue())
    assert builder.post("/api/0/projects/any/app/files/dsyms/", {"file": part}).status_code == 201
    work()
    assert Build.objects.get().build_id == "ab" * 16

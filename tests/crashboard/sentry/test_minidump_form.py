"""What Crashpad and Breakpad post."""

import gzip
import json
import uuid

import msgpack
import pytest

from ingest.formats.sentry import envelope as framing
from ingest.models import Upload
from tests.support.envelopes import DUMP, FORM, form

ID = "57a00cba-488a-49ef-0eba-4e3b17218b3a"
FILE = {"upload_file_minidump": DUMP}


def stored():
    kept = framing.split(Upload.objects.get().data)
    return kept.event_id, {
        each.attachment_type or each.filename: each.payload for each in kept.items
    }


def test_the_form_is_stored_as_an_envelope_of_the_parts_that_are_kept(send, discarded):
    parts = {
        "__sentry-event": msgpack.packb({"event_id": ID}),
        "__sentry-breadcrumb1": msgpack.packb({"message": "opened"}),
        "__sentry-breadcrumb2": b"",
    }
    body = form(parts | FILE | {"log.txt": b"secret"}, {"sentry[release]": "app@2.0", "é": "ü"})
    response = send(
        gzip.compress(body), "minidump/?guid=7", content_type=FORM, content_encoding="gzip"
    )

    assert (response.status_code, response.content.decode()) == (200, ID)
    assert "transaction" in response["X-Sentry-Rate-Limits"]
    event_id, attachments = stored()
    annotations = json.loads(attachments.pop("__crashpad-annotations"))
    assert annotations == {"guid": "7", "sentry[release]": "app@2.0", "é": "ü"}
    assert (event_id, attachments) == (ID.replace("-", ""), parts | {"event.minidump": DUMP})
    assert discarded() == {"attachment": 1}


def test_a_repeat_with_another_boundary_is_the_same_upload(send):
    first = send(form(FILE), "minidump/", content_type=FORM)
    again = send(
        form(FILE, boundary="b"), "minidump", content_type="multipart/form-data; boundary=b"
    )
    assert (first.status_code, again.status_code) == (200, 200)
    assert first.content == again.content
    assert uuid.UUID(first.content.decode()) == Upload.objects.get().pk


@pytest.mark.parametrize(
    ("files", "fields"),
    [
        ({}, {"sentry[event_id]": ID}),
        ({}, {"sentry": json.dumps({"event_id": ID})}),
        ({"sentry": json.dumps({"event_id": ID}).encode()}, {}),
        ({"__sentry-event": b"\xc1 no MessagePack"}, {"sentry[event_id]": ID}),
    ],
)
def test_the_event_id_may_be_stated_in_a_field(send, files, fields):
    assert send(form(FILE | files, fields), "minidump/", content_type=FORM).content.decode() == ID


@pytest.mark.parametrize(
    ("body", "content_type"),
    [
        (DUMP, "application/octet-stream"),
        (gzip.compress(DUMP), "application/x-www-form-urlencoded"),
        (form({"upload_file_minidump": gzip.compress(DUMP)}), FORM),
    ],
    ids=["raw", "gzipped", "gzipped in the form"],
)
def test_a_dump_may_be_the_body_and_may_be_gzipped(send, body, content_type):
    assert send(body, "minidump/", content_type=content_type, os="iOS-18.1").status_code == 200
    assert stored() == (None, {"event.minidump": DUMP})


@pytest.mark.parametrize(
    ("body", "content_type", "words"),
    [
        (b"", FORM, "empty"),
        (b"text", "text/plain", "not a minidump"),
        (form({"upload_file_minidump": b""}), FORM, "not a minidump"),
        (form({"file": DUMP}), FORM, "no file `upload_file_minidump`"),
        (form(FILE)[:-50], FORM, "before its last boundary"),
        (form(FILE), "multipart/form-data", "cannot be read"),
        (form(FILE | {str(number): b"x" for number in range(200)}), FORM, "cannot be read"),
    ],
    ids=range(7),
)
def test_a_broken_form_is_refused_by_name(send, discarded, body, content_type, words):
    response = send(body, "minidump/", content_type=content_type)
    assert response.status_code == 400
    assert words in response.json()["detail"]
    assert discarded() == {"broken": 1}
    assert not Upload.objects.exists()


def test_a_bomb_inside_the_form_is_refused(send, settings):
    settings.CRASHBOARD_MAX_UPLOAD_BYTES = 100_000
    body = form({"upload_file_minidump": gzip.compress(DUMP + bytes(200_000))})
    response = send(body, "minidump/", content_type=FORM)
    assert response.status_code == 413
    assert "CRASHBOARD_MAX_UPLOAD_BYTES" in response.json()["detail"]

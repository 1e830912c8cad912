"""What the envelope route stores, counts and refuses."""

import gzip
import json
import zlib
from datetime import timedelta

import brotli
import pytest
import zstandard
from django.db import OperationalError
from django.utils import timezone

from crashboard.sentry import discards
from crashboard.sentry.models import Discard
from ingest.formats.sentry import envelope as framing
from ingest.formats.sentry.kinds import NotKept
from ingest.models import SessionCount, Upload
from tests.support.envelopes import DUMP, crash, dump, envelope, event, item, session

MB = 1024 * 1024
COMPRESSORS = [
    ("gzip", gzip.compress),
    ("", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=1)),
    ("ZSTD", zstandard.compress),
]


def stored():
    return [framing.split(upload.data) for upload in Upload.objects.order_by("created_at")]


@pytest.mark.parametrize("route", ["envelope/", "envelope"])
def test_a_crash_is_stored_once_and_always_answered_with_200(send, route):
    sent = event(event_id="57a00cba-488a-49ef-0eba-4e3b17218b3a")
    for time in ("2026-01-01T00:00:00Z", "2026-01-01T00:05:00Z"):
        response = send(envelope(item("event", sent), sent_at=time), route)
        assert response.status_code == 200
        assert response.json() == {"id": "57a00cba488a49ef0eba4e3b17218b3a"}
    [kept] = stored()
    assert kept.headers == {"event_id": "57a00cba488a49ef0eba4e3b17218b3a"}
    assert json.loads(kept.items[0].payload) == sent


def test_sdks_are_told_to_stop_what_is_not_kept_and_nothing_else(send):
    for body in (envelope(), envelope(crash()), envelope(item("span", {}))):
        response = send(body)
        assert response.status_code == 200
        seconds, categories, _scope = response["X-Sentry-Rate-Limits"].split(":")
        assert seconds == "86400"
        assert {"transaction", "span", "replay", "log_item"} < set(categories.split(";"))
        assert not {"", "error", "default", "attachment", "session"} & set(categories.split(";"))


def test_only_the_crash_and_its_dump_are_kept(send, discarded):
    others = [
        item("attachment", b"secret picture", filename="screenshot.png"),
        item("transaction", {"secret": 1}),
        item("a type of the future", b"secret"),
        item("client_report", {"discarded_events": []}),
        session("crashed", attrs={"release": "1", "ip_address": "203.0.113.9"}),
    ]
    send(envelope(others[0], dump(), *others[1:], crash(), trace={"user": "secret"}))
    [kept] = stored()
    assert [each.attachment_type or each.type for each in kept.items] == ["event", "event.minidump"]
    assert kept.items[1].payload == DUMP
    assert b"secret" not in Upload.objects.get().data
    assert "203.0" not in repr([*SessionCount.objects.values(), *Upload.objects.values("metadata")])
    assert discarded() == {"attachment": 1, "other_item": 2}


def test_handled_errors_and_messages_are_only_counted(send, discarded):
    message = item("event", {"message": "hello", "level": "info"})
    for each in (crash(handled=True), crash(handled=True), message):
        assert send(envelope(each)).status_code == 200
    assert not Upload.objects.exists()
    assert discarded() == {"handled": 2, "message": 1}


def test_every_reason_has_a_label():
    assert discards.LABELS.keys() == set(discards.Reason)
    assert {reason.value for reason in NotKept} < {reason.value for reason in discards.Reason}


def test_old_counts_are_swept(send, discarded):
    send(envelope(crash(handled=True)))
    Discard.objects.update(day=timezone.now().date() - timedelta(discards.DAYS))
    send(envelope(crash(handled=True)))
    discards.sweep()
    assert Discard.objects.count() == 1
    assert discarded() == {"handled": 1}


def test_a_dump_is_kept_alone_or_with_an_event_that_has_no_stack(send):
    send(envelope(dump(), event_id="a" * 32))
    send(envelope(item("event", {"level": "fatal"}), dump(), event_id="b" * 32))
    assert [(kept.event_id, len(kept.items)) for kept in stored()] == [("a" * 32, 1), ("b" * 32, 2)]


def test_items_need_no_length_and_no_last_newline(send):
    body = envelope(item("session", {"sid": "1"}, length=None), item("event", event(), length=None))
    assert send(body.rstrip()).status_code == 200
    assert (len(stored()), SessionCount.objects.get().sessions) == (1, 1)


@pytest.mark.parametrize(
    "bad",
    [
        b"not a header\n",
        b'{"no type": 1}\n{}\n',
        item("event", b"{not json"),
        item("attachment", b"x", filename="x" * 5_000),
        item("event", b"[" * 100_000),
        item("session", b"[]"),
        item("session", b"{cut", length=2),
        item("session", b"{cut", length=10**6),
        item("session", b"{cut", length=-1),
        item("session", b"{cut", length="4"),
    ],
    ids=range(10),
)
def test_one_bad_item_loses_no_other(send, discarded, bad):
    assert send(envelope(session(), bad, crash(), dump(), session())).status_code == 200
    assert [len(kept.items) for kept in stored()] == [2]
    assert SessionCount.objects.get().sessions == 2
    assert discarded() == {"malformed": 1}


def test_a_dump_outlives_its_broken_event(send):
    send(envelope(item("event", b"{"), dump(), event_id="a" * 32))
    assert [(kept.event_id, len(kept.items)) for kept in stored()] == [("a" * 32, 1)]


def test_two_events_in_one_envelope_are_two_crashes(send):
    send(envelope(crash(event_id="a" * 32), crash(event_id="b" * 32), event_id="a" * 32))
    assert [kept.event_id for kept in stored()] == ["a" * 32, "b" * 32]


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (b"", "empty"),
        (b"signal 11 (SIGSEGV)", "does not start with"),
        (b"[]\n" + crash(), "does not start with"),
        (b"{}\nnonsense\nmore", "no JSON object with a type"),
        (b'{"platform":"native","level":"fatal"}', "bare event"),
        (envelope(crash())[:-20], "not of the length"),
        (b'{}\n{"type":"event"}\n{"platform":"nat', "cut off"),
    ],
    ids=range(7),
)
def test_a_broken_envelope_is_refused_by_name(send, discarded, body, words):
    response = send(body)
    assert response.status_code == 400
    assert words in response.json()["detail"]
    assert discarded() == {"broken": 1}


@pytest.mark.parametrize(("encoding", "compress"), COMPRESSORS)
def test_compressed_bodies(send, settings, encoding, compress):
    data = DUMP * 12_000
    body = compress(envelope(dump(data)))
    assert send(body, content_encoding=encoding).status_code == 200
    assert stored()[0].items[0].payload == data

    for damaged in (body[:-5], body[:2] + b"\xff" * 99):
        response = send(damaged, content_encoding=encoding)
        assert response.status_code == 400
        assert "damaged or cut off" in response.json()["detail"]

    settings.CRASHBOARD_MAX_UPLOAD_BYTES = 2 * MB
    response = send(body, content_encoding=encoding)
    assert response.status_code == 413
    assert "CRASHBOARD_MAX_UPLOAD_BYTES" in response.json()["detail"]


def test_an_unknown_encoding_is_refused_by_name(send):
    response = send(envelope(crash()), content_encoding="compress")
    assert response.status_code == 415
    assert "gzip, deflate, br or zstd" in response.json()["detail"]


def test_only_so_many_json_values_are_decoded(send, discarded):
    large = [crash(extra=[0] * 300_000) for _ in range(2)]
    assert send(envelope(*large, crash())).status_code == 200
    assert (discarded(), len(stored())) == ({"too_large": 1}, 2)


def test_an_emulator_or_a_web_view_can_send(send):
    response = send(envelope(crash()), host="10.0.2.2:8000", origin="capacitor://localhost")
    assert (response.status_code, response["Access-Control-Allow-Origin"]) == (200, "*")


def test_the_os_in_the_path_is_the_uploads_metadata(send):
    send(envelope(crash()), os="android-14.0")
    assert Upload.objects.get().metadata == {"os_name": "Android", "os_version": "14"}


def test_a_crash_that_was_not_stored_gets_no_200(send, client, monkeypatch):
    def fail(upload):
        raise OperationalError

    monkeypatch.setattr("ingest.uploads.group_commit.insert", fail)
    client.raise_request_exception = False
    response = send(envelope(crash()), os="iOS-18.1")
    assert response.status_code == 503
    assert "database" in response.json()["detail"]

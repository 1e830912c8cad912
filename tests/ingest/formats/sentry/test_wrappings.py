import copy
import gzip
import json

import pytest

from crashboard.upstream.findings.rules import findings_for
from ingest.formats import ReportLimits
from ingest.grouping import hash_trace, sign
from ingest.models import packing
from tests.ingest.formats.samples import TOMBSTONE, crashes, only, refusal, zipped
from tests.support.envelopes import envelope, item, session
from tests.support.sentry_events import LOAD, MAPPING, bare, enveloped, java, ndk, script, watchdog

EVENT = ndk()
PRETTY = json.dumps(EVENT, indent=2)


@pytest.mark.parametrize(
    "data",
    [
        enveloped(EVENT),
        gzip.compress(enveloped(EVENT)),
        enveloped(EVENT).replace(b"\n", b"\r\n"),
        b"\xef\xbb\xbf" + enveloped(EVENT),
        envelope(session(), item("event", EVENT, length=None)),
        envelope(b"junk\n", item("event", EVENT)),
        PRETTY,
        PRETTY.encode("utf-16"),
        f"It crashed again:\n\n```json\n{PRETTY}\n```\n",
        json.dumps([EVENT]),
    ],
    ids=range(10),
)
def test_an_event_reads_the_same_however_it_is_saved(data):
    assert only(data) == only(bare(EVENT))


def test_an_event_that_is_cut_off_gives_what_it_has():
    crash = only(PRETTY[: PRETTY.index('"debug_meta"')])

    assert (crash.signal, len(crash.frames), crash.partial) == ("SIGSEGV", 5, True)


def test_equal_events_in_one_archive_are_separate_crashes():
    files = {
        f"{n}.json": bare(sent) for n, sent in enumerate([ndk(), ndk(), watchdog(), watchdog()])
    }

    assert len(crashes(zipped(files))) == 4


def test_other_json_with_an_event_id_still_gives_the_report_in_it():
    assert only(json.dumps({"event_id": "7", "platform": "android", "log": TOMBSTONE})) == only(
        TOMBSTONE
    )


def test_an_envelope_with_no_event_says_so():
    assert "holds no event" in refusal(envelope(session()))
    assert "not a JSON object" in refusal(envelope(item("event", b"[" * 100_000)))


def test_an_event_of_countless_values_names_the_limit():
    sent = enveloped(ndk(extra=[[]] * 300_000))

    assert "CRASHBOARD_MAX_UPLOAD_BYTES" in refusal(sent, ReportLimits(max_bytes=2_000_000))


def places(value):
    """Yield each container in a JSON value, with each of its keys."""
    if isinstance(value, dict | list):
        for key in list(value) if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places(value[key])


@pytest.mark.parametrize(
    "sent", [ndk(LOAD), java("a.b.c:1", mapping=MAPPING), script("f")], ids=range(3)
)
def test_any_json_value_may_stand_in_any_field(sent):
    sent = copy.deepcopy(sent) | {"tags": {"a": "b"}, "user": {"id": "7"}}
    sent |= {
        "breadcrumbs": [{"timestamp": 1, "data": {"a": 1}}],
        "threads": [{"id": 1, "name": "a"}],
    }
    read = 0
    for container, key in places(sent):
        original = container[key]
        for container[key] in (None, True, -1, 1 << 70, 1.5, "", "\0\ud800", [[]], {"a": {}}):
            for crash in crashes(enveloped(sent)):
                read += 1
                assert "\\x00" not in repr(crash)
                stored = packing.unpack(packing.pack(crash))
                assert (hash_trace(stored), sign(stored)) == (hash_trace(crash), sign(crash))
                findings_for(crash)
        container[key] = original
    assert read > 300

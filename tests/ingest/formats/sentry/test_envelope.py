"""The framing of envelopes."""

from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ingest.formats.sentry import envelope
from ingest.formats.sentry.envelope import EnvelopeError, Item, normalise_event_id

PIECES = [b"\n", b"\r\n", b"{}", b'{"type":"event"}', b'{"type":"a","length":2}', b"{", b"\xff"]


def items(data):
    return [(item.type, item.payload) for item in envelope.split(data).items]


@given(st.lists(st.binary() | st.lists(st.sampled_from(PIECES)).map(b"".join), max_size=5))
def test_what_is_written_is_read_back(payloads):
    sent = [Item({"type": "attachment", "length": 1}, payload) for payload in payloads]
    read = envelope.split(envelope.write({"event_id": "a" * 32}, sent))
    assert [item.payload for item in read.items] == payloads
    assert (read.event_id, read.faults) == ("a" * 32, [])


@given(st.lists(st.sampled_from(PIECES)).map(b"".join))
def test_payloads_are_always_parts_of_the_input(data):
    with suppress(EnvelopeError):
        assert all(payload in data for _, payload in items(b"{}\n" + data))


def test_lengths_blank_lines_and_the_last_newline_are_optional():
    data = (
        b'{}\n{"type":"a"}\n1\n\n\n{"type":"b","length":3}\n2\n2\r\n{"type":"c"}\n\n{"type":"d"}\n4'
    )
    assert items(data) == [("a", b"1"), ("b", b"2\n2"), ("c", b""), ("d", b"4")]
    assert items(b"{}") == []


def test_a_length_in_characters_loses_nothing():
    data = '{}\n{"type":"a","length":3}\n"é"\n{"type":"b"}\n2\n'.encode()
    read = envelope.split(data)
    assert items(data) == [("a", '"é"'.encode()), ("b", b"2")]
    assert (len(read.faults), read.lost) == (1, 0)


def test_the_items_after_a_broken_header_are_read():
    data = b'{}\n{"type":\n{"type":"transaction","event_id":"1"}\n{"type":"b"}\n2\n'
    assert (items(data), envelope.split(data).lost) == ([("b", b"2")], 1)


def test_the_number_of_items_is_bounded():
    read = envelope.split(b"{}\n" + b'{"type":"a"}\n\n' * 5_000)
    assert len(read.items) == envelope.MAX_ITEMS
    assert read.faults == ["The envelope has more than 1,000 items."]


@pytest.mark.parametrize("value", ["0" * 32, "abc", "g" * 32, 7, None])
def test_what_is_no_event_id(value):
    assert normalise_event_id(value) is None

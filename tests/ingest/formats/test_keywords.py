import pytest

from ingest.formats.keywords import BLOCK, OVERLAP, count_each, has_any
from ingest.formats.precheck import OPENINGS
from ingest.formats.registry import MARKERS

WORDS = ("Fatal signal", "stop reason")


@pytest.mark.parametrize("position", [0, BLOCK - 12, BLOCK - 1, BLOCK, BLOCK + OVERLAP - 3])
def test_a_keyword_counts_once_wherever_a_block_ends(position):
    text = "." * position + "Fatal signal" + "." * BLOCK
    assert has_any(text, WORDS)
    assert count_each(text.encode(), WORDS) == {"Fatal signal": 1}


def test_each_keyword_is_counted_apart():
    content = b"stop reason \xff\0 Fatal signal, stop reason"
    assert count_each(content, WORDS) == {"stop reason": 2, "Fatal signal": 1}


@pytest.mark.parametrize("text", ["", "Fatal  signal", "fatal signal", "Fatal\ud800 signal"])
def test_only_the_very_keyword_is_found(text):
    assert not has_any(text, WORDS)


def test_a_keyword_may_have_any_characters():
    assert has_any("ü" * (BLOCK - 1) + "💣 Program crashed", ("💣 Program",))


def test_no_keyword_reaches_past_the_overlap():
    assert max(len(word.encode()) for word in (*MARKERS, *OPENINGS)) < OVERLAP

"""Stored source files are found by a frame's build id and path."""

import pytest

from symbols.models import SourceText
from symbols.sources.read import read_sources, split_lines
from symbols.sources.store import store_sources
from tests.support import crashy
from tests.support.stored_sources import read_source

pytestmark = pytest.mark.django_db

WHOLE, SHORT = crashy.BUILD_ID, crashy.BUILD_ID[:32]


def test_a_stack_is_read_in_one_query(django_assert_num_queries):
    store_sources(WHOLE, [("/src/a.c", "a"), ("/src/b.c", "b")])
    store_sources(crashy.UUID, [("/src/a.c", "other a")])
    found = {
        (WHOLE, "/src/b.c"): "b",
        (WHOLE, "/src/a.c"): "a",
        (crashy.UUID, "/src/a.c"): "other a",
    }
    with django_assert_num_queries(1):
        assert read_sources([*found, (crashy.UUID, "/src/b.c"), (WHOLE, "/a\0\ud800")]) == found
    with django_assert_num_queries(0):
        assert read_sources([]) == {}


@pytest.mark.parametrize(
    ("stored", "wanted", "text"),
    [
        ([WHOLE], SHORT, WHOLE),
        ([SHORT], WHOLE, SHORT),
        ([SHORT, WHOLE], WHOLE, WHOLE),
        ([WHOLE], SHORT + "00000000", None),
        ([WHOLE, SHORT + "00000000"], SHORT, None),
        (["0123456789abcdef"], "0123456789abcdef" + "0" * 16, "0123456789abcdef"),
    ],
)
def test_a_short_id_stands_for_one_whole_id(stored, wanted, text):
    for build_id in stored:
        store_sources(build_id, [("a.c", build_id)])
    assert read_source(wanted, "a.c") == text


def test_a_path_is_found_however_it_is_spelled():
    store_sources(WHOLE, [("C:\\work\\build\\..\\a.c", "a")])
    assert read_source(WHOLE, "C:\\work\\a.c") == read_source(WHOLE, "C:/work//./a.c") == "a"


def test_a_file_on_the_servers_disk_is_never_read():
    assert read_source(WHOLE, __file__) is None


def test_a_damaged_text_is_left_out():
    store_sources(WHOLE, [("a.c", "a")])
    SourceText.objects.update(content=b"damaged")
    assert read_source(WHOLE, "a.c") is None


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a\nb\r\nc\rd", ["a", "b", "c", "d"]),
        ("a\f\v\x1c\x85\u2028b\n\n", ["a\f\v\x1c\x85\u2028b", ""]),
        ("", []),
    ],
)
def test_lines_are_counted_as_compilers_count_them(text, lines):
    assert split_lines(text) == lines

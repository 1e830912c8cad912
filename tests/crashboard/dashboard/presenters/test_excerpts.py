import pytest

from crashboard.dashboard.presenters.excerpts import Excerpt
from crashboard.sources.frames import FrameSource
from ingest.crash import InlinedCall


def rows(file, *lines):
    return Excerpt(InlinedCall("f", file, 8), FrameSource(first_line=7, lines=list(lines))).rows


def classes(row):
    return {piece.text: piece.css_class for piece in row.pieces if piece.css_class}


@pytest.mark.parametrize(
    "ending", ["c", "CPP", "h", "mm", "swift", "rs", "kt", "dart", "go", "zig", "S", ""]
)
@pytest.mark.parametrize(
    "lines",
    [
        ["", "", '\tif (a) return "b";  ', ""],
        ["\ufeffopen */ x = '", 'y = "never closed \\', "#define A \\", "/* open"],
        ["#if 0", "@€ `", "// \\"],
    ],
)
def test_colouring_keeps_every_line_as_it_is(ending, lines):
    found = rows(f"/src/a.{ending}", *lines)
    assert [row.number for row in found] == list(range(7, 7 + len(lines)))
    assert ["".join(piece.text for piece in row.pieces) for row in found] == lines


def test_an_excerpt_may_begin_inside_a_comment():
    first, _, code = rows("/src/a.cpp", " * if it isn't", " */", "return 1;")
    assert classes(first) == {" * if it isn't": "comment"}
    assert classes(code) == {"return": "keyword", "1": "literal"}


def test_a_string_does_not_end_a_comment():
    first, _ = rows("/src/a.cpp", "return 1;", 'glob("*/x");')
    assert classes(first) == {"return": "keyword", "1": "literal"}

"""The lines around a frame, numbered and coloured."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import NamedTuple

from crashboard.sources.frames import FrameSource, Sources
from ingest.crash import Frame, InlinedCall

#: Pygments' name for the language of each ending. A header may be C, C++ or Objective-C.
_LANGUAGES = {
    **dict.fromkeys([".c", ".cc", ".cpp", ".cxx", ".c++", ".inc", ".inl", ".ipp", ".tcc"], "cpp"),
    **dict.fromkeys([".h", ".hh", ".hpp", ".hxx"], "cpp"),
    **dict.fromkeys([".m", ".mm"], "objective-c++"),
    ".dart": "dart",
    ".go": "go",
    ".kt": "kotlin",
    ".rs": "rust",
    ".swift": "swift",
    ".zig": "zig",
}
#: The CSS class for each kind of token, of which the first that fits counts.
_CLASSES = {
    "Token.Comment.Preproc": "keyword",
    "Token.Comment": "comment",
    "Token.Keyword": "keyword",
    "Token.Literal.String": "string",
    "Token.Literal.Number": "literal",
}


class Piece(NamedTuple):
    text: str
    css_class: str = ""


class Row(NamedTuple):
    number: int
    pieces: list[Piece]


@dataclass(frozen=True, slots=True)
class Excerpt:
    call: Frame | InlinedCall
    source: FrameSource

    @property
    def path(self) -> str:
        return self.source.path or self.call.file or ""

    @property
    def rows(self) -> list[Row]:
        lines = _coloured(self.source.lines or [], self.path)
        return [Row(*numbered) for numbered in enumerate(lines, self.source.first_line or 1)]


def excerpts_of(frame: Frame, sources: Sources) -> list[Excerpt]:
    """List those of the calls inlined in a frame, innermost first, and then its own."""
    excerpts = []
    for call in frame.calls:
        source = sources.of(call)
        if source and source.lines:
            excerpts.append(Excerpt(call, source))
    return excerpts


def opened_frame(frames: Sequence[Frame], sources: Sources) -> Frame | None:
    """Return the frame whose lines a page shows without being asked."""
    for frame in frames:
        if any(excerpt.source.is_first for excerpt in excerpts_of(frame, sources)):
            return frame
    return None


def _coloured(lines: list[str], path: str) -> list[list[Piece]]:
    language = _LANGUAGES.get(PurePosixPath(path).suffix.lower())
    if not language:
        return [[Piece(line)] for line in lines]
    # Imported late, so that a server which shows no source stays small.
    from pygments.lexers import find_lexer_class_by_name

    text = "\n".join(lines) + "\n"
    opening = "/*\n" if _starts_in_comment(text) else "\n"
    lexer = find_lexer_class_by_name(language)(stripnl=False)
    rows: list[list[Piece]] = [[]]
    for token, value in lexer.get_tokens(opening + text):
        css_class = _class_of(str(token))
        for number, part in enumerate(value.split("\n")):
            if number:
                rows.append([])
            if part:
                rows[-1].append(Piece(part, css_class))
    return rows[1:-1]  # without the opening, and what follows the last line's end


def _starts_in_comment(text: str) -> bool:
    before, closing, _ = text.partition("*/")
    return bool(closing) and "/*" not in before and '"' not in before.rpartition("\n")[2]


def _class_of(token: str) -> str:
    return next((name for start, name in _CLASSES.items() if token.startswith(start)), "")

"""Reading and writing the words of a search."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from crashboard.search import functions

# malloc    "null pointer"    -device:"Pixel 9"    tag:model:whisper
# A minus before ASCII punctuation is text, as in -[Model run] or -->.
_TERM = re.compile(
    r"""(?P<minus>-(?=[\w"]|[^\s\x00-\x7f]))?
        (?P<body>(?:(?P<key>[A-Za-z_]+):(?!:))?
                 (?:"(?P<quoted>(?:[^"]|"")*)"?|(?P<plain>\S*)))""",
    re.VERBOSE,
)
# FB 1234567
_SPACED_FEEDBACK_ID = re.compile(r"FB +(?P<number>[0-9]{5,12})(?!\S)", re.IGNORECASE)
_NOT_SPACE = re.compile(r"\S")
#: These filters are also words of selectors and messages: "until:error:", "bad environment: x".
_COMMON_WORDS = {"release", "environment", "since", "until"}


class Term(NamedTuple):
    #: "" for free text.
    key: str
    value: str
    negated: bool = False
    #: It is a function of several words, without quotes. As text, each word counts alone.
    is_function: bool = False

    @property
    def words(self) -> list[str]:
        return self.value.split() if self.is_function else [self.value]

    def __str__(self) -> str:
        pattern = r'[^\s":][^\s"]*(?<!:)' if self.key else r'\w(?:[^\s":]|::)*'
        is_plain = self.is_function or re.fullmatch(pattern, self.value)
        doubled = self.value.replace('"', '""')
        value = self.value if is_plain else f'"{doubled}"'
        text = f"{self.key}:{value}" if self.key else value
        return f"-{text}" if self.negated else text


def parse(query: str, keys: Collection[str]) -> Iterator[Term]:
    """Split a query. A colon after anything but one of `keys` is text, as in `objectAtIndex:`."""
    position = 0
    while word := _NOT_SPACE.search(query, position):
        term, position = _term_at(query, word.start(), keys)
        if term.key or term.value:
            yield term


def _term_at(query: str, start: int, keys: Collection[str]) -> tuple[Term, int]:
    """Return a term and where it ends."""
    match = _TERM.match(query, start)
    assert match  # Every part is optional.
    key, negated = (match["key"] or "").lower(), bool(match["minus"])
    value = match["plain"] or (match["quoted"] or "").replace('""', '"')
    feedback = _SPACED_FEEDBACK_ID.match(query, match.start("plain") if match["plain"] else start)
    if feedback and key in ("", "upstream"):
        return Term(key, f"FB{feedback['number']}", negated), feedback.end()
    is_text = key in _COMMON_WORDS and match["body"].endswith(":") and match["quoted"] is None
    if (key in keys and not is_text) or match["body"].startswith('"'):
        return Term(key, value, negated), match.end()
    function = functions.at_start(query[match.start("body") :], keys)
    if len(function) > len(match["body"]):
        return Term("", function, negated, is_function=True), match.start("body") + len(function)
    return Term("", match["body"], negated), match.end()


def join(terms: Iterable[Term]) -> str:
    return " ".join(map(str, terms))

"""Reading and writing the words of a search."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

# malloc    "null pointer"    -device:"Pixel 9"    tag:model:whisper
# A minus before ASCII punctuation is text, as in -[Model run] or -->.
_TERM = re.compile(
    r"""(?P<minus>-(?=[\w"]|[^\s\x00-\x7f]))?
        (?P<body>(?:(?P<key>[A-Za-z_]+):(?!:))?
                 (?:"(?P<quoted>(?:[^"]|"")*)"?|(?P<plain>\S*)))""",
    re.VERBOSE,
)


class Term(NamedTuple):
    #: "" for free text.
    key: str
    value: str
    negated: bool = False

    def __str__(self) -> str:
        pattern = r'[^\s":][^\s"]*' if self.key else r'\w(?:[^\s":]|::)*'
        doubled = self.value.replace('"', '""')
        value = self.value if re.fullmatch(pattern, self.value) else f'"{doubled}"'
        text = f"{self.key}:{value}" if self.key else value
        return f"-{text}" if self.negated else text


def parse(query: str, keys: Collection[str]) -> list[Term]:
    """Split a query. A colon after anything but one of `keys` is text, as in `objectAtIndex:`."""
    terms = []
    for match in _TERM.finditer(query):
        key = (match["key"] or "").lower()
        value = match["plain"] or (match["quoted"] or "").replace('""', '"')
        if key and key not in keys:
            key, value = "", match["body"]
        if key or value:
            terms.append(Term(key, value, bool(match["minus"])))
    return terms


def join(terms: Iterable[Term]) -> str:
    return " ".join(map(str, terms))

"""Writing CSV whose text a spreadsheet takes for text."""

import csv
import io
import re
from collections.abc import Iterable
from datetime import UTC, date, datetime

from symbols.base.text import printable

Cell = str | int | date | None

# Words that are read as a truth value or a date: "TRUE", "DEC-12", "March 5", "Sep-2026"
_VALUE = re.compile(
    r"""(?: true | false
          | (?: jan(?:uary)? | feb(?:ruary)? | mar(?:ch)? | apr(?:il)? | may | june? | july?
              | aug(?:ust)? | sep(?:t|tember)? | oct(?:ober)? | (?:nov|dec)(?:ember)? )
            [-/.,\s]*\d[-/.,:\s\d]* ) \s*""",
    re.IGNORECASE | re.VERBOSE,
)
# "a;=1+1" holds a formula where the list separator is a semicolon, whatever quotes it has.
_BEFORE_INNER_FORMULA = re.compile(r""";(?=[\s"]*[-+=@])""")


def csv_lines(rows: Iterable[Iterable[Cell]]) -> bytes:
    lines = io.StringIO()
    writer = csv.writer(lines)
    for row in rows:
        writer.writerow(map(_written, row))
    return lines.getvalue().encode()


def _written(cell: Cell) -> Cell:
    if isinstance(cell, datetime):
        return f"{cell.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}"
    return _as_text(cell) if cell and isinstance(cell, str) else cell


def _as_text(text: str) -> str:
    """Put an apostrophe before all that may be taken for a formula, a number or a date."""
    text = _BEFORE_INNER_FORMULA.sub(";'", printable(text, " "))
    is_plain = text[0].isalpha() and not _VALUE.fullmatch(text)
    return text if is_plain else f"'{text}"

"""A stack copied from a web page's table, with its cells on separate lines or between bars."""

import re
from dataclasses import dataclass

from ingest.crash import Frame
from ingest.formats.apple.frame_lines import is_library, parse_frame
from ingest.formats.apple.frame_symbols import parse_symbol_into
from ingest.formats.fields.frames import HEX, set_source
from ingest.formats.fields.prose import is_code
from ingest.formats.unwrap import Line

# UIKitCore     Example App     (Missing)
MODULE = re.compile(r"[A-Za-z_?<(][^\s:]*+(?: [^\s:]++){0,3}")
# Page.swift - Line 12     Page.m line 12       with "line" in the user's language
SOURCE = re.compile(
    r"(?P<file>[^\s:.()]++\.[\w.+]++|<compiler-generated>)(?: -)? \w{1,9}+ (?P<line>\d{1,10}+)"
    r"(?: \w$)?"
)
# 3   UIKitCore     3   UIKitCore   0x18a2b41c
ROW_START = re.compile(rf"\d{{1,3}}+\s++{MODULE.pattern}(?:\s++0x{HEX})?")
# 3 | Example App | Page.m line 12-[Page show]
BARRED_ROW = re.compile(r"(?P<number>\d{1,3}+) \| (?P<module>[^|]++)\| (?P<symbol>.+)")
# -[UIView layout] + 432     (Missing)
SURE_SYMBOL = re.compile(r" \+ \d{1,20}+$|^\(Missing[^)]*+\)$")
#: A row's four cells, with a blank line after each.
MAX_ROW_LINES = 8


@dataclass(slots=True)
class Row:
    number: int | None
    frame: Frame
    cells: list[Line]


def take_rows(lines: list[Line]) -> dict[int, Row]:
    """Return each row by the position of its first line, and mark its lines read."""
    rows = {}
    for position in range(len(lines)):
        if row := _row(lines, position):
            rows[position] = row
    # Crashlytics repeats one frame, without its number, as the page's title.
    rows = {position: row for position, row in rows.items() if row.number is not None} or rows
    if not _is_a_stack(list(rows.values())):
        return {}
    for row in rows.values():
        for cell in row.cells:
            cell.is_read = True
    return rows


def _is_a_stack(rows: list[Row]) -> bool:
    """One number above a line or two may be chance."""
    sure = [row.frame for row in rows if row.frame.line or SURE_SYMBOL.search(row.cells[-1].text)]
    has_library = any(is_library(row.frame.module) for row in rows)
    return has_library or len(sure) > 1 or any(frame.address for frame in sure)


def _row(lines: list[Line], position: int) -> Row | None:
    line = lines[position]
    if barred := BARRED_ROW.match(line.raw):  # its start looks like a log's prefix
        return _barred_row(barred, lines[position : position + 2])
    if ROW_START.fullmatch(line.text):
        return _row_of_two_lines(lines[position : position + 2])
    if (len(line.text) <= 3 and line.text.isdecimal()) or SOURCE.fullmatch(line.text):
        return _row_of_cells([c for c in lines[position : position + MAX_ROW_LINES] if c.text])
    return None


def _barred_row(match: re.Match[str], lines: list[Line]) -> Row:
    text = match["symbol"].strip()
    cells = lines if SOURCE.fullmatch(text) and _is_symbol(lines[-1].text) else lines[:1]
    text = "\t".join([text, *(cell.text for cell in cells[1:])])
    return Row(int(match["number"]), _frame(match["module"].strip(), text), cells)


def _row_of_cells(cells: list[Line]) -> Row | None:
    """Read a number, a module, a source line and a symbol, of which only the last is sure."""
    texts = [cell.text for cell in cells]
    number = int(texts.pop(0)) if texts[0].isdecimal() else None
    has_module = texts and MODULE.fullmatch(texts[0]) and not SOURCE.fullmatch(texts[0])
    module = texts.pop(0) if has_module else ""
    source = texts.pop(0) if texts and SOURCE.fullmatch(texts[0]) else ""
    if not ((module or source) and texts and _is_symbol(texts[0])):
        return None
    frame = _frame(module, f"{source}\t{texts.pop(0)}".strip())
    return Row(number, frame, cells[: len(cells) - len(texts)])


def _row_of_two_lines(cells: list[Line]) -> Row | None:
    if len(cells) < 2 or not _is_symbol(cells[1].text):
        return None
    start, symbol = (cell.text for cell in cells)
    alone = parse_frame(start, expected=0)
    if alone and (alone[1].raw_function or not SURE_SYMBOL.search(symbol)):
        return None
    numbered = parse_frame(f"{start}\t{symbol}", expected=0)
    return Row(*numbered, cells) if numbered else None


def _frame(module: str, text: str) -> Frame:
    frame = Frame(module=module if module[:1].isalpha() else None)
    if source := SOURCE.match(text.partition("\t")[0]):
        text = text[source.end() :].strip()
        set_source(frame, source["file"], source["line"])
    return parse_symbol_into(frame, text)


def _is_symbol(text: str) -> bool:
    return is_code(text) or (not text[:1].isdecimal() and bool(SURE_SYMBOL.search(text)))

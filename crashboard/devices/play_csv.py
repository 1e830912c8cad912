"""Reading Google Play's supported_devices.csv, or the Play Console's device catalogue."""

import csv
from collections.abc import Iterator
from typing import NamedTuple

from crashboard.devices.android import Product
from ingest.facts import MAX_LENGTH
from symbols.base.encoding import decode
from symbols.base.units import MB

SOURCE_URL = "https://storage.googleapis.com/play_public/supported_devices.csv"
MAX_BYTES = 32 * MB
TOO_LARGE = f"A list of devices may hold {MAX_BYTES:,} bytes. Google's is far smaller."
#: The headings of a product's brand, name, codename and model. The catalogue has no model.
LAYOUTS = (
    ("retail branding", "marketing name", "device", "model"),
    ("brand", "model name", "device"),
)
#: A spreadsheet may save any of these, and put a title above the headings.
DELIMITERS = ",;\t"
MAX_TITLE_LINES = 20
#: How .xlsx and .ods, and .xls begin.
WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class DeviceListError(ValueError):
    """A list that cannot be imported. The message is for the user."""


class Header(NamedTuple):
    position: int
    delimiter: str
    width: int
    #: Where each field of a `Product` is.
    columns: list[int]


class Reading(NamedTuple):
    #: Each once, and only those that have a name.
    products: list[Product]
    #: The numbers of the lines that could not be read.
    damaged_lines: list[int]


def read(data: bytes) -> Reading:
    if len(data) > MAX_BYTES:
        raise DeviceListError(TOO_LARGE)
    if data.startswith(WORKBOOKS):
        raise DeviceListError("This is a workbook or a zip file. Save or unpack it as CSV.")
    lines = decode(data).splitlines()
    header = _find_header(lines)
    products, damaged_lines = [], []
    for number, cells in _rows(lines, header):
        if any(cells) and _is_damaged(cells, header):
            damaged_lines.append(number)
        elif product := _product(cells + [""] * header.width, header):
            products.append(product)
    if not products:
        raise DeviceListError("The file has the right headings, but no row that names a device.")
    return Reading(list(dict.fromkeys(products)), damaged_lines)


def _find_header(lines: list[str]) -> Header:
    for position, line in enumerate(lines[:MAX_TITLE_LINES]):
        for delimiter in DELIMITERS:
            headings = [cell.lower() for cell in _cells(line, delimiter)]
            for layout in LAYOUTS:
                if set(layout) <= set(headings):
                    columns = [headings.index(heading) for heading in layout]
                    return Header(position, delimiter, len(headings), columns)
    first = next((line.strip() for line in lines if line.strip()), None)
    found = f"It begins with {first[:80]!r}" if first else "It is empty"
    raise DeviceListError(
        "This is not Google Play's supported_devices.csv, which has the columns Retail Branding, "
        f"Marketing Name, Device and Model. {found}."
    )


def _rows(lines: list[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """Give each row's line number and cells. A quoted cell may hold one line break."""
    position = header.position + 1
    while position < len(lines):
        pair = lines[position : position + 2]
        taken = pair if _is_one_row(pair, header) else pair[:1]
        yield position + 1, _cells(" ".join(taken), header.delimiter)
        position += len(taken)


def _is_one_row(pair: list[str], header: Header) -> bool:
    """The first line is cut short inside quotes, which the second closes."""
    if not all(line.count('"') % 2 for line in pair):
        return False
    first, joined = _cells(pair[0], header.delimiter), _cells(" ".join(pair), header.delimiter)
    return len(first) < len(joined) == header.width


def _cells(line: str, delimiter: str) -> list[str]:
    """Read a line by itself, so that the stray quote of a 10" tablet spoils no other."""
    cells = _split(line, delimiter)
    # Excel opens a UTF-16 file with each line in one cell, and saves it that way.
    if len(cells) == 1:
        cells = _split(cells[0], delimiter)
    return [" ".join(cell.split()) for cell in cells]


def _split(line: str, delimiter: str) -> list[str]:
    bounded = line[: csv.field_size_limit()]
    return next(csv.reader([bounded], delimiter=delimiter, skipinitialspace=True))


def _is_damaged(cells: list[str], header: Header) -> bool:
    # Only the model may be left off the end.
    is_short = len(cells) <= max(header.columns[:3])
    text = "".join(cells)
    is_garbled = not text.isprintable() or "\N{REPLACEMENT CHARACTER}" in text
    return is_short or is_garbled or any(cells[header.width :])


def _product(cells: list[str], header: Header) -> Product | None:
    brand, name, codename, *models = [cells[column] for column in header.columns]
    model = models[0] if models else ""
    if not name or not (codename or model):
        return None
    values = [brand, name, codename.lower(), model.lower()]
    return Product._make(value[:MAX_LENGTH] for value in values)

import pytest

from crashboard.devices import play_csv
from crashboard.devices.android import Product
from tests.support.devices import HEADER, ROWS, as_downloaded, csv_text

PRODUCTS = [
    Product("Google", "Pixel 9", "tokay", "pixel 9"),
    Product("Google", "Pixel 9 Pro", "caiman", "pixel 9 pro"),
    Product("Samsung", "Galaxy S23 Ultra", "dm3q", "sm-s918b"),
    Product("Samsung", "Galaxy S23 Ultra", "dm3q", "sm-s918u"),
    Product("Acme", 'Tab 10", Café', "tab10", "t10"),
]
TEXT = csv_text()


def separated_by(delimiter):
    return TEXT.replace(", ", "\0").replace(",", delimiter).replace("\0", ", ")


def each_line_in_one_cell():
    return "".join('"' + line.replace('"', '""') + '"\n' for line in (HEADER, *ROWS))


SAVED = {
    "as downloaded": as_downloaded(),
    "UTF-8": TEXT.encode(),
    "UTF-8 with a mark": TEXT.encode("utf-8-sig"),
    "Windows, with semicolons": separated_by(";").encode("cp1252"),
    "Unicode text": separated_by("\t").encode("utf-16"),
    "a title and empty rows": f"Devices,,,\r\n,,,\r\n{TEXT},,,\r\n\r\n".encode(),
    "an empty last column": TEXT.replace("\r\n", ",\r").encode(),
    "a line break in a cell": TEXT.replace("Galaxy S23 Ultra", '"Galaxy\nS23 Ultra"').encode(),
    "each line in one cell": each_line_in_one_cell().encode(),
}


@pytest.mark.parametrize("form", SAVED)
def test_the_list_reads_alike_however_it_was_saved(form):
    assert play_csv.read(SAVED[form]) == (PRODUCTS, [])


def test_columns_are_found_by_their_headings():
    data = b"MODEL,Notes,device,Marketing Name,Retail Branding\nSM-1,x,one,Galaxy One,Samsung\n"

    assert play_csv.read(data).products == [Product("Samsung", "Galaxy One", "one", "sm-1")]


def test_the_consoles_catalogue_gives_codenames():
    data = b"Brand,Device,Manufacturer,Model Name,ABIs\nsamsung,dm3q,Samsung,Galaxy S23 Ultra,a;b\n"

    assert play_csv.read(data).products == [Product("samsung", "Galaxy S23 Ultra", "dm3q", "")]


def test_a_damaged_line_is_counted_and_spoils_no_other():
    rows = ['Acme,"Tab 7,tab7,T7', "Acme,Tab, large,tab8,T8", "Acme,Bad\x1b[31m,tab9,T9", ROWS[1]]

    assert play_csv.read(as_downloaded(*rows)) == (PRODUCTS[:1], [2, 3, 4])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "It is empty"),
        (b"<!DOCTYPE html>\n<table>", "It begins with '<!DOCTYPE html>'"),
        (b"Marketing Name,Model\nPixel 9,Pixel 9\n", "has the columns Retail Branding"),
        (b'"' + b"x" * 200_000, "It begins with"),
        (b"PK\x03\x04\x14\0", "workbook"),
        (as_downloaded(ROWS[0]), "no row that names a device"),
    ],
    ids=["empty", "page", "columns", "long line", "workbook", "no names"],
)
def test_another_file_is_refused_with_the_cause(data, cause):
    with pytest.raises(play_csv.DeviceListError, match=cause):
        play_csv.read(data)

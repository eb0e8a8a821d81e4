import csv
import gzip
import io
import zipfile
from datetime import datetime, time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from sqg_data.errors import SqgError
from sqg_data.io.tables import DELIMITERS, Column, read_table

COLUMNS = [Column("item_id", ("task",)), Column("label"), Column("remark", required=False)]
CLEAN = "item_id,label\n007,NA\n2,None\n"


def cells(path):
    return [dict(row.cells) for row in read_table(path, COLUMNS)]


def workbook_bytes(workbook):
    stream = io.BytesIO()
    workbook.save(stream)
    return stream.getvalue()


def workbook_of(*rows):
    workbook = Workbook()
    for row in rows:
        workbook.active.append(row)
    return workbook


SAVED_FORMS = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "padded": CLEAN.replace(",", ", "),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "bom and crlf": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "header case": CLEAN.replace("item_id,label", '"Item ID",LABEL '),
    "synonym": CLEAN.replace("item_id", "task"),
    "name before synonym": "task,label,item_id\nx,NA,007\ny,None,2\n",
    "empty rows": CLEAN.replace("\n", "\n\n,\n"),
    "title": 'Votes; by "label", May\n\n' + CLEAN,
    "trailing delimiter": CLEAN.replace("NA", "NA,"),
    "joined files": CLEAN.replace("2,", "\ufeffitem_id,label\n2,"),
    "gzip": gzip.compress(CLEAN.encode()),
    "xlsx": workbook_bytes(workbook_of(["Votes"], [], [None, "Task", "Label"], [None, "007", "NA"], [None, 2, "None"])),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_gives_the_clean_result(write, form):
    expected = [{"item_id": "007", "label": "NA"}, {"item_id": "2", "label": "None"}]
    assert cells(write("votes", SAVED_FORMS[form])) == expected


def test_rows_are_numbered_as_a_spreadsheet_shows_them(write):
    text = write("votes.csv", 'sep=,\nTitle\nitem_id,label\n1,"two\nlines"\n\n2,b\n')
    sheet = write("votes.xlsx", workbook_bytes(workbook_of(["Title"], ["item_id", "label"], [1, "a"], [], [2, "b"])))
    for path in (text, sheet):
        assert [row.number for row in read_table(path, COLUMNS)] == [3, 5]


def test_a_cell_may_be_longer_than_the_csv_default(write):
    assert len(cells(write("votes.csv", "item_id,label\n1," + "x" * 200_000))[0]["label"]) == 200_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty. Expected a table with the columns item_id, label"),
        ("Title\nlabel;itme\n", r"no column is titled 'item_id' \(or task\).*\['label', 'itme'\]"),
        ("item_id,label,Label\n", "row 1: several columns are titled 'label'"),
        (CLEAN + "3,red, white\n", "row 4: 3 cells under a header of 2"),
        (CLEAN + '3,"open\n4,b\n', "row 4: a quoted cell is not closed"),
        ((CLEAN + "3,é").encode("cp1252"), "not UTF-8"),
        (b"\xd0\xcf\x11\xe0rest", "old or password-protected Excel"),
        (SAVED_FORMS["xlsx"][:900], "is damaged"),
        (workbook_bytes(workbook_of(["item_id", "label"], [1, "=A2"])), "cell B2: the formula has no saved result"),
    ],
    ids=["empty", "no column", "twice", "extra cell", "open quote", "cp1252", "xls", "cut xlsx", "formula"],
)
def test_a_bad_table_is_explained(write, content, message):
    with pytest.raises(SqgError, match=f"votes.*{message}"):
        cells(write("votes", content))


@pytest.mark.parametrize(("cell", "number"), [("7", 7), (" 7.0", 7), ("-1", -1), ("", None), ("NA", None)])
def test_whole_numbers(write, cell, number):
    (row,) = read_table(write("votes.csv", f"item_id,label\n1,{cell}"), COLUMNS)
    assert row.integer("label") == number


@pytest.mark.parametrize("cell", ["7.5", "1.000", "seven"])
def test_a_doubtful_number_is_refused(write, cell):
    (row,) = read_table(write("votes.csv", f"item_id,label\n1,{cell}"), COLUMNS)
    with pytest.raises(SqgError, match=f"row 2: label is '{cell}'"):
        row.integer("label")


@pytest.mark.parametrize(
    ("value", "number_format", "shown"),
    [
        (1200.0, "General", "1200"),
        (0.1 + 0.2, "General", "0.3"),
        (7, "000", "007"),
        (2.5, "0.00", "2.50"),
        (2.5, "0.0#", "2.5"),
        (-2.5, "0", "-3"),
        (0.25, "0%", "25%"),
        (1234567, "#,##0", "1,234,567"),
        (1200, '"$"#,##0.00_);\\("$"#,##0.00\\)', "$1,200.00"),
        (5, "0\\ [$€-407]", "5 €"),
        (1500, "0.00E+00", "1500"),
        (True, "General", "TRUE"),
        (datetime(2024, 1, 2), "d/m/yy", "2024-01-02"),
        (time(9, 30), "h:mm", "9:30"),
        ("a_x000D_\nb", "General", "a\r\nb"),
    ],
)
def test_workbook_cells_read_as_shown(write, value, number_format, shown):
    workbook = workbook_of(["item_id", "label"], [1, value])
    workbook.active["B2"].number_format = number_format
    assert cells(write("votes.xlsx", workbook_bytes(workbook)))[0]["label"] == shown


def test_the_one_visible_sheet_with_the_header_is_read(write):
    workbook = workbook_of(["Instructions"])
    for name in ("May", "June"):
        sheet = workbook.create_sheet(name)
        sheet.append(["item_id", "label"])
        sheet.append([1, name])
    with pytest.raises(SqgError, match="sheets 'May' and 'June' each hold such a table"):
        cells(write("votes.xlsx", workbook_bytes(workbook)))
    workbook["May"].sheet_state = "hidden"
    assert cells(write("votes.xlsx", workbook_bytes(workbook))) == [{"item_id": "1", "label": "June"}]


def test_a_zip_bomb_is_refused(write):
    path = write("votes.xlsx", SAVED_FORMS["xlsx"])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/padding.xml", b" " * 2**24)
    with pytest.raises(SqgError, match="compression bomb"):
        cells(path)


@given(
    st.lists(st.text(st.sampled_from(DELIMITERS + '"\r\n ') | st.characters(codec="utf-8"))),
    st.sampled_from(DELIMITERS),
)
def test_any_text_survives_a_round_trip(tmp_path_factory, labels, delimiter):
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("item_id", "label"), *enumerate(labels)])
    assert [row["label"] for row in cells(path)] == labels

"""Writing a sheet to fill in, as XLSX or CSV. Every cell stays text, and is never read as a formula."""

import csv
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqg_data.io.atomic import atomic_file
from sqg_data.terminal import printable

KEY = "task"

_FORMULA_START = re.compile(r"(?=\s*[-=+@])")
_ESCAPED_FORMULA = re.compile(r"^'(?=\s*[-=+@])")
_NOT_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")
_POINTS_PER_LINE = 15
_LINES_PER_ROW = 27  # a spreadsheet's rows cannot be taller


@dataclass(frozen=True)
class Field:
    """A column, `width` characters wide. A person fills in the `editable` ones, from a list of `choices` if any."""

    title: str
    width: int
    editable: bool = False
    choices: tuple[str, ...] = ()


@dataclass(frozen=True)
class Line:
    """A row. One that is not a task is read-only, and its `key` says what it holds, such as `passage`."""

    key: str
    cells: Mapping[str, str]
    is_task: bool = True


def write_sheet(path: Path, fields: Sequence[Field], lines: Sequence[Line]) -> None:
    """Write `lines` under a header. The first column is their keys, so the rows can come back in any order."""
    with atomic_file(path) as draft:
        (_write_csv if path.suffix == ".csv" else _write_workbook)(draft, [Field(KEY, 21), *fields], lines)


def read_only_lines(key: str, field: Field, text: str) -> list[Line]:
    """`text` in the column `field`, cut into as many rows as it takes to show all of it."""
    longest = field.width * (_LINES_PER_ROW - 3)
    pieces = re.findall(rf"\S.{{0,{longest}}}(?!\S)|\S{{{longest}}}", " ".join(text.split()))
    return [Line(key, {field.title: piece}, is_task=False) for piece in pieces]


def file_name(name: str) -> str:
    """`name` made safe for a file name: no path separators, and nothing that a file system refuses."""
    return re.sub(r"\W+", "_", name)[:40].strip("_") or "_"


def escaped(text: str) -> str:
    """`text` for a cell of CSV, with an apostrophe before what a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA_START.match(text) else text


def unescaped(cell: str) -> str:
    """A returned cell without the apostrophe that keeps it from being a formula."""
    return _ESCAPED_FORMULA.sub("", cell)


def _texts(fields: Sequence[Field], line: Line) -> list[str]:
    texts = [line.key, *(line.cells.get(field.title, "") for field in fields[1:])]
    return [text and _NOT_XML.sub("\ufffd", printable(text)) for text in texts]


def _write_csv(path: Path, fields: Sequence[Field], lines: Sequence[Line]) -> None:
    with path.open("w", encoding="utf-8-sig", newline="") as file:  # Excel needs the BOM to detect UTF-8
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        writer.writerow([field.title for field in fields])
        for line in lines:
            writer.writerow(map(escaped, _texts(fields, line)))


def _write_workbook(path: Path, fields: Sequence[Field], lines: Sequence[Line]) -> None:
    from openpyxl import Workbook  # slow to import
    from openpyxl.cell import WriteOnlyCell

    workbook = Workbook(write_only=True)
    sheet: Any = workbook.create_sheet("Tasks")
    _add_styles(workbook)
    _lay_out(sheet, fields, len(lines))

    def cell(text: str, style: str) -> Any:
        if not text and style != "asked":
            return None
        made = WriteOnlyCell(sheet, text or None)
        made.style = style
        if text:
            made.data_type = "s"  # or openpyxl would take "=..." for a formula
        return made

    sheet.append([cell(field.title, "header") for field in fields])
    for number, line in enumerate(lines, 2):
        texts = _texts(fields, line)
        sheet.row_dimensions[number].height = _height(fields, texts)  # Excel does not fit rows when it opens a file
        styles = [("asked" if field.editable else "given") if line.is_task else "reading" for field in fields]
        sheet.append(list(map(cell, texts, styles)))
    workbook.save(path)


def _add_styles(workbook: Any) -> None:
    from openpyxl.styles import Alignment, Border, Font, NamedStyle, PatternFill, Side

    edge = Side("thin", color="D0D0D0")
    for name, colour in {"header": "D9E1F2", "given": None, "asked": "FFF6D5", "reading": "F2F2F2"}.items():
        style = NamedStyle(
            name,
            font=Font(name="Calibri", size=11, bold=name == "header"),
            fill=PatternFill("solid", fgColor=colour) if colour else PatternFill(),
            border=Border(edge, edge, edge, edge) if name == "asked" else Border(),
            alignment=Alignment(vertical="top", wrap_text=True),
            number_format="@" if name == "asked" else "General",  # "3/4" must not become a date
        )
        workbook.add_named_style(style)


def _lay_out(sheet: Any, fields: Sequence[Field], rows: int) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    sheet.freeze_panes = "A2"
    for index, field in enumerate(fields, 1):
        letter = get_column_letter(index)
        sheet.column_dimensions[letter].width = field.width
        if field.choices:
            cells = f"{letter}2:{letter}{rows + 1}"
            sheet.data_validations.append(DataValidation("list", f'"{",".join(field.choices)}"', sqref=cells))


def _height(fields: Sequence[Field], texts: Sequence[str]) -> int:
    needed = (
        sum(math.ceil(len(paragraph) / field.width) for paragraph in text.splitlines())
        for field, text in zip(fields, texts, strict=True)
    )
    return _POINTS_PER_LINE * min(max(needed), _LINES_PER_ROW) + 3

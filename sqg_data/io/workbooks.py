"""The sheets of an XLSX workbook as rows of text, each cell as a spreadsheet shows it."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Context
from itertools import islice
from pathlib import Path
from typing import Any

from openpyxl import load_workbook
from openpyxl.cell.read_only import EMPTY_CELL

from sqg_data.errors import SqgError
from sqg_data.io.files import open_seekable, refuse_bomb

MAX_ROWS = 2**20  # Excel's own limit
_LONGEST_FORMAT = 255  # also Excel's limit

_SHOWN_DIGITS = Context(prec=15)  # Excel shows no more, which hides binary rounding
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
_FORMAT_MARKUP = re.compile(r'\[\$([^-\]]*)[^\]]*\]|\[[^\]]*\]|[_*].|["\\]')  # group 1 is a currency sign
_NUMBER_FORMAT = re.compile(
    r"(?P<before>[^#0?]*)(?P<whole>[#,]*[0,]*[#0])(?:\.(?P<fixed>0*)(?P<optional>#*))?(?P<after>[^#0?]*)"
)


@contextmanager
def open_sheets(path: Path) -> Iterator[dict[str, Iterator[tuple[int, list[str]]]]]:
    """The visible sheets by name. Each yields the rows that have cells, with their numbers."""
    with open_seekable(path) as file:
        with _damage_as_error(path):
            unpacked_bytes = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            refuse_bomb(path, path.stat().st_size, unpacked_bytes)
            # A formula that was never calculated looks like an empty cell unless the formulas are read too.
            values, formulas = (load_workbook(file, read_only=True, data_only=only) for only in (True, False))
        with closing(values), closing(formulas):
            visible = [sheet for sheet in values.worksheets if sheet.sheet_state == "visible"]
            yield {sheet.title: _rows(path, sheet, formulas[sheet.title]) for sheet in visible}


@contextmanager
def _damage_as_error(path: Path) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which hold no data
            yield
    except (SqgError, MemoryError):
        raise
    except Exception as error:  # openpyxl passes on whatever its ZIP and XML layers raise
        raise SqgError(f"{path} is damaged, or is not an XLSX workbook. Save it as .xlsx or as CSV UTF-8.") from error


def _rows(path: Path, values: Any, formulas: Any) -> Iterator[tuple[int, list[str]]]:
    values.reset_dimensions()  # some writers declare too small a size, which would drop rows
    formulas.reset_dimensions()
    every_row = islice(zip(values.iter_rows(), formulas.iter_rows(), strict=True), MAX_ROWS + 1)
    rows = ((number, row) for number, row in enumerate(every_row, 1) if row[0] or number > MAX_ROWS)
    packed_bytes, cells = path.stat().st_size, 0
    while True:
        with _damage_as_error(path):
            if (found := next(rows, None)) is None:
                return
            number, row = found
            texts = ["" if pair[0] is EMPTY_CELL else _cell_text(path, *pair) for pair in zip(*row, strict=True)]
        if number > MAX_ROWS:
            raise SqgError(f"{path}: sheet {values.title!r} has more than {MAX_ROWS:,} rows. Save it as CSV UTF-8.")
        cells += len(texts)
        refuse_bomb(path, packed_bytes, cells)  # one cell in the last column expands to a row of 16,384
        yield number, texts


def _cell_text(path: Path, cell: Any, written: Any) -> str:
    if written.data_type == "f" and cell.value is None and cell.data_type == "n":
        raise SqgError(
            f"{path}, cell {written.coordinate}: the formula has no saved result. "
            "Open the workbook in a spreadsheet and save it, or store the cell as text."
        )
    match cell.value:
        case None:
            return ""
        case bool(truth):
            return str(truth).upper()
        case int(number) | float(number):
            return _format_number(number, cell.number_format)
        case datetime() as moment:
            return moment.date().isoformat() if moment.time() == time() else moment.isoformat(" ")
        case time(second=0) as clock if "s" not in cell.number_format:
            return f"{clock.hour}:{clock.minute:02}"
        case value:
            return _ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), str(value))


def _format_number(number: float, number_format: str) -> str:
    """Follows zero padding, decimals, thousands, percent and currency. Any other format gives the plain number."""
    value = _SHOWN_DIGITS.create_decimal(number).normalize()
    layout = _NUMBER_FORMAT.fullmatch(_FORMAT_MARKUP.sub(r"\1", number_format[:_LONGEST_FORMAT].partition(";")[0]))
    if layout is None:
        return f"{value:f}"
    if "%" in layout["after"]:
        value *= 100
    fixed, optional = len(layout["fixed"] or ""), len(layout["optional"] or "")
    rounded = abs(value).scaleb(fixed + optional).to_integral_value(ROUND_HALF_UP).scaleb(-fixed - optional)
    grouping = "," if "," in layout["whole"] else ""
    whole, _, fraction = f"{rounded:{grouping}.{fixed + optional}f}".partition(".")
    digits = f"{whole.zfill(layout['whole'].count('0'))}.{fraction.rstrip('0').ljust(fixed, '0')}".rstrip(".")
    return f"{'-' if value < 0 else ''}{layout['before']}{digits}{layout['after']}".strip()

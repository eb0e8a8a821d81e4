"""Finding the sheets that have come back, and reading their rows."""

from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from pathlib import Path

from sqg_data.io.tables import Column, Row, read_table
from sqg_data.progress import note
from sqg_data.terminal import printable

FOLDER = "sheets"

_FIRST_ROW = 2
_SUFFIXES = (".xlsx", ".csv", ".tsv")
_OTHER_SPREADSHEETS = (".xls", ".xlsm", ".xlsb", ".ods", ".numbers")
_NOT_SHEETS = (".", "~$")  # drafts, and the lock files of spreadsheet programs


def sheets_in(folder: Path) -> list[Path]:
    """The sheets under `folder`. A spreadsheet in an unsupported format gets a warning."""
    files = sorted(file for file in folder.rglob("*") if not file.name.startswith(_NOT_SHEETS))
    for file in files:
        if file.suffix.lower() in _OTHER_SPREADSHEETS:
            note(printable(f"Warning: {file} is not read. Save it as XLSX or as CSV UTF-8."))
    return [file for file in files if file.suffix.lower() in _SUFFIXES and file.is_file()]


def last_saved(path: Path) -> datetime:
    return min(datetime.fromtimestamp(path.stat().st_mtime, UTC), datetime.now(UTC))


def rows_of(path: Path, columns: Sequence[Column]) -> Iterator[Row]:
    for index, row in enumerate(read_table(path, columns)):
        if index == 0 and row.number > _FIRST_ROW:  # a sort can move the titles down
            advice = "If tasks are above it, move the titles to row 1."
            note(printable(f"Warning: {row.place} is the first that is read. {advice}"))
        yield row

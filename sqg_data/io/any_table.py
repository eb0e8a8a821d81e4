"""A user's own table, in any format, with an account of which columns were read."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from sqg_data.io.columns import Column, Header, Row, title_key
from sqg_data.io.record_files import holds_records
from sqg_data.io.record_tables import read_record_table
from sqg_data.io.tables import read_table
from sqg_data.notices import warn
from sqg_data.progress import note
from sqg_data.terminal import printable


def read_any_table(path: Path, columns: Sequence[Column], option: str, *, quoting: bool = True) -> Iterator[Row]:
    """The rows of a CSV, TSV, XLSX, JSON, JSON Lines or Parquet file. `option` is how the user names a column."""
    if holds_records(path):
        return read_record_table(path, columns, option)
    return read_table(path, columns, option=option, quoting=quoting)


def accounted_for(rows: Iterable[Row], option: str, *, briefly: bool = False) -> Iterator[Row]:
    """`rows`, with a warning before them for each column that was in doubt, and what was read after them.

    Nothing is said if the titles are just the roles' names, or, `briefly`, if none is passed over.
    """
    header = None
    for row in rows:
        if header is None:
            header = row.header
            for doubt in header.doubts(option):
                warn(doubt)
        yield row
    if header and (header.passed_over or not (briefly or _has_plain_titles(header))):
        note(printable(header.summary()))


def _has_plain_titles(header: Header) -> bool:
    return all(title_key(name) in title_key(header.title(name)) for name in header.positions)

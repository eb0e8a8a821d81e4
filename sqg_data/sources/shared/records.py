"""Reading the records of a layout that another resembles, so that a file of the other one can pass for it."""

from collections.abc import Iterator
from pathlib import Path

from sqg_data.file_kinds import Kind, kind_of_record
from sqg_data.io.record_files import read_records
from sqg_data.notices import warn

_ALIKE = {Kind.SQUAD: Kind.QUAC, Kind.QUAC: Kind.SQUAD}


def read_own_records(path: Path, expected: str, own: Kind) -> Iterator[tuple[str, object]]:
    """As `read_records`, with a warning if the first record is of the other layout."""
    for index, (place, record) in enumerate(read_records(path, expected)):
        if index == 0 and kind_of_record(record) is _ALIKE[own]:
            warn(f"{path} may be meant for another command. {_ALIKE[own].advice}")
        yield place, record

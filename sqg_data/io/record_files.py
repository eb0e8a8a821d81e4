"""The records of a file in Parquet, JSON or JSON Lines. The content tells which."""

from collections.abc import Iterator
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.files import format_suffix, sniff
from sqg_data.io.json_files import read_json_items


def read_records(path: Path, expected: str) -> Iterator[tuple[str, object]]:
    """Each record, not yet validated, with its location for messages. `expected` names the layout in errors."""
    if sniff(path) == "parquet":
        from sqg_data.io.parquet import read_parquet_rows  # pyarrow is slow to import

        return read_parquet_rows(path)
    if format_suffix(path) == ".parquet":
        raise SqgError(f"{path} is not Parquet: perhaps a failed download, or a Git LFS pointer. Fetch it again.")
    return read_json_items(path, "data", expected)

"""The records of a file in Parquet, JSON or JSON Lines. The content tells which."""

from collections.abc import Iterator
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.files import PARQUET_MAGIC, first_bytes, format_suffix
from sqg_data.io.json_files import read_json_items


def read_records(path: Path, expected: str) -> Iterator[tuple[str, object]]:
    """Each unchecked record with its place for messages. `expected` names the layout in errors."""
    if first_bytes(path).startswith(PARQUET_MAGIC):
        from sqg_data.io.parquet_files import read_parquet_rows  # pyarrow is slow to import

        return read_parquet_rows(path)
    if format_suffix(path) == ".parquet":
        raise SqgError(f"{path} is not Parquet: perhaps a failed download, or a Git LFS pointer. Fetch it again.")
    return read_json_items(path, "data", expected)

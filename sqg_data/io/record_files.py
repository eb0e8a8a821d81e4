"""The records of a file in Parquet, JSON or JSON Lines. The content tells which."""

from collections.abc import Iterator
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.files import format_suffix, sniff
from sqg_data.io.json_files import read_json_items


def read_records(path: Path, expected: str) -> Iterator[tuple[str, object]]:
    """Each record, not yet validated, with its location for messages. `expected` names the layout in errors."""
    if is_parquet(path):
        from sqg_data.io.parquet import read_parquet_rows  # pyarrow is slow to import

        return read_parquet_rows(path)
    return read_json_items(path, "data", expected)


def is_parquet(path: Path) -> bool:
    if sniff(path) == "parquet":
        return True
    if format_suffix(path) == ".parquet":
        raise SqgError(f"{path} is not Parquet: perhaps a failed download, or a Git LFS pointer. Fetch it again.")
    return False


def holds_records(path: Path) -> bool:
    """Whether the file is JSON or Parquet, rather than CSV, TSV or XLSX. The content tells, and then the name."""
    content, suffix = sniff(path), format_suffix(path)
    if content == "parquet" or suffix == ".parquet":
        return True
    if content == "zip" or suffix in (".csv", ".tsv"):
        return False
    return content == "json" or suffix in (".json", ".jsonl", ".ndjson")

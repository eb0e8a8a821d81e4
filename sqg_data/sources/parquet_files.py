"""The rows of a Parquet file from outside, streamed."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from sqg_data.errors import SqgError
from sqg_data.sources.files import MEBIBYTE, open_binary

ROWS_PER_BATCH = 256


def read_parquet_rows(path: Path) -> Iterator[tuple[str, object]]:
    """Each row as a dict, with its place for messages."""
    with _open_seekable(path) as stream:
        try:
            # Without a buffer size, a whole row group is read at once, and many files are one row group.
            file = pq.ParquetFile(stream, buffer_size=MEBIBYTE, pre_buffer=False)
            batches = file.iter_batches(ROWS_PER_BATCH, use_threads=False)
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield f"{path}, row {number}", row
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise SqgError(f"{path}: the Parquet data is damaged or cut short. Fetch the file again.") from error


@contextmanager
def _open_seekable(path: Path) -> Iterator[IO[bytes]]:
    """Parquet is read from its end, which a gzip stream does not allow."""
    with open_binary(path) as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as unpacked:
            shutil.copyfileobj(stream, unpacked)
            yield unpacked

"""The rows of a Parquet file from outside, streamed."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sqg_data.errors import SqgError
from sqg_data.io.files import MEBIBYTE, open_seekable
from sqg_data.io.parquet_limits import refuse_parquet_bomb

ROWS_PER_BATCH = 256


def read_parquet_rows(path: Path) -> Iterator[tuple[str, object]]:
    """Each row as a dict, with its place for messages."""
    with open_seekable(path) as stream:
        try:
            refuse_parquet_bomb(path, stream)
            # Without a buffer size, a whole row group is read at once, and many files are one row group.
            file = pq.ParquetFile(stream, buffer_size=MEBIBYTE, pre_buffer=False)
            batches = file.iter_batches(ROWS_PER_BATCH, use_threads=False)
            for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
                yield f"{path}, row {number}", row
        except MemoryError:  # Arrow's is an ArrowException too, but no sign of damage
            raise
        except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
            raise SqgError(f"{path}: the Parquet data is damaged or cut short. Fetch the file again.") from error

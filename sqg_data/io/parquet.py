"""Streaming the rows of an untrusted Parquet file, and refusing a decompression bomb before they are decoded."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sqg_data.errors import SqgError
from sqg_data.io.files import MEBIBYTE, open_seekable, refuse_bomb

ROWS_PER_BATCH = 256
# Columns compress far better than text does, so a valid file may decode to many times its size.
ALWAYS_DECODED_BYTES = 128 * MEBIBYTE
BYTES_PER_VALUE = 32  # as a Python object


def read_parquet_rows(path: Path) -> Iterator[tuple[str, object]]:
    """Each row as a dict, with its location for messages."""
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


def refuse_parquet_bomb(path: Path, source: IO[bytes]) -> None:
    """Besides compression, run-length and dictionary encoding both expand when decoded."""
    metadata, packed_bytes, decoded_bytes = pq.read_metadata(source), path.stat().st_size, 0
    for size in _decoded_sizes(source, metadata):
        decoded_bytes += size
        refuse_bomb(path, packed_bytes, decoded_bytes, ALWAYS_DECODED_BYTES)


def _decoded_sizes(source: IO[bytes], metadata: pq.FileMetaData) -> Iterator[int]:
    """The footer's sizes come first: once they pass, the dictionaries are safe to read."""
    texts = []
    for group in range(metadata.num_row_groups):
        for chunk in map(metadata.row_group(group).column, range(metadata.num_columns)):
            yield max(chunk.total_uncompressed_size, 0) + BYTES_PER_VALUE * max(chunk.num_values, 0)
            if chunk.physical_type == "BYTE_ARRAY" and any("DICTIONARY" in name for name in chunk.encodings):
                texts.append((group, chunk.path_in_schema))
    coded = list({column for _, column in texts})
    with pq.ParquetFile(
        source, metadata=metadata, read_dictionary=coded, buffer_size=MEBIBYTE, pre_buffer=False
    ) as file:
        for group, column in texts:
            yield from _repeated_sizes(file.iter_batches(1024, [group], [column], use_threads=False))


def _repeated_sizes(batches: Iterator[pa.RecordBatch]) -> Iterator[int]:
    """The decoded size of a dictionary-encoded column, computed from its indices without decoding it."""
    entries = None
    for batch in batches:
        for codes in _dictionary_arrays(batch.columns):
            lengths = pc.binary_length(codes.dictionary)
            yield pc.sum(lengths.take(codes.indices), min_count=0).as_py()
            if entries not in (None, len(lengths)):  # the writer fell back to plain encoding, which the footer counts
                return
            entries = len(lengths)


def _dictionary_arrays(arrays: list[pa.Array]) -> Iterator[pa.DictionaryArray]:
    for array in arrays:
        if pa.types.is_dictionary(array.type):
            yield array
        elif pa.types.is_struct(array.type):
            yield from _dictionary_arrays(array.flatten())
        elif hasattr(array, "values"):  # any kind of list
            yield from _dictionary_arrays([array.values])

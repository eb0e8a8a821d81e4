"""Refusing a Parquet bomb before its rows are decoded."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from sqg_data.io.files import MEBIBYTE, refuse_bomb

# Columns pack far better than text does, so a sound file may be many times its size.
ALWAYS_DECODED_BYTES = 128 * MEBIBYTE
BYTES_PER_VALUE = 32  # as a Python object


def refuse_parquet_bomb(path: Path, source: Path | IO[bytes]) -> None:
    """Besides compression, Parquet repeats things in two ways: as runs of values, and as texts in a dictionary."""
    metadata, packed_bytes, decoded_bytes = pq.read_metadata(source), path.stat().st_size, 0
    for size in _decoded_sizes(source, metadata):
        decoded_bytes += size
        refuse_bomb(path, packed_bytes, decoded_bytes, ALWAYS_DECODED_BYTES)


def _decoded_sizes(source: Path | IO[bytes], metadata: pq.FileMetaData) -> Iterator[int]:
    """First what the footer states, so that the dictionaries are known to be safe to read."""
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
    """The bytes that one column's texts take once spelled out, counted on their codes."""
    entries = None
    for batch in batches:
        for codes in _dictionary_arrays(batch.columns):
            lengths = pc.binary_length(codes.dictionary)
            yield pc.sum(lengths.take(codes.indices), min_count=0).as_py()
            if entries not in (None, len(lengths)):  # the writer's dictionary was full, and the rest is spelled out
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

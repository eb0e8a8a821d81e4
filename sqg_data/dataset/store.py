"""Reading a dataset folder."""

import shlex
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sqg_data.dataset import layout
from sqg_data.dataset.manifest import Manifest, read_manifest
from sqg_data.errors import SqgError
from sqg_data.file_kinds import kind_of_file
from sqg_data.io.files import too_large_for_memory
from sqg_data.io.parquet import refuse_parquet_bomb
from sqg_data.records import MAX_TURN_ID, REASONS, SPLITS, Decision, Passage, Split

_ROWS_PER_READ = 256
_PROJECT_FILE = "project.sqlite"  # of the package `annotation`, which this one may not import
_REBUILD = "Build the dataset again."


class Dataset:
    """A dataset folder. Rows are read lazily, so it can be larger than memory. It is accepted wherever its path is.

    Args:
        path: The folder.
        allow_faults: Yield rows with missing or out-of-range values instead of raising `SqgError`.

    Example:
        >>> sqg_data.Dataset("sqg-dataset").manifest.format_version
        1
    """

    def __init__(self, path: str | PathLike[str], *, allow_faults: bool = False) -> None:
        self.path = Path(path)
        self._allow_faults = allow_faults
        manifest_file = self.path / layout.MANIFEST_FILE
        if not manifest_file.is_file():
            if (self.path / _PROJECT_FILE).is_file():
                raise SqgError(
                    f"{self.path} is an annotation project, not a dataset. "
                    f"Write its dataset, and name that: sqg-data project export {shlex.quote(str(self.path))}"
                )
            if self.path.is_file() and (kind := kind_of_file(self.path)):
                raise SqgError(f"{self.path} is a file, and a dataset is a folder. {kind.advice}")
            problem = f"is not a folder with a {layout.MANIFEST_FILE}" if self.path.exists() else "does not exist"
            raise SqgError(f"{self.path} {problem}. Name a dataset's folder, or make one: sqg-data build-from-coqa")
        self.manifest: Manifest = read_manifest(manifest_file)

    def __repr__(self) -> str:
        return f"Dataset({str(self.path)!r})"

    def __fspath__(self) -> str:
        return str(self.path)

    def count(self, split: Split) -> int:
        """Count a split's passages without reading them.

        Args:
            split: "train", "validation" or "test".

        Returns:
            The number of passages.

        Example:
            >>> sqg_data.Dataset("sqg-dataset").count("test")
            4
        """
        with _open_table(self._split_file(split), layout.PASSAGE_SCHEMA) as table:
            return int(table.metadata.num_rows)

    def passages(self, split: Split) -> Iterator[Passage]:
        """Read a split.

        Args:
            split: "train", "validation" or "test".

        Returns:
            Its passages, each with its kept turns. A passage may have none.

        Example:
            >>> next(sqg_data.Dataset("sqg-dataset").passages("test")).turns[0].question
            'What did Jonas find?'
        """
        file = self._split_file(split)
        for number, row in enumerate(self._rows(file, layout.PASSAGE_SCHEMA), 1):
            try:
                passage = layout.passage_from(row)
            except TypeError as error:
                raise SqgError(f"{file}, row {number}: its sentences or turns are missing. {_REBUILD}") from error
            if not (self._allow_faults or _passage_is_in_range(passage)):
                raise self._out_of_range(file, number)
            yield passage

    def decisions(self) -> Iterator[Decision]:
        """Read what became of every source turn.

        Returns:
            The decisions of all splits. Those of a passage are together, in the source's order.

        Example:
            >>> sum(decision.keep for decision in sqg_data.Dataset("sqg-dataset").decisions()) > 100
            True
        """
        file = self.path / layout.DECISIONS_FILE
        for number, row in enumerate(self._rows(file, layout.DECISION_SCHEMA, layout.OPTIONAL_IN_DECISION), 1):
            decision = Decision(**row)
            if not (self._allow_faults or _decision_is_in_range(decision)):
                raise self._out_of_range(file, number)
            yield decision

    def _out_of_range(self, file: Path, number: int) -> SqgError:
        return SqgError(f"{file}, row {number}: a value is out of its range. Run: sqg-data validate {self.path}")

    def _split_file(self, split: Split) -> Path:
        if split not in SPLITS:
            raise SqgError(f"There is no split {split!r}. Choose from {', '.join(SPLITS)}.")
        return self.path / layout.SPLIT_FILES[split]

    def _rows(self, file: Path, schema: pa.Schema, optional: Collection[str] = ()) -> Iterator[layout.Row]:
        required = [] if self._allow_faults else [name for name in schema.names if name not in optional]
        with _open_table(file, schema) as table, file.open("rb") as stream:
            refuse_parquet_bomb(file, stream)
            for stored in table.iter_batches(_ROWS_PER_READ, columns=schema.names, use_threads=False):
                # The cast accepts a table that another library re-saved with wider types or extra fields.
                batch = stored.cast(schema)
                for name in required:
                    if _has_nulls(batch[name]):
                        raise SqgError(f"{file}: column {name!r} lacks a value. Run: sqg-data validate {self.path}")
                yield from batch.to_pylist()


def _passage_is_in_range(passage: Passage) -> bool:
    """Whether its offsets are safe to index with. Only `validate` checks that they are correct."""
    length, sentences = len(passage.passage), len(passage.sentences)
    return all(0 <= sentence.start <= sentence.end <= length for sentence in passage.sentences) and all(
        0 <= turn.start < turn.end <= length and 0 <= turn.sentence < sentences and 0 <= turn.turn_id <= MAX_TURN_ID
        for turn in passage.turns
    )


def _decision_is_in_range(decision: Decision) -> bool:
    is_complete = None not in (decision.start, decision.end) if decision.keep else decision.reason in REASONS
    return is_complete and decision.split in SPLITS and 0 <= decision.confidence <= 1


def _has_nulls(column: pa.Array) -> bool:
    """The only nested columns are lists of flat records."""
    fields = column.flatten().flatten() if pa.types.is_list(column.type) else []
    return any(values.null_count for values in (column, *fields))


@contextmanager
def _open_table(file: Path, schema: pa.Schema) -> Iterator[pq.ParquetFile]:
    if not file.is_file():
        raise SqgError(f"{file} is missing. {_REBUILD}")
    try:
        # pyarrow itself opens only names that are UTF-8.
        with file.open("rb") as raw, pq.ParquetFile(raw, pre_buffer=False, page_checksum_verification=True) as table:
            if missing := [name for name in schema.names if name not in table.schema_arrow.names]:
                raise SqgError(f"{file} has no column {missing[0]!r}. {_REBUILD}")
            yield table
    except PermissionError:
        raise
    except MemoryError as error:
        raise too_large_for_memory(file) from error
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        cause = " ".join(str(error).split()).rstrip(".")
        raise SqgError(f"{file} is damaged ({cause}). {_REBUILD}") from error

"""Writing a dataset folder, a passage at a time."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sqg_data.dataset import layout
from sqg_data.dataset.apply import apply_decisions
from sqg_data.dataset.card import render_card
from sqg_data.dataset.manifest import Manifest, is_manifest
from sqg_data.dataset.statistics import Statistics
from sqg_data.errors import SqgError
from sqg_data.io.atomic import atomic_folder
from sqg_data.records import Decision, Passage, Split

_PASSAGES_PER_GROUP = 512
_DECISIONS_PER_GROUP = 8192


class _Table:
    """A Parquet file, of which only the row group being filled is in memory."""

    def __init__(self, writer: pq.ParquetWriter, rows_per_group: int) -> None:
        self._writer = writer
        self._rows_per_group = rows_per_group
        self._rows: list[layout.Row] = []

    def append(self, row: layout.Row) -> None:
        self._rows.append(row)
        if len(self._rows) == self._rows_per_group:
            self.flush()

    def flush(self) -> None:
        if self._rows:
            self._writer.write_table(pa.Table.from_pylist(self._rows, self._writer.schema))
            self._rows.clear()


class DatasetWriter:
    """A dataset being written. `card_sections` takes further sections for the card, as Markdown by title."""

    def __init__(self, splits: Mapping[Split, _Table], decisions: _Table) -> None:
        self._splits = splits
        self._decisions = decisions
        self.statistics = Statistics()
        self.card_sections: dict[str, str] = {}

    def add(self, passage: Passage, split: Split, decisions: Sequence[Decision]) -> None:
        """Store a passage, and a decision for each of its source turns. The stored turns are those that they keep."""
        passage = apply_decisions(passage, decisions)
        tally = self.statistics.splits[split]
        self._splits[split].append(layout.passage_row(passage))
        tally.add_passage(passage)
        for decision in decisions:
            self._decisions.append(layout.decision_row(decision))
            tally.add_decision(decision)


@contextmanager
def write_dataset(path: Path, manifest: Manifest) -> Iterator[DatasetWriter]:
    """Yield a writer whose dataset takes the place of `path` if the block ends well.

    with write_dataset(path, manifest) as writer:
        writer.add(passage, "train", decisions)
        writer.card_sections["Agreement"] = "Fleiss' kappa is 0.83."
    """
    require_replaceable(path)
    with atomic_folder(path, owned=layout.FILES) as draft:
        with ExitStack() as stack:
            splits = {
                split: stack.enter_context(_table(draft / name, layout.PASSAGE_SCHEMA, _PASSAGES_PER_GROUP))
                for split, name in layout.SPLIT_FILES.items()
            }
            decisions = _table(draft / layout.DECISIONS_FILE, layout.DECISION_SCHEMA, _DECISIONS_PER_GROUP)
            writer = DatasetWriter(splits, stack.enter_context(decisions))
            yield writer
        card = render_card(manifest, writer.statistics, writer.card_sections)
        (draft / layout.CARD_FILE).write_bytes(card.encode())
        (draft / layout.MANIFEST_FILE).write_bytes(f"{manifest.model_dump_json(indent=2)}\n".encode())


def require_replaceable(path: Path) -> None:
    """Refuse a folder that holds something other than a dataset."""
    if path.is_dir() and any(path.iterdir()) and not is_manifest(path / layout.MANIFEST_FILE):
        raise SqgError(f"{path} is not empty and is not a dataset, so it is left alone. Name another folder.")


@contextmanager
def _table(file: Path, schema: pa.Schema, rows_per_group: int) -> Iterator[_Table]:
    with pq.ParquetWriter(file, schema, compression="zstd", write_page_checksum=True) as writer:
        table = _Table(writer, rows_per_group)
        yield table
        table.flush()

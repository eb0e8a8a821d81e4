"""Writing a dataset folder, a passage at a time. Decisions are applied here, whether by rules or by people."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from sqg_data.dataset import layout
from sqg_data.dataset.card import certificate_section, render_card
from sqg_data.dataset.certificate import Certificate, file_hashes, words_hash
from sqg_data.dataset.manifest import Manifest, is_manifest
from sqg_data.dataset.statistics import Statistics
from sqg_data.errors import SqgError
from sqg_data.io.atomic import atomic_folder
from sqg_data.io.cards import write_card
from sqg_data.io.outputs import DATASET, check_output_folder
from sqg_data.records import RULES, Decision, Passage, Split, Turn
from sqg_data.text import sentence_at

_PASSAGES_PER_GROUP = 512
_DECISIONS_PER_GROUP = 8192


class _TableWriter:
    """Writes a Parquet file, with one row group in memory at a time."""

    def __init__(self, stack: ExitStack, file: Path, schema: pa.Schema, rows_per_group: int) -> None:
        sink = stack.enter_context(file.open("wb"))  # pyarrow itself opens only names that are UTF-8
        self._writer = stack.enter_context(pq.ParquetWriter(sink, schema, compression="zstd", write_page_checksum=True))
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
    """A dataset being written. `card_sections` takes further sections for the card, as Markdown by title.

    It has a certificate only if one is put in `certificate`: that of a copied manifest was for other files.
    `votes` takes a table of the annotators' votes.
    """

    def __init__(self, splits: Mapping[Split, _TableWriter], decisions: _TableWriter) -> None:
        self._splits = splits
        self._decisions = decisions
        self.statistics = Statistics()
        self.card_sections: dict[str, str] = {}
        self.certificate: Certificate | None = None
        self.votes: pa.Table | None = None

    def add(self, passage: Passage, split: Split, decisions: Sequence[Decision]) -> None:
        """Store a passage and the decisions on its source turns. Its turns are replaced by the ones that they keep."""
        passage = replace(passage, turns=tuple(_turn(passage, decision) for decision in decisions if decision.keep))
        tally = self.statistics.splits[split]
        self._splits[split].append(layout.passage_row(passage))
        tally.add_passage(passage)
        for decision in decisions:
            self._decisions.append(vars(decision))
            tally.add_decision(decision)


@contextmanager
def write_dataset(path: Path, manifest: Manifest) -> Iterator[DatasetWriter]:
    """Yield a writer whose dataset replaces `path` atomically, unless the block raises."""
    require_replaceable(path)
    with atomic_folder(path, owned=DATASET.entries) as draft:
        with ExitStack() as stack:
            splits = {
                split: _TableWriter(stack, draft / name, layout.PASSAGE_SCHEMA, _PASSAGES_PER_GROUP)
                for split, name in layout.SPLIT_FILES.items()
            }
            decisions = _TableWriter(stack, draft / layout.DECISIONS_FILE, layout.DECISION_SCHEMA, _DECISIONS_PER_GROUP)
            writer = DatasetWriter(splits, decisions)
            yield writer
            for table in (*splits.values(), decisions):
                table.flush()
        certificate = writer.certificate and _bound_to(draft, writer.certificate)
        manifest = manifest.model_copy(update={"certificate": certificate})
        if has_votes := writer.votes is not None:
            with (draft / layout.VOTES_FILE).open("wb") as sink:
                pq.write_table(writer.votes, sink, compression="zstd", write_page_checksum=True)
        write_card(render_card(manifest, writer.statistics, writer.card_sections, has_votes), draft, path)
        content = manifest.model_dump_json(indent=2, exclude={name for name, value in manifest if value is None})
        (draft / layout.MANIFEST_FILE).write_bytes(f"{content}\n".encode())


def require_replaceable(path: Path) -> None:
    """Refuse a folder that holds something other than a dataset."""
    check_output_folder(path)
    if path.is_dir() and any(path.iterdir()) and not is_manifest(path / layout.MANIFEST_FILE):
        raise SqgError(f"{path} is not empty and is not a dataset, so it is left alone. Name another folder.")


def keeping(passage: Passage, turn: Turn, split: Split = "train") -> Decision:
    """The decision that keeps `turn` as it is."""
    return Decision(
        passage_id=passage.id,
        turn_id=turn.turn_id,
        split=split,
        original_question=turn.question,
        original_answer=turn.answer,
        evidence_start=None,
        evidence_end=None,
        keep=True,
        reason=None,
        start=turn.start,
        end=turn.end,
        question=turn.question,
        needs_rewrite=False,
        confidence=1.0,
        decided_by=RULES,
    )


def _bound_to(folder: Path, certificate: Certificate) -> Certificate:
    certificate = certificate.model_copy(update={"files": file_hashes(folder)})
    return certificate.model_copy(update={"card_sha256": words_hash(certificate_section(certificate))})


def _turn(passage: Passage, decision: Decision) -> Turn:
    start, end = decision.start, decision.end
    if start is None or end is None or not 0 <= start < end <= len(passage.passage):
        raise SqgError(
            f"Passage {passage.id!r}, turn {decision.turn_id}: {start} to {end} is not a span of the passage's "
            f"{len(passage.passage)} characters. Give the turn a span, or delete it."
        )
    answer = passage.passage[start:end]
    return Turn(decision.turn_id, decision.question, answer, start, end, sentence_at(passage.sentences, start))

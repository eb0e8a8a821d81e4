"""The dataset that a builtin learns from: permitted CoQA passages, SQuAD and QuAC, in given amounts."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, cycle
from pathlib import Path

import sqg_data
from sqg_data import Dataset, Decision, Passage, Span
from sqg_data.building.overlap import OverlapIndex
from sqg_data.dataset.manifest import Manifest
from sqg_data.dataset.writer import write_dataset

# MCTest's and RACE's licences do not allow a model that anybody may use.
PERMITTED_SOURCES = ("cnn", "gutenberg", "wikipedia")
STANDALONE_SOURCE = "squad"
# SQuAD's benchmarks give a model the answer's sentence, and users give it paragraphs, so it learns from both.
SENTENCE_SHARE = 0.5

Row = tuple[Passage, list[Decision]]


@dataclass(frozen=True)
class Amounts:
    """Questions from each corpus. CoQA's and QuAC's passages come round again if there are too few."""

    coqa: int
    squad: int = 0
    quac: int = 0


@dataclass(frozen=True)
class Corpora:
    reference: Dataset
    squad: Dataset
    quac: Dataset

    @cached_property
    def _held_out(self) -> OverlapIndex:
        passages = chain(*map(self.reference.passages, ("validation", "test")), self.squad.passages("test"))
        return OverlapIndex(passage.passage for passage in passages)

    def is_unseen(self, passage: Passage) -> bool:
        """Whether it overlaps no passage that a shipped model is scored on."""
        return not self._held_out.overlaps(passage.passage)


def build_corpora(data: Path, work: Path) -> Corpora:
    """From `data`, which has the folders coqa, squad and quac; see the README beside this file. Each is built once."""
    coqa = [data / "coqa" / name for name in ("train.json", "train-fragments.json", "train-no-evidence.csv")]
    builders = {
        "reference": (sqg_data.build_from_coqa, coqa, [data / "coqa/test.json"]),
        "squad": (sqg_data.build_from_squad, [data / "squad/train-v1.1.json.gz"], [data / "squad/dev-v1.1.json.gz"]),
        "quac": (sqg_data.build_from_quac, [data / "quac/train-subset.json.gz"], []),
    }
    for name, (build, files, test) in builders.items():
        if not (work / name).exists():
            build(files, test=test, output=work / name)
    return Corpora(**{name: Dataset(work / name) for name in builders})


def write_mixture(corpora: Corpora, amounts: Amounts, output: Path, coqa: Dataset | None = None) -> None:
    """Its validation split is the reference corpus's. `coqa` stands in for that corpus's training split."""

    def shuffled(dataset: Dataset) -> list[Row]:
        rows = [row for row in _rows(dataset, "train") if row[0].source in PERMITTED_SOURCES]
        return random.Random(0).sample(rows, len(rows))

    def unseen(rows: Iterable[Row]) -> Iterator[Row]:
        return (row for row in rows if corpora.is_unseen(row[0]))

    chosen = chain(
        _first_questions(cycle(unseen(shuffled(coqa or corpora.reference))), amounts.coqa),
        _first_questions(map(_one_question, unseen(shuffled(corpora.squad))), amounts.squad),
        _first_questions(cycle(unseen(shuffled(corpora.quac))), amounts.quac),
    )
    with write_dataset(output, Manifest(origin="A mixture for training, bound by its sources' licences.")) as writer:
        for number, (passage, decisions) in enumerate(chosen):
            name = f"{passage.id}-{number}"
            writer.add(replace(passage, id=name), "train", [replace(each, passage_id=name) for each in decisions])
        for passage, decisions in _rows(corpora.reference, "validation"):
            writer.add(passage, "validation", decisions)


def _rows(dataset: Dataset, split: str) -> list[Row]:
    kept = defaultdict(list)
    for decision in dataset.decisions():
        if decision.keep:
            kept[decision.passage_id].append(decision)
    return [(passage, kept[passage.id]) for passage in dataset.passages(split) if passage.turns]


def _first_questions(rows: Iterable[Row], count: int) -> Iterator[Row]:
    for row in rows:
        if count <= 0:
            return
        count -= len(row[1])
        yield row


def _one_question(row: Row) -> Row:
    """One of a SQuAD paragraph's questions, since a new paragraph teaches more than another question on the same."""
    passage, decisions = row
    draw = random.Random(passage.id)
    decision = draw.choice(decisions)
    passage = replace(passage, source=STANDALONE_SOURCE)
    return _only_its_sentence(passage, decision) if draw.random() < SENTENCE_SHARE else (passage, [decision])


def _only_its_sentence(passage: Passage, decision: Decision) -> Row:
    touched: Sequence[Span] = [each for each in passage.sentences if each.overlaps(Span(decision.start, decision.end))]
    start, end = min(touched[0].start, decision.start), max(touched[-1].end, decision.end)
    moved = replace(decision, start=decision.start - start, end=decision.end - start)
    return (
        replace(passage, passage=passage.passage[start:end], sentences=(Span(0, end - start),)),
        [replace(moved, evidence_start=moved.start, evidence_end=moved.end)],
    )

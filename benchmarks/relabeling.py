"""How well the rules, or a repaired dataset, agree with reference labels, and how well confidence is calibrated.

Both were developed on the even-numbered passages, so the odd-numbered ones are the fair test.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

import click
import numpy as np
from numpy.typing import NDArray

from sqg_data import Dataset, Decision, read_coqa
from sqg_data.commands.options import PATH
from sqg_data.relabel import relabel
from sqg_data.terminal import aligned

FIGURES = ("turns_right", "surest_80_right", "rewrite_flag_f1", "rewrite_added_words_f1", "sound_questions_untouched")
_RESAMPLES = 10_000
_BAND_EDGES = (0.0, 0.75, 0.9, 0.99, 1.0)
_LEAST_SPAN_F1 = 0.5


@dataclass(frozen=True)
class Judged:
    """A decision beside its reference label."""

    decision: Decision
    label: dict[str, Any]
    is_right: bool


def judge(source: Path, labels: Path, dataset: Path | None = None) -> list[Judged]:
    """The decisions of `dataset`, or else those of the rules."""
    conversations = {conversation.id: conversation for conversation in read_coqa(source)}
    by_rules = (decision for conversation in conversations.values() for decision in relabel(conversation, "test"))
    decided = Dataset(dataset).decisions() if dataset else by_rules
    decisions = {(decision.passage_id, decision.turn_id): decision for decision in decided}
    judged = []
    for label in map(json.loads, labels.read_text("utf-8").splitlines()):
        decision = decisions[label["passage_id"], label["turn_id"]]
        judged.append(
            Judged(decision, label, has_right_span(decision, label, conversations[decision.passage_id].passage))
        )
    return judged


def figures(turns: Sequence[Judged]) -> dict[str, float]:
    amounts, counts = _sums_by_passage(turns).sum(axis=0).T
    return dict(zip(FIGURES, (amounts / counts).tolist(), strict=True))


def intervals(turns: Sequence[Judged]) -> dict[str, list[float]]:
    """95% percentile intervals, from resampling passages."""
    sums = _sums_by_passage(turns)
    resampled = sums[np.random.default_rng(0).integers(len(sums), size=(_RESAMPLES, len(sums)))].sum(axis=1)
    bounds = np.nanpercentile(resampled[..., 0] / resampled[..., 1], [2.5, 97.5], axis=0)
    return dict(zip(FIGURES, bounds.T.tolist(), strict=True))


def added_words_f1(asked: str, question: str, reference: str) -> float:
    """The overlap of the words that `question` and `reference` add to the question as it was `asked`."""
    return _f1(_words(question) - _words(asked), _words(reference) - _words(asked))


def _sums_by_passage(turns: Sequence[Judged]) -> NDArray[np.float64]:
    """(passages, figures, 2): each figure's numerator and denominator."""
    sums: defaultdict[str, NDArray[np.float64]] = defaultdict(lambda: np.zeros((len(FIGURES), 2)))
    for rank, turn in enumerate(sorted(turns, key=lambda turn: turn.decision.confidence)):
        decision, label = turn.decision, turn.label
        is_sure, is_kept = rank >= len(turns) // 5, decision.keep and label["keep"]
        is_broken, is_flagged = is_kept and label["needs_rewrite"], is_kept and decision.needs_rewrite
        is_sound = is_kept and not is_broken
        sums[decision.passage_id] += [
            (turn.is_right, 1),
            (is_sure and turn.is_right, is_sure),
            (2 * (is_broken and is_flagged), int(is_broken) + is_flagged),
            (is_broken and added_words_f1(label["question"], decision.question, label["rewrite"]), is_broken),
            (is_sound and _words(decision.question) == _words(label["question"]), is_sound),
        ]
    return np.stack([sums[passage_id] for passage_id in sorted(sums)])


def has_right_span(decision: Decision, label: dict[str, Any], passage: str) -> bool:
    if decision.start is None or decision.end is None or not label["keep"]:
        return bool(decision.keep == label["keep"])
    ours, theirs = _places(passage, decision.start, decision.end), _places(passage, label["start"], label["end"])
    return _f1(ours, theirs) >= _LEAST_SPAN_F1


def _places(passage: str, start: int, end: int) -> set[int]:
    """The offsets of the words that a span touches, articles apart."""
    words = re.finditer(r"\b(?!(?:a|an|the)\b)\w+", passage, re.IGNORECASE)
    return {word.start() for word in words if start < word.end() and word.start() < end}


def _words(question: str) -> set[str]:
    return set(re.findall(r"\w+", question.lower()))


def _f1(ours: set[Any], theirs: set[Any]) -> float:
    return 1.0 if ours == theirs else 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _figures_table(groups: dict[str, list[Judged]]) -> list[list[str]]:
    columns = [(figures(turns), intervals(turns)) for turns in groups.values()]
    cell = "{:.3f} [{:.3f}, {:.3f}]".format
    return [
        ["Figure", *groups],
        ["turns", *(str(len(turns)) for turns in groups.values())],
        *([name, *(cell(values[name], *bounds[name]) for values, bounds in columns)] for name in FIGURES),
    ]


def _calibration_table(groups: dict[str, list[Judged]]) -> list[list[str]]:
    rows = [["Passages", "Confidence", "Turns", "Mean confidence", "Right"]]
    for name, turns in groups.items():
        for low, high in pairwise(_BAND_EDGES):
            if band := [turn for turn in turns if low < turn.decision.confidence <= high]:
                means = fmean(turn.decision.confidence for turn in band), fmean(turn.is_right for turn in band)
                rows.append([name, f"{low:.2f} to {high:.2f}", str(len(band)), *(f"{mean:.3f}" for mean in means)])
    return rows


@click.command()
@click.argument("source", type=PATH)
@click.argument("labels", type=PATH)
@click.option("--dataset", type=PATH, help="Score this dataset's decisions, which cover SOURCE, and not the rules'.")
def main(source: Path, labels: Path, dataset: Path | None) -> None:
    """Score the rules on the CoQA file SOURCE, whose ids end in numbers, against LABELS (JSON Lines)."""
    turns = judge(source, labels, dataset)
    groups = {
        "Even": [turn for turn in turns if turn.decision.passage_id.endswith(tuple("02468"))],
        "Odd": [turn for turn in turns if turn.decision.passage_id.endswith(tuple("13579"))],
        "All": turns,
    }
    groups = {name: turns for name, turns in groups.items() if turns}
    click.echo(f"{aligned(_figures_table(groups))}\n\n{aligned(_calibration_table(groups))}")


if __name__ == "__main__":
    main()

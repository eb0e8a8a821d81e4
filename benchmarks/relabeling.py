"""How well the relabeling rules agree with reference labels, and how well their confidence is calibrated.

The rules were developed on the even-numbered passages, so the odd-numbered ones are the fair test.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from statistics import fmean
from typing import Any

import click

from sqg_data import Decision, read_coqa
from sqg_data.commands.options import PATH
from sqg_data.relabel import relabel
from sqg_data.terminal import aligned

TARGETS = {
    "turns_right": 0.97,
    "surest_80_right": 0.997,
    "rewrite_flag_f1": 0.75,
    "rewrite_added_words_f1": 0.35,
    "sound_questions_untouched": 0.97,
}
_BAND_EDGES = (0.0, 0.75, 0.9, 0.99, 1.0)
_LEAST_SPAN_F1 = 0.5


@dataclass(frozen=True)
class Judged:
    """A decision beside its reference label."""

    decision: Decision
    label: dict[str, Any]
    is_right: bool


def judge(source: Path, labels: Path) -> list[Judged]:
    conversations = {conversation.id: conversation for conversation in read_coqa(source)}
    decisions = {
        (decision.passage_id, decision.turn_id): decision
        for conversation in conversations.values()
        for decision in relabel(conversation, "test")
    }
    judged = []
    for label in map(json.loads, labels.read_text("utf-8").splitlines()):
        decision = decisions[label["passage_id"], label["turn_id"]]
        judged.append(Judged(decision, label, _is_right(decision, label, conversations[decision.passage_id].passage)))
    return judged


def figures(turns: Sequence[Judged]) -> dict[str, float]:
    surest = sorted(turns, key=lambda turn: turn.decision.confidence)[len(turns) // 5 :]
    kept = [turn for turn in turns if turn.decision.keep and turn.label["keep"]]
    broken = [turn for turn in kept if turn.label["needs_rewrite"]]
    sound = [turn for turn in kept if not turn.label["needs_rewrite"]]
    flagged = [turn for turn in kept if turn.decision.needs_rewrite]
    return {
        "turns_right": fmean(turn.is_right for turn in turns),
        "surest_80_right": fmean(turn.is_right for turn in surest),
        "rewrite_flag_f1": 2 * sum(turn.decision.needs_rewrite for turn in broken) / (len(flagged) + len(broken)),
        "rewrite_added_words_f1": fmean(map(_added_words_f1, broken)),
        "sound_questions_untouched": fmean(
            _words(turn.decision.question) == _words(turn.label["question"]) for turn in sound
        ),
    }


def _is_right(decision: Decision, label: dict[str, Any], passage: str) -> bool:
    if decision.start is None or decision.end is None or not label["keep"]:
        return bool(decision.keep == label["keep"])
    ours, theirs = _places(passage, decision.start, decision.end), _places(passage, label["start"], label["end"])
    return _f1(ours, theirs) >= _LEAST_SPAN_F1


def _places(passage: str, start: int, end: int) -> set[int]:
    """The offsets of the words that a span touches, articles apart."""
    words = re.finditer(r"\b(?!(?:a|an|the)\b)\w+", passage, re.IGNORECASE)
    return {word.start() for word in words if start < word.end() and word.start() < end}


def _added_words_f1(turn: Judged) -> float:
    original = _words(turn.label["question"])
    return _f1(_words(turn.decision.question) - original, _words(turn.label["rewrite"]) - original)


def _words(question: str) -> set[str]:
    return set(re.findall(r"\w+", question.lower()))


def _f1(ours: set[Any], theirs: set[Any]) -> float:
    return 1.0 if ours == theirs else 2 * len(ours & theirs) / (len(ours) + len(theirs))


def _figures_table(groups: dict[str, list[Judged]]) -> list[list[str]]:
    columns = [figures(turns) for turns in groups.values()]
    return [
        ["Figure", "Target", *groups],
        ["turns", "", *(str(len(turns)) for turns in groups.values())],
        *([name, f"{target:.3f}", *(f"{column[name]:.4f}" for column in columns)] for name, target in TARGETS.items()),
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
def main(source: Path, labels: Path) -> None:
    """Score the rules on the CoQA file SOURCE, whose ids end in numbers, against LABELS (JSON Lines)."""
    turns = judge(source, labels)
    groups = {
        "Even": [turn for turn in turns if turn.decision.passage_id.endswith(tuple("02468"))],
        "Odd": [turn for turn in turns if turn.decision.passage_id.endswith(tuple("13579"))],
        "All": turns,
    }
    groups = {name: turns for name, turns in groups.items() if turns}
    click.echo(f"{aligned(_figures_table(groups))}\n\n{aligned(_calibration_table(groups))}")


if __name__ == "__main__":
    main()

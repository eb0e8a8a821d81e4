"""A dataset's statistics. Words are whitespace-separated tokens."""

from collections import Counter
from dataclasses import dataclass, field
from os import PathLike
from typing import Any

from sqg_data.dataset.store import Dataset
from sqg_data.records import REASONS, RULES, SPLITS, Decision, Passage, Reason, Split, is_automatic


@dataclass
class Tally:
    """Running counts over one split, or over a whole dataset."""

    passages: int = 0
    kept: int = 0
    deleted: Counter[Reason | None] = field(default_factory=Counter)
    needs_rewrite: int = 0
    rewritten: int = 0
    decided_by: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)

    def add_passage(self, passage: Passage) -> None:
        self.passages += 1
        self.kept += len(passage.turns)
        self.words["passage"] += len(passage.passage.split())
        self.words["question"] += sum(len(turn.question.split()) for turn in passage.turns)
        self.words["answer"] += sum(len(turn.answer.split()) for turn in passage.turns)

    def add_decision(self, decision: Decision) -> None:
        self.decided_by[decision.decided_by] += 1
        if decision.keep:
            self.needs_rewrite += decision.needs_rewrite
            self.rewritten += decision.question != decision.original_question
        else:
            self.deleted[decision.reason] += 1

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(**{name: count + getattr(other, name) for name, count in vars(self).items()})

    def deciders(self) -> dict[str, int]:
        """How many source turns the "rules", "models" and "people" decided."""
        automatic = sum(count for credit, count in self.decided_by.items() if is_automatic(credit))
        by_rules = self.decided_by[RULES]
        return {"rules": by_rules, "models": automatic - by_rules, "people": self.decided_by.total() - automatic}

    def figures(self) -> dict[str, Any]:
        """The counts and their averages. An average over zero items is None."""
        source_turns = self.decided_by.total()
        return {
            "passages": self.passages,
            "source_turns": source_turns,
            "kept": self.kept,
            "kept_share": _ratio(self.kept, source_turns),
            "deleted": {reason: self.deleted[reason] for reason in REASONS},
            "needs_rewrite": self.needs_rewrite,
            "rewritten": self.rewritten,
            "turns_per_passage": _ratio(self.kept, self.passages),
            "average_words": {
                "passage": _ratio(self.words["passage"], self.passages),
                "question": _ratio(self.words["question"], self.kept),
                "answer": _ratio(self.words["answer"], self.kept),
            },
            "decided_by": dict(sorted(self.decided_by.items())),
            "deciders": self.deciders(),
        }


@dataclass
class Statistics:
    """A tally for each split."""

    splits: dict[Split, Tally] = field(default_factory=lambda: {split: Tally() for split in SPLITS})

    @property
    def total(self) -> Tally:
        return sum(self.splits.values(), Tally())

    def figures(self) -> dict[str, dict[str, Any]]:
        """The figures of each split by its name, and those of the whole under "total"."""
        return {**{split: tally.figures() for split, tally in self.splits.items()}, "total": self.total.figures()}

    def table(self) -> list[list[str]]:
        """The figures as text, under a row of headings: a row for each figure, a column for each split."""
        figures = self.figures()
        columns = [_labelled(column) for column in figures.values()]
        if self.total.decided_by.keys() - {RULES}:
            for column, each in zip(columns, figures.values(), strict=True):
                column |= {f"Decided by {kind}": _cell(count) for kind, count in each["deciders"].items()}
        return [["", *figures], *([label, *(column[label] for column in columns)] for label in columns[0])]


def measure(path: str | PathLike[str]) -> Statistics:
    """Count a dataset's passages, kept and deleted turns, and words.

    Args:
        path: The dataset's folder.

    Returns:
        The statistics. `figures()` gives what `sqg-data stats --json` prints, and `table()` gives rows of text.

    Example:
        >>> sqg_data.measure("sqg-dataset").figures()["test"]["passages"]
        4
    """
    dataset = Dataset(path)
    statistics = Statistics()
    for split, tally in statistics.splits.items():
        for passage in dataset.passages(split):
            tally.add_passage(passage)
    for decision in dataset.decisions():
        statistics.splits[decision.split].add_decision(decision)
    return statistics


def _labelled(figures: dict[str, Any]) -> dict[str, str]:
    return {
        "Passages": _cell(figures["passages"]),
        "Source turns": _cell(figures["source_turns"]),
        "Kept": _cell(figures["kept"]),
        "Kept, share": _cell(figures["kept_share"], ".1%"),
        **{f"Deleted: {reason}": _cell(count) for reason, count in figures["deleted"].items()},
        "Lost their context": _cell(figures["needs_rewrite"]),
        "Rewritten": _cell(figures["rewritten"]),
        "Turns per passage": _cell(figures["turns_per_passage"], ".1f"),
        **{f"Words per {part}": _cell(mean, ".1f") for part, mean in figures["average_words"].items()},
    }


def _cell(value: float | None, style: str = ",") -> str:
    return "-" if value is None else format(value, style)


def _ratio(amount: int, count: int) -> float | None:
    return amount / count if count else None

"""One passage for reading: its text with the spans marked, and each turn before and after its decision."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rich.text import Text

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError, nearest
from sqg_data.records import SPLITS, Decision, Passage, Split
from sqg_data.terminal import printable


def find_passage(dataset: Dataset, passage_id: str | None, splits: Sequence[Split] = SPLITS) -> tuple[Passage, Split]:
    """The passage with the given id, or with no id the first."""
    others = []
    for split in splits:
        for passage in dataset.passages(split):
            if passage_id in (None, passage.id):
                return passage, split
            others.append(passage.id)
    if passage_id is None or not others:
        raise SqgError(f"{dataset.path} has no passages in {', '.join(splits)}. Choose another split.")
    raise SqgError(
        f"{dataset.path} has no passage {passage_id!r} in {', '.join(splits)}. "
        f"The nearest id is {nearest(passage_id, others)!r}."
    )


def render_passage(passage: Passage, split: Split, decisions: Sequence[Decision]) -> Text:
    """Brackets and turn numbers mark the spans, so that they show without colour too."""
    heading = Text(printable(f"{passage.id} ({passage.source}, {split})"), "bold")
    turns = Text("\n").join(line for decision in decisions for line in _before_and_after(passage, decision))
    return Text("\n\n").join([heading, _marked_text(passage), turns])


def _marked_text(passage: Passage) -> Text:
    marks: defaultdict[int, str] = defaultdict(str)
    for turn in sorted(passage.turns, key=lambda turn: turn.start, reverse=True):  # the innermost closes first
        marks[turn.end] += f"]({turn.turn_id})"
    for turn in passage.turns:
        marks[turn.start] += "["
    text = Text().append(marks[0], "cyan")
    for start, end in pairwise(sorted({0, *marks, len(passage.passage)})):
        in_answer = any(turn.start <= start < turn.end for turn in passage.turns)
        text.append(printable(passage.passage[start:end]), "bold green" if in_answer else "")
        text.append(marks[end], "cyan")
    return text


def _before_and_after(passage: Passage, decision: Decision) -> Iterator[Text]:
    original = f"{decision.original_question} -> {decision.original_answer}"
    yield _line(f"{decision.turn_id:>3}  before   ", original, "dim")
    if decision.keep:
        answer = passage.passage[decision.start : decision.end]
        remark = " (the original question lost its context)" if decision.needs_rewrite else ""
        yield _line("     after    ", f"{decision.question} -> {answer}{remark}", "green")
    else:
        yield _line("     deleted  ", str(decision.reason), "red")


def _line(label: str, content: str, style: str) -> Text:
    return Text(label + printable(" ".join(content.split())), style)

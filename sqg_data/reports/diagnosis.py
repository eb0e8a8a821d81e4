"""A look at a dataset before training: what is valid, but would mislead a model or its scores."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from os import PathLike

from sqg_data.building.losses import Losses
from sqg_data.building.overlap import OverlapIndex
from sqg_data.dataset.store import Dataset
from sqg_data.notices import listed, quoted
from sqg_data.records import SPLITS, Passage, Split, Turn
from sqg_data.terminal import counted

MIN_SPECIFIC_WORDS = 5  # a shorter question, such as "Why?", may well be asked twice
DOMINANT_SHARE = 0.1  # of the turns; CoQA's commonest question has about one in a hundred
_MIN_DOMINANT_TURNS = 10
_EXAMPLES = 3
_WORD = re.compile(r"\w+")


def diagnose(path: str | PathLike[str]) -> list[str]:
    """Look for what is valid but suspect: near-copies between splits, poor questions, and a build that lost too much.

    Args:
        path: The dataset's folder.

    Returns:
        A warning for each kind of problem, with a count, the first places and a remedy.

    Example:
        >>> import pandas
        >>> turns = {"passage": ["Mia keeps bees."], "question": ["Who is Mia?"], "answer": ["Mia"]}
        >>> pandas.DataFrame(turns).to_csv("given.csv", index=False)
        >>> sqg_data.diagnose(sqg_data.build_from_table(test="given.csv", output="given").dataset)[0][:37]
        'The question gives its answer away in'
    """
    dataset = Dataset(path)
    return [*_losses(dataset), *_shared_passages(dataset), *_poor_questions(dataset), *_dominant_question(dataset)]


def _losses(dataset: Dataset) -> Iterator[str]:
    losses = Losses()
    texts = {passage.id: passage.passage for passage in _passages(dataset)}
    for passage_id, decisions in groupby(dataset.decisions(), attrgetter("passage_id")):
        losses.add(texts.get(passage_id, ""), decisions)
    return losses.warnings()


def _shared_passages(dataset: Dataset) -> Iterator[str]:
    held_out_from: dict[Split, tuple[Split, ...]] = {"train": ("validation", "test"), "validation": ("test",)}
    for seen, later_splits in held_out_from.items():
        index = OverlapIndex(passage.passage for passage in dataset.passages(seen))
        for split in later_splits:
            if ids := [repr(passage.id) for passage in dataset.passages(split) if index.overlaps(passage.passage)]:
                yield (
                    f"Shared or nearly shared with the {seen} split: {len(ids):,} of the {split} split's "
                    f"{counted(dataset.count(split), 'passage')} ({listed(ids, _EXAMPLES)}). Scores on them will be "
                    f"too high. Remove the copies, or build again with --exclude {dataset.path / split}.parquet."
                )


def _poor_questions(dataset: Dataset) -> Iterator[str]:
    checks: dict[tuple[str, str], Callable[[Sequence[Turn]], Iterator[Turn]]] = {
        ("The question is empty", "Build the dataset again, which leaves them out."): _empty,
        ("The question is repeated within its passage", "Remove rows that were entered twice."): _repeated,
        (
            "The question gives its answer away",
            "A model will learn to do the same: reword or remove them.",
        ): _given_away,
    }
    places: dict[tuple[str, str], list[str]] = {check: [] for check in checks}
    turns = 0
    for passage in _passages(dataset):
        turns += len(passage.turns)
        for check, find in checks.items():
            places[check] += (f"passage {passage.id!r} turn {turn.turn_id}" for turn in find(passage.turns))
    for (problem, remedy), found in places.items():
        if found:
            yield f"{problem} in {len(found):,} of {counted(turns, 'turn')} ({listed(found, _EXAMPLES)}). {remedy}"


def _empty(turns: Sequence[Turn]) -> Iterator[Turn]:
    return (turn for turn in turns if not turn.question.strip())


def _repeated(turns: Sequence[Turn]) -> Iterator[Turn]:
    seen = set()
    for turn in turns:
        words = _words(turn.question)
        key = (words, None if len(words.split()) >= MIN_SPECIFIC_WORDS else _words(turn.answer))
        if key in seen:
            yield turn
        seen.add(key)


def _given_away(turns: Sequence[Turn]) -> Iterator[Turn]:
    """A question that offers a choice has to hold its answer."""
    for turn in turns:
        question, answer = f" {_words(turn.question)} ", _words(turn.answer)
        if answer and f" {answer} " in question and " or " not in question:
            yield turn


def _dominant_question(dataset: Dataset) -> Iterator[str]:
    questions = Counter(turn.question for passage in _passages(dataset) for turn in passage.turns)
    for question, count in questions.most_common(1):
        if count >= max(DOMINANT_SHARE * questions.total(), _MIN_DOMINANT_TURNS):
            yield (
                f"One question, {quoted(question)}, is repeated in {count:,} of {counted(questions.total(), 'turn')}. "
                "A model will learn to ask it of anything. Check which column was read as the question."
            )


def _passages(dataset: Dataset) -> Iterator[Passage]:
    return (passage for split in SPLITS for passage in dataset.passages(split))


def _words(text: str) -> str:
    return " ".join(_WORD.findall(text.casefold()))

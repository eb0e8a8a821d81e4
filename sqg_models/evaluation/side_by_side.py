"""A page of the systems' questions side by side, with the turns on which they differ most at the top."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from statistics import fmean

from rapidfuzz.distance import Indel

from sqg_data.io.outputs import write_output
from sqg_data.pages import render_page
from sqg_data.records import Passage, Turn
from sqg_data.text import sentence_at

MAX_TURNS = 2000  # far more than anybody reads, in a page that still opens at once
_CONTEXT_CHARACTERS = 300  # on each side of an answer

_WORD = re.compile(r"([^\W_]+)")


@dataclass(frozen=True, slots=True)
class _Cell:
    system: str
    previous: str
    """Its question of the turn before, which a pronoun may refer to."""
    pieces: list[tuple[str, bool]]
    """The question's words and what lies between them, and whether each is a word that another system lacks."""


@dataclass(frozen=True, slots=True)
class _Row:
    passage_id: str
    turn_id: int
    difference: float
    context: tuple[str, str, str]
    """The text before the answer, the answer, and the text after it."""
    cells: list[_Cell]
    """The reference's, and then each system's."""


def write_side_by_side(path: Path, passages: Sequence[Passage], systems: Mapping[str, Sequence[str]]) -> None:
    """`systems` has a question for each turn of `passages`, in order. One alone is set against the references."""
    places = [(passage, position) for passage in passages for position in range(len(passage.turns))]
    references = [turn.question for passage in passages for turn in passage.turns]
    compared = [*systems.values(), references] if len(systems) == 1 else list(systems.values())
    words = [
        [_WORD.findall(question.casefold()) for question in questions] for questions in zip(*compared, strict=True)
    ]
    differences = list(map(_difference, words))
    order = sorted(range(len(places)), key=differences.__getitem__, reverse=True)

    def row(index: int) -> _Row:
        (passage, position), shared = places[index], set(words[index][0]).intersection(*words[index])
        cells = [_Cell("Reference", references[index - 1] if position else "", [(references[index], False)])]
        for name, questions in systems.items():
            cells.append(_Cell(name, questions[index - 1] if position else "", list(_pieces(questions[index], shared))))
        turn = passage.turns[position]
        return _Row(passage.id, turn.turn_id, 100 * differences[index][0], _context(passage, turn), cells)

    page = render_page(
        "sqg_models.evaluation",
        "side_by_side.html",
        rows=list(map(row, order[:MAX_TURNS])),
        turns=len(places),
        alike=sum(not share for share, _ in differences),
        is_alone=len(systems) == 1,
    )
    write_output(path, page)


def _difference(questions: Sequence[list[str]]) -> tuple[float, float]:
    """Over all pairs, the mean share of words outside their longest common subsequence; then, for ties, the number."""
    pairs = list(combinations(questions, 2))
    return fmean(Indel.normalized_distance(*pair) for pair in pairs), fmean(Indel.distance(*pair) for pair in pairs)


def _pieces(question: str, shared: set[str]) -> Iterator[tuple[str, bool]]:
    for index, piece in enumerate(_WORD.split(question)):
        yield piece, index % 2 == 1 and piece.casefold() not in shared


def _context(passage: Passage, turn: Turn) -> tuple[str, str, str]:
    """The answer in its sentences, with the one before."""
    text, sentences = passage.passage, passage.sentences
    before = text[sentences[max(turn.sentence - 1, 0)].start : turn.start]
    after = text[turn.end : sentences[sentence_at(sentences, turn.end - 1)].end]
    return (
        before if len(before) <= _CONTEXT_CHARACTERS else f"…{before[-_CONTEXT_CHARACTERS:]}",
        turn.answer,
        after if len(after) <= _CONTEXT_CHARACTERS else f"{after[:_CONTEXT_CHARACTERS]}…",
    )

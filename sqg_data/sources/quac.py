"""Dialogues from QuAC's files, which have SQuAD's layout with a few more keys."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Literal, Unpack

from pydantic import field_validator

from sqg_data.building.pipeline import BuildOptions, BuildReport, Paths, build_dataset
from sqg_data.building.reading import Source
from sqg_data.errors import SqgError
from sqg_data.file_kinds import QUAC_NO_ANSWER, Kind
from sqg_data.io.validation import Record, validate
from sqg_data.records import Conversation, SourceTurn
from sqg_data.relabel import keep_and_repair
from sqg_data.sources.shared.evidence import EvidenceLocator
from sqg_data.sources.shared.records import read_own_records
from sqg_data.sources.squad.layout import Answer, Paragraph, Question

_ORIGIN = """\
Built from the files listed under Inputs, and bound by their licences. Where they are QuAC (Choi et al. 2018), the \
passages are from Wikipedia, its crowd workers wrote the questions and chose the answers, and the licence is \
CC BY-SA 4.0."""

EXPECTED = "QuAC's official layout: data, each item with paragraphs, each with context and qas"

_YES_OR_NO = {"y": "yes", "n": "no"}


class QuacQuestion(Question):
    """A turn. `orig_answer` is the one that the asker saw, so it is preferred to those collected later."""

    orig_answer: Answer | None = None
    yesno: Literal["y", "n", "x"] = "x"

    def to_turn(self, turn_id: int, context: str, locator: EvidenceLocator, place: str) -> SourceTurn:
        given = [self.orig_answer] if self.orig_answer else self.answers[:1]
        plain = Question(question=self.question, answers=given, is_impossible=self.is_impossible)
        turn = plain.to_turn(turn_id, context, locator, place)
        return replace(turn, answer=_YES_OR_NO.get(self.yesno, turn.answer)) if turn.answer else turn


class Dialogue(Paragraph):
    """A section of an article, and one dialogue about it."""

    title: str | None = None
    qas: Sequence[QuacQuestion]

    @field_validator("context")
    @classmethod
    def _without_marker(cls, context: str) -> str:
        """QuAC ends every context with a word for unanswerable turns to point at. It is not part of the text."""
        text, marker, rest = context.rpartition(QUAC_NO_ANSWER)
        return text.rstrip() if marker and not rest.strip() else context


class QuacArticle(Record):
    """An item of `data` in a QuAC file."""

    title: str | None = None
    paragraphs: list[Dialogue]


class QuacFile(Record):
    """A QuAC file."""

    data: list[QuacArticle]


def build_from_quac(
    files: Paths = (),
    *,
    test: Paths = (),
    output: str | Path = "sqg-dataset",
    rewrite: bool = True,
    **options: Unpack[BuildOptions],
) -> BuildReport:
    """Build a dataset from QuAC, deleting its unanswerable and yes/no turns.

    Args:
        files: A path or several, in QuAC's JSON, to divide into train and validation.
        test: A path or several, for the test split.
        output: The dataset's folder.
        rewrite: Rewrite the questions that depended on a deleted turn. If false, they are only flagged.
        **options: As for `build_from_coqa`.

    Returns:
        The dataset, its statistics, and what was left out.

    Example:
        >>> sqg_data.build_from_quac("train_v0.2.json", test="val_v0.2.json")  # doctest: +SKIP
    """
    decide = partial(keep_and_repair, rewrite=rewrite)
    source = Source("quac", read_quac, decide, _ORIGIN, {"rewrite": rewrite}, kind=Kind.QUAC)
    return build_dataset(source, files, test, output, **options)


def read_quac(path: Path) -> Iterator[Conversation]:
    locator = EvidenceLocator()
    for place, value in read_own_records(path, EXPECTED, Kind.QUAC):
        if isinstance(value, dict) and "QuAC_dialog_id" in value:
            raise SqgError(
                f"{path} is CANARD, which holds rewrites of QuAC's questions but no passages, so no answer can be a "
                "span. Name QuAC's own file, such as train_v0.2.json."
            )
        article = validate(value, QuacArticle, place, EXPECTED)
        for index, dialogue in enumerate(article.paragraphs):
            yield dialogue.to_conversation(dialogue.title or article.title, locator, f"{place}.paragraphs[{index}]")
    locator.report()

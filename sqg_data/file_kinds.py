"""Recognising a file by its keys or titles, so that one given to the wrong command is told the right one."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from pathlib import Path
from typing import Any

from sqg_data.errors import LayoutError, SqgError
from sqg_data.io.columns import title_key
from sqg_data.io.record_files import holds_records, read_records
from sqg_data.io.tables import possible_headers

QUAC_NO_ANSWER = "CANNOTANSWER"


class Kind(Enum):
    """What a file holds, and the command that reads it."""

    COQA = "CoQA's layout", "sqg-data build-from-coqa"
    SQUAD = "SQuAD's layout", "sqg-data build-from-squad"
    QUAC = "QuAC's layout", "sqg-data build-from-quac"
    MARCO = "MS MARCO's layout", "sqg-data build-from-marco"
    TURNS = "a table of turns", "sqg-data build-from-table"
    VOTES = "a table of votes", "sqg-data agreement"
    WORK = "annotators' work", "sqg-data project pull"
    PREDICTIONS = "predictions", "sqg evaluate"

    @property
    def advice(self) -> str:
        return "It looks like {}, which `{}` reads.".format(*self.value)


# A file is of the first kind for which it has a title from every group.
_TITLES = {
    Kind.WORK: ["task", "text", "turn", "vote span verdict"],
    Kind.VOTES: ["annotator annotatorid worker workerid assignmentworkerid rater coder"],
    Kind.TURNS: ["passage story context text paragraph document", "question q", "answer answers answertext a context"],
    Kind.PREDICTIONS: ["passageid id", "question prediction generatedquestion hypothesis"],
}


@contextmanager
def naming_right_command(path: Path, own: Kind | None) -> Iterator[None]:
    """If the block fails on the layout of `path`, which is not the command's `own`, say which one reads it."""
    try:
        yield
    except LayoutError as error:
        if (kind := kind_of_file(path)) is None or kind is own:
            raise
        raise SqgError(f"{error} {kind.advice}") from error


def kind_of_file(path: Path) -> Kind | None:
    if path.name.endswith(".source.txt"):
        return Kind.SQUAD
    try:
        if holds_records(path):
            return next((kind_of_record(record) for _, record in read_records(path, "")), None)
        return next(filter(None, map(_kind_of_titles, possible_headers(path))), None)
    except SqgError:
        return None


def kind_of_record(record: object) -> Kind | None:
    match record:
        case {"paragraphs": [paragraph, *_]}:
            return kind_of_record(paragraph)
        case {"context": str(context), "qas": list(questions)}:
            return Kind.QUAC if _is_quac(context, questions) else Kind.SQUAD
        case {"context": str(), "question": str(), "answers": dict() | [dict(), *_]}:
            return Kind.SQUAD
        case {"story": str(), "questions": list()} | {"passage": str(), "turns": list()}:
            return Kind.COQA
        case {"query": _, "passages": _}:
            return Kind.MARCO
        case {"data": dict(), "annotations": list()}:
            return Kind.WORK
        case dict():
            return _kind_of_titles(record)
    return None


def _is_quac(context: str, questions: list[Any]) -> bool:
    has_own_keys = any(isinstance(each, dict) and each.keys() & {"yesno", "orig_answer"} for each in questions)
    return has_own_keys or context.rstrip().endswith(QUAC_NO_ANSWER)


def _kind_of_titles(titles: Iterable[str]) -> Kind | None:
    keys = set(map(title_key, titles))
    return next((kind for kind, groups in _TITLES.items() if all(keys & set(each.split()) for each in groups)), None)

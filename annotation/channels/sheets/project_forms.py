"""The sheet of each stage: its columns, its rows, and how a filled row is read."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path

from annotation.channels.base import RowProblem
from annotation.channels.sheets import misplaced
from annotation.channels.sheets.reading import last_saved, rows_of
from annotation.channels.sheets.writing import KEY, Field, Line, read_only_lines, unescaped
from annotation.core.deduplication import Dating
from annotation.core.excerpts import excerpt
from annotation.core.records import Unreadable
from annotation.project.state.records import Answer, Stage, Submission, Task
from annotation.project.tasks import parsing
from annotation.project.tasks.cards import Card, Cards, as_rewritten
from sqg_data.errors import SqgError
from sqg_data.io.files import portable_name
from sqg_data.io.tables import Column, Row, read_table
from sqg_data.records import Decision
from sqg_data.terminal import printable

_READ_ONLY_KEYS = _HOW_TO, _FEEDBACK, _PASSAGE, _CONTEXT, _DELETED = (
    "how to",
    "feedback",
    "passage",
    "context",
    "DELETED",
)

_OWN_GUIDELINES = re.compile(r"guidelines v(\d{1,9})", re.IGNORECASE)  # the key of the manager's own rules

_EARLIER_TURNS_SHOWN = 5

_TEXT, _QUESTION, _NOTE = Field("text", 70), Field("question", 32), Field("note", 30)
_TURN = (_TEXT, Field("turn", 5), _QUESTION, Field("answer", 22))
_EARLIER = Field("earlier turns", 45)
_VOTE = Field("vote", 9, editable=True, choices=("keep", "delete"))
_SPAN, _REWRITE = Field("span", 22, editable=True), Field("rewrite", 32, editable=True)
_VERDICT = Field("verdict", 9, editable=True, choices=("accept", "fix", "reject"))

FIELDS = {
    Stage.VOTE: (*_TURN, _VOTE, _NOTE),
    Stage.SPAN: (*_TURN, _SPAN, _REWRITE, _NOTE),
    Stage.ADJUDICATION: (*_TURN, _VOTE, _NOTE, _EARLIER),
    Stage.AUDIT: (*_TURN, Field("work", 30), _VERDICT, Field("feedback", 24, editable=True), _SPAN, _REWRITE, _EARLIER),
}
_EDITABLE = tuple(dict.fromkeys(field.title for fields in FIELDS.values() for field in fields if field.editable))
_COLUMNS = (Column(KEY), *(Column(title, required=False) for title in (*_EDITABLE, _QUESTION.title)))

_HOW_TO_VOTE = "Under 'vote', write keep or delete (k or d will do). The [brackets] show where the answer was found."
_HOW_TO_SPAN = (
    "write under 'span' the right words from the passage, or 'no span'. If the words occur twice, put them in "
    "brackets between their neighbours: saw [Tom] run. Under 'rewrite', write the whole new question, if one is needed."
)
_HOW_TO_NOTE = "The column 'note' is for you to read. It is not read back: tell the manager anything else directly."
_HOW_TO_FILL = {
    Stage.VOTE: _HOW_TO_VOTE,
    Stage.SPAN: f"If the words in [brackets] are right, write ok under 'span'. If not, {_HOW_TO_SPAN}",
    Stage.ADJUDICATION: _HOW_TO_VOTE,
    Stage.AUDIT: f"Under 'verdict', write accept, fix or reject (a, f or r will do). To fix a span, {_HOW_TO_SPAN}",
}


def sheet_lines(
    stage: Stage, cards: Sequence[Card], rules: Sequence[str], feedback: Sequence[str], version: int
) -> Iterator[Line]:
    """Instructions and feedback, then each passage followed by its turns. `version` is that of the `rules`."""
    how_to = [_HOW_TO_FILL[stage], *([_HOW_TO_NOTE] if _NOTE in FIELDS[stage] else [])]
    for key, texts in [
        (f"guidelines v{version}" if version else _HOW_TO, rules),
        (_HOW_TO, how_to),
        (_FEEDBACK, feedback),
    ]:
        for text in texts:
            yield from read_only_lines(key, _TEXT, text)
    for _, group in groupby(cards, key=lambda card: card.dialogue.first_turn):
        passage_cards = list(group)
        yield from read_only_lines(_PASSAGE, _TEXT, passage_cards[0].text)
        shown = 0
        for card in passage_cards:
            if _EARLIER not in FIELDS[stage]:
                yield from (_context_line(card, position) for position in range(shown, card.position))
                shown = card.position + 1
            yield _task_line(card)


def read_sheet(cards: Cards, path: Path, problems: list[RowProblem]) -> Iterator[Submission]:
    """The answers in a sheet, dated when it was last saved. Each row that cannot be read adds to `problems`."""
    saved_at, origin = last_saved(path), portable_name(path)
    first_of_task: dict[Task, tuple[int, Submission]] = {}
    checked_stages: set[Stage] = set()
    for row in rows_of(path, _COLUMNS):
        key, is_filled = row.text(KEY), _is_filled(row)
        may_hide_rewrite = Stage.SPAN in checked_stages and cards.is_key(key)
        strays = [] if is_filled or not cards.is_key(key) else list(misplaced.stray_keywords(row))
        is_read_only = key in _READ_ONLY_KEYS or _OWN_GUIDELINES.fullmatch(key)
        if is_read_only or not (is_filled or strays or may_hide_rewrite or (key and not checked_stages)):
            continue
        try:
            card = cards.by_key(key)
            if card.task.stage not in checked_stages:
                _require_columns(row, card.task.stage)
                checked_stages.add(card.task.stage)
            if is_filled:
                submission = Submission(card.task, _read_row(card, row), saved_at, origin, dating=Dating.FILE)
                number, first = first_of_task.setdefault(card.task, (row.number, submission))
                if first != submission:
                    raise Unreadable(f"row {number} answers the same task otherwise. Keep one of them")
                yield submission
            else:
                _require_no_stray(card, strays)
                _require_question_intact(card, row)
                _require_span_intact(card, row)
        except Unreadable as error:
            problems.append(RowProblem(row.place, str(error)))


def versions_on(path: Path) -> set[int]:
    """The versions of the manager's guidelines that a sheet shows."""
    keys = (_OWN_GUIDELINES.fullmatch(row.text(KEY)) for row in read_table(path, _COLUMNS))
    return {int(key[1]) for key in keys if key}


def _require_columns(row: Row, stage: Stage) -> None:
    """A column whose title was lost must not be mistaken for an empty one."""
    for field in FIELDS[stage]:
        if field.editable and field.title not in row.cells:
            raise SqgError(f"{row.path}: no column is titled {field.title!r}. Restore that title in the header.")


def _is_filled(row: Row) -> bool:
    return any(map(row.text, _EDITABLE))


def _read_row(card: Card, row: Row) -> Answer:
    """The answer in a filled row."""
    typed = {field.title: unescaped(row.text(field.title)) for field in FIELDS[card.task.stage] if field.editable}
    if "vote" in typed:
        return parsing.parse_vote(typed["vote"])
    if not any(typed.values()):
        raise Unreadable(f"this is a {card.task.stage.label} task. Fill in {' or '.join(typed)}")
    edit = parsing.parse_edit(card, typed["span"], typed["rewrite"])
    if "verdict" in typed:
        return parsing.audit_answer(card, parsing.parse_verdict(typed["verdict"]), edit, typed["feedback"])
    if not (edit.no_span or edit.question):
        _require_question_intact(card, row)
    if not (edit.no_span or edit.span):
        _require_span_intact(card, row)
    return parsing.apply_edit(card, edit)


def _require_no_stray(card: Card, strays: Sequence[tuple[str, str]]) -> None:
    if strays:
        first_editable = next(field for field in FIELDS[card.task.stage] if field.editable)
        misplaced.require_no_stray(strays, _task_line(card).cells, first_editable.title)


def _require_span_intact(card: Card, row: Row) -> None:
    if card.task.stage == Stage.SPAN:
        misplaced.require_span_intact(row, _task_line(card).cells, card.text)


def _require_question_intact(card: Card, row: Row) -> None:
    """Refuse a rewrite typed over the `question` cell, which is not read back and would be lost."""
    cell = _letters(row.text(_QUESTION.title))
    if card.task.stage != Stage.SPAN or not any(map(str.isalpha, cell)):  # a spreadsheet reformats numbers
        return
    written = [printable(question) for question in (card.proposal.question or "", card.turn.question)]
    # A CSV that was not saved as UTF-8 can have lost every other character.
    if all(cell not in (_letters(text), _letters(text.encode("ascii", "ignore").decode())) for text in written):
        raise Unreadable("the cell under 'question' was changed, and is not read. Put the new question under 'rewrite'")


def _letters(text: str) -> str:
    """`text` reduced to letters and digits, since spreadsheets change spaces, quotes and capitals."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def _task_line(card: Card) -> Line:
    cells = _turn_cells(card.turn) | {"note": card.note}
    span = card.proposal.span
    if card.task.stage == Stage.SPAN:
        cells["text"] = excerpt(card.text, span) if span else "No span is suggested."
        if card.proposal.question not in (None, card.turn.original_question):
            cells["question"] = card.turn.question
            cells["note"] = f"{card.note} Rewritten automatically from: {card.turn.original_question}".strip()
    elif shown := span or card.evidence:
        cells["text"] = excerpt(card.text, shown)
    if _EARLIER in FIELDS[card.task.stage]:
        cells[_EARLIER.title] = "\n".join(card.history[-_EARLIER_TURNS_SHOWN:])
    if card.task.stage == Stage.AUDIT:
        cells["work"] = f"{card.work}\n{card.note}".strip()
    return Line(card.key, cells)


def _context_line(card: Card, position: int) -> Line:
    key = _DELETED if card.is_deleted(position) else _CONTEXT
    turn = card.dialogue.decisions[position]
    return Line(key, _turn_cells(turn) | {"question": as_rewritten(turn, card.question_at(position))}, is_task=False)


def _turn_cells(turn: Decision) -> dict[str, str]:
    return {"turn": str(turn.turn_id), "question": turn.original_question, "answer": turn.original_answer}

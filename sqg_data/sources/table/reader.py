"""Gathering a table's rows into conversations."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from sqg_data.english.dates import date_as_written
from sqg_data.errors import LayoutError, SqgError
from sqg_data.io.any_table import accounted_for, read_any_table
from sqg_data.io.columns import Column, Row
from sqg_data.io.files import within_memory
from sqg_data.io.record_files import holds_records
from sqg_data.notices import Notices, quoted, warn
from sqg_data.records import MAX_TURN_ID, SPLITS, UNKNOWN_SOURCE, Conversation, SourceTurn, Span, Split, derived_id
from sqg_data.sources.shared.evidence import EvidenceLocator
from sqg_data.sources.table.layout import COLUMNS, OPTION, RECORD, SPLIT_NAMES, layout_warnings


@dataclass
class _Draft:
    """A conversation whose rows are still being gathered. `id` is empty if the table gives none."""

    id: str
    source: str
    passage: str
    first_row: str
    turns: dict[int, SourceTurn] = field(default_factory=dict)
    splits: set[Split] = field(default_factory=set)

    def has_passage_of(self, row: Row) -> bool:
        """An empty cell repeats the one above, as in merged cells."""
        return row.text("passage") in ("", self.passage.strip())

    def finish(self) -> Conversation:
        turns = tuple(turn for _, turn in sorted(self.turns.items()))
        split = max(self.splits, key=SPLITS.index, default=None)  # nothing that is held out may be trained on
        passage_id, source = self.id or derived_id(self.passage), self.source or UNKNOWN_SOURCE
        return Conversation(passage_id, source, self.passage, turns, split=split)


def read_turn_table(path: Path, columns: Sequence[Column] = COLUMNS, *, quoting: bool = True) -> Iterator[Conversation]:
    """The table's conversations, in the order of their first rows."""
    gatherer, row = _Gatherer(path), None
    with within_memory(path):
        for row in accounted_for(
            read_any_table(path, columns, OPTION, quoting=quoting), OPTION, briefly=columns is COLUMNS
        ):
            gatherer.add(row)
    drafts = gatherer.finish()
    if row and drafts:
        for warning in layout_warnings(row.header, [turn.answer for each in drafts for turn in each.turns.values()]):
            warn(warning)
    return (draft.finish() for draft in drafts)


class _Gatherer:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._can_nest = holds_records(path)
        self._drafts: list[_Draft] = []
        self._by_id: dict[str, _Draft] = {}
        self._by_passage: dict[str, _Draft] = {}
        self._previous: _Draft | None = None
        self._unknown_splits: dict[str, None] = {}
        self._first_unknown_split = ""
        self._locator = EvidenceLocator()
        self._notices = Notices("row")

    def add(self, row: Row) -> None:
        self._check_for_records(row)
        draft = self._continued_draft(row)
        if draft is None:
            draft = _Draft(row.text("id"), row.text("source"), _new_passage(row), f"{row.unit} {row.number}")
            self._drafts.append(draft)
            self._by_id[draft.id] = self._by_passage[draft.passage.strip()] = draft
        self._add_split(draft, row)
        self._add_turn(draft, row)
        self._previous = draft

    def finish(self) -> list[_Draft]:
        """The conversations that have turns. Warns of all that was amiss."""
        drafts, notices = [draft for draft in self._drafts if draft.turns], Notices("passage")
        for draft in self._drafts:
            place = f"{self._path}, {draft.first_row}"
            if not draft.turns:  # most likely a footer or a note
                notices.add(place, "text without any question is left out")
            elif len(draft.splits) > 1:
                problem = "one conversation's rows name different splits, so all go to test, or else to validation"
                notices.add(place, problem, "Give its rows one split.")
        for counted in (self._notices, notices, self._locator):
            counted.report()
        if self._unknown_splits:
            warn(
                f"{self._first_unknown_split}: the split {quoted(*self._unknown_splits)} is not known, so those "
                "passages are divided as if they named none. Write train, validation or test."
            )
        passages_repeat = len({draft.passage for draft in drafts}) < len(drafts)
        if passages_repeat and all(draft.id and len(draft.turns) == 1 for draft in drafts):
            warn(
                f"{self._path}: every row has its own id, so each is a conversation of one turn. "
                f"If the ids number the rows rather than the passages, leave them unread with {OPTION} id="
            )
        return drafts

    def _check_for_records(self, row: Row) -> None:
        for column in ("passage", "question", "answer"):
            if RECORD.fullmatch(row.text(column)) and (
                column == "passage" or row.text(column) not in row.text("passage")
            ):
                problem = f"the cells under {quoted(row.header.title(column))} hold records or lists, not text"
                remedy = f"Give each turn a row, with its {column} as plain text."
                if self._can_nest:
                    raise LayoutError(f"{row.place}: {problem}. {remedy}")
                self._notices.add(row.place, problem, remedy)

    def _continued_draft(self, row: Row) -> _Draft | None:
        """The conversation that `row` belongs to, or None if it begins one."""
        if passage_id := row.text("id"):
            draft = self._by_id.get(passage_id)
            if draft and not draft.has_passage_of(row):
                raise SqgError(
                    f"{row.place}: id {passage_id!r} has a different passage in {draft.first_row}. Make the texts the "
                    f"same, give each passage its own id, or leave the ids unread with {OPTION} id="
                )
            return draft
        draft = self._previous if self._previous and self._previous.has_passage_of(row) else None
        turn_id = row.integer("turn")
        if turn_id is None:
            return draft
        # Numbered turns may come in any order, and a repeated number begins another conversation on the same text.
        draft = draft or self._by_passage.get(row.text("passage"))
        return None if draft and not draft.id and turn_id in draft.turns and row.text("passage") else draft

    def _add_split(self, draft: _Draft, row: Row) -> None:
        if split := SPLIT_NAMES.get(row.text("split").casefold()):
            draft.splits.add(split)
        elif row.text("split"):
            self._unknown_splits[row.text("split")] = None
            self._first_unknown_split = self._first_unknown_split or row.place

    def _add_turn(self, draft: _Draft, row: Row) -> None:
        question, answer = row.text("question"), row.text("answer")
        if not question:
            if answer:
                raise SqgError(f"{row.place}: the answer has no question. Write one, or remove the row.")
            return
        turn_id, answer = _turn_id(draft, row), date_as_written(answer, draft.passage) or answer
        draft.turns[turn_id] = SourceTurn(turn_id, question, answer, self._evidence(draft.passage, answer, row))

    def _evidence(self, passage: str, answer: str, row: Row) -> Span | None:
        start, end, text = row.integer("start"), row.integer("end"), row.text("evidence")
        if start is None and text == "unknown":  # what CoQA writes where there is no evidence
            return None
        if start is not None and end is None and not text:  # as in SQuAD, where the answer itself begins at the offset
            return self._locator.locate(passage, start, None, answer, row.place, is_answer=True)
        return self._locator.locate(passage, start, end, text, row.place)


def _new_passage(row: Row) -> str:
    if not row.text("passage"):
        raise SqgError(f"{row.place}: a conversation begins here without a passage. Give its text, or remove the row.")
    return row.cells["passage"]


def _turn_id(draft: _Draft, row: Row) -> int:
    turn_id = row.integer("turn")
    if turn_id is None:
        turn_id = next(reversed(draft.turns), 0) + 1
    if not 0 <= turn_id <= MAX_TURN_ID:
        raise SqgError(f"{row.place}: turn_id is {turn_id}. Number the turns from 0 or 1, up to {MAX_TURN_ID:,}.")
    if turn_id in draft.turns:
        raise SqgError(
            f"{row.place}: the conversation that begins in {draft.first_row} already has a turn {turn_id}. "
            "Renumber the turn, or remove the row."
        )
    return turn_id

"""A user's own conversations, in a table with a row per turn."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_data.io.tables import Column, Row, read_table
from sqg_data.progress import note
from sqg_data.records import MAX_TURN_ID, UNKNOWN_SOURCE, Conversation, SourceTurn, Span, derived_id
from sqg_data.sources.shared.evidence import EvidenceLocator

COLUMNS = (
    Column("passage", ("story", "context", "text", "paragraph", "document", "passage_text", "story_text")),
    Column("question", ("questions", "question_text", "q")),
    Column("answer", ("answers", "answer_text", "input_text", "a")),
    Column("passage_id", ("story_id", "conversation_id", "dialogue_id", "dialog_id", "id"), required=False),
    Column("turn_id", ("turn", "turn_number", "turn_no"), required=False),
    Column("source", ("domain",), required=False),
    Column("evidence", ("evidence_text", "span_text", "rationale"), required=False),
    Column("evidence_start", ("span_start", "answer_start", "start"), required=False),
    Column("evidence_end", ("span_end", "answer_end", "end"), required=False),
)


@dataclass
class _Draft:
    """A conversation whose rows are still being gathered. `id` is empty if the table gives none."""

    id: str
    source: str
    passage: str
    first_row: int
    turns: dict[int, SourceTurn] = field(default_factory=dict)

    def has_passage_of(self, row: Row) -> bool:
        """An empty cell repeats the one above, as in merged cells."""
        return row.text("passage") in ("", self.passage.strip())

    def finish(self) -> Conversation:
        turns = tuple(turn for _, turn in sorted(self.turns.items()))
        return Conversation(self.id or derived_id(self.passage), self.source or UNKNOWN_SOURCE, self.passage, turns)


def read_turn_table(path: Path, locator: EvidenceLocator) -> Iterator[Conversation]:
    """The table's conversations, in the order of their first rows."""
    gathered = _gather(read_table(path, COLUMNS), locator)
    drafts = [draft for draft in gathered if draft.turns]
    if stray := [draft.first_row for draft in gathered if not draft.turns]:  # most likely a footer or a note
        note(f"Warning: {path}, row {stray[0]}: text without any question is left out ({len(stray):,} in this file).")
    passages_repeat = len({draft.passage for draft in drafts}) < len(drafts)
    if passages_repeat and all(draft.id and len(draft.turns) == 1 for draft in drafts):
        note(
            f"Warning: {path}: every row has its own id, so each is a conversation of one turn. "
            "If the ids number the rows rather than the passages, rename that column."
        )
    return (draft.finish() for draft in drafts)


def _gather(rows: Iterable[Row], locator: EvidenceLocator) -> list[_Draft]:
    drafts: list[_Draft] = []
    by_id: dict[str, _Draft] = {}
    by_passage: dict[str, _Draft] = {}
    previous = None
    for row in rows:
        draft = _continued_draft(row, previous, by_id, by_passage)
        if draft is None:
            draft = _Draft(row.text("passage_id"), row.text("source"), _new_passage(row), row.number)
            drafts.append(draft)
            by_id[draft.id] = by_passage[draft.passage.strip()] = draft
        _add_turn(draft, row, locator)
        previous = draft
    return drafts


def _continued_draft(
    row: Row, previous: _Draft | None, by_id: dict[str, _Draft], by_passage: dict[str, _Draft]
) -> _Draft | None:
    """The conversation that `row` belongs to, or None if it begins one."""
    if passage_id := row.text("passage_id"):
        draft = by_id.get(passage_id)
        if draft and not draft.has_passage_of(row):
            raise SqgError(
                f"{row.place}: id {passage_id!r} has a different passage in row {draft.first_row}. "
                "Make the texts the same, or give each passage its own id."
            )
        return draft
    draft = previous if previous and previous.has_passage_of(row) else None
    turn_id = row.integer("turn_id")
    if turn_id is None:
        return draft
    # Numbered turns may come in any order, and a repeated number begins another conversation on the same text.
    draft = draft or by_passage.get(row.text("passage"))
    return None if draft and not draft.id and turn_id in draft.turns and row.text("passage") else draft


def _new_passage(row: Row) -> str:
    if not row.text("passage"):
        raise SqgError(f"{row.place}: a conversation begins here without a passage. Give its text, or remove the row.")
    return row.cells["passage"]


def _add_turn(draft: _Draft, row: Row, locator: EvidenceLocator) -> None:
    question, answer = row.text("question"), row.text("answer")
    if not question:
        if answer:
            raise SqgError(f"{row.place}: the answer has no question. Write one, or remove the row.")
        return
    turn_id = _turn_id(draft, row)
    draft.turns[turn_id] = SourceTurn(turn_id, question, answer, _evidence(draft.passage, row, locator))


def _turn_id(draft: _Draft, row: Row) -> int:
    turn_id = row.integer("turn_id")
    if turn_id is None:
        turn_id = next(reversed(draft.turns), 0) + 1
    if not 0 <= turn_id <= MAX_TURN_ID:
        raise SqgError(f"{row.place}: turn_id is {turn_id}. Number the turns from 0 or 1, up to {MAX_TURN_ID:,}.")
    if turn_id in draft.turns:
        raise SqgError(
            f"{row.place}: the conversation that begins in row {draft.first_row} already has a turn {turn_id}. "
            "Renumber the turn, or remove the row."
        )
    return turn_id


def _evidence(passage: str, row: Row, locator: EvidenceLocator) -> Span | None:
    start, end, text = row.integer("evidence_start"), row.integer("evidence_end"), row.text("evidence")
    if start is None and text == "unknown":  # what CoQA writes where there is no evidence
        return None
    if start is not None and end is None and not text:  # as in SQuAD, where the answer itself begins at the offset
        text = row.text("answer")
    return locator.locate(passage, start, end, text, row.place)

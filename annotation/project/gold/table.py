"""Reading gold, or examples for the guidelines, from a table with a row for each turn."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from annotation.core.excerpts import locate
from annotation.core.keywords import VOTE_WORDS, normalise_keyword
from annotation.core.records import Unreadable
from annotation.project.gold.records import Gold, Truth, respaced
from sqg_data.english.dates import date_as_written
from sqg_data.errors import SqgError
from sqg_data.io.columns import Column, Row
from sqg_data.io.files import within_memory
from sqg_data.io.record_files import holds_records
from sqg_data.io.record_tables import read_record_table
from sqg_data.io.tables import read_table
from sqg_data.notices import quoted, warn
from sqg_data.quotes import occurrences
from sqg_data.records import UNKNOWN_SOURCE, Conversation, SourceTurn, Span, derived_id
from sqg_data.relabel.deciders import relabel

MAX_ROWS = 100_000

_COLUMNS = (
    Column("passage", ("story", "context", "text")),
    Column("question", ("original_question",)),
    Column("answer", ("original_answer",)),
    Column("vote", ("keep", "label")),
    Column("span", required=False),
    Column("rewrite", required=False),
    Column("explanation", ("why",), required=False),
    Column("evidence", ("rationale",), required=False),
    Column("id", ("passage_id",), required=False),
    Column("turn", ("turn_id",), required=False),
)
_VOTES = VOTE_WORDS | {"true": True, "1": True, "false": False, "0": False}


def gold_in_table(path: Path) -> list[Gold]:
    """Each passage with its turns, in the order of the column `turn` or else of the rows."""
    rows_of: dict[str, list[Row]] = {}
    text, spellings = "", dict[str, str]()
    with within_memory(path):
        for count, row in enumerate(_rows(path), 1):
            if count > MAX_ROWS:
                raise SqgError(f"{path} has more than {MAX_ROWS:,} turns. Gold needs far fewer: keep a part of them.")
            text = row.text("passage") or text  # an empty cell repeats the one above, as in merged cells
            if not text:
                raise SqgError(f"{row.place}: the passage is empty. Give its text, at least in its first row.")
            rows_of.setdefault(spellings.setdefault(respaced(text), text), []).append(row)
    if not rows_of:
        raise SqgError(f"{path} has no turns. Give a row for each, under the titles.")
    if unread := row.header.passed_over:
        warn(f"{path}: passed over {quoted(*unread.values())}.")
    return [_gold(text, rows) for text, rows in rows_of.items()]


def _rows(path: Path) -> Iterator[Row]:
    return read_record_table(path, _COLUMNS, None) if holds_records(path) else read_table(path, _COLUMNS)


def _gold(text: str, rows: Sequence[Row]) -> Gold:
    by_turn: dict[int, Row] = {}
    for position, row in enumerate(rows, 1):
        turn_id = position if (number := row.integer("turn")) is None else number
        if (first := by_turn.setdefault(turn_id, row)) is not row:
            raise SqgError(f"{row.place}: {first.unit} {first.number} is turn {turn_id} of this passage too. Renumber.")
    turns, truths = [], []
    for turn_id, row in sorted(by_turn.items()):
        try:
            evidence = _evidence(text, row)
            turns.append(SourceTurn(turn_id, _filled(row, "question"), _filled(row, "answer"), evidence))
            truths.append(_truth(text, row, evidence))
        except Unreadable as error:
            raise SqgError(f"{row.place}: {error}.") from error
    passage_id = rows[0].text("id") or derived_id(text)
    suggestions = relabel(Conversation(passage_id, UNKNOWN_SOURCE, text, tuple(turns)), "train")
    return Gold(passage_id, text, tuple(suggestions), tuple(truths))


def _truth(text: str, row: Row, evidence: Span | None) -> Truth:
    question, typed = " ".join(row.text("rewrite").split()) or row.text("question"), row.text("span")
    if (keep := _VOTES.get(normalise_keyword(row.text("vote")))) is None:
        raise Unreadable(f"the vote {quoted(row.text('vote'))} is not understood. Write keep or delete")
    if not keep:
        if typed:
            raise Unreadable("the turn is deleted, and yet has a span. Keep the turn, or empty the cell")
        return Truth(False, None, None, row.text("question"), row.text("explanation"))
    if not typed:
        raise Unreadable("the turn is kept, and has no span. Under 'span', give the words that answer it")
    span = locate(text, date_as_written(typed, text) or typed, [evidence])
    return Truth(True, span.start, span.end, question, row.text("explanation"))


def _evidence(text: str, row: Row) -> Span | None:
    if not (quote := row.text("evidence")):
        return None
    if not (places := occurrences(text, quote, inside_words=True)):
        raise Unreadable(f"the evidence {quoted(quote)} is not in the passage. Copy it from there, or empty the cell")
    return places[0]


def _filled(row: Row, column: str) -> str:
    if not row.text(column):
        raise Unreadable(f"the {column} is empty. Fill it in, or remove the row")
    return row.text(column)

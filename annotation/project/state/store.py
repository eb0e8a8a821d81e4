"""A project's SQLite file, and its look-ups. `schema.sql` describes the tables."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from annotation.core.arrays import NONE
from annotation.core.database import Database, Format
from annotation.project.state.records import FIRST_GOLD, Answer, Settings, Stage, Verdict
from sqg_data.dataset.manifest import Manifest
from sqg_data.records import Decision, Passage, Span, Split

DECISION_COLUMNS = (
    *("turn_id", "original_question", "original_answer", "evidence_start", "evidence_end", "keep", "reason"),
    *("start", "end", "question", "needs_rewrite", "confidence", "decided_by"),
)
ANSWER_COLUMNS = ", ".join(Answer._fields)


class Dialogue(NamedTuple):
    """A passage as the project copied it. Its turns are numbered from `first_turn`, and `decisions` are the rules'."""

    passage: Passage
    split: Split
    first_turn: int
    decisions: tuple[Decision, ...]


class Project(Database):
    """An open project."""

    format = Format(
        noun="project",
        full_name="an annotation project",
        command="sqg-data project",
        package="annotation.project.state",
        application_id=int.from_bytes(b"SQGP"),
        version=2,
    )

    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        super().__init__(path, connection)
        self._frames: dict[str, pd.DataFrame] = {}
        settings, manifest = self.rows("SELECT settings, manifest FROM project")[0]
        self.settings = Settings.model_validate_json(settings)
        self.manifest = Manifest.model_validate_json(manifest)

    @contextmanager
    def transaction(self, *, writes: bool = True) -> Iterator[None]:
        try:
            with super().transaction(writes=writes):
                yield
        except BaseException:
            self._frames.clear()  # they may hold rows that were rolled back
            raise

    def frame(self, query: str, *parameters: object, text_columns: Sequence[str] = ()) -> pd.DataFrame:
        """A query's result, sorted by its first column. Every column but `text_columns` holds integers, never null."""
        # `pandas.read_sql_query` would hide SQLite's errors in its own, and roll back the transaction.
        cursor = self._connection.execute(f"{query} ORDER BY 1", parameters)
        types = {name: object if name in text_columns else "int64" for name, *_ in cursor.description}
        rows = np.fromiter(cursor, list(types.items()))
        # With its type named, a column of text is not converted to pandas' own and back.
        return pd.DataFrame({name: pd.Series(rows[name].copy(), dtype=types[name]) for name in types}, copy=False)

    def growing_frame(self, query: str, text_columns: Sequence[str] = ()) -> pd.DataFrame:
        """`frame` with a cache: the tables are append-only, so only new rows are read.

        The first column must be the table's increasing key, and the query must select the keys above `?`.
        """
        known = self._frames.get(query)
        last_key = NONE if known is None or known.empty else int(known.iloc[:, 0].max())
        added = self.frame(query, last_key, text_columns=text_columns)
        if known is None or len(added):
            self._frames[query] = added if known is None else pd.concat([known, added], ignore_index=True)
        return self._frames[query]

    def is_certification(self) -> bool:
        """Whether this is the folder of `audit --final`."""
        return bool(self.rows("SELECT 1 FROM certification LIMIT 1"))

    def members(self) -> dict[int, bool]:
        """Everybody who has been an annotator, and whether they still are."""
        history = self.rows("SELECT person, active FROM memberships ORDER BY membership")
        return {person: bool(active) for person, active in history}

    def models(self) -> dict[int, str]:
        """Those among the people who are models, each with the address at which it was last tested."""
        return dict(self.rows("SELECT person, url FROM models ORDER BY model"))

    def qualifications(self) -> dict[int, bool | None]:
        """Everybody who has begun to qualify, and whether they passed their latest test; None until it is over."""
        results = self.rows("SELECT person, passed FROM trials LEFT JOIN trial_results USING (trial) ORDER BY trial")
        return {person: None if passed is None else bool(passed) for person, passed in results}

    def unqualified(self) -> set[int]:
        """Those who get no real work, because they have yet to pass their test."""
        return {person for person, passed in self.qualifications().items() if not passed}

    def guidelines_version(self) -> int:
        return int(self.value("SELECT ifnull(max(version), 0) FROM guidelines"))

    def last_channel(self, stage: Stage) -> str | None:
        via: str | None = self.value("SELECT via FROM channels WHERE stage = ? ORDER BY channel DESC", stage)
        return via

    def passage_of(self, turn: int) -> int:
        if turn >= FIRST_GOLD:
            return int(self.value("SELECT max(passage) FROM gold WHERE passage <= ?", turn))
        return int(self.value("SELECT passage FROM turns WHERE turn = ?", turn))

    def dialogue(self, number: int) -> Dialogue:
        if number >= FIRST_GOLD:
            return self._gold_dialogue(number)
        query = "SELECT id, split, source, text, sentences FROM passages WHERE passage = ?"
        passage_id, split, source, text, sentences = self.rows(query, number)[0]
        passage = Passage(passage_id, source, text, tuple(Span(*pair) for pair in json.loads(sentences)), ())
        rows = self.rows(f"SELECT turn, {', '.join(DECISION_COLUMNS)} FROM turns WHERE passage = ? ORDER BY 1", number)
        decisions = tuple(_decision(passage_id, split, row[1:]) for row in rows)
        return Dialogue(passage, split, rows[0][0] if rows else 0, decisions)

    def answer(self, number: int) -> Answer:
        return answer_from(self.rows(f"SELECT {ANSWER_COLUMNS} FROM answers WHERE answer = ?", number)[0])

    def _gold_dialogue(self, number: int) -> Dialogue:
        """All that a card can show of gold. The truth is in another table."""
        passage_id, text, suggestions = self.rows("SELECT id, text, suggestions FROM gold WHERE passage = ?", number)[0]
        decisions = tuple(Decision(**cells) for cells in json.loads(suggestions))
        return Dialogue(Passage(passage_id, "gold", text, (), ()), decisions[0].split, number, decisions)


def answer_from(row: Sequence[Any]) -> Answer:
    keep, start, end, question, verdict, feedback = row
    keep, verdict = None if keep is None else bool(keep), None if verdict is None else Verdict(verdict)
    return Answer(keep, start, end, question, verdict, feedback)


def _decision(passage_id: str, split: Split, row: Sequence[Any]) -> Decision:
    cells = dict(zip(DECISION_COLUMNS, row, strict=True))
    cells["keep"], cells["needs_rewrite"] = bool(cells["keep"]), bool(cells["needs_rewrite"])
    return Decision(passage_id=passage_id, split=split, **cells)

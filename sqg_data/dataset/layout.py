"""The files of a dataset, the columns of its tables, and how records map to their rows."""

from typing import Any

import pyarrow as pa

from sqg_data.records import SPLITS, Passage, Span, Turn

Row = dict[str, Any]

MANIFEST_FILE = "manifest.json"
DECISIONS_FILE = "decisions.parquet"
VOTES_FILE = "raw-votes.parquet"  # only in an export that asks for it
SPLIT_FILES = {split: f"{split}.parquet" for split in SPLITS}

_TEXT, _NUMBER = pa.string(), pa.int64()
_SENTENCE = pa.struct({"start": _NUMBER, "end": _NUMBER})
_TURN = pa.struct(
    {"turn_id": _NUMBER, "question": _TEXT, "answer": _TEXT, "start": _NUMBER, "end": _NUMBER, "sentence": _NUMBER}
)
PASSAGE_SCHEMA = pa.schema(
    {"id": _TEXT, "source": _TEXT, "passage": _TEXT, "sentences": pa.list_(_SENTENCE), "turns": pa.list_(_TURN)}
)
DECISION_SCHEMA = pa.schema(
    {
        "passage_id": _TEXT,
        "turn_id": _NUMBER,
        "split": _TEXT,
        "original_question": _TEXT,
        "original_answer": _TEXT,
        "evidence_start": _NUMBER,
        "evidence_end": _NUMBER,
        "keep": pa.bool_(),
        "reason": _TEXT,
        "start": _NUMBER,
        "end": _NUMBER,
        "question": _TEXT,
        "needs_rewrite": pa.bool_(),
        "confidence": pa.float64(),
        "decided_by": _TEXT,
    }
)
OPTIONAL_IN_DECISION = frozenset({"evidence_start", "evidence_end", "reason", "start", "end"})


def passage_row(passage: Passage) -> Row:
    """Like `dataclasses.asdict`, without the deep copy that makes it ten times slower."""
    return vars(passage) | {"sentences": list(map(vars, passage.sentences)), "turns": list(map(vars, passage.turns))}


def passage_from(row: Row) -> Passage:
    sentences = tuple(Span(**sentence) for sentence in row["sentences"])
    return Passage(row["id"], row["source"], row["passage"], sentences, tuple(Turn(**turn) for turn in row["turns"]))

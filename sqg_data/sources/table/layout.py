"""The columns of a table of turns, and the signs that a table is laid out in another way."""

import re
from collections.abc import Iterator, Sequence

from sqg_data.io.columns import Column, Header, title_key
from sqg_data.notices import quoted
from sqg_data.records import Split

OPTION = "build-from-table --column"

COLUMNS = (
    Column("passage", ("story", "context", "text", "paragraph", "document", "passage_text", "story_text")),
    Column("question", ("questions", "question_text", "q")),
    Column("answer", ("answers", "answer_text", "input_text", "a")),
    Column("id", ("passage_id", "story_id", "conversation_id", "dialogue_id", "dialog_id", "id"), required=False),
    Column("turn", ("turn_id", "turn", "turn_number", "turn_no"), required=False),
    Column("split", ("data_split", "partition"), required=False),
    Column("source", ("domain",), required=False),
    Column("evidence", ("evidence_text", "span_text", "rationale"), required=False),
    Column("start", ("evidence_start", "span_start", "answer_start", "start"), required=False),
    Column("end", ("evidence_end", "span_end", "answer_end", "end"), required=False),
)

SPLIT_NAMES: dict[str, Split] = {
    **dict.fromkeys(["train", "training"], "train"),
    **dict.fromkeys(["validation", "valid", "val", "dev", "development"], "validation"),
    **dict.fromkeys(["test", "testing"], "test"),
}

# How Python, NumPy and JSON write a list or a record: `{'text': ...}`, `["Ann", "Bo"]`.
RECORD = re.compile(r"""(?:array\()?[\[{]\s*["'\[{].*[\]})]""", re.DOTALL)

_FURTHER_TURN = re.compile(r"(?:question|answer|q|a)\d+|followup(?:question|answer)?\d*")
_OPTION = re.compile(r"[b-e]|(?:option|choice|answer)[a-e]|(?:option|choice|distractor)(?:s|\d)")
_OPTION_LETTER = re.compile(r"\(?[A-Ea-e][.)]?")


def layout_warnings(header: Header, answers: Sequence[str]) -> Iterator[str]:
    """What the titles that were passed over, and the `answers`, suggest about the table."""
    unread = header.passed_over.values()
    options = [title for title in unread if _OPTION.fullmatch(title_key(title))]
    is_first_option = title_key(header.title("answer")) == "a" and "b" in map(title_key, options)
    are_letters = len(answers) > 1 and all(map(_OPTION_LETTER.fullmatch, answers))
    if is_first_option or are_letters or (options and all(len(answer) == 1 for answer in answers)):
        holds = "one of the options" if is_first_option else "the options' letters or numbers"
        yield (
            f"{header.path} looks like a multiple-choice table: {quoted(header.title('answer'))} is read as the "
            f"answer, but holds {holds}. Put the right option's text in a column, and use {OPTION} answer=TITLE."
        )
    elif further := [title for title in unread if _FURTHER_TURN.fullmatch(title_key(title))]:
        yield f"{header.path}: {quoted(*further)} are not read. If they are further turns, give each a row of its own."

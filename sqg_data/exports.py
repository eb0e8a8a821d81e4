"""Writing a dataset as one file, in a layout that other programs read. The builders read each layout back."""

import json
from collections.abc import Callable, Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from sqg_data.dataset import layout
from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.outputs import check_output_file, output_file
from sqg_data.records import SPLITS, Passage, Split
from sqg_data.sources.coqa.layout import OfficialAnswer, OfficialConversation, OfficialQuestion
from sqg_data.sources.export_lines import PassageLine
from sqg_data.sources.squad.layout import Answer, Article, Paragraph, Question

Format = Literal["jsonl", "coqa", "squad"]


class CoqaRecord(OfficialConversation):
    """A passage. Each answer's evidence is exactly its span."""

    split: Split


class CoqaExport(BaseModel):
    """A dataset in CoQA's official layout."""

    version: Literal["1.0"] = "1.0"
    data: list[CoqaRecord]


class SquadRecord(Article):
    """A passage, as an article of one paragraph whose title is the passage's id."""

    split: Split


class SquadExport(BaseModel):
    """A dataset in the layout of SQuAD v1.1."""

    version: Literal["1.1"] = "1.1"
    data: list[SquadRecord]


def export(
    dataset: str | PathLike[str],
    output: str | Path | None = None,
    *,
    format: Format = "jsonl",
    splits: Split | Sequence[Split] = SPLITS,
) -> Path:
    """Write a dataset's kept turns as one file.

    Args:
        dataset: The dataset's folder.
        output: The file to write, or "-" for standard output. By default it is `sqg-export.*`, to suit the format.
        format: "jsonl" (a passage on each line), "coqa" or "squad".
        splits: One split's name, or several.

    Returns:
        The file's path.

    Example:
        >>> sqg_data.export("sqg-dataset", format="squad", splits="test").name
        'sqg-export.squad.json'
    """
    if format not in _LAYOUTS:
        raise SqgError(f"There is no format {format!r}. Choose from {', '.join(_LAYOUTS)}.")
    stored = Dataset(dataset)
    suffix, to_record, empty = _LAYOUTS[format]
    path = Path(output or f"sqg-export{suffix}")
    # A source that has the default name is an earlier export, which was read back.
    check_output_file(path, sources=stored.manifest.inputs if output else ())
    names = [splits] if isinstance(splits, str) else dict.fromkeys(splits)
    lines = (_json(to_record(passage, split)) for split in names for passage in stored.passages(split))
    with output_file(path) as draft, draft.open("w", encoding="ascii", newline="\n") as file:
        file.writelines(_document(empty, lines) if empty else (f"{line}\n" for line in lines))
    return path


def _json(record: BaseModel) -> str:
    """ASCII, since many scripts that read these layouts open them in the system's encoding."""
    return json.dumps(record.model_dump(mode="json", exclude_none=True))


def _document(empty: BaseModel, items: Iterable[str]) -> Iterable[str]:
    """Stream the `empty` document's JSON with `items` inserted into its list."""
    before, after = _json(empty).split("[]")
    yield f"{before}["
    for index, item in enumerate(items):
        yield f"{',' if index else ''}\n{item}"
    yield f"\n]{after}\n"


def _coqa_record(passage: Passage, split: Split) -> CoqaRecord:
    questions = [OfficialQuestion(turn_id=turn.turn_id, input_text=turn.question) for turn in passage.turns]
    answers = [
        OfficialAnswer(turn_id=t.turn_id, input_text=t.answer, span_start=t.start, span_end=t.end, span_text=t.answer)
        for t in passage.turns
    ]
    return CoqaRecord(
        id=passage.id,
        source=passage.source,
        story=passage.passage,
        questions=questions,
        answers=answers,
        answers_are_spans=True,
        split=split,
    )


def _squad_record(passage: Passage, split: Split) -> SquadRecord:
    questions = [
        Question(
            id=f"{passage.id}#{turn.turn_id}",
            turn_id=turn.turn_id,
            question=turn.question,
            answers=[Answer(text=turn.answer, answer_start=turn.start)],
        )
        for turn in passage.turns
    ]
    paragraph = Paragraph(id=passage.id, source=passage.source, context=passage.passage, qas=questions)
    return SquadRecord(title=passage.id, paragraphs=[paragraph], split=split)


# The default suffix, how a passage is written, and the empty document that holds the passages. JSON Lines has none.
_LAYOUTS: dict[Format, tuple[str, Callable[[Passage, Split], BaseModel], BaseModel | None]] = {
    "jsonl": (".jsonl", lambda passage, split: PassageLine(split=split, **layout.passage_row(passage)), None),
    "coqa": (".coqa.json", _coqa_record, CoqaExport(data=[])),
    "squad": (".squad.json", _squad_record, SquadExport(data=[])),
}

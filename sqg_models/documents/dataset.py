"""Conversations as a dataset, to audit, to correct in a project, or to train on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import cycle
from pathlib import Path

from sqg_data.building.splits import fingerprint
from sqg_data.dataset.manifest import InputFile, Manifest
from sqg_data.dataset.writer import write_dataset
from sqg_data.errors import SqgError
from sqg_data.records import MODEL_PREFIX, SPLITS, Decision, Passage, Split
from sqg_data.text import split_sentences
from sqg_models.asking.records import Exchange
from sqg_models.documents.records import AskedPassage

# In turn rather than by hash, so that three passages are enough to fill every split.
_SPLITS = (*SPLITS, *SPLITS[:1] * 7)
_UNMEASURED = 0.5  # as a decision's confidence
_MOST_INPUTS_LISTED = 10_000  # a manifest has a limit of size
_ORIGIN = (
    "The passages are the prose of the documents that their ids name, and are bound by their licences. A model picked "
    "the answers and wrote the questions."
)


def write_asked(folder: Path, passages: Iterable[AskedPassage], model: str, files: Sequence[Path]) -> None:
    """Passages without turns are left out. An id gives the document, any page, and a number: `report.pdf:p3:7`."""
    inputs = tuple(_inputs(files)) if len(files) <= _MOST_INPUTS_LISTED else ()
    manifest = Manifest(origin=_ORIGIN, inputs=inputs, settings={"source": "documents", "model": model})
    numbers = Counter[str]()
    splits, split_of_text = cycle(_SPLITS), dict[bytes, Split]()
    with write_dataset(folder, manifest) as writer:
        for each in (each for each in passages if each.turns):
            numbers[each.document] += 1
            passage_id = f"{each.document}{f':p{each.page}' if each.page else ''}:{numbers[each.document]}"
            text = fingerprint(each.passage)
            split = split_of_text[text] = split_of_text.get(text) or next(splits)  # a repeat must not leak
            decisions = [_kept(turn, passage_id, number, split, model) for number, turn in enumerate(each.turns, 1)]
            writer.add(
                Passage(passage_id, "documents", each.passage, split_sentences(each.passage), ()), split, decisions
            )
        if not numbers:
            raise SqgError(f"No question was found, so {folder} is not written. Give more prose.")


def _inputs(files: Iterable[Path]) -> Iterator[InputFile]:
    for file in files:
        with suppress(OSError):  # it has been named as skipped
            if file.is_file():
                yield InputFile.of(file, "train")


def _kept(turn: Exchange, passage_id: str, turn_id: int, split: Split, model: str) -> Decision:
    return Decision(
        passage_id=passage_id,
        turn_id=turn_id,
        split=split,
        original_question=turn.question,
        original_answer=turn.answer,
        evidence_start=turn.start,
        evidence_end=turn.end,
        keep=True,
        reason=None,
        start=turn.start,
        end=turn.end,
        question=turn.question,
        needs_rewrite=False,
        confidence=_UNMEASURED,
        decided_by=MODEL_PREFIX + model,
    )

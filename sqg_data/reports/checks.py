"""Validating a dataset against every invariant of its format."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import pairwise
from os import PathLike

from sqg_data.building.splits import fingerprint
from sqg_data.dataset.card import CERTIFICATE_TITLE, card_sections
from sqg_data.dataset.certificate import file_hashes, words_hash
from sqg_data.dataset.layout import DECISIONS_FILE, MANIFEST_FILE, OPTIONAL_IN_DECISION, SPLIT_FILES
from sqg_data.dataset.store import Dataset
from sqg_data.io.cards import CARD_FILE
from sqg_data.records import MAX_TURN_ID, REASONS, SPLITS, Decision, Passage, Span, Split, Turn
from sqg_data.text import sentence_at


def validate(path: str | PathLike[str]) -> list[str]:
    """Check a dataset's spans, ids, splits, decisions and certificate. A file that is unreadable raises `SqgError`.

    Args:
        path: The dataset's folder.

    Returns:
        A line for each fault, with its file and location. The list is empty if the dataset is valid.

    Example:
        >>> sqg_data.validate("sqg-dataset")
        []
    """
    return list(_faults(Dataset(path, allow_faults=True)))


def _faults(dataset: Dataset) -> Iterator[str]:
    if not (dataset.path / CARD_FILE).is_file():
        yield f"{CARD_FILE}: missing"
    yield from _certificate_faults(dataset)
    unmatched: defaultdict[tuple[Split, str], list[Decision]] = defaultdict(list)
    for decision in dataset.decisions():
        unmatched[decision.split, decision.passage_id].append(decision)
        place = f"{DECISIONS_FILE}, passage {decision.passage_id!r}, turn {decision.turn_id}"
        yield from (f"{place}: {fault}" for fault in _decision_faults(decision))
    ids: set[str] = set()
    split_of_text: dict[bytes, Split] = {}
    for split in SPLITS:
        for passage in dataset.passages(split):
            faults = list(_passage_faults(passage, unmatched.pop((split, passage.id), [])))
            if passage.id in ids:
                faults.append("another passage has this id")
            ids.add(passage.id)
            if passage.passage and (first := split_of_text.setdefault(fingerprint(passage.passage), split)) != split:
                faults.append(f"its text is in the {first} split too")
            yield from (f"{SPLIT_FILES[split]}, passage {passage.id!r}: {fault}" for fault in faults)
    for split, passage_id in unmatched:
        yield f"{DECISIONS_FILE}, passage {passage_id!r}: the {split!r} split has no such passage"


def _certificate_faults(dataset: Dataset) -> Iterator[str]:
    certificate, section = dataset.manifest.certificate, card_sections(dataset.path).get(CERTIFICATE_TITLE, "")
    if certificate is None:
        if "SHA-256" in section:  # and so is ours, and no section that the user happened to give that title
            yield f"{MANIFEST_FILE}: it lacks the certificate that {CARD_FILE} shows"
        return
    for name, digest in file_hashes(dataset.path).items():
        if digest != certificate.files.get(name):
            yield f"{name}: changed since it was certified, so the certificate no longer holds"
    if words_hash(section) != certificate.card_sha256:
        yield f"{CARD_FILE}: its certificate was changed or removed"
    elif not all(figure in " ".join(section.split()) for figure in certificate.cells()):
        yield f"{MANIFEST_FILE}: its certificate gives other figures than that in {CARD_FILE}"


def _decision_faults(decision: Decision) -> Iterator[str]:
    if empty := _empty_fields(decision) - OPTIONAL_IN_DECISION:
        yield f"{min(empty)} has no value"
        return
    if not 0 <= decision.confidence <= 1:
        yield f"confidence {decision.confidence} is not from 0 to 1"
    if decision.keep and decision.reason is not None:
        yield "kept, yet with a reason for deletion"
    if not decision.keep and decision.reason not in REASONS:
        yield f"reason {decision.reason!r} is not one of {', '.join(REASONS)}"


def _passage_faults(passage: Passage, decisions: Sequence[Decision]) -> Iterator[str]:
    if empty := _empty_fields(passage, *passage.sentences, *passage.turns):
        yield f"{min(empty)} has no value"
        return
    text, sentences = passage.passage, passage.sentences
    if not all(_fits(span, text) for span in sentences) or any(a.end > b.start for a, b in pairwise(sentences)):
        yield "its sentences overlap, are out of order or lie outside the text"
    for turn in passage.turns:
        yield from (f"turn {turn.turn_id}: {fault}" for fault in _turn_faults(passage, turn))
    if len({decision.turn_id for decision in decisions}) < len(decisions):
        yield "a turn has more than one decision"
    kept = [(each.turn_id, each.question, each.start, each.end) for each in decisions if each.keep]
    if kept != [(turn.turn_id, turn.question, turn.start, turn.end) for turn in passage.turns]:
        yield f"its turns are not those that {DECISIONS_FILE} keeps"


def _turn_faults(passage: Passage, turn: Turn) -> Iterator[str]:
    if not 0 <= turn.turn_id <= MAX_TURN_ID:
        yield f"its id is not from 0 to {MAX_TURN_ID:,}"
    span = Span(turn.start, turn.end)
    if not _fits(span, passage.passage) or span.of(passage.passage) != turn.answer:
        yield f"the answer {turn.answer!r} is not the text from {turn.start} to {turn.end}"
    elif turn.answer.isspace():
        yield "the answer is only white space"
    if not passage.sentences or turn.sentence != sentence_at(passage.sentences, turn.start):
        yield f"the answer does not begin in sentence {turn.sentence}"


def _fits(span: Span, text: str) -> bool:
    return 0 <= span.start < span.end <= len(text)


def _empty_fields(*records: Passage | Span | Turn | Decision) -> set[str]:
    return {field.name for record in records for field in fields(record) if getattr(record, field.name) is None}

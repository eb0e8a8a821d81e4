"""Conversations from any file that `build-from-squad` takes."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal

from sqg_data.file_kinds import Kind
from sqg_data.io.validation import validate
from sqg_data.notices import warn
from sqg_data.records import Conversation
from sqg_data.sources.shared.evidence import EvidenceLocator
from sqg_data.sources.shared.records import read_own_records
from sqg_data.sources.shared.sentence_level import answer_sentence
from sqg_data.sources.squad.layout import Article, FlatQuestion, HubQuestion, Paragraph, Question
from sqg_data.sources.squad.original_text import OriginalText
from sqg_data.sources.squad.zhou import is_zhou_file, read_zhou

Level = Literal["paragraph", "sentence"]

EXPECTED = "SQuAD's official or Hugging Face layout, or one of Zhou et al.'s *.source.txt files"


def read_squad(
    path: Path, *, level: Level = "paragraph", restore_capitals: bool = False, restore_from: Path | None = None
) -> Iterator[Conversation]:
    """A conversation for each paragraph, or at sentence level for each question. Zhou et al.'s files hold sentences."""
    if is_zhou_file(path):
        sentences = read_zhou(path, restore_capitals=restore_capitals)
        yield from _restored(sentences, path, restore_from) if restore_from else sentences
        return
    locator = EvidenceLocator()
    for place, title, paragraph in _paragraphs(path):
        conversation = paragraph.to_conversation(title, locator, place)
        if level == "paragraph":
            yield conversation
        else:
            for question, turn in zip(paragraph.qas, conversation.turns, strict=True):
                yield answer_sentence(conversation, turn, question.id or f"{conversation.id}-{turn.turn_id}")
    locator.report()


def _restored(sentences: Iterator[Conversation], path: Path, squad: Path) -> Iterator[Conversation]:
    originals = OriginalText(paragraph.context for _, _, paragraph in _paragraphs(squad))
    missing = 0
    for sentence in sentences:
        restored = originals.restore(sentence)
        missing += restored is None
        yield restored or sentence
    if missing:
        warn(f"{path}: {missing:,} of its sentences are not in {squad}, and stay tokenised.")


def _paragraphs(path: Path) -> Iterator[tuple[str, str | None, Paragraph]]:
    """Each paragraph with its place and its article's title. Hugging Face rows are grouped, in any order."""
    grouped: dict[tuple[str | None, str], tuple[str, list[Question]]] = {}
    for place, value in read_own_records(path, EXPECTED, Kind.SQUAD):
        if isinstance(value, dict) and "question" in value:
            row = _flat_question(value, place)
            grouped.setdefault((row.title, row.context), (place, []))[1].append(row)
        elif isinstance(value, dict) and "qas" in value:
            title = value.get("title")
            yield place, title if isinstance(title, str) else None, validate(value, Paragraph, place, EXPECTED)
        else:
            article = validate(value, Article, place, EXPECTED)
            for index, paragraph in enumerate(article.paragraphs):
                yield f"{place}.paragraphs[{index}]", article.title, paragraph
    for (title, context), (place, questions) in grouped.items():
        yield place, title, validate({"context": context, "qas": questions}, Paragraph, place, EXPECTED)


def _flat_question(value: object, place: str) -> FlatQuestion:
    match value:
        case {"answers": {"text": list(), "answer_start": list()}}:
            return validate(value, HubQuestion, place, EXPECTED).to_question()
    return validate(value, FlatQuestion, place, EXPECTED)

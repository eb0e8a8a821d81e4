"""The round-trip check: whether a QA model, given a question, finds the answer that it was generated for."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pydantic import Field

from sqg_data.records import Span
from sqg_models.linguistics.qa_reader import DEFAULT_READER, Reader, answer_f1
from sqg_models.settings.base import BaseSettings

_CUT_FIRST_WORD = re.compile(r"\A\S*")
_CUT_LAST_WORD = re.compile(r"(?<!\S)\S*\Z")


class CheckSettings(BaseSettings):
    qa_model: str = DEFAULT_READER
    """The extractive QA model: a Hugging Face name or a folder."""
    qa_reach: int = Field(default=100, ge=20, le=500)
    """Characters of context on each side of the answer. A short context lets it answer follow-ups such as "Where?"."""
    qa_min_f1: float = Field(default=0.2, gt=0, le=1)
    """The minimum F1 between its answer and the intended one."""


def round_trip_f1(
    reader: Reader, questions: Sequence[str], places: Sequence[tuple[str, Span]], reach: int
) -> list[float]:
    """For each question, the F1 of the reader's answer against the intended one: a text, and a span of it."""
    return [answers[0].f1 for answers in _round_trips(reader, questions, places, reach)]


def pass_check(
    reader: Reader,
    questions: Sequence[str],
    places: Sequence[tuple[str, Span]],
    settings: CheckSettings,
    min_confidence: float = 0.0,
) -> list[bool]:
    """Whether the reader's likeliest answer is right, and its right answers together have that much probability."""
    return [
        answers[0].f1 >= settings.qa_min_f1
        and sum(each.probability for each in answers if each.f1 >= settings.qa_min_f1) >= min_confidence
        for answers in _round_trips(reader, questions, places, settings.qa_reach)
    ]


class _Found(NamedTuple):
    f1: float
    probability: float


def _round_trips(
    reader: Reader, questions: Sequence[str], places: Sequence[tuple[str, Span]], reach: int
) -> Iterator[list[_Found]]:
    windows = [_window(text, answer, reach) for text, answer in places]
    found = reader.read(questions, windows)
    for question, readings, window, (text, answer) in zip(questions, found, windows, places, strict=True):
        yield [
            _Found(answer_f1(span.of(window), answer.of(text)) if question.strip() else 0.0, probability)
            for span, probability in readings
        ]


def _window(text: str, answer: Span, reach: int) -> str:
    """The answer, and the whole words within `reach` characters of it."""
    before, after = text[max(answer.start - reach, 0) : answer.start], text[answer.end : answer.end + reach]
    if answer.start > reach:
        before = _CUT_FIRST_WORD.sub("", before)
    if answer.end + reach < len(text):
        after = _CUT_LAST_WORD.sub("", after)
    return before + answer.of(text) + after

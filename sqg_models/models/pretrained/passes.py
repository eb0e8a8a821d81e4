"""The parallel passes in which a prompted model writes a passage's questions, whatever decodes them."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqg_data.records import Passage
from sqg_models.models.pretrained.prompts import prompts, tidy_question
from sqg_models.models.pretrained.pronouns import dangling_pronouns
from sqg_models.models.pretrained.settings import PretrainedSettings

Decode = Callable[[list[list[int]]], list[list[int]]]
"""Generates a question's token ids from each prompt's."""
_Write = Callable[[list[list[str]]], list[list[str]]]


def ask_by_prompts(
    passages: Sequence[Passage], tokenizer: Any, settings: PretrainedSettings, decode: Decode
) -> list[list[str]]:
    """Each passage's questions. Where the model was trained to, it then revises them and grounds their pronouns."""
    write = partial(_write, tokenizer, settings, decode)
    openings = [0] if settings.explicit_share else []
    questions = write([prompts(passage, settings, explicit=openings) for passage in passages])
    if settings.draft_share and settings.revise:
        questions = write(
            [prompts(each, settings, own, openings) for each, own in zip(passages, questions, strict=True)]
        )
    if settings.explicit_share and settings.ground_pronouns:
        series = [(each, own) for each, own in zip(passages, questions, strict=True) if not settings.asks_alone(each)]
        _ground_pronouns(series, settings, write)
    return questions


def tokenize_prompts(texts: list[str], tokenizer: Any, settings: PretrainedSettings) -> list[list[int]]:
    ids: list[list[int]] = tokenizer(texts, truncation=True, max_length=settings.max_prompt_tokens).input_ids
    return ids


def _ground_pronouns(series: Sequence[tuple[Passage, list[str]]], settings: PretrainedSettings, write: _Write) -> None:
    """Replace, in place, the questions whose pronoun dangles. One that names its subject grounds those after it."""
    doubtful = [list(dangling_pronouns(passage, questions, settings)) for passage, questions in series]
    requests = []
    for (passage, _), indices in zip(series, doubtful, strict=True):
        texts = prompts(passage, settings, explicit=indices)
        requests.append([texts[index] for index in indices])
    for (passage, questions), indices, written in zip(series, doubtful, write(requests), strict=True):
        explicit = dict(zip(indices, written, strict=True))
        for index in dangling_pronouns(passage, questions, settings):
            questions[index] = explicit.get(index, questions[index])


def _write(tokenizer: Any, settings: PretrainedSettings, decode: Decode, groups: list[list[str]]) -> list[list[str]]:
    """A question for each prompt, grouped as the prompts are."""
    texts = [text for group in groups for text in group]
    outputs = iter(decode(tokenize_prompts(texts, tokenizer, settings)) if texts else [])
    return [
        [tidy_question(tokenizer.decode(next(outputs), skip_special_tokens=True)) for _ in group] for group in groups
    ]

"""The parallel passes in which a prompted model writes a passage's questions, whatever decodes them."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sqg_data.english.lexicon import PRONOUN_OF
from sqg_data.records import Passage
from sqg_models.models.pretrained.prompts import prompts, tidy_question
from sqg_models.models.pretrained.pronouns import dangling_pronouns
from sqg_models.models.pretrained.settings import PretrainedSettings

Decode = Callable[[list[list[int]], list[list[int]]], list[list[int]]]
"""Generates a question's token ids from each prompt's, without any of the token sequences in its second argument."""
Beam = list[tuple[list[int], float]]
"""Outputs, the best first, each with its log-probability divided by its length to the power `length_penalty`."""
Search = Callable[[list[list[int]], list[list[int]], int], list[Beam]]
"""As `Decode`, but gives the best questions for each prompt: as many as its third argument says, from 2."""
Proposals = dict[str, float]
"""Questions, the best first, each with the model's confidence: the geometric mean of its tokens' probabilities."""
_Write = Callable[[list[list[str]]], list[list[str]]]

_PRONOUNS = [spelling for word in PRONOUN_OF for spelling in (word, word.title())]


def ask_by_prompts(
    passages: Sequence[Passage], tokenizer: Any, settings: PretrainedSettings, decode: Decode
) -> list[list[str]]:
    """Each passage's questions. If the settings say so, they are then revised, and their pronouns grounded."""
    write = partial(_write, tokenizer, settings, decode)
    questions = write([prompts(passage, settings) for passage in passages])
    if settings.draft_share and settings.revise:
        questions = write([prompts(each, settings, own) for each, own in zip(passages, questions, strict=True)])
    if settings.ground_pronouns:
        _ground_pronouns(passages, questions, settings, partial(write, banned=_PRONOUNS))
    return questions


def propose_by_prompts(
    turns: Sequence[tuple[Passage, int]],
    count: int,
    alone: bool,
    tokenizer: Any,
    settings: PretrainedSettings,
    search: Search,
) -> list[Proposals]:
    """The beam's `count` best questions for each turn, given as a passage and an index. `alone` sets their style."""
    if alone and settings.standalone_source:
        settings = settings.model_copy(update={"standalone": True})
    # A run that never learned the stand-alone style can at least do without pronouns.
    banned = _token_ids(_PRONOUNS if alone and not settings.standalone else (), tokenizer)
    texts = [prompts(passage, settings)[index] for passage, index in turns]
    found = search(tokenize_prompts(texts, tokenizer, settings), banned, count) if texts else []
    return [_proposals(beam, tokenizer, settings.length_penalty) for beam in found]


def _proposals(beam: Beam, tokenizer: Any, length_penalty: float) -> Proposals:
    special, proposals = set(tokenizer.all_special_ids), Proposals()
    for output, score in beam:
        length = sum(token not in special for token in output) + 1  # with the end token
        proposals.setdefault(_question(output, tokenizer), math.exp(score * length ** (length_penalty - 1)))
    return proposals


def tokenize_prompts(texts: list[str], tokenizer: Any, settings: PretrainedSettings) -> list[list[int]]:
    ids: list[list[int]] = tokenizer(texts, truncation=True, max_length=settings.max_prompt_tokens).input_ids
    return ids


def _ground_pronouns(
    passages: Sequence[Passage], series: list[list[str]], settings: PretrainedSettings, write_without_pronouns: _Write
) -> None:
    """Replace, in place, the questions whose pronoun dangles. One that names its subject grounds those after it."""
    doubtful, requests = [], []
    for passage, questions in zip(passages, series, strict=True):
        doubtful.append(list(dangling_pronouns(passage, questions, settings)))
        requests.append([text for index, text in enumerate(prompts(passage, settings)) if index in doubtful[-1]])
    rewritten = write_without_pronouns(requests)
    for passage, questions, indices, written in zip(passages, series, doubtful, rewritten, strict=True):
        replacements = dict(zip(indices, written, strict=True))
        for index in dangling_pronouns(passage, questions, settings):
            questions[index] = replacements.get(index, questions[index])


def _write(
    tokenizer: Any, settings: PretrainedSettings, decode: Decode, groups: list[list[str]], banned: Sequence[str] = ()
) -> list[list[str]]:
    """A question for each prompt, grouped as the prompts are, without the `banned` words."""
    texts = [text for group in groups for text in group]
    outputs = decode(tokenize_prompts(texts, tokenizer, settings), _token_ids(banned, tokenizer)) if texts else []
    questions = (_question(output, tokenizer) for output in outputs)
    return [[next(questions) for _ in group] for group in groups]


def _token_ids(words: Sequence[str], tokenizer: Any) -> list[list[int]]:
    return [tokenizer.encode(f" {word}", add_special_tokens=False) for word in words]


def _question(output: list[int], tokenizer: Any) -> str:
    return tidy_question(tokenizer.decode(output, skip_special_tokens=True))

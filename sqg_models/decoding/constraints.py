"""Constrained decoding: whatever a model predicts, each answer gets exactly one question."""

import torch
from torch import Tensor

from sqg_models.inputs.vocabulary import END, PAD, SEPARATOR, START, UNKNOWN
from sqg_models.settings.decoding import DecodingSettings

NEVER = float("-inf")
_UNLIKELY = -1e4


def constrain(log_probs: Tensor, generated: Tensor, questions: Tensor, settings: DecodingSettings) -> Tensor:
    """Rule out the next words that would break the form "question [sep] ... [sep] question [end]".

    log_probs: (B, V) for the next word. generated: (B, T) ids from START on. questions: (B,) how many to write.
    """
    log_probs = log_probs.nan_to_num(nan=_UNLIKELY, neginf=NEVER)  # even a broken model must come to an end
    opens_question = (generated == START) | (generated == SEPARATOR)  # (B, T)
    begun = opens_question.sum(1)  # (B,)
    in_this_question = (opens_question.cumsum(1) == begun[:, None]) & ~opens_question  # (B, T)
    length = in_this_question.sum(1)  # (B,)

    # Models count poorly, so [sep] and [end] both mean "this question is over", and the count picks between them.
    close = torch.logaddexp(log_probs[:, SEPARATOR], log_probs[:, END])
    close = close.clamp(min=_UNLIKELY).masked_fill(length == 0, NEVER)

    allowed = log_probs.masked_fill((length >= settings.max_question_length)[:, None], NEVER)
    if 0 < settings.no_repeat_ngram <= generated.size(1):
        allowed = _without_repeats(allowed, generated, in_this_question, settings.no_repeat_ngram)
    for special in (PAD, UNKNOWN, START):  # a list of indices would be copied to the device, which synchronises
        allowed[:, special] = NEVER
    allowed[:, SEPARATOR] = close.masked_fill(begun >= questions, NEVER)
    allowed[:, END] = close.masked_fill(begun < questions, NEVER)
    return allowed


def _without_repeats(log_probs: Tensor, generated: Tensor, in_this_question: Tensor, n: int) -> Tensor:
    ngrams = generated.unfold(1, n, 1)  # (B, T - n + 1, n)
    latest = generated[:, generated.size(1) - n + 1 :]  # (B, n - 1)
    repeats = (ngrams[..., :-1] == latest[:, None]).all(-1) & in_this_question[:, : ngrams.size(1)]
    return log_probs.scatter(1, ngrams[..., -1].masked_fill(~repeats, PAD), NEVER)

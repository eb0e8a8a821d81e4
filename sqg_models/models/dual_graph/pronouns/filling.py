"""Filling placeholders. The paper uses a coreference model, and we a small classifier or a masked language model."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import torch

from sqg_data.records import Passage
from sqg_models.inputs.words import Questions
from sqg_models.linguistics.masked_lm import PRONOUNS, MaskedLM, load_masked_lm
from sqg_models.models.dual_graph.pronouns.classifier import load_classifier
from sqg_models.models.dual_graph.pronouns.gaps import PLACEHOLDER, gaps_of

CLASSIFIER = "builtin"
COMMONEST_PRONOUN = "he"

EARLIER_TURNS = 2
SENTENCES_BEFORE = 1
MAX_PASSAGE_WORDS = 60
MAX_ANSWER_WORDS = 20


def fill_placeholders(
    passages: Sequence[Passage], coarse: Sequence[Questions], model: str | None, device: torch.device
) -> list[Questions]:
    """`coarse` with a pronoun for each placeholder. With no `model`, it is always the commonest."""
    pronouns: Iterator[str] = repeat(COMMONEST_PRONOUN)
    if model == CLASSIFIER:
        gaps = [gap for passage, questions in zip(passages, coarse, strict=True) for gap in gaps_of(passage, questions)]
        pronouns = iter(load_classifier().choose(gaps) if gaps else ())
    elif model is not None:
        return _fill_in_order(passages, coarse, model, device)
    return [
        [[next(pronouns) if word == PLACEHOLDER else word for word in words] for words in questions]
        for questions in coarse
    ]


def _fill_in_order(
    passages: Sequence[Passage], coarse: Sequence[Questions], model: str, device: torch.device
) -> list[Questions]:
    """By a masked language model, which sees its earlier choices in a passage. Passages are batched."""
    filled = [[list(words) for words in questions] for questions in coarse]
    waiting = [(passage, questions, _gaps(questions)) for passage, questions in zip(passages, filled, strict=True)]
    while gaps := [(passage, questions, gap) for passage, questions, rest in waiting if (gap := next(rest, None))]:
        lm = load_masked_lm(model, device)
        clozes = [_cloze(passage, questions, turn, lm) for passage, questions, (turn, _) in gaps]
        pronouns = [PRONOUNS[row.index(max(row))] for row in lm.choice_probabilities(clozes, [PRONOUNS] * len(gaps))]
        for (_, questions, (turn, position)), pronoun in zip(gaps, pronouns, strict=True):
            questions[turn][position] = pronoun
    return filled


def _gaps(questions: Questions) -> Iterator[tuple[int, int]]:
    for turn, words in enumerate(questions):
        yield from ((turn, position) for position, word in enumerate(words) if word == PLACEHOLDER)


def _cloze(passage: Passage, questions: Questions, turn: int, lm: MaskedLM) -> str:
    """The passage up to the answer's sentence, then the conversation up to this turn, with its gaps masked."""
    sentence = passage.turns[turn].sentence
    start, end = passage.sentences[max(sentence - SENTENCES_BEFORE, 0)].start, passage.sentences[sentence].end
    words = lm.words(passage.passage[start:end])[-MAX_PASSAGE_WORDS:]
    for index in range(max(turn - EARLIER_TURNS, 0), turn + 1):
        words += [lm.mask if word == PLACEHOLDER else word for word in questions[index]]
        words += ["?", *lm.words(passage.turns[index].answer)[:MAX_ANSWER_WORDS], "."]
    return " ".join(words)

"""Coarse-to-fine generation (Chai & Wan, section 4.7): placeholders for pronouns, and filling them in.

The paper fills them with a coreference model. Here a masked language model chooses among the pronouns.
"""

from collections.abc import Iterator, Sequence

import torch

from sqg_data.records import Passage
from sqg_models.inputs.words import Questions
from sqg_models.linguistics.masked_lm import PRONOUNS, MaskedLM, load_masked_lm

PLACEHOLDER = "[p]"
COMMONEST_PRONOUN = "he"

EARLIER_TURNS = 2
SENTENCES_BEFORE = 1
MAX_PASSAGE_WORDS = 60
MAX_ANSWER_WORDS = 20


def coarsen(words: Sequence[str]) -> list[str]:
    return [PLACEHOLDER if word in PRONOUNS else word for word in words]


def fill_placeholders(
    passages: Sequence[Passage], coarse: Sequence[Questions], model: str | None, device: torch.device
) -> list[Questions]:
    """`coarse` with a pronoun for each placeholder. With no `model`, it is always the commonest.

    A passage's placeholders are filled in order, each seeing the choices before it; passages are batched.
    """
    filled = [[list(words) for words in questions] for questions in coarse]
    waiting = [(passage, questions, _gaps(questions)) for passage, questions in zip(passages, filled, strict=True)]
    while gaps := [(passage, questions, gap) for passage, questions, rest in waiting if (gap := next(rest, None))]:
        pronouns = [COMMONEST_PRONOUN] * len(gaps)
        if model is not None:
            lm = load_masked_lm(model, device)
            clozes = [_cloze(passage, questions, turn, lm) for passage, questions, (turn, _) in gaps]
            pronouns = [
                PRONOUNS[row.index(max(row))] for row in lm.choice_probabilities(clozes, [PRONOUNS] * len(gaps))
            ]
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

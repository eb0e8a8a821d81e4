"""Coarse-to-fine generation (Chai & Wan, section 4.7): placeholders for pronouns, and filling them in.

The paper fills them with a coreference model. Here a masked language model chooses among the pronouns.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache

import torch
from torch import nn

from sqg_data.errors import SqgError
from sqg_data.records import Passage

PLACEHOLDER = "[p]"
PRONOUNS = ("he", "she", "it", "they", "him", "her", "them", "his", "its", "their")
COMMONEST_PRONOUN = "he"

EARLIER_TURNS = 2
SENTENCES_BEFORE = 1
MAX_PASSAGE_WORDS = 60
MAX_ANSWER_WORDS = 20
TEXTS_PER_BATCH = 16

Questions = list[list[str]]
"""A passage's questions, each as lower-case words."""


def coarsen(words: Sequence[str]) -> list[str]:
    return [PLACEHOLDER if word in PRONOUNS else word for word in words]


def fill_placeholders(
    passages: Sequence[Passage], coarse: Sequence[Questions], model: str | None, device: torch.device
) -> list[Questions]:
    """`coarse` with a pronoun for each placeholder. With no `model`, it is always the commonest.

    A passage's placeholders are filled in order, each seeing the choices before it; the passages go side by side.
    """
    filled = [[list(words) for words in questions] for questions in coarse]
    waiting = [(passage, questions, _gaps(questions)) for passage, questions in zip(passages, filled, strict=True)]
    while gaps := [(passage, questions, gap) for passage, questions, rest in waiting if (gap := next(rest, None))]:
        pronouns = [COMMONEST_PRONOUN] * len(gaps)
        if model is not None:
            chooser = _chooser(model, device)
            pronouns = chooser.choose([_cloze(p, questions, turn, chooser.mask) for p, questions, (turn, _) in gaps])
        for (_, questions, (turn, position)), pronoun in zip(gaps, pronouns, strict=True):
            questions[turn][position] = pronoun
    return filled


def _gaps(questions: Questions) -> Iterator[tuple[int, int]]:
    for turn, words in enumerate(questions):
        yield from ((turn, position) for position, word in enumerate(words) if word == PLACEHOLDER)


def _cloze(passage: Passage, questions: Questions, turn: int, mask: str) -> str:
    """The passage up to the answer's sentence, then the conversation up to this turn, with its gaps masked."""

    def clean(text: str) -> list[str]:
        return text.replace(mask, " ").split()

    sentence = passage.turns[turn].sentence
    start, end = passage.sentences[max(sentence - SENTENCES_BEFORE, 0)].start, passage.sentences[sentence].end
    words = clean(passage.passage[start:end])[-MAX_PASSAGE_WORDS:]
    for index in range(max(turn - EARLIER_TURNS, 0), turn + 1):
        words += [mask if word == PLACEHOLDER else word for word in questions[index]]
        words += ["?", *clean(passage.turns[index].answer)[:MAX_ANSWER_WORDS], "."]
    return " ".join(words)


class _Chooser:
    """A masked language model that knows no other word than the pronouns."""

    def __init__(self, name: str, device: torch.device) -> None:
        from transformers import AutoModelForMaskedLM, AutoTokenizer  # slow to import

        from sqg_models.hub import from_pretrained

        self._model = from_pretrained(AutoModelForMaskedLM, name, "pronoun_model")
        self._tokenizer = from_pretrained(AutoTokenizer, name, "pronoun_model", truncation_side="left")
        self.mask: str = self._tokenizer.mask_token
        pieces = self._tokenizer([f" {pronoun}" for pronoun in PRONOUNS], add_special_tokens=False).input_ids
        if any(len(ids) != 1 for ids in pieces):
            raise SqgError(f"pronoun_model '{name}' does not know English pronouns as whole words. Name another.")

        # Scoring its whole vocabulary at every position would take a third of the time.
        rows = [ids[0] for ids in pieces]
        whole = self._model.get_output_embeddings()
        narrow = nn.Linear(whole.in_features, len(rows))
        narrow.load_state_dict({"weight": whole.weight[rows], "bias": whole.bias[rows]})
        self._model.set_output_embeddings(narrow)
        self._model.to(device)

    @torch.inference_mode()
    def choose(self, texts: Sequence[str]) -> list[str]:
        """For each text, the likeliest pronoun at its first mask."""
        by_length = sorted(range(len(texts)), key=lambda index: len(texts[index]))
        chosen: dict[int, int] = {}
        for start in range(0, len(texts), TEXTS_PER_BATCH):
            indices = by_length[start : start + TEXTS_PER_BATCH]
            batch = self._tokenizer([texts[i] for i in indices], padding=True, truncation=True, return_tensors="pt")
            batch = batch.to(self._model.device)
            first_mask = (batch.input_ids == self._tokenizer.mask_token_id).int().argmax(1)  # (B,)
            logits = self._model(**batch).logits.take_along_dim(first_mask[:, None, None], dim=1)  # (B, 1, pronouns)
            chosen.update(zip(indices, logits[:, 0].argmax(-1).tolist(), strict=True))
        return [PRONOUNS[chosen[index]] for index in range(len(texts))]


_chooser = lru_cache(maxsize=1)(_Chooser)

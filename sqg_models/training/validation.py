"""Scoring a model on held-out passages while it trains."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import NamedTuple

import torch
from accelerate import Accelerator
from accelerate.utils import gather_object

from sqg_data.records import Passage
from sqg_models.generation import ask_blind
from sqg_models.hardware import advising_on_memory
from sqg_models.inputs.batches import sorted_batches
from sqg_models.metrics.quick_scores import overlap_scores
from sqg_models.models.bases.generator import AnyGenerator
from sqg_models.precision import mixed_precision, tensor_float_32
from sqg_models.training.subsets import first_questions


class Sample(NamedTuple):
    answer: str
    question: str
    reference: str


class Validator:
    """Gives every process the same scores, each having worked on its share of the passages."""

    def __init__(self, model: AnyGenerator, passages: Iterable[Passage], accelerator: Accelerator) -> None:
        self._model = model
        chosen = first_questions(passages, model.settings.validation_questions)
        self._passages = chosen[accelerator.process_index :: accelerator.num_processes]
        with _validating(model):
            self._examples = model.examples(self._passages)

    def scores(self) -> dict[str, float]:
        """The loss per token, with BLEU and ROUGE-L unless `select_by` is the loss. Empty without passages."""
        with _validating(self._model):
            scores = self._loss()
            return scores | self._overlap() if scores and self._model.settings.select_by != "loss" else scores

    def samples(self) -> list[Sample]:
        """The model's questions for the first `logged_questions` answers, which are the same at every validation."""
        wanted = self._model.settings.logged_questions
        passages = [replace(each, turns=each.turns[:wanted]) for each in first_questions(self._passages, wanted)]
        with _validating(self._model):
            asked = [question for questions in ask_blind(self._model, passages) for question in questions]
        turns = [turn for passage in passages for turn in passage.turns]
        return [Sample(turn.answer, own, turn.question) for turn, own in zip(turns, asked, strict=True)][:wanted]

    @torch.no_grad()
    def _loss(self) -> dict[str, float]:
        model = self._model
        total = torch.zeros((), device=model.device)
        for indices in sorted_batches(self._examples, model.settings.generation_batch_size):
            with mixed_precision(model):
                total += model(model.batch([self._examples[index] for index in indices]), 1.0)["likelihood"]
        tokens = sum(gather_object([sum(example.target_tokens for example in self._examples)]))
        return {"loss": sum(gather_object([total.item()])) / tokens} if tokens else {}

    def _overlap(self) -> dict[str, float]:
        asked = [question for questions in ask_blind(self._model, self._passages) for question in questions]
        references = [turn.question for passage in self._passages for turn in passage.turns]
        return overlap_scores(gather_object(asked), gather_object(references))


@contextmanager
def _validating(model: AnyGenerator) -> Iterator[None]:
    settings = model.settings
    model.eval()
    model.settings = settings.for_validation()
    try:
        with tensor_float_32(enabled=settings.tf32), advising_on_memory(settings.generation_batch_size):
            yield
    finally:
        model.settings = settings
        model.train()

"""An extractive question-answering model, and CoQA's word-level F1 between two answers."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from transformers import AutoModelForQuestionAnswering, AutoTokenizer

from sqg_data.errors import SqgError
from sqg_data.records import Span
from sqg_models.hub import from_pretrained
from sqg_models.linguistics.batching import map_by_length

DEFAULT_READER = "distilbert/distilbert-base-cased-distilled-squad"
CAUTIOUS_READER = "deepset/tinyroberta-squad2"  # it can also say that there is no answer
# The thresholds suit these weights, and a pinned model loads from the cache without asking the network.
_REVISIONS = {CAUTIOUS_READER: "12b287c9df677e28b07f0a023850dba68c997dbf"}
MAX_TOKENS = 384  # of a question and its context together, as SQuAD models are trained
MAX_ANSWER_TOKENS = 30
BATCH_SIZE = 16
READINGS = 10

_BF16_LENGTH_STEP = 8
_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


class Reading(NamedTuple):
    """An answer to a question, as offsets into its context."""

    span: Span
    probability: float
    """Among all spans and "no answer". Only a model trained on SQuAD 2.0 gives the latter any."""


class _Edges(NamedTuple):
    """For each of T tokens, the log-probabilities that the answer starts and ends there."""

    tokens: list[Span]
    starts: Tensor  # (T,)
    ends: Tensor  # (T,)

    def likeliest(self) -> list[Reading]:
        length = len(self.tokens)
        is_span = torch.ones(length, length, dtype=torch.bool).triu().tril(MAX_ANSWER_TOKENS - 1)
        best = (self.starts[:, None] + self.ends).masked_fill(~is_span, -torch.inf).flatten().topk(READINGS)
        return [
            Reading(Span(self.tokens[index // length].start, self.tokens[index % length].end), probability)
            for index, probability in zip(best.indices.tolist(), best.values.exp().tolist(), strict=True)
        ]

    def probability(self, answer: Span) -> float:
        in_context = self.starts.isfinite().tolist()
        inside = [index for index, token in enumerate(self.tokens) if in_context[index] and token.overlaps(answer)]
        return float((self.starts[inside[0]] + self.ends[inside[-1]]).exp()) if inside else 0.0


class Reader:
    """A Hugging Face model that answers a question with a span of its context."""

    def __init__(self, name: str = DEFAULT_READER, device: torch.device | str = "cpu", *, bf16: bool = False) -> None:
        source = (name, "qa_model", _REVISIONS.get(name))
        model, loading = from_pretrained(AutoModelForQuestionAnswering, *source, output_loading_info=True)
        if loading["missing_keys"]:  # a randomly initialised head would give random answers
            raise SqgError(
                f"qa_model '{name}' was not trained to answer questions. Name one that was, such as {DEFAULT_READER}."
            )
        self._model = model.to(device, torch.bfloat16 if bf16 else None).eval()
        self._tokenizer = from_pretrained(AutoTokenizer, *source)

    def answer(self, questions: Sequence[str], contexts: Sequence[str]) -> list[Span]:
        """Each question's likeliest answer, as offsets into its context. What exceeds `MAX_TOKENS` is not read."""
        return [readings[0].span for readings in self.read(questions, contexts)]

    def read(self, questions: Sequence[str], contexts: Sequence[str]) -> list[list[Reading]]:
        """As `answer`, but each question's few likeliest answers, in that order."""
        return [edges.likeliest() for edges in self._edges(questions, contexts)]

    def probabilities(self, questions: Sequence[str], contexts: Sequence[str], answers: Sequence[Span]) -> list[float]:
        """For each question, the probability of exactly that answer in its context."""
        return [edges.probability(span) for edges, span in zip(self._edges(questions, contexts), answers, strict=True)]

    def _edges(self, questions: Sequence[str], contexts: Sequence[str]) -> list[_Edges]:
        pairs = list(zip(questions, contexts, strict=True))
        return map_by_length(self._read_batch, pairs, BATCH_SIZE, lambda pair: sum(map(len, pair)))

    @torch.inference_mode()
    def _read_batch(self, pairs: list[tuple[str, str]]) -> list[_Edges]:
        questions, contexts = map(list, zip(*pairs, strict=True))
        inputs = self._tokenizer(
            questions,
            contexts,
            truncation=True,
            max_length=MAX_TOKENS,
            padding=True,
            # A CPU compiles and keeps a bf16 kernel for each shape.
            pad_to_multiple_of=_BF16_LENGTH_STEP if self._model.dtype == torch.bfloat16 else None,
            return_offsets_mapping=True,
            return_tensors="pt",
        )
        offsets = inputs.pop("offset_mapping").tolist()
        in_context = torch.tensor([[part == 1 for part in inputs.sequence_ids(row)] for row in range(len(questions))])
        output = self._model(**inputs.to(self._model.device))
        starts, ends = (_log_probabilities(each.cpu(), in_context) for each in (output.start_logits, output.end_logits))
        return list(map(_Edges, ([Span(*token) for token in row] for row in offsets), starts, ends))


def _log_probabilities(logits: Tensor, in_context: Tensor) -> Tensor:
    """(B, T), for the context's tokens. The first token, which stands for "no answer", takes its share."""
    competes = in_context | (torch.arange(logits.size(1)) == 0)
    return logits.float().masked_fill(~competes, -torch.inf).log_softmax(1).masked_fill(~in_context, -torch.inf)


def answer_f1(found: str, intended: str) -> float:
    """CoQA's F1 over words, from 0 to 1. Case, ASCII punctuation and articles do not count."""
    ours, theirs = _words(found), _words(intended)
    if not ours or not theirs:
        return float(ours == theirs)
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def _words(answer: str) -> Counter[str]:
    return Counter(_ARTICLE.sub(" ", answer.lower().translate(_NO_PUNCTUATION)).split())

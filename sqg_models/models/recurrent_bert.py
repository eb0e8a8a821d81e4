"""BERT-HLSQG: Chan and Fan (2019), "A Recurrent BERT-based Model for Question Generation"."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import torch
import torch.nn.functional as F
from pydantic import PositiveInt
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoTokenizer

from sqg_data.errors import SqgError
from sqg_data.records import Passage
from sqg_models.decoding.beam_search import search
from sqg_models.decoding.teacher_forcing import Steps
from sqg_models.hub import from_pretrained
from sqg_models.inputs.batches import decoder_inputs_and_targets, pad, sorted_batches
from sqg_models.inputs.detokenize import Detokenizer
from sqg_models.inputs.vocabulary import SPECIAL_WORDS, Vocabulary
from sqg_models.inputs.words import Excerpt, excerpt, words_of
from sqg_models.layers.copying import likelihood_loss
from sqg_models.linguistics.similarity import MINI_LM
from sqg_models.models.bases.generator import Presets, QuestionGenerator, Settings

FIRST_PIECE = len(SPECIAL_WORDS)  # the search's own ids come before BERT's
_SETTING = "bert_model"
_SPLIT_CLITIC = re.compile(r" ' (?=(?:s|t|re|ve|ll|d|m)\b)")


class RecurrentBERTSettings(Settings):
    bert_model: str = MINI_LM
    """The model like BERT that is fine-tuned: a Hugging Face name or a folder."""
    max_source_words: PositiveInt = 60
    """A longer sentence is truncated around its answer."""


@dataclass(frozen=True, slots=True)
class Example:
    source: Excerpt
    context: list[int]  # [CLS], the sentence with [HL] on each side of the answer, and [SEP]
    target: list[int]
    questions: int = 1

    @property
    def length(self) -> int:
        return len(self.context)

    @property
    def target_tokens(self) -> int:
        return len(self.target) + 1


class Context(NamedTuple):
    pieces: Tensor  # (B, S)
    lengths: Tensor  # (B,)


class Batch(NamedTuple):
    context: Context
    targets: Tensor  # (B, T) the question and END
    steps: Steps


class RecurrentBERT(QuestionGenerator[RecurrentBERTSettings, Example, Batch]):
    settings_type = RecurrentBERTSettings
    presets: ClassVar[Presets] = {
        "default": {"epochs": 3, "batch_size": 16, "learning_rate": 3e-4, "select_by": "loss", "beam_size": 3},
        "squad": {"batch_size": 32, "micro_batch_size": 16},  # every pass is kept until the backward one
        "paper": {
            "bert_model": "google-bert/bert-base-uncased",
            "epochs": 5,
            "batch_size": 28,
            "learning_rate": 5e-5,
            "max_source_words": 120,
            "max_question_length": 42,
            "no_repeat_ngram": 0,
        },
    }
    large_matrices = True

    def __init__(self, settings: RecurrentBERTSettings, bert: Any, tokenizer: Any) -> None:
        super().__init__(settings)
        self.bert, self.tokenizer = bert, tokenizer
        self.highlight = len(tokenizer)  # [HL] is unknown to the tokenizer, so no text can hold it
        bert.resize_token_embeddings(self.highlight + 1, mean_resizing=False)
        embeddings = bert.get_input_embeddings().weight
        self.output = nn.Linear(bert.config.hidden_size, FIRST_PIECE + self.highlight)
        if embeddings.size(1) == bert.config.hidden_size:
            self.output.weight.data[FIRST_PIECE:] = embeddings.data[: self.highlight]

    @classmethod
    def create(cls, settings: RecurrentBERTSettings, passages: Sequence[Passage], parent: Self | None = None) -> Self:
        tokenizer = from_pretrained(AutoTokenizer, settings.bert_model, _SETTING)
        if None in (tokenizer.cls_token, tokenizer.sep_token, tokenizer.mask_token):
            raise SqgError(f"{_SETTING} '{settings.bert_model}' is not like BERT. Name one that is, such as {MINI_LM}.")
        if parent is not None and parent.settings.bert_model != settings.bert_model:
            raise SqgError(f"--init: that run has another {_SETTING}. Keep it.")
        model = cls(settings, from_pretrained(AutoModel, settings.bert_model, _SETTING), tokenizer)
        if parent is not None:
            model.load_state_dict(parent.state_dict())
        return model

    @classmethod
    def restore(cls, settings: RecurrentBERTSettings, folder: Path) -> Self:
        config, tokenizer = (from_pretrained(kind, str(folder), _SETTING) for kind in (AutoConfig, AutoTokenizer))
        return cls(settings, AutoModel.from_config(config, trust_remote_code=False), tokenizer)

    def save_assets(self, folder: Path) -> None:
        self.bert.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def examples(self, passages: Sequence[Passage]) -> list[Example]:
        return [
            self._example(excerpt(passage, [turn], self.settings.max_source_words), turn.question)
            for passage in passages
            for turn in passage.turns
        ]

    def collate(self, examples: Sequence[Example]) -> Batch:
        context = Context(pad([each.context for each in examples]), torch.tensor([each.length for each in examples]))
        _, targets = decoder_inputs_and_targets([example.target for example in examples])
        return Batch(context, targets, Steps.of(targets))

    def forward(self, batch: Batch, progress: float) -> dict[str, Tensor]:
        """Every target token is a pass of its own, since each word of the input attends to all the others."""
        steps = batch.steps
        logits = [
            self._predict(Context(*(part[rows] for part in batch.context)), batch.targets[rows, :written])
            for written, rows in enumerate(steps.split(steps.row))
        ]
        return {"likelihood": likelihood_loss(torch.cat(logits), steps.pack(batch.targets))}

    def step(self, previous: Tensor, context: Context, written: Tensor) -> tuple[Tensor, Tensor]:
        written = torch.cat([written, previous[:, None]], dim=1)  # (B, T), from START on
        return self._predict(context, written[:, 1:]).float().log_softmax(-1), written

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        examples = self.examples(passages)
        words: dict[int, list[str]] = {}
        for indices in sorted_batches(examples, self.settings.generation_batch_size):
            context = self.batch([examples[index] for index in indices]).context
            found = search(self.step, context, context.pieces[:, :0], torch.ones_like(context.lengths), self.settings)
            words |= {
                index: self._words(ids, examples[index].source) for index, (ids,) in zip(indices, found, strict=True)
            }
        in_order, no_words = (words[index] for index in range(len(examples))), Vocabulary([], [], [])
        return [
            list(map(Detokenizer(passage.passage, no_words).detokenize, [next(in_order) for _ in passage.turns]))
            for passage in passages
        ]

    def _predict(self, context: Context, question: Tensor) -> Tensor:
        """The logits (B, V) at the [MASK] that follows the context and the `question` so far (B, T)."""
        suffix = F.pad((question - FIRST_PIECE).clamp(min=0), (0, 1), value=self.tokenizer.mask_token_id)  # (B, T + 1)
        places = context.lengths[:, None] + torch.arange(suffix.size(1), device=suffix.device)
        pieces = F.pad(context.pieces, (0, suffix.size(1))).scatter(1, places, suffix)  # (B, S + T + 1)
        positions = torch.arange(pieces.size(1), device=pieces.device)
        inputs = {"input_ids": pieces, "attention_mask": positions <= places[:, -1:]}
        if getattr(self.bert.config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = (positions >= places[:, :1]).long()
        at_mask = self.bert(**inputs).last_hidden_state.take_along_dim(places[:, -1:, None], dim=1)[:, 0]
        logits: Tensor = self.output(at_mask)
        return logits

    def _example(self, source: Excerpt, question: str) -> Example:
        forms, (answer,), longest = source.forms, source.answers, self.settings.max_question_length
        parts = (forms[: answer.start], forms[answer.start : answer.stop], forms[answer.stop :])
        before, inside, after = (self._pieces(" ".join(part)) for part in parts)
        third = (self.bert.config.max_position_embeddings - longest) // 3 - 4  # long words have many pieces
        marked = [*before[-third:], self.highlight, *inside[:third], self.highlight, *after[:third]]
        target = [FIRST_PIECE + piece for piece in self._pieces(question.rstrip("?.! "))[:longest]]
        return Example(source, [self.tokenizer.cls_token_id, *marked, self.tokenizer.sep_token_id], target)

    def _pieces(self, text: str) -> list[int]:
        pieces: list[int] = self.tokenizer(text, add_special_tokens=False, split_special_tokens=True).input_ids
        return pieces

    def _words(self, ids: Sequence[int], source: Excerpt) -> list[str]:
        """BERT drops accents and splits at every hyphen and point, so the sentence's words get their spelling back."""
        text = self.tokenizer.decode([each - FIRST_PIECE for each in ids], skip_special_tokens=True)
        text = _SPLIT_CLITIC.sub("'", text)
        for word in sorted(set(source.words), key=lambda word: (-len(word), word)):
            as_decoded = self.tokenizer.decode(self._pieces(word), skip_special_tokens=True)
            if as_decoded and as_decoded != word:
                text = word.join(re.split(rf"(?<!\w){re.escape(as_decoded)}(?!\w)", text))
        return words_of(text)

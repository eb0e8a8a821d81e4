"""Any Hugging Face sequence-to-sequence model, fine-tuned to ask about a marked answer in a window of its passage."""

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import torch
from pydantic import BaseModel, Field, PositiveInt
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoConfig, AutoModelForSeq2SeqLM, AutoTokenizer, GenerationConfig
from transformers.activations import NewGELUActivation

from sqg_data.errors import SqgError
from sqg_data.io.atomic import write_text
from sqg_data.io.json_files import read_json
from sqg_data.records import Passage
from sqg_models.hub import from_pretrained
from sqg_models.inputs.batches import sorted_batches
from sqg_models.models.bases.generator import Presets, QuestionGenerator, Settings
from sqg_models.models.pretrained.prompts import PromptSettings, prompts, tidy_question

IGNORE_INDEX = -100  # the label that transformers leaves out of the loss


class PretrainedSettings(Settings, PromptSettings):
    backbone: str = "google/flan-t5-base"
    """A Hugging Face sequence-to-sequence model, by name or folder."""
    max_prompt_tokens: PositiveInt = 256
    """Longer prompts are truncated to this many tokens."""
    dropout: float = Field(default=0.0, ge=0, lt=1)
    """Dropout rate, in place of each of the backbone's own."""
    freeze_embeddings: bool = True
    """Do not train the input and output embeddings, which saves time and memory."""
    draft_share: float = Field(default=0.0, ge=0, lt=1)
    """Share of training prompts that hold the neighbouring questions, which teaches the model to revise."""
    revise: bool = True
    """If trained with draft_share, rewrite every question in a second pass that reads its neighbours' drafts."""
    use_export: bool = True
    """Generate with the int8 model of `sqg export`, if the run has one."""

    generation_only: ClassVar[tuple[str, ...]] = ("revise", "use_export")


class StoredBackbone(BaseModel):
    """A run's backbone.json: what the backbone's own config.json does not reliably say."""

    tied_embeddings: bool


@dataclass(frozen=True, slots=True)
class PromptExample:
    prompt: list[int]
    target: list[int]
    questions: int = 1

    @property
    def length(self) -> int:
        return len(self.prompt)

    @property
    def target_tokens(self) -> int:
        return len(self.target)


class PromptBatch(NamedTuple):
    prompts: Tensor  # (B, S)
    mask: Tensor  # (B, S)
    targets: Tensor  # (B, T)


Decode = Callable[[list[PromptExample]], list[list[int]]]
"""Generates the token ids of a batch's questions."""


def ask_by_prompts(
    passages: Sequence[Passage], tokenizer: Any, settings: PretrainedSettings, decode: Decode
) -> list[list[str]]:
    """Each passage's questions, after one parallel pass or two."""
    drafts: list[list[str]] = [[] for _ in passages]
    for _ in range(2 if settings.draft_share and settings.revise else 1):
        texts = [text for each, own in zip(passages, drafts, strict=True) for text in prompts(each, settings, own)]
        questions = iter(_decode_all(texts, tokenizer, settings, decode))
        drafts = [[next(questions) for _ in passage.turns] for passage in passages]
    return drafts


def _decode_all(texts: list[str], tokenizer: Any, settings: PretrainedSettings, decode: Decode) -> list[str]:
    examples = tokenize(texts, [""] * len(texts), tokenizer, settings)
    generated: dict[int, list[int]] = {}
    for indices in sorted_batches(examples, settings.generation_batch_size):
        generated.update(zip(indices, decode([examples[index] for index in indices]), strict=True))
    return [tidy_question(tokenizer.decode(generated[index], skip_special_tokens=True)) for index in range(len(texts))]


def tokenize(
    texts: list[str], questions: list[str], tokenizer: Any, settings: PretrainedSettings
) -> list[PromptExample]:
    if not texts:
        return []
    inputs = tokenizer(texts, truncation=True, max_length=settings.max_prompt_tokens).input_ids
    targets = tokenizer(text_target=questions, truncation=True, max_length=settings.max_question_length).input_ids
    return list(map(PromptExample, inputs, targets))


class Pretrained(QuestionGenerator[PretrainedSettings, PromptExample, PromptBatch]):
    settings_type = PretrainedSettings
    presets: ClassVar[Presets] = {
        "default": {
            "mark_previous": True,
            "epochs": 1,
            "batch_size": 16,
            "learning_rate": 3e-4,
            "max_gradient_norm": 1.0,
            "select_by": "loss",  # generating enough questions to tell checkpoints apart would take minutes
            "validation_questions": 100,
            "checkpoint_minutes": 15.0,
            "length_penalty": 1.5,
            "no_repeat_ngram": 3,
        },
        "small": {
            "backbone": "google/flan-t5-small",
            "learning_rate": 4e-4,
            "select_by": "bleu_3+rouge_l",
            "validation_questions": 400,
            "checkpoint_minutes": 5.0,
        },
        "gpu": {
            "backbone": "google/flan-t5-large",
            "window_words": 200,
            "previous_answers": 3,
            "max_prompt_tokens": 512,
            "batch_size": 32,
            "learning_rate": 1e-4,
            "dropout": 0.1,
            "validation_questions": 2000,
            "select_by": "bleu_3+rouge_l",
            "epochs": 3,
        },
    }
    large_matrices = True
    BACKBONE_FILE = "backbone.json"

    def __init__(self, settings: PretrainedSettings, backbone: Any, tokenizer: Any) -> None:
        super().__init__(settings)
        self.backbone, self.tokenizer = backbone, tokenizer
        for embeddings in (backbone.get_input_embeddings(), backbone.get_output_embeddings()):
            embeddings.requires_grad_(not settings.freeze_embeddings)
        _fuse_activations(backbone)

    @classmethod
    def create(cls, settings: PretrainedSettings, passages: Sequence[Passage], parent: Self | None = None) -> Self:
        if parent is None:
            backbone = from_pretrained(AutoModelForSeq2SeqLM, settings.backbone, "backbone", dtype=torch.float32)
            return cls(settings, backbone, from_pretrained(AutoTokenizer, settings.backbone, "backbone"))
        if settings.backbone != parent.settings.backbone:
            raise SqgError(f"--init: that run's backbone is {parent.settings.backbone}. Leave out the setting.")
        return cls(settings, parent.backbone, parent.tokenizer)

    @classmethod
    def restore(cls, settings: PretrainedSettings, folder: Path) -> Self:
        stored = read_json(folder / cls.BACKBONE_FILE, StoredBackbone)
        config = from_pretrained(AutoConfig, str(folder), "backbone")
        rates = [key for key, value in config.to_dict().items() if "dropout" in key and isinstance(value, float)]
        config.update(dict.fromkeys(rates, settings.dropout))
        backbone = AutoModelForSeq2SeqLM.from_config(config, dtype=torch.float32, trust_remote_code=False)
        if not stored.tied_embeddings:
            output = backbone.get_output_embeddings()
            output.weight = nn.Parameter(torch.empty_like(output.weight))
        return cls(settings, backbone, from_pretrained(AutoTokenizer, str(folder), "backbone"))

    def save_assets(self, folder: Path) -> None:
        self.backbone.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
        tied = self.backbone.get_output_embeddings().weight is self.backbone.get_input_embeddings().weight
        write_text(folder / self.BACKBONE_FILE, StoredBackbone(tied_embeddings=tied).model_dump_json())

    def examples(self, passages: Sequence[Passage]) -> list[PromptExample]:
        settings, texts, questions = self.settings, [], []
        for passage in passages:
            # The reference questions stand in for drafts, which the untrained model could not write.
            references = [tidy_question(turn.question) for turn in passage.turns]
            plain = prompts(passage, settings)
            drafted = prompts(passage, settings, references) if settings.draft_share else plain
            draw = random.Random(f"{settings.seed}:{passage.id}")
            for without, with_drafts in zip(plain, drafted, strict=True):
                texts.append(with_drafts if draw.random() < settings.draft_share else without)
            questions += references
        return tokenize(texts, questions, self.tokenizer, settings)

    def collate(self, examples: Sequence[PromptExample]) -> PromptBatch:
        inputs = _pad([example.prompt for example in examples], IGNORE_INDEX)
        mask = inputs != IGNORE_INDEX
        targets = _pad([example.target for example in examples], IGNORE_INDEX)
        return PromptBatch(inputs.masked_fill(~mask, self.tokenizer.pad_token_id), mask, targets)

    def forward(self, batch: PromptBatch, progress: float) -> dict[str, Tensor]:
        output = self.backbone(batch.prompts, attention_mask=batch.mask, labels=batch.targets, use_cache=False)
        return {"likelihood": output.loss * (batch.targets != IGNORE_INDEX).sum()}

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        return ask_by_prompts(passages, self.tokenizer, self.settings, self._decode)

    def generation_config(self) -> GenerationConfig:
        """The run's decoding settings, in place of those that the backbone shipped with."""
        settings, config = self.settings, self.backbone.config
        return GenerationConfig(
            num_beams=settings.beam_size,
            length_penalty=settings.length_penalty if settings.beam_size > 1 else None,
            no_repeat_ngram_size=settings.no_repeat_ngram,
            min_new_tokens=1,
            max_new_tokens=settings.max_question_length,
            decoder_start_token_id=config.decoder_start_token_id,
            eos_token_id=config.eos_token_id,
            pad_token_id=config.pad_token_id,
        )

    def _decode(self, examples: list[PromptExample]) -> list[list[int]]:
        batch = self.batch(examples)
        self.backbone.generation_config = self.generation_config()
        generated: list[list[int]] = self.backbone.generate(batch.prompts, attention_mask=batch.mask).tolist()
        return generated


def _pad(rows: Sequence[list[int]], value: int) -> Tensor:
    return pad_sequence([torch.tensor(row) for row in rows], batch_first=True, padding_value=value)


def _fuse_activations(backbone: nn.Module) -> None:
    """Replace transformers' eight-operation GELU with torch's equivalent single kernel."""
    for module in list(backbone.modules()):
        for name, child in list(module.named_children()):
            if isinstance(child, NewGELUActivation):
                setattr(module, name, nn.GELU(approximate="tanh"))

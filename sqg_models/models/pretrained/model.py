"""A Hugging Face model, fine-tuned to ask about a marked answer in a window of its passage."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Self

import torch
from pydantic import BaseModel
from torch import Tensor, nn
from transformers import AutoConfig, AutoTokenizer, GenerationConfig
from transformers.activations import NewGELUActivation

from sqg_data.errors import SqgError
from sqg_data.io.atomic import write_text
from sqg_data.io.json_files import read_json
from sqg_data.records import Passage
from sqg_models.backbones.adapters import add_adapter, merge_adapter
from sqg_models.backbones.architectures import auto_class, check_architecture
from sqg_models.backbones.layouts import Layout, layout_of, pad
from sqg_models.backbones.loading import Backbone, BackboneOrigin, fingerprint, load_backbone
from sqg_models.hub import from_pretrained
from sqg_models.inputs.batches import sorted_batches
from sqg_models.models.bases.generator import QuestionGenerator
from sqg_models.models.pretrained.passes import Beam, Proposals, ask_by_prompts, propose_by_prompts, tokenize_prompts
from sqg_models.models.pretrained.prompts import prompts, tidy_question
from sqg_models.models.pretrained.settings import PRESETS, PretrainedSettings


class StoredBackbone(BaseModel):
    """A run's backbone.json: what the backbone's own config.json does not reliably say."""

    tied_embeddings: bool
    origin: BackboneOrigin | None = None
    """Where an adapter's backbone is, since its run holds no copy."""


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


class Pretrained(QuestionGenerator[PretrainedSettings, PromptExample, PromptBatch]):
    settings_type = PretrainedSettings
    presets = PRESETS
    large_matrices = True
    BACKBONE_FILE = "backbone.json"

    def __init__(self, settings: PretrainedSettings, backbone: Backbone, origin: BackboneOrigin | None = None) -> None:
        """With an `origin`, the backbone has an adapter, and is otherwise as it was loaded from there."""
        super().__init__(settings)
        self.backbone, self.tokenizer, self.origin = backbone.model, backbone.tokenizer, origin
        if origin is None:
            for embeddings in (self.backbone.get_input_embeddings(), self.backbone.get_output_embeddings()):
                embeddings.requires_grad_(not settings.freeze_embeddings)
        _fuse_activations(self.backbone)

    @classmethod
    def create(cls, settings: PretrainedSettings, passages: Sequence[Passage], parent: Self | None = None) -> Self:
        if parent is not None:
            return cls._continuing(settings, parent)
        name, revision = settings.backbone, settings.backbone_revision
        check_architecture(from_pretrained(AutoConfig, name, "backbone", revision), name)
        backbone = load_backbone(name, revision)
        if settings.adapter_rank is None:
            return cls(settings, backbone)
        origin = BackboneOrigin.of(backbone, name, revision)
        add_adapter(backbone.model, settings.adapter_rank)
        return cls(settings, backbone, origin)

    @classmethod
    def _continuing(cls, settings: PretrainedSettings, parent: Self) -> Self:
        """A whole model can start from an adapter, but an adapter only from one of its rank."""
        for key in ("backbone", "backbone_revision", *(["adapter_rank"] if settings.adapter_rank else [])):
            if getattr(settings, key) != getattr(parent.settings, key):
                raise SqgError(f"--init: that run's {key} is {getattr(parent.settings, key)}. Leave out the setting.")
        if settings.adapter_rank is None:
            return cls(settings, parent.merged())
        return cls(settings, Backbone(parent.backbone, parent.tokenizer), parent.origin)

    @classmethod
    def restore(cls, settings: PretrainedSettings, folder: Path) -> Self:
        stored = read_json(folder / cls.BACKBONE_FILE, StoredBackbone)
        if stored.origin and settings.adapter_rank:
            return cls._restore_adapter(settings, stored.origin, settings.adapter_rank)
        config = from_pretrained(AutoConfig, str(folder), "backbone")
        config.update(_dropout_rates(config, settings.dropout))
        model = auto_class(config).from_config(config, dtype=torch.float32, trust_remote_code=False)
        if not stored.tied_embeddings:
            output = model.get_output_embeddings()
            output.weight = nn.Parameter(torch.empty_like(output.weight))
        return cls(settings, Backbone(model, from_pretrained(AutoTokenizer, str(folder), "backbone")))

    @classmethod
    def _restore_adapter(cls, settings: PretrainedSettings, origin: BackboneOrigin, rank: int) -> Self:
        name, revision = (settings.backbone_copy, None) if settings.backbone_copy else (origin.name, origin.revision)
        changes: dict[str, object] = {
            **_dropout_rates(from_pretrained(AutoConfig, name, "backbone_copy", revision), settings.dropout),
            # In bf16 on a CPU, the fused kernel's backward pass takes four times as long.
            "_attn_implementation": None if torch.cuda.is_available() else "eager",
        }
        backbone = load_backbone(name, revision, setting="backbone_copy", **changes)
        if fingerprint(backbone) != origin.fingerprint:
            raise SqgError(
                f"{name} is not the {settings.backbone} that this adapter was trained on: its weights differ. "
                "Name a true copy: --set backbone_copy=FOLDER"
            )
        add_adapter(backbone.model, rank)
        return cls(settings, backbone, origin)

    @classmethod
    def model_type(cls, folder: Path) -> str:
        """The architecture of the backbone whose assets are in `folder`, such as "t5", without loading it."""
        origin = read_json(folder / cls.BACKBONE_FILE, StoredBackbone).origin
        return origin.model_type if origin else str(from_pretrained(AutoConfig, str(folder), "backbone").model_type)

    @property
    def layout(self) -> Layout:
        return layout_of(Backbone(self.backbone, self.tokenizer))

    def save_assets(self, folder: Path) -> None:
        if self.origin is None:
            self.backbone.config.save_pretrained(folder)
            self.tokenizer.save_pretrained(folder)
        tied = self.backbone.get_output_embeddings().weight is self.backbone.get_input_embeddings().weight
        stored = StoredBackbone(tied_embeddings=tied, origin=self.origin)
        write_text(folder / self.BACKBONE_FILE, stored.model_dump_json(exclude_defaults=True))

    def stored_parameters(self) -> dict[str, Tensor]:
        parameters = super().stored_parameters().items()
        return {name: weights for name, weights in parameters if weights.requires_grad or self.origin is None}

    def examples(self, passages: Sequence[Passage]) -> list[PromptExample]:
        texts, questions = [], []
        for passage in passages:
            references = [tidy_question(turn.question) for turn in passage.turns]
            texts += self._training_prompts(passage, references)
            questions += references
        if not texts:
            return []
        targets = self.layout.target_ids(questions, self.settings.max_question_length)
        return list(map(PromptExample, tokenize_prompts(texts, self.tokenizer, self.settings), targets))

    def _training_prompts(self, passage: Passage, references: Sequence[str]) -> list[str]:
        settings, draw = self.settings, random.Random(f"{self.settings.seed}:{passage.id}")
        plain = prompts(passage, settings)
        # The reference questions stand in for drafts, which the untrained model could not write.
        drafted = prompts(passage, settings, references) if settings.draft_share else plain
        return [
            one if draw.random() < settings.draft_share else other for one, other in zip(drafted, plain, strict=True)
        ]

    def collate(self, examples: Sequence[PromptExample]) -> PromptBatch:
        inputs, mask = self.layout.pad_prompts([example.prompt for example in examples])
        return PromptBatch(inputs, mask, pad([example.target for example in examples]))

    def forward(self, batch: PromptBatch, progress: float) -> dict[str, Tensor]:
        return {"likelihood": self.layout.loss(*batch)}

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        return ask_by_prompts(passages, self.tokenizer, self.settings, self._decode)

    def propose(self, turns: Sequence[tuple[Passage, int]], count: int, *, alone: bool = False) -> list[Proposals]:
        return propose_by_prompts(turns, count, alone, self.tokenizer, self.settings, self._search)

    def generation_config(self, count: int = 1) -> GenerationConfig:
        """The run's decoding settings, in place of those that the backbone shipped with, for `count` questions each."""
        settings = self.settings
        beams = max(settings.beam_size, count)
        return GenerationConfig(
            num_beams=beams,
            num_return_sequences=count if count > 1 else None,
            length_penalty=settings.length_penalty if beams > 1 else None,
            early_stopping=settings.early_stopping if beams > 1 else None,
            no_repeat_ngram_size=settings.no_repeat_ngram,
            min_new_tokens=1,
            max_new_tokens=settings.max_question_length,
            **self.layout.special_tokens(),
        )

    def merged(self) -> Backbone:
        """The backbone as a plain transformers model. Any adapter is folded into it, and can train no further."""
        merge_adapter(self.backbone)
        return Backbone(self.backbone, self.tokenizer)

    def _decode(self, prompts: list[list[int]], banned: list[list[int]]) -> list[list[int]]:
        generated: dict[int, list[int]] = {}
        for indices, outputs in self._generate(prompts, banned, 1):
            generated.update(zip(indices, outputs.tolist(), strict=True))
        return [generated[index] for index in range(len(prompts))]

    def _search(self, prompts: list[list[int]], banned: list[list[int]], count: int) -> list[Beam]:
        beams: dict[int, Beam] = {}
        for indices, found in self._generate(prompts, banned, count, return_dict_in_generate=True, output_scores=True):
            scored = zip(found.sequences.tolist(), found.sequences_scores.tolist(), strict=True)
            beams.update((index, list(islice(scored, count))) for index in indices)
        return [beams[index] for index in range(len(prompts))]

    def _generate(
        self, prompts: list[list[int]], banned: list[list[int]], count: int, **options: object
    ) -> Iterator[tuple[Sequence[int], Any]]:
        """The indices of each batch's prompts, and what transformers generates from them."""
        self.backbone.generation_config = self.generation_config(count)
        examples = [PromptExample(prompt, []) for prompt in prompts]
        for indices in sorted_batches(examples, max(self.settings.generation_batch_size // count, 1)):
            batch = self.batch([examples[index] for index in indices])
            yield indices, self.layout.generate(batch.prompts, batch.mask, bad_words_ids=banned or None, **options)


def _dropout_rates(config: Any, rate: float) -> dict[str, float]:
    rates = (key for key, value in config.to_dict().items() if isinstance(value, float))
    return {key: rate for key in rates if "dropout" in key or key.endswith("pdrop")}


def _fuse_activations(backbone: nn.Module) -> None:
    """Replace transformers' eight-operation GELU with torch's equivalent single kernel."""
    for module in list(backbone.modules()):
        for name, child in list(module.named_children()):
            if isinstance(child, NewGELUActivation):
                setattr(module, name, nn.GELU(approximate="tanh"))

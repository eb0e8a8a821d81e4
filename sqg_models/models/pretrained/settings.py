"""Settings and presets of the `pretrained` model."""

from typing import ClassVar, Literal

from pydantic import Field, PositiveInt

from sqg_models.models.bases.generator import Presets, Settings
from sqg_models.models.pretrained.prompts import PromptSettings


class PretrainedSettings(Settings, PromptSettings):
    backbone: str = "google/flan-t5-base"
    """A Hugging Face model, by name or folder: an encoder-decoder such as T5, or a decoder such as SmolLM2."""
    backbone_revision: str | None = None
    """Its commit, branch or tag on Hugging Face. An adapter keeps to the commit that it was trained on."""
    backbone_copy: str | None = None
    """A folder with an adapter's backbone, for when that has moved or Hugging Face cannot be reached."""
    adapter_rank: int | None = Field(default=None, ge=1, le=1024)
    """Train a LoRA adapter of this rank and leave the backbone as it is, so that the run takes megabytes."""
    max_prompt_tokens: PositiveInt = 256
    """Longer prompts are truncated to this many tokens."""
    dropout: float = Field(default=0.0, ge=0, lt=1)
    """Dropout rate, in place of each of the backbone's own."""
    freeze_embeddings: bool = True
    """Do not train the input and output embeddings, which saves time and memory. An adapter never trains them."""
    draft_share: float = Field(default=0.0, ge=0, lt=1)
    """Share of training prompts that hold the neighbouring questions, which teaches the model to revise."""
    revise: bool = True
    """If trained with draft_share, rewrite every question in a second pass that reads its neighbours' drafts."""
    ground_pronouns: Literal["opening", "all"] | None = None
    """Ask again, without pronouns, where one has nothing to refer to: in a passage's first question, or in any."""
    early_stopping: bool = False
    """End the beam search once beam_size questions are finished, as CTranslate2 always does."""
    use_export: bool = True
    """On a CPU, generate through CTranslate2 if it is installed; false uses transformers."""
    int8: bool = False
    """Quantise for CTranslate2 even without `sqg export`: faster, but some questions change."""

    generation_only: ClassVar[tuple[str, ...]] = (
        "backbone_copy",
        "standalone",
        "revise",
        "ground_pronouns",
        "early_stopping",
        "use_export",
        "int8",
    )


PRESETS: Presets = {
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
        "early_stopping": True,
        "no_repeat_ngram": 3,
    },
    "small": {
        "backbone": "google/flan-t5-small",
        "learning_rate": 4e-4,
        "select_by": "bleu_3+rouge_l",
        "validation_questions": 400,
        "checkpoint_minutes": 5.0,
    },
    "adapter": {"adapter_rank": 8, "learning_rate": 2e-3, "checkpoint_minutes": 2.0},
    "decoder": {
        "backbone": "HuggingFaceTB/SmolLM2-135M-Instruct",
        "adapter_rank": 8,
        "learning_rate": 1e-3,
        "checkpoint_minutes": 2.0,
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

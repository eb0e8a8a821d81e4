"""The interface of every model. The trainer and `generate` use only this, and know no model by name."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar

import torch
from torch import Tensor, nn

from sqg_data.errors import SqgError
from sqg_data.records import Passage
from sqg_models.hardware import to_device
from sqg_models.inputs.batches import Example
from sqg_models.settings.decoding import DecodingSettings
from sqg_models.settings.hardware import HardwareSettings
from sqg_models.settings.training import NEW_RUN_DEFAULTS, TrainingSettings


class Settings(TrainingSettings, DecodingSettings, HardwareSettings):
    """The settings that every model has. Each model adds its own."""

    generation_only: ClassVar[tuple[str, ...]] = ()
    """The model's own settings that can change after training, as the decoding settings can."""
    derived: ClassVar[tuple[str, ...]] = ()
    """Settings that `create` may overwrite. Resuming does not compare them with the command line's."""

    @classmethod
    def changeable_after_training(cls) -> tuple[str, ...]:
        return (*DecodingSettings.model_fields, *HardwareSettings.model_fields, *cls.generation_only)

    @property
    def reads_references(self) -> bool:
        """Whether generation reads the reference questions of earlier turns (gold history), which scores disclose."""
        return False

    def for_validation(self) -> Self:
        """These settings, made cheap enough to generate with after every epoch."""
        return self.model_copy(update={"beam_size": 1})


S = TypeVar("S", bound=Settings)
E = TypeVar("E", bound=Example)
B = TypeVar("B")
Presets = Mapping[str, Mapping[str, object]]


class SourceSettings(Protocol):
    """The settings that generating reads."""

    @property
    def generation_batch_size(self) -> int: ...

    @property
    def reads_references(self) -> bool: ...


class QuestionSource(Protocol):
    """What generating needs: a model, a faster export of one, or a chat server."""

    @property
    def settings(self) -> SourceSettings: ...

    def ask(self, passages: Sequence[Passage]) -> list[list[str]]: ...


class QuestionGenerator(nn.Module, ABC, Generic[S, E, B]):
    """A model with settings S, which turns passages into examples E and learns from batches B.

    Subclass this for a model of any shape, and write `examples`, `collate`, `forward` and `ask`. If it needs more than
    its settings to be built, such as a vocabulary, also write `create`, `save_assets` and `restore`.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    presets: ClassVar[Presets] = {"default": {}}
    """Settings by name. "default" suits a small corpus on a CPU, and the others list how they differ from it."""
    large_matrices: ClassVar[bool] = False
    """Whether matrix products dominate its time, so that bf16 speeds it up."""

    def __init__(self, settings: S) -> None:
        super().__init__()
        self.settings = settings

    @classmethod
    def preset(cls, name: str) -> Mapping[str, object]:
        if name not in cls.presets:
            raise SqgError(f"This model has no preset '{name}'. Choose from {', '.join(cls.presets)}.")
        return cls.presets[name]

    @classmethod
    def describe_settings(cls) -> dict[str, dict[str, Any]]:
        """For each setting: its default, its description, and its value in the presets that change it."""
        others = {name: preset for name, preset in cls.presets.items() if name != "default"}
        return {
            key: {
                "default": cls.presets["default"].get(key, NEW_RUN_DEFAULTS.get(key, field.default)),
                "description": field.description,
                "presets": {name: preset[key] for name, preset in others.items() if key in preset},
            }
            for key, field in cls.settings_type.model_fields.items()
        }

    @classmethod
    def create(cls, settings: S, passages: Sequence[Passage], parent: Self | None = None) -> Self:
        """A model ready to train on `passages`: new, or starting from what `parent` has learned."""
        model = cls(settings)
        if parent is not None:
            try:
                model.load_state_dict(parent.state_dict())
            except RuntimeError as error:
                raise SqgError("--init: these settings change the weights. Keep the sizes of that run.") from error
        return model

    @classmethod
    def restore(cls, settings: S, folder: Path) -> Self:
        """The model whose `save_assets` wrote `folder`, ready for its weights to be loaded."""
        return cls(settings)

    def save_assets(self, folder: Path) -> None:
        """Write what the model needs besides settings and weights, such as its vocabulary."""

    def stored_parameters(self) -> dict[str, Tensor]:
        """The weights and persistent buffers that a checkpoint holds. `restore` provides any others."""
        persistent = self.state_dict().keys()
        return dict(self.named_parameters()) | {name: each for name, each in self.named_buffers() if name in persistent}

    @abstractmethod
    def examples(self, passages: Sequence[Passage]) -> list[E]:
        """What is learned from: each has a `length` to sort by, and counts its `questions` and `target_tokens`."""

    @abstractmethod
    def collate(self, examples: Sequence[E]) -> B:
        """Tensors on the CPU, in nested tuples."""

    @abstractmethod
    def forward(self, batch: B, progress: float) -> dict[str, Tensor]:
        """Named losses, each weighted and summed over the batch. The trainer adds them up.

        One is "likelihood", which validation reports. `progress` runs from 0 to 1 over the training,
        for losses that are annealed or come in a later stage.
        """

    @abstractmethod
    def ask(self, passages: Sequence[Passage]) -> list[list[str]]:
        """For each passage, one question for each turn, in order. The turns' own questions are blank."""

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def batch(self, examples: Sequence[E]) -> B:
        return to_device(self.collate(examples), self.device)


AnyGenerator = QuestionGenerator[Any, Any, Any]

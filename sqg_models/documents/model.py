"""The model that a job or the server asks with, before it is loaded."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from sqg_models.asking.asker import Asker
from sqg_models.chat.settings import chat_model_name
from sqg_models.runs.run import Checkpoint, Run


@dataclass(frozen=True)
class Model:
    """The arguments of an `Asker`, which is slow to load."""

    run: str | Path
    check: bool
    checkpoint: Checkpoint
    settings: Mapping[str, object]

    def load(self) -> Asker:
        return Asker(self.run, check=self.check, checkpoint=self.checkpoint, settings=self.settings)

    @property
    def name(self) -> str:
        return str(self.run) if chat_model_name(self.run) else Path(self.run).resolve().name

    @property
    def is_standalone(self) -> bool:
        """Once it has loaded, which checks the settings. From `--set`, they are still text."""
        return TypeAdapter(bool).validate_python(self.settings.get("standalone", False))

    def identity(self) -> object:
        """Whatever decides the questions. A run may have been trained further since a job stopped."""
        weights = None if chat_model_name(self.run) else Run(self.run).weights_sha256(self.checkpoint)
        return [str(self.run), weights, self.check, dict(self.settings)]

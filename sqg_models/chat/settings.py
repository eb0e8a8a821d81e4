"""Telling `api:MODEL` from a run, and its settings."""

from pathlib import Path

from pydantic import NonNegativeInt, PositiveInt

from sqg_data.chat.client import API_PREFIX, ChatOptions
from sqg_models.settings.base import BaseSettings


class ChatSettings(BaseSettings, ChatOptions):
    url: str | None = None
    """The server's address. There is no default."""
    standalone: bool = False
    """Ask questions that stand alone, in place of a conversation."""
    previous_turns: NonNegativeInt = 5
    """Earlier turns of the conversation that a prompt holds, with the model's own questions."""
    window_characters: PositiveInt = 2400
    """Of a longer passage, a prompt holds this much around the answer."""
    generation_batch_size: PositiveInt = 64
    """Questions taken up together."""

    @property
    def reads_references(self) -> bool:
        return False


def chat_model_name(run: str | Path) -> str | None:
    """The MODEL of `api:MODEL`, unless there is a folder of that name."""
    name = run.as_posix() if isinstance(run, Path) else run
    return name.removeprefix(API_PREFIX) if name.startswith(API_PREFIX) and not Path(run).is_dir() else None

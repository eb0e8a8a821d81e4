"""How answers are picked and questions are vetted, and what the builtins do by default."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import Field

from sqg_data.errors import SqgError
from sqg_models.asking.picking import CHARACTERS_PER_ANSWER
from sqg_models.chat.settings import chat_model_name
from sqg_models.linguistics.answer_check import CheckSettings
from sqg_models.linguistics.qa_reader import CAUTIOUS_READER
from sqg_models.runs.builtins import builtin_folder
from sqg_models.settings.base import resolve


class AskSettings(CheckSettings):
    picker: Literal["patterns", "learned"] = "patterns"
    """What picks the answers: patterns of word classes, or the shipped network."""
    picker_encoder: str | None = None
    """A folder with a copy of the learned picker's encoder, for when Hugging Face cannot be reached."""
    characters_per_answer: int = Field(default=CHARACTERS_PER_ANSWER, ge=20)
    """Without a count, one answer is picked for so much text."""
    rounds: int = Field(default=10, ge=1, le=100)
    """How often answers are picked: once, and then in place of those that were dropped."""
    candidates: int = Field(default=1, ge=1, le=16)
    """Questions proposed for each answer, of which the first to pass is kept. Over 1 needs a `pretrained` run."""
    min_confidence: float = Field(default=0.0, ge=0, le=1)
    """With several candidates, the lowest geometric mean of the probabilities of a question's tokens."""
    screen: bool = False
    """Spell names as the text does, and reject questions by rule: repeats, giveaways, dangling pronouns and more."""
    new_word_share: float = Field(default=0.5, ge=0, le=1)
    """The share of a question's topic words that the screen allows to be missing from the text near the answer."""
    check_picks: bool = False
    """Check the questions about picked answers, even without --check."""
    qa_min_confidence: float = Field(default=0.0, ge=0, le=1)
    """The minimum probability that the QA model gives to all the answers with that F1 together."""
    qa_precision: Literal["fp32", "auto"] = "fp32"
    """With auto, the QA model runs in bf16 where the device has it: twice as fast, but a close verdict may change."""


_CAREFUL = {
    "picker": "learned",
    "characters_per_answer": 230,
    "rounds": 3,
    "screen": True,
    "check_picks": True,
    "qa_model": CAUTIOUS_READER,
    "qa_reach": 200,
    "qa_min_f1": 0.5,
    "qa_min_confidence": 0.9,
    "qa_precision": "auto",
}


def defaults_for(run: str | Path) -> Mapping[str, object]:
    """A run's folder keeps to the class's own defaults, which are the first release's behaviour."""
    if builtin_folder(Path(run)):
        # A small model's own words are mostly mistakes.
        return _CAREFUL | {"candidates": 4, "min_confidence": 0.61, "new_word_share": 0.2}
    return _CAREFUL if chat_model_name(run) is not None else {}


def split_settings(run: str | Path, given: Mapping[str, object], check: bool) -> tuple[AskSettings, dict[str, object]]:
    """The settings of asking, over the defaults for `run`; and the rest of `given`, which are its model's."""
    own = {key: value for key, value in given.items() if key in AskSettings.model_fields}
    settings = resolve(AskSettings, {**defaults_for(run), **own})
    if not (check or settings.check_picks) and (idle := [key for key in own if key.startswith("qa_")]):
        raise SqgError(f"'{idle[0]}' is a setting of the check, which is off. Add --check.")
    return settings, {key: value for key, value in given.items() if key not in own}

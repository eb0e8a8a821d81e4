"""How answers are picked and questions are vetted, and what the builtins do by default."""

from collections.abc import Mapping
from pathlib import Path

from sqg_data.errors import SqgError
from sqg_models.linguistics.answer_check import CheckSettings
from sqg_models.runs.builtins import builtin_folder
from sqg_models.settings.base import resolve


class AskSettings(CheckSettings):
    check_picks: bool = False
    """Check the questions about picked answers, even without --check."""


CAREFUL: Mapping[str, object] = {"check_picks": True}
"""The defaults of a builtin and of a chat server's model. A run's folder has the class's own."""


def split_settings(run: str | Path, given: Mapping[str, object], check: bool) -> tuple[AskSettings, dict[str, object]]:
    """The settings of asking, over the defaults for `run`; and the rest of `given`, which are its model's."""
    own = {key: value for key, value in given.items() if key in AskSettings.model_fields}
    settings = resolve(AskSettings, {**(CAREFUL if _is_named(run) else {}), **own})
    if not (check or settings.check_picks) and (idle := [key for key in own if key.startswith("qa_")]):
        raise SqgError(f"'{idle[0]}' is a setting of the check, which is off. Add --check.")
    return settings, {key: value for key, value in given.items() if key not in own}


def _is_named(run: str | Path) -> bool:
    return builtin_folder(Path(run)) is not None or (str(run).startswith("api:") and not Path(run).is_dir())

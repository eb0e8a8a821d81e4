"""The default folders of a project and a study, and how a suggested command names a folder."""

import shlex
from pathlib import Path

DEFAULT_PROJECT = Path("sqg-project")
DEFAULT_EXPORT = Path("sqg-annotated")
DEFAULT_CERTIFIED = Path("sqg-certified")
DEFAULT_STUDY = Path("sqg-ratings")


def argument_for(folder: Path, default: Path = DEFAULT_PROJECT) -> str:
    """What follows the command: a space and the folder, or nothing for the command's default."""
    return "" if folder == default else f" {shlex.quote(str(folder))}"

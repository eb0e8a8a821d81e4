"""How a project is named in a command that the user is told to run."""

import shlex
from pathlib import Path

DEFAULT_PROJECT = Path("sqg-project")


def argument_for(project: Path) -> str:
    """What follows the command: a space and the folder, or nothing for the default."""
    return "" if project == DEFAULT_PROJECT else f" {shlex.quote(str(project))}"

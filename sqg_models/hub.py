"""Pretrained models, by their Hugging Face name or from a folder."""

from typing import Any

from transformers.utils import logging

from sqg_data.errors import SqgError


def from_pretrained(kind: Any, name: str, setting: str, **options: object) -> Any:
    """`kind.from_pretrained(name)`, quietly and never running the model's own code. `setting` is what named it."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        return kind.from_pretrained(name, trust_remote_code=False, **options)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0].rstrip(".")
        raise SqgError(
            f"{setting} '{name}' could not be loaded ({cause}). "
            f"Check the name and the connection, or name a model's folder: --set {setting}=FOLDER"
        ) from error

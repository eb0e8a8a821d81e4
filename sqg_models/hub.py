"""Pretrained models, by their Hugging Face name or from a folder."""

import os
from typing import Any

from transformers import AutoConfig, AutoTokenizer
from transformers.utils import logging

from sqg_data.errors import SqgError


def from_pretrained(kind: Any, name: str, setting: str, **options: object) -> Any:
    """`kind.from_pretrained(name)`, quietly and without remote code. Errors name the `setting` that gave `name`."""
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    try:
        if kind is AutoTokenizer:
            return kind.from_pretrained(name, trust_remote_code=False, **options)
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        # A config can name kernels on the Hub, which transformers would import whatever trust_remote_code says.
        config._attn_implementation = config._experts_implementation = None
        if kind is AutoConfig:
            return config
        return kind.from_pretrained(name, config=config, trust_remote_code=False, weights_only=True, **options)
    except MemoryError:
        raise
    except Exception as error:  # transformers passes on whatever its parsers raise
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            raise SqgError(f"{name} could not be loaded as {setting} ({cause}). Copy the folder again.") from error
        raise SqgError(
            f"{setting} '{name}' could not be loaded ({cause}). "
            f"Check the name and the connection, or name a model's folder: --set {setting}=FOLDER"
        ) from error

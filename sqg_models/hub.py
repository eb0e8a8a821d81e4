"""Pretrained models, by their Hugging Face name or from a folder."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from huggingface_hub import logging as hub_logging
from huggingface_hub import try_to_load_from_cache
from huggingface_hub.constants import HF_HUB_DISABLE_PROGRESS_BARS
from huggingface_hub.utils.tqdm import enable_progress_bars
from transformers import AutoConfig, AutoTokenizer
from transformers.utils import logging

from sqg_data.errors import SqgError


def from_pretrained(
    kind: Any,
    name: str,
    setting: str,
    revision: str | None = None,
    config_changes: Mapping[str, object] | None = None,
    **options: object,
) -> Any:
    """`kind.from_pretrained(name)`, without remote code, and quiet but for downloads.

    Errors name the `setting` that gave `name`.
    """
    logging.disable_progress_bar()
    if not HF_HUB_DISABLE_PROGRESS_BARS:
        enable_progress_bars()
    logging.set_verbosity_error()
    hub_logging.set_verbosity_error()
    place = _pinned_download(name, revision) or name
    where: dict[str, Any] = {"revision": revision, "trust_remote_code": False}
    try:
        if kind is AutoTokenizer:
            return kind.from_pretrained(place, **where, **options)
        config = AutoConfig.from_pretrained(place, **where)
        # A config can name kernels on the Hub, which transformers would import whatever trust_remote_code says.
        config._attn_implementation = config._experts_implementation = None
        config.update(dict(config_changes or {}))
        if kind is AutoConfig:
            return config
        return kind.from_pretrained(place, config=config, weights_only=True, **where, **options)
    except MemoryError:
        raise
    except UnicodeEncodeError as error:
        raise SqgError(f"{name} is not UTF-8, as the path of a {setting} must be. Rename the folder.") from error
    except Exception as error:  # transformers passes on whatever its parsers raise
        cause = (str(error).strip() or type(error).__name__).splitlines()[0].rstrip(".")
        if os.path.isdir(name):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
            raise SqgError(f"{name} could not be loaded as {setting} ({cause}). Copy the folder again.") from error
        snapshot = cached_snapshot(name, revision)
        if_damaged = f", delete {snapshot.parents[1]} if its download is damaged" if snapshot else ""
        raise SqgError(
            f"The model '{name}' could not be loaded ({cause}). "
            f"Check the name and the connection{if_damaged}, or name a model's folder: --set {setting}=FOLDER"
        ) from error


def cached_snapshot(name: str, revision: str | None) -> Path | None:
    """The folder of a downloaded model in Hugging Face's cache, whose name is its commit."""
    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except (OSError, ValueError):  # no model could have that name
        return None
    return Path(config).parent if isinstance(config, str) else None


def _pinned_download(name: str, revision: str | None) -> str | None:
    """A commit's folder, if all of it is here. By name, transformers would ask the network, for minutes if offline."""
    snapshot = cached_snapshot(name, revision)
    if snapshot is None or snapshot.name != revision:
        return None
    needed = ("model.safetensors", "tokenizer.json", "tokenizer_config.json")
    return str(snapshot) if all((snapshot / file).exists() for file in needed) else None

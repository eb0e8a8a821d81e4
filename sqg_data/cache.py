"""Where downloads and slow results are kept."""

import os
from pathlib import Path

import pooch

from sqg_data.errors import SqgError


def cache_folder(*names: str) -> Path:
    """A folder under SQG_CACHE, or in the user's cache. It is created if missing."""
    folder = Path(os.environ.get("SQG_CACHE") or pooch.os_cache("sqg-toolkit"), *names).expanduser()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SqgError(f"The cache {folder} cannot be made: {error.strerror}. Set SQG_CACHE to another.") from error
    return folder

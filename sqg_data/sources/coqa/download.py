"""The official CoQA files, downloaded once and then found in a cache."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

import pooch

from sqg_data.cache import cache_folder
from sqg_data.errors import SqgError
from sqg_data.io.files import MEBIBYTE, sniff
from sqg_data.progress import ProgressBar, note

OFFICIAL_URL = "https://nlp.stanford.edu/data/coqa/"
TRAIN_FILE = "coqa-train-v1.0.json"
DEV_FILE = "coqa-dev-v1.0.json"
SHA256 = {
    TRAIN_FILE: "b0fdb2bc1bd38dd3ca2ce5fa2ac3e02c6288ac914f241ac409a655ffb6619fa6",
    DEV_FILE: "dfa367a9733ce53222918d0231d9b3bedc2b8ee831a2845f62dfc70701f2540a",
}
TIMEOUT_SECONDS = 30

_ALTERNATIVES = "name your own copies (build-from-coqa TRAIN_FILE --test DEV_FILE), or try the sample with --demo"


def official_coqa() -> tuple[Path, Path]:
    """Download CoQA unless it is cached. `SQG_COQA_URL` names a mirror, and `SQG_CACHE` the cache folder.

    Returns:
        The paths of the train file and the dev file.

    Example:
        >>> train, dev = sqg_data.official_coqa()  # doctest: +SKIP
    """
    base_url = (os.environ.get("SQG_COQA_URL") or OFFICIAL_URL).rstrip("/") + "/"
    return _fetch(base_url, TRAIN_FILE), _fetch(base_url, DEV_FILE)


def _fetch(base_url: str, name: str) -> Path:
    url = base_url + name
    if base_url == OFFICIAL_URL:
        return _retrieve(url, cache_folder("coqa") / name, SHA256[name])
    if not base_url.lower().startswith(("http://", "https://")):
        raise SqgError(f"SQG_COQA_URL is {base_url!r}. Give an http:// or https:// address, {_ALTERNATIVES}.")
    # A mirror may serve other data on purpose. Its files are accepted, but cached apart from the official ones.
    folder = cache_folder("coqa", f"mirror-{hashlib.sha256(base_url.encode()).hexdigest()[:12]}")
    path = _retrieve(url, folder / name, sha256=None)
    if sniff(path) != "json":
        path.unlink()  # or an error page would stay in the cache after the mirror is fixed
        raise SqgError(f"{url} is not JSON, perhaps an error page. Check SQG_COQA_URL, {_ALTERNATIVES}.")
    if pooch.file_hash(path) != SHA256[name]:
        note(f"Warning: {url} differs from the official file. Using it; delete {path} to fetch it again.")
    return path


def _retrieve(url: str, path: Path, sha256: str | None) -> Path:
    """pooch verifies the checksum, and moves a download into the cache only once it is complete."""
    import requests  # slow to import, and most builds download nothing

    logger = pooch.get_logger()
    was_disabled, logger.disabled = logger.disabled, True  # its messages are meant for programmers
    try:
        with ProgressBar("Downloading", total=1) as bar:
            downloader = pooch.HTTPDownloader(_Progress(url, bar), chunk_size=MEBIBYTE // 4, timeout=TIMEOUT_SECONDS)
            return Path(pooch.retrieve(url, sha256, fname=path.name, path=path.parent, downloader=downloader))
    except (requests.RequestException, ValueError) as error:
        if isinstance(error, requests.HTTPError) and error.response is not None:
            cause = f"the server said {error.response.status_code} {error.response.reason}"
        elif isinstance(error, requests.RequestException) or sha256 is None:
            cause = f"this machine seems to be offline, or the connection failed ({type(error).__name__})"
        else:
            cause = "it did not have the official SHA-256 checksum; perhaps a proxy or a login page answered"
        raise SqgError(f"{url} could not be downloaded: {cause}. Try again, {_ALTERNATIVES}.") from error
    finally:
        logger.disabled = was_disabled


@dataclass
class _Progress:
    """Our progress bar, behind the part of tqdm's interface that pooch calls."""

    url: str
    bar: ProgressBar
    total: int = 0
    done: int = 0

    def update(self, count: int) -> None:
        if not self.done:
            note(f"Downloading {self.url}")
        self.done += count
        self.bar.update(min(self.done / self.total, 1) if self.total else 0)

    def close(self) -> None:
        """The bar closes with its `with` block."""

    reset = close

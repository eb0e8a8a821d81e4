"""The official CoQA files, downloaded once and then found in a cache."""

import hashlib
import os
from pathlib import Path

import pooch

from sqg_data.cache import cache_folder
from sqg_data.errors import SqgError
from sqg_data.io.files import MEBIBYTE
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
    """The paths of CoQA's train and dev files. SQG_COQA_URL names a mirror, and SQG_CACHE the cache folder."""
    base_url = (os.environ.get("SQG_COQA_URL") or OFFICIAL_URL).rstrip("/") + "/"
    fetch = _fetch_official if base_url == OFFICIAL_URL else _fetch_mirrored
    return fetch(base_url, TRAIN_FILE), fetch(base_url, DEV_FILE)


def _fetch_official(base_url: str, name: str) -> Path:
    try:
        return _retrieve(base_url, name, cache_folder("coqa"), SHA256[name])
    except ValueError as error:  # pooch has discarded the download
        raise SqgError(
            f"{base_url}{name} did not have the official SHA-256 checksum: the download broke, "
            f"or a proxy or login page answered. Try again, {_ALTERNATIVES}."
        ) from error


def _fetch_mirrored(base_url: str, name: str) -> Path:
    """A mirror may serve other data on purpose, so its files pass, but can never be taken for the official ones."""
    if not base_url.lower().startswith(("http://", "https://")):
        raise SqgError(f"SQG_COQA_URL is {base_url!r}. Give an http:// or https:// address, {_ALTERNATIVES}.")
    folder = cache_folder("coqa", f"mirror-{hashlib.sha256(base_url.encode()).hexdigest()[:12]}")
    path = _retrieve(base_url, name, folder, sha256=None)
    if not _begins_as_json(path):
        path.unlink()  # or an error page would stay in the cache after the mirror is mended
        raise SqgError(f"{base_url}{name} is not JSON, perhaps an error page. Check SQG_COQA_URL, {_ALTERNATIVES}.")
    if pooch.file_hash(path) != SHA256[name]:
        note(f"Warning: {base_url}{name} differs from the official file. Using it; delete {path} to fetch it again.")
    return path


def _begins_as_json(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4096).decode("utf-8-sig", "replace").lstrip().startswith(("{", "["))


def _retrieve(base_url: str, name: str, folder: Path, sha256: str | None) -> Path:
    """The cached file. pooch checks it against `sha256`, and moves a download into place only once it is whole."""
    logger = pooch.get_logger()
    was_disabled, logger.disabled = logger.disabled, True  # its advice is for programmers
    try:
        return Path(pooch.retrieve(base_url + name, sha256, fname=name, path=folder, downloader=_download))
    finally:
        logger.disabled = was_disabled


def _download(url: str, output_file: str, _pooch: object) -> None:
    """A pooch downloader that shows the toolkit's progress bar, where pooch's own needs tqdm."""
    import requests  # slow to import, and a cached run does without it

    note(f"Downloading {url}")
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response, Path(output_file).open("wb") as file:
            response.raise_for_status()
            size = response.headers.get("Content-Length", "")
            with ProgressBar("Downloading", int(size) if size.isdecimal() else None) as bar:
                for chunk in response.iter_content(MEBIBYTE // 4):
                    file.write(chunk)
                    bar.update(response.raw.tell())
    except requests.HTTPError as error:
        status = f"{response.status_code} {response.reason}"
        raise SqgError(
            f"{url} could not be downloaded: the server said {status}. Try later, {_ALTERNATIVES}."
        ) from error
    except requests.RequestException as error:
        raise SqgError(
            f"{url} could not be downloaded: this machine seems to be offline, or the connection failed "
            f"({type(error).__name__}). Connect and try again, {_ALTERNATIVES}."
        ) from error

"""Converted models in the user's cache: each is prepared once, whatever is killed or runs at the same time."""

import hashlib
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock
from transformers import AutoTokenizer

from sqg_data.cache import cache_folder
from sqg_data.errors import SqgError
from sqg_data.io.atomic import atomic_folder
from sqg_data.progress import note
from sqg_models.backbones.conversion import ConvertedModel, convert
from sqg_models.backbones.loading import Backbone
from sqg_models.hub import from_pretrained

MAX_BYTES = 6_000_000_000  # past this, the models that were used longest ago make room
_CHECKSUM_FILE = "sha256"
_MODEL_FOLDER = "ctranslate2"


class CacheError(SqgError):
    """The cache cannot be written. The model itself is sound, so a caller may carry on without converting it."""


def converted_model(
    name: str, identity: str, load: Callable[[], Backbone], *, int8_samples: Sequence[tuple[str, str]] = ()
) -> ConvertedModel:
    """The backbone that `load` gives, as `convert` writes it. Only the first use calls `load`, or needs a network.

    `identity` must change whenever the backbone does, as a digest of its weights would. Messages call it `name`.
    """
    with _writing():
        root = cache_folder("converted")
        lock = FileLock(root / ".lock").acquire()
    folder = root / hashlib.sha256(ascii((identity, list(int8_samples))).encode()).hexdigest()[:32]
    with lock:  # until the model is in memory, so that no other process evicts it meanwhile
        if not _is_whole(folder):
            reason = "again, since the cached copy is damaged" if folder.exists() else "once"
            _store(load(), folder, int8_samples, f"Preparing {name} for fast use, {reason}, in {root}.")
        with _writing():
            folder.touch()
            _evict(root)
        return ConvertedModel(folder / _MODEL_FOLDER, from_pretrained(AutoTokenizer, str(folder), "backbone"))


def _store(backbone: Backbone, folder: Path, int8_samples: Sequence[tuple[str, str]], message: str) -> None:
    note(message)
    with _writing():
        shutil.rmtree(folder, ignore_errors=True)
        with atomic_folder(folder, owned=()) as draft:
            convert(backbone, draft / _MODEL_FOLDER, int8_samples=int8_samples)
            backbone.tokenizer.save_pretrained(draft)
            (draft / _CHECKSUM_FILE).write_bytes(_checksum(draft))


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except SqgError as error:
        raise CacheError(str(error)) from error
    except OSError as error:
        raise CacheError(f"The cache cannot be written ({error}). Set SQG_CACHE to another folder.") from error


def _is_whole(folder: Path) -> bool:
    """CTranslate2 would run a model with damaged weights, and write nonsense."""
    stored = folder / _CHECKSUM_FILE
    return stored.is_file() and stored.read_bytes() == _checksum(folder)


def _checksum(folder: Path) -> bytes:
    digest = hashlib.sha256()
    for file in sorted(folder.rglob("*")):
        if file.is_file() and file.name != _CHECKSUM_FILE:
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest().encode()


def _evict(root: Path) -> None:
    """Keep the model that was used last, and as many before it as fit. Drafts of killed processes go too."""
    for draft in root.glob(".draft-*"):
        shutil.rmtree(draft, ignore_errors=True)
    models = sorted(filter(Path.is_dir, root.iterdir()), key=lambda folder: folder.stat().st_mtime, reverse=True)
    total = 0
    for folder in models:
        total += sum(file.stat().st_size for file in folder.rglob("*"))
        if total > MAX_BYTES and folder != models[0]:
            shutil.rmtree(folder)

"""What a job has finished, kept in the cache until the job ends, so that the same command resumes after a kill."""

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from sqg_data.cache import cache_folder
from sqg_data.errors import SqgError
from sqg_data.notices import warn
from sqg_models.asking.records import Asked

AskBatch = Callable[[Sequence[str], Sequence[int | None]], list[Asked]]

_KEPT_SECONDS = 30 * 24 * 3600  # for a job that nobody resumes
_RESULTS = TypeAdapter(list[Asked])


class Journal:
    """Remembers `ask` in a file for each batch, named by its texts, so processes need no lock and none goes stale.

    `job` is whatever else decides the questions, and tells this job from others.
    """

    def __init__(self, job: object, ask: AskBatch) -> None:
        self._ask = ask
        self._folder: Path | None = None
        try:
            jobs = cache_folder("asking")
            (jobs / _digest(job)).mkdir(mode=0o700, exist_ok=True)  # answers are quotes from private documents
            self._folder = jobs / _digest(job)
        except (SqgError, OSError) as error:
            warn(f"If this job stops, it cannot be resumed. {error}")
            return
        for other in jobs.iterdir():
            with suppress(OSError):
                if other != self._folder and time.time() - other.stat().st_mtime > _KEPT_SECONDS:
                    shutil.rmtree(other)

    @property
    def has_entries(self) -> bool:
        return self._folder is not None and any(self._folder.glob("*.json"))

    def ask(self, texts: Sequence[str], counts: Sequence[int | None]) -> list[Asked]:
        if self._folder is None:
            return self._ask(texts, counts)
        file = self._folder / f"{_digest([texts, counts])}.json"
        with suppress(OSError, ValidationError):  # a file that a kill cut short is not valid JSON
            return _RESULTS.validate_json(file.read_bytes())
        results = self._ask(texts, counts)
        with suppress(FileNotFoundError):  # the same job, started twice, has ended elsewhere
            file.write_bytes(_RESULTS.dump_json(results))
        return results

    def discard(self) -> None:
        if self._folder is not None:
            shutil.rmtree(self._folder, ignore_errors=True)


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:32]

"""A disk cache of a slow model's output for each text: one SQLite file per model, keyed by the texts' digests."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from typing import Any

from sqg_data.cache import cache_folder
from sqg_data.errors import SqgError
from sqg_data.progress import ProgressBar

# Raise it when the tokens or the stored fields change.
FORMAT_VERSION = 1

_SECONDS_TO_WAIT_FOR_A_WRITER = 60


class ResultCache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection
        connection.execute("CREATE TABLE IF NOT EXISTS results (digest BLOB PRIMARY KEY, result TEXT NOT NULL)")

    def results(
        self, texts: Iterable[str], compute: Callable[[Sequence[str]], Iterable[object]], batch_size: int, label: str
    ) -> Iterator[tuple[str, Any]]:
        """Each distinct text with its result. Missing results are computed and stored a batch at a time."""
        missing = []
        for text in dict.fromkeys(texts):
            if row := self._db.execute("SELECT result FROM results WHERE digest = ?", [_digest(text)]).fetchone():
                yield text, json.loads(row[0])
            else:
                missing.append(text)
        with ProgressBar(label, len(missing), visible=len(missing) > batch_size) as bar:
            for done in range(0, len(missing), batch_size):
                bar.update(done)
                batch = missing[done : done + batch_size]
                computed = dict(zip(batch, compute(batch), strict=True))
                self._store(computed)
                yield from computed.items()

    def _store(self, results: Mapping[str, object]) -> None:
        """Store all of them or none."""
        rows = [(_digest(text), json.dumps(result, separators=(",", ":"))) for text, result in results.items()]
        with self._db:
            self._db.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)


@contextmanager
def open_cache(name: str, fingerprint: object) -> Iterator[ResultCache]:
    """The cache of the model called `name`. `fingerprint` is any JSON that tells it from others of that name."""
    safe_name, digest = re.sub(r"[^\w.-]", "_", name), _digest(json.dumps(fingerprint, sort_keys=True)).hex()[:16]
    path = cache_folder("results") / f"{safe_name}-{digest}.v{FORMAT_VERSION}.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT_FOR_A_WRITER)) as connection:
            yield ResultCache(connection)
    except sqlite3.OperationalError as error:
        raise SqgError(
            f"The cache {path} cannot be used: {error}. Check the disk's space and the file's permissions, "
            "or set SQG_CACHE to another folder."
        ) from error
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise SqgError(f"The cache {path} cannot be used: {error}. Delete it, or set SQG_CACHE to another.") from error


def weights_sample(model: Any) -> list[float]:
    """A fingerprint for `open_cache`. A folder's weights can change under one name, so a sample of them is taken."""
    return [value for weights in model.parameters() for value in weights.detach().flatten()[:16].tolist()]


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()

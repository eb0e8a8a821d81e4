"""What a slow model said of each text: an SQLite file for each model, which holds digests in place of the texts."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import Any

from sqg_data.cache import cache_folder
from sqg_data.errors import SqgError

# Raise it when the tokens or the stored fields change.
FORMAT_VERSION = 1

_SECONDS_TO_WAIT_FOR_A_WRITER = 60


class ResultCache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("CREATE TABLE IF NOT EXISTS results (digest BLOB PRIMARY KEY, result TEXT NOT NULL)")

    def get(self, text: str) -> Any:
        """What was put there for `text`, or None."""
        row = self._connection.execute("SELECT result FROM results WHERE digest = ?", [_digest(text)]).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, results: Mapping[str, object]) -> None:
        """Store all of them or none."""
        rows = [(_digest(text), json.dumps(result, separators=(",", ":"))) for text, result in results.items()]
        with self._connection:
            self._connection.executemany("INSERT OR REPLACE INTO results VALUES (?, ?)", rows)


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


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()

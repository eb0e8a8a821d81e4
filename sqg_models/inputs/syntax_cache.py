"""Parses on disk: an SQLite file for each spaCy pipeline. It holds the texts' digests, not the texts."""

import hashlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pooch

from sqg_data.errors import SqgError

# Raise it when the tokens or the stored fields change.
FORMAT_VERSION = 1

_SECONDS_TO_WAIT_FOR_A_WRITER = 60


class SyntaxCache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        connection.execute("CREATE TABLE IF NOT EXISTS parses (digest BLOB PRIMARY KEY, parse TEXT NOT NULL)")

    def get(self, text: str) -> Any:
        """What was put there for `text`, or None."""
        row = self._connection.execute("SELECT parse FROM parses WHERE digest = ?", [_digest(text)]).fetchone()
        return json.loads(row[0]) if row else None

    def put(self, parses: Mapping[str, object]) -> None:
        """Store all of them or none."""
        rows = [(_digest(text), json.dumps(parse, separators=(",", ":"))) for text, parse in parses.items()]
        with self._connection:
            self._connection.executemany("INSERT OR REPLACE INTO parses VALUES (?, ?)", rows)


@contextmanager
def open_cache(pipeline: Mapping[str, Any]) -> Iterator[SyntaxCache]:
    """The cache of the pipeline with this `meta`, under SQG_CACHE or in the user's cache folder."""
    folder = Path(os.environ.get("SQG_CACHE") or pooch.os_cache("sqg-toolkit")).expanduser() / "syntax"
    path = folder / _file_name(pipeline)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SqgError(f"The cache {folder} cannot be made: {error.strerror}. Set SQG_CACHE to another.") from error
    try:
        with closing(sqlite3.connect(path, timeout=_SECONDS_TO_WAIT_FOR_A_WRITER)) as connection:
            yield SyntaxCache(connection)
    except (sqlite3.Error, json.JSONDecodeError) as error:
        raise SqgError(f"The cache {path} cannot be used: {error}. Delete it, or set SQG_CACHE to another.") from error


def _file_name(pipeline: Mapping[str, Any]) -> str:
    name = re.sub(r"[^\w.-]", "_", f"{pipeline['lang']}_{pipeline['name']}-{pipeline['version']}")
    # Users' own pipelines are all called en_pipeline-0.0.0 unless renamed; their scores tell them apart.
    scores = _digest(json.dumps(pipeline.get("performance"), sort_keys=True)).hex()[:8]
    return f"{name}-{scores}.v{FORMAT_VERSION}.sqlite"


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()

"""The questions of an unfinished job, kept so that running it again does not pay for them twice."""

import hashlib
import json
from contextlib import suppress

from sqg_data.cache import cache_folder
from sqg_data.chat.prompts import Prompt


class Journal:
    """A file in the cache, with a line for each question, under the digest of its prompt. `job` is any JSON.

    It is discarded when the job ends, since another model may later be served under the same name.
    """

    def __init__(self, job: object) -> None:
        self._path = cache_folder("chat") / f"{_digest(job)}.jsonl"
        self._earlier: dict[str, str] = {}
        for line in self._path.read_bytes().splitlines() if self._path.exists() else ():
            with suppress(ValueError, TypeError):  # a line that a kill cut short is asked again
                self._earlier.update(json.loads(line))

    def __len__(self) -> int:
        return len(self._earlier)

    def find(self, prompt: Prompt[str]) -> str | None:
        return self._earlier.get(_digest(prompt.messages()))

    def add(self, prompt: Prompt[str], question: str) -> None:
        with self._path.open("a", encoding="ascii") as file:  # one short write, so that processes can share the file
            file.write("\n" + json.dumps({_digest(prompt.messages()): question}))

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


def _digest(value: object) -> str:
    return hashlib.blake2b(json.dumps(value).encode(), digest_size=16).hexdigest()

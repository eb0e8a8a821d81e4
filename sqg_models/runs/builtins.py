"""The runs that ship with the package, which are known by name, and the text that they learned from."""

import hashlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from sqg_data.records import Passage

SHIPPED = Path(__file__).parents[1] / "shipped"
BUILTINS = tuple(sorted(folder.name for folder in SHIPPED.glob("builtin*")))

_LEARNED_FILE = "learned.npy"
_FEWEST_WORDS = 10  # a shorter sentence may recur by chance
_WORD = re.compile(r"[^\W_]+")


def builtin_folder(path: Path) -> Path | None:
    """The shipped run that `path` names, unless there is a folder of that name."""
    return SHIPPED / path if str(path) in BUILTINS and not path.is_dir() else None


class LearnedText:
    """Hashes of the sentences that held the answers in a builtin's training. Other runs record none."""

    def __init__(self, run_folder: Path) -> None:
        file = run_folder / _LEARNED_FILE
        self._hashes = frozenset(np.load(file).tolist() if run_folder.parent == SHIPPED else ())

    def __contains__(self, passage: Passage) -> bool:
        return bool(self._hashes) and not self._hashes.isdisjoint(_hashes(passage, range(len(passage.sentences))))

    @staticmethod
    def record(run_folder: Path, passages: Iterable[Passage]) -> None:
        hashes = {each for passage in passages for each in _hashes(passage, (turn.sentence for turn in passage.turns))}
        np.save(run_folder / _LEARNED_FILE, np.array(sorted(hashes), np.uint64))


def _hashes(passage: Passage, sentences: Iterable[int]) -> Iterator[int]:
    for index in sentences:
        words = _WORD.findall(passage.sentences[index].of(passage.passage).casefold())
        if len(words) >= _FEWEST_WORDS:
            yield int.from_bytes(hashlib.blake2b(" ".join(words).encode(), digest_size=8).digest())

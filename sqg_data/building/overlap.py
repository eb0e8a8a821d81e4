"""Finding the passages that largely occur in other datasets. Copies differ slightly, so runs of words are compared."""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sqg_data.dataset.layout import SPLIT_FILES
from sqg_data.dataset.store import Dataset
from sqg_data.records import SPLITS, Split

WORDS_PER_NGRAM = 5
LEAST_SHARE = 0.4  # of a text's n-grams; a copy with every tenth word changed still has half of them
LEAST_NGRAMS_CONTAINED = 5  # a text with fewer is a stock phrase, which a long passage may hold by chance

_WORD = re.compile(r"[^\W_]+")
_TREEBANK_BRACKET = re.compile(r"-[lr][rsc]b-")


class OverlapIndex:
    """The word n-grams of some texts, as sorted hashes: 16 bytes for each word."""

    def __init__(self, texts: Iterable[str]) -> None:
        hashes, sizes = array("q"), array("q")
        for ngrams in map(_ngrams, texts):
            hashes.extend(ngrams)
            sizes.append(len(ngrams))
        self._sizes: NDArray[np.int64] = np.asarray(sizes)
        order = np.argsort(hashes)
        self._hashes = np.asarray(hashes)[order]
        self._owners = np.repeat(np.arange(len(sizes)), self._sizes)[order]

    def overlaps(self, text: str) -> bool:
        """Whether `text` largely occurs in the indexed texts, or one of them largely occurs in it."""
        if not self._hashes.size:
            return False
        ngrams = np.fromiter(_ngrams(text), np.int64)
        starts, stops = (np.searchsorted(self._hashes, ngrams, side) for side in ("left", "right"))
        found = np.flatnonzero(stops > starts)
        if not found.size:
            return False
        if found.size >= LEAST_SHARE * ngrams.size:
            return True
        sharers = np.concatenate([self._owners[starts[ngram] : stops[ngram]] for ngram in found])
        others, shared = np.unique(sharers, return_counts=True)
        return bool(np.any(shared >= np.maximum(LEAST_SHARE * self._sizes[others], LEAST_NGRAMS_CONTAINED)))


def dataset_and_splits(path: Path) -> tuple[Dataset, Sequence[Split]]:
    """What `path` names: a whole dataset by its folder, or one split by its file."""
    for split, file_name in SPLIT_FILES.items():
        if path.name == file_name and not path.is_dir():
            return Dataset(path.parent), [split]
    return Dataset(path), SPLITS


def passage_texts(paths: Iterable[Path]) -> Iterator[str]:
    for dataset, splits in map(dataset_and_splits, paths):
        yield from (passage.passage for split in splits for passage in dataset.passages(split))


def _ngrams(text: str) -> set[int]:
    """A text too short for an n-gram is its own, so that it matches its copies."""
    words = _WORD.findall(_TREEBANK_BRACKET.sub(" ", text.casefold()))
    if len(words) < WORDS_PER_NGRAM:
        return {hash(tuple(words) or text)}
    return set(map(hash, zip(*(words[shift:] for shift in range(WORDS_PER_NGRAM)), strict=False)))

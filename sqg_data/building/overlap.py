"""Near-duplicate detection between datasets, by the overlap of word n-grams."""

import re
from array import array
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sqg_data.dataset.layout import SPLIT_FILES
from sqg_data.dataset.store import Dataset
from sqg_data.records import SPLITS

WORDS_PER_NGRAM = 5
MIN_OVERLAP = 0.4  # of a text's n-grams; a copy with every tenth word changed still has half of them
MIN_SHARED_NGRAMS = 5  # a text with fewer is a stock phrase, which a long passage may hold by chance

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
        if found.size >= MIN_OVERLAP * ngrams.size:
            return True
        owners = np.concatenate([self._owners[starts[ngram] : stops[ngram]] for ngram in found])
        others, shared = np.unique(owners, return_counts=True)
        return bool(np.any(shared >= np.maximum(MIN_OVERLAP * self._sizes[others], MIN_SHARED_NGRAMS)))


def passage_texts(paths: Iterable[Path]) -> Iterator[str]:
    """Each path names a whole dataset by its folder, or one split by its file."""
    for path in paths:
        named = [split for split, name in SPLIT_FILES.items() if path.name == name and not path.is_dir()]
        dataset = Dataset(path.parent if named else path)
        yield from (passage.passage for split in named or SPLITS for passage in dataset.passages(split))


def _ngrams(text: str) -> set[int]:
    """A text shorter than an n-gram counts as one, so that it still matches its copies."""
    words = _WORD.findall(_TREEBANK_BRACKET.sub(" ", text.casefold()))
    if len(words) < WORDS_PER_NGRAM:
        return {hash(tuple(words) or text)}
    return set(map(hash, zip(*(words[shift:] for shift in range(WORDS_PER_NGRAM)), strict=False)))

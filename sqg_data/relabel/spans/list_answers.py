"""Answers that list several things, which are one span only if the items are close together in the passage."""

import re

from sqg_data.english.lexicon import AUXILIARIES, SUBJECT_PRONOUNS
from sqg_data.relabel.spans.word_matching import align_words
from sqg_data.relabel.spans.words import Words, read_words

_SEPARATOR = re.compile(r"[,;&]\s|\band\b", re.IGNORECASE)
_CONJUNCTION = re.compile(r"&|\band\b", re.IGNORECASE)
_NOT_ITEMS = frozenset({"others", "more", "etc"})
_MAX_ITEM_WORDS = 4  # content words; longer parts are clauses
_MAX_WORDS_BETWEEN = 5  # in total


def items(answer: Words) -> list[set[str]]:
    """The content keys of each thing that the answer lists, or nothing if it is not a list."""
    if not _SEPARATOR.search(answer.text) or answer.keys[0] in SUBJECT_PRONOUNS or AUXILIARIES & set(answer.keys):
        return []
    parts = [content for part in _SEPARATOR.split(answer.text) if (content := read_words(part).content - _NOT_ITEMS)]
    fewest = 2 if _CONJUNCTION.search(answer.text) else 3  # one comma is more often "Paris, France"
    return parts if len(parts) >= fewest and max(map(len, parts)) <= _MAX_ITEM_WORDS else []


def covering_run(passage: Words, parts: list[set[str]], region: range) -> range | None:
    """The shortest run in `region` with a word of every item, if there is one."""
    shared = {key for index, part in enumerate(parts) for other in parts[:index] for key in part & other}
    owners = {key: index for index, part in enumerate(parts) for key in sorted(part - shared or part)}
    alignment = align_words(owners, dict.fromkeys(passage.keys[region.start : region.stop]))
    latest: dict[int, int] = {}
    runs = []
    for position in region:
        if passage.keys[position] in alignment:
            latest[owners[alignment[passage.keys[position]]]] = position
            if len(latest) == len(set(owners.values())):
                runs.append(range(min(latest.values()), position + 1))
    return min(runs, key=len, default=None)


def is_compact(passage: Words, answer: Words, run: range) -> bool:
    if any(map(passage.opens_sentence, run[1:])):
        return False
    return sum(passage.keys[position] not in answer.keys for position in run) <= _MAX_WORDS_BETWEEN

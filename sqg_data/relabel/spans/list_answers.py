"""Answers that list several things, which one span holds only if the passage keeps them together."""

import re

from sqg_data.english.lexicon import AUXILIARIES, SUBJECT_PRONOUNS
from sqg_data.relabel.spans.word_matching import counterparts
from sqg_data.relabel.spans.words import Words, read_words

_SEPARATOR = re.compile(r"[,;&]\s|\band\b", re.IGNORECASE)
_CONJUNCTION = re.compile(r"&|\band\b", re.IGNORECASE)
_NO_ITEMS = frozenset({"others", "more", "etc"})
_LONGEST_ITEM = 4  # content words; longer parts are clauses
_MOST_WORDS_BETWEEN = 5  # in all


def items(answer: Words) -> list[set[str]]:
    """The content keys of each thing that the answer lists, or nothing if it is no list."""
    if not _SEPARATOR.search(answer.text) or answer.keys[0] in SUBJECT_PRONOUNS or AUXILIARIES & set(answer.keys):
        return []
    parts = [content for part in _SEPARATOR.split(answer.text) if (content := read_words(part).content - _NO_ITEMS)]
    fewest = 2 if _CONJUNCTION.search(answer.text) else 3  # one comma is more often "Paris, France"
    return parts if len(parts) >= fewest and max(map(len, parts)) <= _LONGEST_ITEM else []


def covering_run(passage: Words, parts: list[set[str]], region: range) -> range | None:
    """The shortest run in `region` with a word of every item, if there is one."""
    shared = {key for index, part in enumerate(parts) for other in parts[:index] for key in part & other}
    owners = {key: index for index, part in enumerate(parts) for key in sorted(part - shared or part)}
    meanings = counterparts(owners, dict.fromkeys(passage.keys[region.start : region.stop]))
    latest: dict[int, int] = {}
    runs = []
    for position in region:
        if passage.keys[position] in meanings:
            latest[owners[meanings[passage.keys[position]]]] = position
            if len(latest) == len(set(owners.values())):
                runs.append(range(min(latest.values()), position + 1))
    return min(runs, key=len, default=None)


def is_compact(passage: Words, answer: Words, run: range) -> bool:
    if any(map(passage.opens_sentence, run[1:])):
        return False
    return sum(passage.keys[position] not in answer.keys for position in run) <= _MOST_WORDS_BETWEEN

"""Word alignment between an answer and a passage: stems, typos, compounds and initialisms."""

import re
from collections.abc import Collection

from rapidfuzz.distance import OSA, Prefix

from sqg_data.english.lexicon import STOP_WORDS
from sqg_data.english.numbers import cardinal, is_number
from sqg_data.english.verbs import BASE_FORMS
from sqg_data.relabel.spans.words import Words, memoized

_VARIANTS = """
    men/man women/woman children/child feet/foot teeth/tooth mice/mouse wives/wife knives/knife wolves/wolf
    thieves/thief died/die dying/die death/die dead/die used/use using/use lying/lie kids/child kid/child
    mom/mother mum/mother mommy/mother mama/mother dad/father daddy/father papa/father grandma/grandmother
    grandpa/grandfather dr/doctor mt/mount st/saint prof/professor sen/senator gov/governor gen/general
    tv/television km/kilometer kg/kilogram ft/foot
    lbs/pound once/1 twice/2 jan/january feb/february aug/august sept/september oct/october nov/november dec/december
    didnt/not doesnt/not dont/not isnt/not wasnt/not werent/not arent/not cant/not cannot/not couldnt/not wont/not
    wouldnt/not hasnt/not hadnt/not havent/not
"""
_CANONICAL_FORMS = BASE_FORMS | dict(pair.split("/") for pair in _VARIANTS.split())
_ENDING = re.compile(r"(?:(?<=\w{3})(?:ings?|ed|es|e|ly)|(?<=\w\w[^s])s)$")
_DOUBLED_END = re.compile(r"(?<=\w([b-df-hj-np-tv-z]))\1$")  # stopp-ed

_MIN_LENGTH_FOR_TYPO = 4
_MIN_LENGTH_FOR_TWO_TYPOS = 8
_MAX_INITIALISM_WORDS = 5


@memoized
def stem(key: str) -> str:
    """The stem that a word's inflections share."""
    if is_number(key):
        return cardinal(key)
    root = _DOUBLED_END.sub("", _ENDING.sub("", _CANONICAL_FORMS.get(key, key)))
    return root[:-1] + "i" if root.endswith("y") else root  # carry, carri-ed


def align_words(wanted: Collection[str], offered: Collection[str]) -> dict[str, str]:
    """Map offered keys to the wanted keys that they match. Stems take priority over typos and shared roots."""
    by_stem = {stem(key): key for key in wanted}
    pairs = {key: by_stem[root] for key in offered if (root := stem(key)) in by_stem}
    pairs.update((key, key) for key in wanted if key in offered)
    for missing in [key for key in wanted if key not in pairs.values()]:
        if len(missing) >= _MIN_LENGTH_FOR_TYPO and missing.isalpha():
            alike = [key for key in offered if key[:1] in missing[:2]]  # no typo moves the first letter further
            pairs.update((key, missing) for key in alike if key not in pairs and _resembles(key, missing))
    return pairs


def respell(answer: Words, passage: Words, region: range) -> list[str]:
    """The answer's keys, with compounds and initialisms written as they are in `region`: "coast guard", "UN"."""
    offered = passage.keys[region.start : region.stop]
    keys: list[str] = []
    position = 0
    while position < len(answer.keys):
        if answer.keys[position] in offered:
            keys.append(answer.keys[position])
            position += 1
        elif shorter := _contraction(answer, position, passage, region):
            run, word = shorter
            keys.append(word)
            position = run.stop
        else:
            keys += _expansion(answer, position, passage, region)
            position += 1
    return keys


def _contraction(answer: Words, start: int, passage: Words, region: range) -> tuple[range, str] | None:
    """A run of the answer that `region` writes as one word, and that word."""
    for run, word in _contractions(answer, start):
        if word in passage.keys[region.start : region.stop] and _may_abbreviate(
            passage, passage.keys.index(word, region.start), answer.keys[run.start : run.stop]
        ):
            return run, word
    return None


def _expansion(answer: Words, position: int, passage: Words, region: range) -> list[str]:
    """The keys in `region` that a word of the answer is short for, or else its own."""
    key = answer.keys[position]
    if key not in STOP_WORDS or answer.written(position).isupper():
        for start in [start for start in region if passage.keys[start][:1] == key[:1]]:
            for run, word in _contractions(passage, start):
                if word == key and _may_abbreviate(answer, position, passage.keys[run.start : run.stop]):
                    return passage.keys[run.start : run.stop]
    return [key]


def _may_abbreviate(words: Words, position: int, longer: list[str]) -> bool:
    """Initials must be in capitals, or "as" would stand for "Ann Smith"."""
    return words.keys[position] == "".join(longer) or words.written(position).isupper()


def _contractions(words: Words, start: int) -> list[tuple[range, str]]:
    """The runs from `start` that could be written as one word, each with that word, longest first."""
    found = []
    pair = words.keys[start : start + 2]
    if len(pair) == 2 and not all(map(is_number, pair)) and pair[1] != "s":
        found.append((range(start, start + 2), "".join(pair)))
    initials = ""
    for position in range(start, min(start + _MAX_INITIALISM_WORDS, len(words.keys))):
        if words.written(position).istitle():
            initials += words.keys[position][:1]
            if len(initials) > 1:
                found.append((range(start, position + 1), initials))
        elif not initials or words.keys[position] not in ("of", "and"):
            break
    return found[::-1]


def _resembles(key: str, other: str) -> bool:
    """Whether two words differ by a typo, or share a root, as "Canada" and "Canadian" do."""
    shorter = min(len(key), len(other))
    if shorter < _MIN_LENGTH_FOR_TYPO:
        return False
    if key[:4] == other[:4] and shorter >= 5 and Prefix.similarity(key, other) >= min(shorter - 1, 6):
        return True
    typos = 1 if shorter < _MIN_LENGTH_FOR_TWO_TYPOS else 2
    if shorter == _MIN_LENGTH_FOR_TYPO == len(key) == len(other):  # "cake" is not a typo for "lake", but "enxt" is one
        return sorted(key) == sorted(other) and OSA.distance(key, other) == 1
    return (key[0] == other[0] or key[:2] == other[1::-1]) and OSA.distance(key, other, score_cutoff=typos) <= typos

"""Fuzzy matching: the run of the passage that best covers an answer's content words."""

from itertools import compress, filterfalse
from typing import NamedTuple

from sqg_data.english.lexicon import STOP_WORDS
from sqg_data.english.numbers import is_number
from sqg_data.relabel.spans.word_matching import align_words, respell, stem
from sqg_data.relabel.spans.words import Words

# A run scores 1 for each of the answer's content words in it, minus these costs.
_COST_OF_WORD = 0.26
_COST_OF_STOP_WORD = 0.05
_COST_OF_SENTENCE_BREAK = 1.0
_COST_OUTSIDE_EVIDENCE = 0.2
_MAX_RUN_WORDS = 60  # words


class FuzzyMatch(NamedTuple):
    """A run, and how it compares with the answer."""

    run: range
    keys: list[str]  # the answer's, spelled as in the passage
    found: frozenset[str]  # those content keys that the run holds in some form
    missing: frozenset[str]
    extra: int  # content words of the run that are not the answer's
    loose: bool  # whether the match relies on a typo or a shared root
    reordered: bool

    @property
    def recall(self) -> float:
        return len(self.found) / (len(self.found) + len(self.missing))

    @property
    def lacks_number(self) -> bool:
        """Whether a quantity or a date is missing. "One" is as often a pronoun, and "first" an adverb."""
        return any(is_number(key) and key not in ("1", "1st") for key in self.missing)


def best_fuzzy_match(passage: Words, answer: Words, region: range, evidence: range) -> FuzzyMatch | None:
    """The run in `region` with the highest score, the first on a tie. It begins and ends on answer words."""
    keys = respell(answer, passage, region)
    wanted = dict.fromkeys(_content(keys))
    offered = passage.keys[region.start : region.stop]
    alignment = align_words(wanted, dict.fromkeys(_content(offered)))
    hits = list(compress(region, map(alignment.__contains__, offered)))
    if not hits:
        return None
    runs = (_best_prefix(passage, alignment, range(start, hits[-1] + 1), evidence) for start in hits)
    _, run = max(runs, key=lambda scored: scored[0])
    inside = _content(passage.keys[run.start : run.stop])
    in_order = list(dict.fromkeys(alignment[key] for key in inside if key in alignment))
    found = frozenset(in_order)
    return FuzzyMatch(
        run,
        keys,
        found,
        missing=frozenset(wanted) - found,
        extra=sum(key not in alignment for key in inside),
        loose=not set(map(stem, found)) <= set(map(stem, inside)),
        reordered=in_order != [key for key in wanted if key in found],
    )


def _content(keys: list[str]) -> list[str]:
    return list(filterfalse(STOP_WORDS.__contains__, keys))


def _best_prefix(passage: Words, alignment: dict[str, str], ahead: range, evidence: range) -> tuple[float, range]:
    """The highest-scoring prefix of `ahead`, with its score."""
    start = ahead.start
    seen: set[str] = set()
    score, best = 0.0, (0.0, range(start, start + 1))
    for position in ahead[:_MAX_RUN_WORDS]:
        key = passage.keys[position]
        if position > start and passage.opens_sentence(position):
            score -= _COST_OF_SENTENCE_BREAK
        if key in alignment and alignment[key] not in seen:
            seen.add(alignment[key])
            score += 1 if position in evidence else 1 - _COST_OUTSIDE_EVIDENCE
            if score > best[0]:
                best = score, range(start, position + 1)
        else:
            score -= _COST_OF_STOP_WORD if key in STOP_WORDS else _COST_OF_WORD
        if score < -1:
            break
    return best

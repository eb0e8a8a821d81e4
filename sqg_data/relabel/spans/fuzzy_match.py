"""Finding the run of a passage that says what an answer says in nearly its words."""

from collections.abc import Iterable
from dataclasses import dataclass

from sqg_data.english.lexicon import LIGHT_WORDS
from sqg_data.english.numbers import is_number
from sqg_data.relabel.spans.word_matching import counterparts, respell, stem
from sqg_data.relabel.spans.words import Words

# A run earns 1 for each content word of the answer that it holds, and pays for what else it holds.
_COST_OF_WORD = 0.26
_COST_OF_LIGHT_WORD = 0.05
_COST_OF_SENTENCE_BREAK = 1.0
_COST_OUTSIDE_EVIDENCE = 0.2
_LONGEST_RUN = 60  # words


@dataclass(frozen=True, slots=True)
class NearMatch:
    """A run, and how it compares with the answer."""

    run: range
    keys: list[str]  # the answer's, spelled as in the passage
    found: frozenset[str]  # those content keys that the run holds in some form
    missing: frozenset[str]
    extra: int  # content words of the run that are not the answer's
    loose: bool  # whether it rests on a typo or a shared root
    reordered: bool

    @property
    def recall(self) -> float:
        return len(self.found) / (len(self.found) + len(self.missing))

    @property
    def lacks_number(self) -> bool:
        """Whether a quantity or a date is missing. "One" is as often a pronoun, and "first" an adverb."""
        return any(is_number(key) and key not in ("1", "1st") for key in self.missing)


def best_near_match(passage: Words, answer: Words, region: range, evidence: range) -> NearMatch | None:
    """The run in `region` that earns most, and of equals the first. It begins and ends on words of the answer."""
    keys = respell(answer, passage, region)
    wanted = dict.fromkeys(key for key in keys if key not in LIGHT_WORDS)
    offered = dict.fromkeys(key for key in passage.keys[region.start : region.stop] if key not in LIGHT_WORDS)
    meanings = counterparts(wanted, offered)
    hits = [position for position in region if passage.keys[position] in meanings]
    if not hits:
        return None
    runs = (_best_opening(passage, meanings, range(start, hits[-1] + 1), evidence) for start in hits)
    _, run = max(runs, key=lambda scored: scored[0])
    inside = [key for key in passage.keys[run.start : run.stop] if key not in LIGHT_WORDS]
    in_order = list(dict.fromkeys(meanings[key] for key in inside if key in meanings))
    found = frozenset(in_order)
    return NearMatch(
        run,
        keys,
        found,
        missing=frozenset(wanted) - found,
        extra=sum(key not in meanings for key in inside),
        loose=not _stems(found) <= _stems(inside),
        reordered=in_order != [key for key in wanted if key in found],
    )


def _best_opening(passage: Words, meanings: dict[str, str], ahead: range, evidence: range) -> tuple[float, range]:
    """Of the runs that `ahead` opens with, the one that earns most, and what it earns."""
    start = ahead.start
    seen: set[str] = set()
    earned, best = 0.0, (0.0, range(start, start + 1))
    for position in ahead[:_LONGEST_RUN]:
        key = passage.keys[position]
        if position > start and passage.opens_sentence(position):
            earned -= _COST_OF_SENTENCE_BREAK
        if key in meanings and meanings[key] not in seen:
            seen.add(meanings[key])
            earned += 1 if position in evidence else 1 - _COST_OUTSIDE_EVIDENCE
            if earned > best[0]:
                best = earned, range(start, position + 1)
        else:
            earned -= _COST_OF_LIGHT_WORD if key in LIGHT_WORDS else _COST_OF_WORD
        if earned < -1:
            break
    return best


def _stems(keys: Iterable[str]) -> set[str]:
    return set(map(stem, keys))

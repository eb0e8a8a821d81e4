"""Finding the run of a passage's words that says what an answer says. Runs are ranges of word positions."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass

from sqg_data.records import Span
from sqg_data.relabel.words import FUNCTION_WORDS, Words, alike

_CONTEXT_WORDS = 12
_LONGEST_STRETCH = 4  # a near match has at most this many times the answer's words


@dataclass(frozen=True, slots=True)
class NearMatch:
    """A run, the share of its content words that are the answer's, and the share of the answer's that it holds."""

    run: range
    precision: float
    recall: float

    @property
    def f1(self) -> float:
        return 2 * self.precision * self.recall / (self.precision + self.recall)


def run_under(passage: Words, span: Span) -> range:
    """The words that `span` touches, whole, since evidence is often cut in mid-word."""
    return range(bisect_right(passage.ends, span.start), bisect_left(passage.starts, span.end))


def exact_runs(passage: Words, answer: Words) -> list[range]:
    """Every run with the answer's keys, in order."""
    first, length = answer.keys[0], len(answer.keys)
    return [
        range(start, start + length)
        for start, key in enumerate(passage.keys)
        if key == first and passage.keys[start : start + length] == answer.keys
    ]


def words_outside(run: range, region: range) -> int:
    """How far `run` reaches beyond `region`: 0 if it is inside."""
    return max(region.start - run.start, run.stop - region.stop, 0)


def shared_context(passage: Words, run: range, question: Words) -> int:
    """How many of the question's content words stand near `run`."""
    around = passage.keys[max(run.start - _CONTEXT_WORDS, 0) : run.stop + _CONTEXT_WORDS]
    return len(content_keys(question).intersection(around))


def best_near_match(passage: Words, answer: Words, region: range) -> NearMatch | None:
    """The run in `region` that shares most with the answer, by F1 over content words; of equals, the first."""
    wanted = sorted(content_keys(answer))
    content = [position for position in region if passage.keys[position] not in FUNCTION_WORDS]
    meanings = {key: _most_alike(key, wanted) for key in {passage.keys[position] for position in content}}
    hits = [(rank, meaning) for rank, position in enumerate(content) if (meaning := meanings[passage.keys[position]])]
    longest = _LONGEST_STRETCH * len(wanted)
    best = None
    for index, (first, _) in enumerate(hits):
        found: set[str] = set()
        for last, meaning in hits[index : index + longest]:
            if last - first >= longest:
                break
            found.add(meaning)
            run = range(content[first], content[last] + 1)
            match = NearMatch(run, len(found) / (last - first + 1), len(found) / len(wanted))
            if best is None or match.f1 > best.f1:
                best = match
    return best


def content_keys(words: Words) -> set[str]:
    return set(words.keys) - FUNCTION_WORDS


def _most_alike(key: str, wanted: list[str]) -> str | None:
    return key if key in wanted else next((other for other in wanted if alike(key, other)), None)

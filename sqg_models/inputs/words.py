"""Passages and questions as the lower-case words that models read."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqg_data.records import Passage, Span, Turn
from sqg_data.text import sentence_at, tokenize

OUTSIDE, BEGINNING, INSIDE = range(3)
ANSWER_TAGS = 3

Questions = list[list[str]]
"""A passage's questions, each as lower-case words."""

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")


def fold(word: str) -> str:
    return word.lower().translate(_STRAIGHT_QUOTES)


def words_of(text: str) -> list[str]:
    return [fold(token.of(text)) for token in tokenize(text)]


def question_words(question: str) -> list[str]:
    """A question's words without its closing marks. Every question gets its "?" back when it is detokenised."""
    return words_of(question.rstrip("?.! \t\r\n"))


@dataclass(frozen=True, slots=True)
class Excerpt:
    """The words around some answers, and for each answer the positions of its words."""

    words: list[str]
    answers: list[range]
    text: str = ""
    """The whole sentences that the words were cut from, as written."""
    start: int = 0
    """Where the words begin among the tokens of `text`."""

    @property
    def forms(self) -> list[str]:
        """The words as written, with their capitals."""
        return [token.of(self.text) for token in tokenize(self.text)[self.start : self.start + len(self.words)]]

    @property
    def span(self) -> Span:
        """Where the first answer's words lie in `text`."""
        tokens, answer = tokenize(self.text)[self.start :], self.answers[0]
        return Span(tokens[answer[0]].start, tokens[answer[-1]].end)

    @property
    def tags(self) -> list[int]:
        """Each word's BIO answer tag."""
        tags = [OUTSIDE] * len(self.words)
        for answer in self.answers:
            tags[answer.start : answer.stop] = [INSIDE] * len(answer)
        for answer in self.answers:
            tags[answer.start] = BEGINNING
        return tags


def excerpt(passage: Passage, turns: Sequence[Turn], max_words: int) -> Excerpt:
    """The sentences that hold the turns' answers, truncated to `max_words` around them.

    Truncation never drops an answer's first word, so answers that lie far apart can make it longer.
    """
    first = passage.sentences[min(turn.sentence for turn in turns)]
    last = passage.sentences[sentence_at(passage.sentences, max(turn.end for turn in turns) - 1)]
    text = passage.passage[first.start : last.end]
    tokens = tokenize(text)
    answers = [_positions(tokens, Span(turn.start - first.start, turn.end - first.start)) for turn in turns]

    begin, end = min(answer.start for answer in answers), max(answer.stop for answer in answers)
    spare = max(max_words - (end - begin), 0)
    start = max(min(begin - spare // 2, len(tokens) - (end - begin) - spare), 0)
    stop = max(start + max_words, max(answer.start for answer in answers) + 1)
    return Excerpt(
        words=[fold(token.of(text)) for token in tokens[start:stop]],
        answers=[range(answer.start - start, min(answer.stop, stop) - start) for answer in answers],
        text=text,
        start=start,
    )


def _positions(tokens: Sequence[Span], answer: Span) -> range:
    inside = [position for position, token in enumerate(tokens) if token.overlaps(answer)]
    return range(inside[0], inside[-1] + 1)

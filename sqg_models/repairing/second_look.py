"""A second look at a turn whose keep or span the rules are unsure of: the model quotes the answer, or finds none."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from sqg_data.english.lexicon import ARTICLES
from sqg_data.records import Decision, Passage, Span
from sqg_data.relabel.spans.boundaries import with_signs
from sqg_data.relabel.spans.exact_match import exact_runs, words_outside
from sqg_data.relabel.spans.words import Words, read_words
from sqg_models.repairing.replies import NOTHING, Reply, for_prompt

UNSURE_BELOW = 0.94  # of the labelled turns that the rules are surer of, none is wrong
_LEAST_SPAN_F1 = 0.5
_REACH = 10  # words of its sentence that are shown on each side of the evidence or the span
_LONGEST_RUN = 60  # words
_SEARCHED_SENTENCES = 2
_LONGEST_EXCERPT = 1200  # characters
_MOST_WORDS = 30  # of the question, and of the answer


class Opinion(NamedTuple):
    """The model's probability for the rules' decision, and its best `rival`: another span, or None to delete."""

    for_rules: float
    for_rival: float  # 0 if every reply agrees with the rules
    rival: Span | None


@dataclass(frozen=True)
class Doubt:
    """An unsure turn, with the runs of its passage's words that the model reads."""

    turn: Decision
    words: Words
    runs: list[range]

    @classmethod
    def of(cls, turn: Decision, passage: Passage, words: Words) -> Self:
        """The runs lie around the evidence and the rules' span. With neither, they are the likeliest sentences."""
        edges = [(turn.evidence_start, turn.evidence_end), (turn.start, turn.end)]
        anchors = [Span(start, end) for start, end in edges if start is not None and end is not None]
        runs = [words.run_under(anchor)[:_LONGEST_RUN] for anchor in anchors or _best_sentences(turn, passage, words)]
        return cls(turn, words, _merged([words.sentences_around(run, _REACH) for run in runs if run]))

    def prompt(self) -> str:
        excerpts = (" ".join(self.words.span(run).of(self.words.text)[:_LONGEST_EXCERPT].split()) for run in self.runs)
        question, answer = self.turn.original_question, self.turn.original_answer
        return (
            f"Text: {' ... '.join(excerpts)} Question: {for_prompt(question, _MOST_WORDS)} "
            f"Answer: {for_prompt(answer, _MOST_WORDS)} Quote the answer from the text:"
        )

    @property
    def span(self) -> Span | None:
        """The rules' span."""
        return None if self.turn.start is None or self.turn.end is None else Span(self.turn.start, self.turn.end)

    def opinion(self, replies: Sequence[Reply]) -> Opinion:
        """Replies that agree pool their probability. One that is not in the text counts for nothing."""
        outcomes: list[tuple[Span | None, float]] = []
        for text, probability in replies:
            if text == NOTHING:
                outcomes.append((None, probability))
            elif span := self._located(text):
                outcomes.append((span, probability))

        def support(span: Span | None) -> float:
            return sum(probability for other, probability in outcomes if self.agree(span, other))

        rivals = [span for span, _ in outcomes if not self.agree(span, self.span)]
        rival = max(rivals, key=support, default=None)
        return Opinion(support(self.span), support(rival) if rivals else 0.0, rival)

    def agree(self, one: Span | None, other: Span | None) -> bool:
        """Whether both delete the turn, or the spans overlap with a word F1 of a half or more, articles apart."""
        if one is None or other is None:
            return one is other
        ours, theirs = (
            {position for position in self.words.run_under(span) if self.words.keys[position] not in ARTICLES}
            for span in (one, other)
        )
        return 2 * len(ours & theirs) >= _LEAST_SPAN_F1 * (len(ours) + len(theirs))

    def _located(self, quotation: str) -> Span | None:
        """Of the occurrences that the model could read, the one nearest the rules' span, or else the evidence."""
        keys = read_words(quotation).keys
        occurrences = exact_runs(self.words, keys) if keys else []
        shown = [run for run in occurrences if any(not words_outside(run, excerpt) for excerpt in self.runs)]
        if not shown:
            return None
        anchor = self.words.run_under(self.span or Span(self.turn.evidence_start or 0, self.turn.evidence_end or 0))
        nearest = min(shown, key=lambda run: words_outside(run, anchor))
        return with_signs(self.words.text, self.words.span(nearest), quotation)


def _best_sentences(turn: Decision, passage: Passage, words: Words) -> list[Span]:
    """Those that share most words with the turn. A word of the answer counts double."""
    asked, answered = read_words(turn.original_question).content, read_words(turn.original_answer).content

    def shared(sentence: Span) -> int:
        keys = {words.keys[position] for position in words.run_under(sentence)}
        return len(keys & asked) + 2 * len(keys & answered)

    return sorted(passage.sentences, key=shared, reverse=True)[:_SEARCHED_SENTENCES]


def _merged(runs: list[range]) -> list[range]:
    merged: list[range] = []
    for run in sorted(runs, key=lambda run: run.start):
        if merged and run.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, run.stop))
        else:
            merged.append(run)
    return merged

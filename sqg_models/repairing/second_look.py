"""A second look at a turn whose keep or span the rules are unsure of: the model quotes the answer, or finds none."""

from dataclasses import dataclass
from typing import Self

from sqg_data.records import Decision, Passage, Span
from sqg_data.relabel.spans.words import Words, read_words
from sqg_models.repairing.replies import for_prompt

_REACH = 10  # words of its sentence that are shown on each side of the evidence or the span
_LONGEST_RUN = 60  # words
_SEARCHED_SENTENCES = 2
_LONGEST_EXCERPT = 1200  # characters
_MOST_WORDS = 30  # of the question, and of the answer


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

"""Finding the questions that lost their context with a deleted turn, and rewriting them as little as possible."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqg_data.records import Decision, Passage
from sqg_data.relabel.repair.questions import repair_questions
from sqg_data.relabel.spans.words import read_words
from sqg_models.repairing.guards import is_safe
from sqg_models.repairing.replies import NOTHING, Reply, for_prompt

_KEPT_TURNS, _DELETED_TURNS = 2, 3  # the latest of each that a prompt shows
_QUESTION_WORDS, _ANSWER_WORDS = 40, 8


@dataclass(frozen=True)
class Gap:
    """A kept turn straight after deleted ones. `turn` has the rules' flag and rewrite, and is at `position`."""

    position: int
    kept: Sequence[Decision]
    deleted: Sequence[Decision]
    turn: Decision

    def prompt(self) -> str:
        """The turn's own answer is left out, so that the model cannot give it away by copying."""
        parts = [
            *(f"Kept: {_exchange(turn)}" for turn in self.kept),
            *(f"Deleted: {_exchange(turn)}" for turn in self.deleted),
            f"Question: {for_prompt(self.turn.original_question, _QUESTION_WORDS)}",
        ]
        if self.turn.needs_rewrite:
            is_rewritten = self.turn.question != self.turn.original_question
            parts.append(f"Draft: {for_prompt(self.turn.question, _QUESTION_WORDS) if is_rewritten else 'unclear'}")
        return " ".join([*parts, "Rewrite:"])

    def need(self, replies: Sequence[Reply]) -> float:
        """The model's probability that the question lost its context."""
        sound = ([NOTHING], read_words(self.turn.original_question).keys)
        return 1 - sum(reply.probability for reply in replies if read_words(reply.text).keys in sound)

    def rewrite(self, replies: Sequence[Reply], passage: str, known: frozenset[str]) -> str:
        """The likeliest safe reply. Failing that, the rules' rewrite if it is safe, or else the question as asked."""
        asked = self.turn.original_question
        answers = [self.turn.original_answer, passage[self.turn.start : self.turn.end]]
        for text in [*(reply.text for reply in replies if reply.text != NOTHING), self.turn.question]:
            if is_safe(text, asked, answers, known):
                return text.upper() if asked.isupper() else text
        return asked


def redrafted(passage: Passage, decisions: Sequence[Decision]) -> list[Decision]:
    """`decisions` with the flags and rewrites that the rules give them, as they are now kept and deleted."""
    as_asked = [replace(turn, question=turn.original_question, needs_rewrite=False) for turn in decisions]
    return repair_questions(passage.passage, as_asked, rewrite=True)


def gaps(drafts: Sequence[Decision]) -> Iterator[Gap]:
    """The gaps among a passage's `redrafted` decisions. A jump in the source's turn ids is no deletion."""
    kept: list[Decision] = []
    deleted: list[Decision] = []
    for position, turn in enumerate(drafts):
        if deleted and deleted[-1].turn_id + 1 != turn.turn_id:
            deleted = []
        if not turn.keep:
            deleted.append(turn)
            continue
        if deleted:
            yield Gap(position, kept[-_KEPT_TURNS:], deleted[-_DELETED_TURNS:], turn)
        kept.append(turn)
        deleted = []


def known_words(passage: Passage, decisions: Sequence[Decision]) -> frozenset[str]:
    """The keys of all words of the passage and its conversation."""
    texts = [passage.passage, *(text for turn in decisions for text in (turn.original_question, turn.original_answer))]
    return frozenset(key for text in texts for key in read_words(text).keys)


def _exchange(turn: Decision) -> str:
    question, answer = turn.original_question, turn.original_answer
    return f"{for_prompt(question, _QUESTION_WORDS)} ({for_prompt(answer, _ANSWER_WORDS)})"

"""The prompt that a pretrained model reads for each answer, and the normalised form of its questions.

A prompt holds answers and passage text but no question, so all of a passage's questions are written in parallel.
An optional second pass adds the draft questions of the neighbouring turns.
"""

import re
from collections.abc import Sequence

from pydantic import NonNegativeInt, PositiveInt

from sqg_data.records import Passage, Span, Turn
from sqg_data.text import sentence_at
from sqg_models.settings.base import BaseSettings

MARK = "**"
# The previous answer of a passage whose first turn is not turn 1, so that only a real first turn has none.
UNSEEN = "..."
MAX_ANSWER_WORDS = 30
MAX_NEIGHBOUR_WORDS = 10
# A question's subject tends to come before its answer.
SHARE_BEFORE = 2 / 3
# Bounds the text that is split to find a window, so that the cost does not grow with the passage.
_CHARACTERS_PER_WORD = 25

_SPACE_BEFORE_PUNCTUATION = re.compile(r" (?=[,.;:!?]|'s\b|n't\b)")


class PromptSettings(BaseSettings):
    window_words: PositiveInt = 45
    """Words of the passage around the answer."""
    whole_sentences: bool = False
    """Drop partial sentences at the window's edges."""
    opening_words: NonNegativeInt = 0
    """Words from the start of the passage, which often name its subject."""
    previous_answers: NonNegativeInt = 1
    """Earlier answers that the prompt lists."""
    next_answers: NonNegativeInt = 0
    """Later answers that the prompt lists."""
    mark_previous: bool = False
    """Put the previous answer in brackets, where the window holds it."""
    standalone: bool = False
    """Ask questions that stand alone, as SQuAD's do, in place of a conversation."""
    standalone_source: str | None = None
    """Passages of this source have stand-alone questions in any case, so that one run can learn both styles."""

    def asks_alone(self, passage: Passage) -> bool:
        return self.standalone or passage.source == self.standalone_source


def prompts(passage: Passage, settings: PromptSettings, drafts: Sequence[str] = ()) -> list[str]:
    """One for each turn, as in `previous: Mira answer: bees text: Mira keeps ** bees **.`

    With a draft question for each turn, a prompt also holds those of the turns before and after it, never its own.
    """
    if settings.asks_alone(passage):
        return [_standalone_prompt(passage, turn, settings) for turn in passage.turns]
    opening = _first_words(passage.passage, settings.opening_words)
    neighbours = [_first_words(turn.answer, MAX_NEIGHBOUR_WORDS) for turn in passage.turns]
    built = []
    for index, turn in enumerate(passage.turns):
        previous = passage.turns[index - 1] if index and settings.mark_previous else None
        earlier = [UNSEEN] if index == 0 and turn.turn_id > 1 else neighbours[:index]
        fields = {
            "opening": opening,
            "asked": " ".join(drafts[max(index - 1, 0) : index]),
            "previous": " | ".join(earlier[max(len(earlier) - settings.previous_answers, 0) :]),
            "answer": _first_words(turn.answer, MAX_ANSWER_WORDS),
            "then": " ".join(drafts[index + 1 : index + 2]),
            "next": " | ".join(neighbours[index + 1 : index + 1 + settings.next_answers]),
            "text": _marked_window(passage, turn, settings, previous),
        }
        built.append(" ".join(f"{name}: {value}" for name, value in fields.items() if value))
    return built


def tidy_question(question: str) -> str:
    """With a capital and one question mark, however it was typed."""
    text = _SPACE_BEFORE_PUNCTUATION.sub("", " ".join(question.split())).rstrip("?.! ")
    return f"{text[:1].upper()}{text[1:]}?"


def _standalone_prompt(passage: Passage, turn: Turn, settings: PromptSettings) -> str:
    answer = _first_words(turn.answer, MAX_ANSWER_WORDS)
    return f"style: standalone answer: {answer} text: {_marked_window(passage, turn, settings, None)}"


def _marked_window(passage: Passage, turn: Turn, settings: PromptSettings, bracketed: Turn | None) -> str:
    before, after = window(passage, turn, settings, bracketed)
    return f"{before} {MARK} {_first_words(turn.answer, MAX_ANSWER_WORDS)} {MARK} {after}".strip()


def window(passage: Passage, turn: Turn, settings: PromptSettings, marked: Turn | None = None) -> tuple[str, str]:
    """The text before the answer and after it. If one side is short of words, the other gets more."""
    text, size = passage.passage, settings.window_words
    reach = size * _CHARACTERS_PER_WORD
    before = _words(_bracketed(text, Span(max(turn.start - reach, 0), turn.start), marked))
    after = _words(_bracketed(text, Span(turn.end, turn.end + reach), marked))
    from_before = min(len(before), max(round(size * SHARE_BEFORE), size - len(after)))
    from_after = size - from_before
    if settings.whole_sentences:
        first, last = turn.sentence, sentence_at(passage.sentences, turn.end - 1)
        earlier, later = passage.sentences[max(first - size, 0) : first + 1], passage.sentences[last : last + size]
        from_before = _longest_within(text, [Span(sentence.start, turn.start) for sentence in earlier], from_before)
        from_after = _longest_within(text, [Span(turn.end, sentence.end) for sentence in later], from_after)
    return " ".join(before[len(before) - from_before :]), " ".join(after[:from_after])


def _bracketed(text: str, span: Span, turn: Turn | None) -> str:
    """The span of `text`, with the turn's answer in brackets if it lies there."""
    if turn is None or not span.start <= turn.start <= turn.end <= span.end:
        return span.of(text)
    return f"{text[span.start : turn.start]}[{turn.answer}]{text[turn.end : span.end]}"


def _longest_within(text: str, spans: list[Span], limit: int) -> int:
    """The words in the longest span that has at most `limit`; `limit` itself if all have more."""
    lengths = (len(_words(span.of(text))) for span in spans)
    return max((length for length in lengths if length <= limit), default=limit)


def _words(text: str) -> list[str]:
    return text.replace(MARK, " ").split()


def _first_words(text: str, count: int) -> str:
    return " ".join(_words(text[: count * _CHARACTERS_PER_WORD])[:count])

"""Rules that tell a bad question from its words alone: by itself, and after the turns before it."""

import re
from collections import deque
from dataclasses import dataclass
from enum import StrEnum

from sqg_data.english import lexicon
from sqg_data.english.lexicon import word_set
from sqg_data.records import Passage, Span, Turn
from sqg_models.asking.topics import POINTER, Site, Stems, stems_of, topic_of, words_of
from sqg_models.asking.wording import free_pronouns, is_malformed

REMEMBERED_TURNS = 12
ENOUGH_TOPIC_WORDS = 3  # for a question that no earlier turn leads up to, and that has no name
SAME_TOPIC = 0.75  # the share of two questions' stems that both have

_OF_THE_TEXT = re.compile(
    r"\bthe (?:passage|text|article|paragraph|excerpt|story|author|narrator|document|section|chapter)s?\b(?! of)"
)
_LEANS_BACK = re.compile(r"^(?:and|but|then|so)\b|\b(?:else|also|too|another|next$|then$|there$|here|latter)\b")
_POINTS = re.compile(r"\b(?:this|these|those|the following)\b|\bthat$|\b(?:is|was|do|does|did) that\b")
_NAME_OR_NUMBER = re.compile(r"(?<=\s)[\"'“‘(]?[A-Z0-9]\S*")
_NAME_OF_NAME = re.compile(r"\bname of (?:the )?[A-Z]\S*(?: [A-Z]\S*)*$")
_SPEAKER = re.compile(r"\b(?:I|me|my|we|us|our)\b")
_ASKS_AMOUNT = re.compile(r"how (?:many|long|old)\b")
_TIMES = word_set("year month day date time century decade age")
# "The concept" or "the method" could be anything, until the question says which.
_GENERAL_STEMS = frozenset(
    stems_of(word_set("concept idea process system method approach issue problem project program result difference"))
)


class Fault(StrEnum):
    MALFORMED = "malformed"
    MISMATCHED = "mismatched"
    GIVEAWAY = "giveaway"
    UNGROUNDED = "ungrounded"
    VAGUE = "vague"
    DEPENDENT = "dependent"
    DANGLING = "dangling"
    REPEAT = "repeat"


@dataclass(frozen=True, slots=True)
class Question:
    """A candidate, analysed once."""

    topic: Stems
    asks: str
    """Its question word."""
    fault: Fault | None
    """One that it has whatever came before."""
    follows_up: bool
    """Whether it needs the turn before."""
    pronouns: frozenset[str]
    """Those that stand for something outside it, in their subject form."""


class Screen:
    """Follows one conversation as a reader would, and says what is wrong with a candidate for the next turn.

    `new_word_share` is how many of a question's topic words may be missing from the text near its answer.
    """

    def __init__(self, standalone: bool, new_word_share: float) -> None:
        self._standalone, self._new_word_share = standalone, new_word_share
        self._sites: dict[Span, Site] = {}
        self._questions: dict[tuple[str, Span], Question] = {}
        self.restart()

    def place(self, answer: Span, passage: Passage, turn: Turn) -> None:
        """Make known that the text's `answer` is this turn's."""
        self._sites[answer] = Site.of(passage, turn, answer)

    def restart(self) -> None:
        self._turns: deque[tuple[Question, Span]] = deque(maxlen=REMEMBERED_TURNS)
        self._all_asked: set[str] = set()
        self._focus: Stems = frozenset()

    def accept(self, text: str, answer: Span) -> None:
        """Take this as the next turn."""
        question = self._analysed(text, answer)
        self._turns.append((question, answer))
        if not question.follows_up:
            self._all_asked.add(text)
        self._focus = question.topic | self._sites[answer].answer | (self._focus if question.pronouns else set())

    def fault_of(self, text: str, answer: Span) -> Fault | None:
        question, site = self._analysed(text, answer), self._sites[answer]
        if question.fault:
            return question.fault
        if question.pronouns:
            if not self._can_resolve(question.pronouns, site):
                return Fault.DANGLING
        elif question.follows_up and not (self._turns and self._turns[-1][1].overlaps(site.sentence)):
            return Fault.VAGUE
        for earlier, its_answer in self._turns:
            is_alike = len(question.topic & earlier.topic) >= SAME_TOPIC * len(question.topic | earlier.topic)
            is_answered = bool(site.answer) and site.answer <= earlier.topic and its_answer.overlaps(site.near)
            if (is_alike and question.asks == earlier.asks) or is_answered:
                return Fault.REPEAT
        return Fault.REPEAT if text in self._all_asked else None

    def _can_resolve(self, pronouns: frozenset[str], site: Site) -> bool:
        """A pronoun is taken for the sentence's subject, or for the person whom it has just named in an answer."""
        if len(pronouns) > 1 or not self._turns:
            return False
        last, its_answer = self._turns[-1]
        if pronouns <= {"he", "she"} and last.asks == "who" and its_answer.overlaps(site.sentence):
            return True
        return its_answer.overlaps(site.near) and bool(site.subject) and site.subject <= self._focus

    def _analysed(self, text: str, answer: Span) -> Question:
        if (text, answer) not in self._questions:
            self._questions[text, answer] = self._analyse(text, self._sites[answer])
        return self._questions[text, answer]

    def _analyse(self, text: str, site: Site) -> Question:
        words = words_of(text)
        line, topic, pronouns = " ".join(words), frozenset(topic_of(words)), free_pronouns(words)
        names = frozenset(topic_of(words_of(" ".join(_NAME_OR_NUMBER.findall(text)))))
        is_specific = names - site.answer or _says_enough(topic - site.answer, site)
        follows_up = bool(pronouns or not is_specific or _LEANS_BACK.search(line))
        needs_text = _OF_THE_TEXT.search(line) or _SPEAKER.search(text) or POINTER.search(text)
        faults = {
            Fault.MALFORMED: is_malformed(text, words) or _lacks_preposition(words, site),
            Fault.MISMATCHED: (_ASKS_AMOUNT.match(line) and not site.is_amount)
            or (words[:1] == ["why"] and not site.is_reason),
            Fault.GIVEAWAY: site.answer and site.answer <= set(stems_of(words)),
            Fault.VAGUE: (topic and topic <= site.answer) or _NAME_OF_NAME.search(text),
            Fault.UNGROUNDED: names - site.passage
            or len(topic - names - site.nearby) > self._new_word_share * len(topic),
            Fault.DANGLING: _POINTS.search(line),
            Fault.DEPENDENT: self._standalone and (follows_up or needs_text),
        }
        asks = next((word for word in words if word in lexicon.QUESTION_WORDS), "")
        return Question(topic, asks, next(filter(faults.get, faults), None), follows_up, pronouns)


def _says_enough(topic: Stems, site: Site) -> bool:
    """Two words will do for a short sentence, as in "What did the dog eat?", but single out little in a long one."""
    covers_half = 2 * len(topic & site.context) >= len(site.context)
    return len(topic - _GENERAL_STEMS) >= ENOUGH_TOPIC_WORDS - covers_half


def _lacks_preposition(words: list[str], site: Site) -> bool:
    """As "What is it based?" does for "based on [X]". "Where?" and "What year?" need none."""
    if not site.governor or words[0] not in ("what", "which", "who") or not _TIMES.isdisjoint(words[:2]):
        return False
    before, preposition = site.governor
    return preposition not in words and before in (words if before.endswith("ed") else words[-1:])

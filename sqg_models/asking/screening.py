"""Rules that tell a bad question from its words alone: by itself, and after the turns before it."""

import re
from collections import deque
from dataclasses import dataclass
from enum import StrEnum
from itertools import pairwise

from sqg_data.english import lexicon
from sqg_data.english.lexicon import word_set
from sqg_data.records import Passage, Span, Turn
from sqg_models.asking.topics import Site, Stems, is_balanced, stems_of, topic_of, words_of

REMEMBERED_TURNS = 12
MOST_WORDS = 25
FEWEST_TOPIC_WORDS = 2  # of a question that no earlier turn leads up to, unless one is a name
SAME_TOPIC = 0.75  # the share of two questions' stems that both have

_QUESTION_WORD, _PREPOSITION = "|".join(lexicon.QUESTION_WORDS), "|".join(lexicon.PREPOSITIONS)
_ASKS_FIRST = re.compile(
    rf"(?:^|, )(?:(?:and|but|then|{_PREPOSITION}) )*(?:{_QUESTION_WORD})\b(?! to\b)", re.IGNORECASE
)
_DISAGREES = re.compile(r"\b(?:does (?:i|you|we|they|many|people)|(?:is|was) the \w+(?:ion|ence|ment)s of)\b")
_NO_LAST_WORD = lexicon.ARTICLES | lexicon.CONJUNCTIONS | lexicon.POSSESSIVES - {"her"}
_OF_THE_TEXT = re.compile(r"\bthe (?:passage|text|article|paragraph|excerpt|story|author|narrator)s?\b(?! of)")
_LEANS_BACK = re.compile(r"^(?:and|but|then|so)\b|\b(?:else|also|too|another|next$|then$|there$|here|latter)\b")
_POINTS = re.compile(r"\b(?:this|these|those)\b|\bthat$|\b(?:is|was|do|does|did) that\b")
_NAME_OR_NUMBER = re.compile(r"(?<=\s)[\"'“‘(]?[A-Z0-9]\S*")
_NAME_OF_NAME = re.compile(r"\bname of (?:the )?[A-Z]\S*(?: [A-Z]\S*)*$")
_SPEAKER = re.compile(r"\b(?:I|me|my|we|us|our)\b")
_OPENS_CLAUSE = word_set("when if that before after because while until once")
# "The concept" or "the method" could be anything, until the question says which.
_GENERAL_STEMS = frozenset(
    stems_of(word_set("concept idea process system method approach issue problem project program result difference"))
)


class Fault(StrEnum):
    MALFORMED = "malformed"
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
        line, topic, pronouns = " ".join(words), frozenset(topic_of(words)), _free_pronouns(words)
        names = frozenset(topic_of(words_of(" ".join(_NAME_OR_NUMBER.findall(text)))))
        is_specific = names - site.answer or len(topic - site.answer - _GENERAL_STEMS) >= FEWEST_TOPIC_WORDS
        follows_up = bool(pronouns or not is_specific or _LEANS_BACK.search(line))
        faults = {
            Fault.MALFORMED: _is_malformed(text, words),
            Fault.GIVEAWAY: site.answer and site.answer <= set(stems_of(words)),
            Fault.VAGUE: (topic and topic <= site.answer) or _NAME_OF_NAME.search(text),
            Fault.UNGROUNDED: names - site.passage
            or len(topic - names - site.nearby) > self._new_word_share * len(topic),
            Fault.DANGLING: _POINTS.search(line),
            Fault.DEPENDENT: self._standalone and (follows_up or _OF_THE_TEXT.search(line) or _SPEAKER.search(text)),
        }
        asks = next((word for word in words if word in lexicon.QUESTION_WORDS), "")
        return Question(topic, asks, next(filter(faults.get, faults), None), follows_up, pronouns)


def _is_malformed(text: str, words: list[str]) -> bool:
    stems = stems_of(words)
    return (
        not _ASKS_FIRST.search(text)  # "Did she?", "She bought what?", "How to buy it?"
        or words[-1] in _NO_LAST_WORD
        or len(words) > MOST_WORDS
        or len(set(stems)) < len(stems)  # "How many rescues did Nora rescue?"
        or bool(_DISAGREES.search(text.lower()))
        or not is_balanced(text)
        or "**" in text  # from the prompt
    )


def _free_pronouns(words: list[str]) -> frozenset[str]:
    """In "What does Cargo do when it builds its files?", both refer to something in the question, and are not free."""
    verb = next((index for index, word in enumerate(words) if word in lexicon.AUXILIARIES), 0)
    has_subject = words[:1] == ["who"] and verb != 1
    return frozenset(
        lexicon.PRONOUN_OF[word]
        for index, (before, word) in enumerate(pairwise(["", *words]))
        if word in lexicon.PRONOUN_OF
        and not (
            (before in _OPENS_CLAUSE or word in lexicon.POSSESSIVES) and (has_subject or topic_of(words[verb:index]))
        )
    )

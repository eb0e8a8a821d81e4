"""Tokenized questions, and the kept and deleted turns that the rewriting rules read."""

import re
from typing import NamedTuple, Self

from sqg_data.english.lexicon import AUXILIARIES, FILLERS
from sqg_data.relabel import turn_types

_WORD = re.compile(r"(?:Mrs?|Ms|Dr|St)\.|(?:\w\.){2,}|\$?\w+(?:(?:['’-]|(?<=\d)[.,:](?=\d))\w+)*(?:(?<=s)['’](?!\w))?")
_MAX_CLAUSE_WORDS = 14  # a longer question has subclauses, which reordering would break


class Question(NamedTuple):
    """A question's words, without an opening "and" or "so". `keys` are the words in lower case; `plain` joins them."""

    text: str
    words: list[str]
    keys: list[str]
    plain: str

    @classmethod
    def read(cls, text: str) -> Self:
        words = _WORD.findall(text)
        while len(words) > 1 and words[0].lower() in FILLERS:
            del words[0]
        plain = " ".join(words).lower().replace("’", "'")
        return cls(text, words, plain.split(), plain)

    @property
    def offsets(self) -> list[tuple[int, int]]:
        return [word.span() for word in _WORD.finditer(self.text)][-len(self.words) :]

    def positions(self, keys: frozenset[str]) -> list[int]:
        return [position for position, key in enumerate(self.keys) if key in keys]

    def replacing(self, positions: range, words: list[str]) -> str:
        """The text with `words` in place of some of its own. The rest stays as it was typed."""
        offsets = self.offsets
        start, end = offsets[positions[0]][0], offsets[positions[-1]][1]
        text = f"{self.text[:start]}{' '.join(words)}{self.text[end:]}"
        return text.upper() if self.text.isupper() else text

    def keeping(self, count: int, then: list[str]) -> str:
        """The first `count` words, and `then` in place of the others."""
        return self.replacing(range(count - 1, len(self.words)), [self.words[count - 1], *then])

    def shortened(self, count: int) -> Self:
        """The question that the first `count` words make."""
        return self.read(self.keeping(count, []))

    def opening_with(self, first: str, then: list[str]) -> str:
        """A whole new question, capitalized if this one was."""
        opening = first.capitalize() if self.words[0][0].isupper() else first
        return self.replacing(range(len(self.words)), [opening, *then])


class KeptTurn(NamedTuple):
    """A turn that stays in the conversation."""

    question: str
    answer: str


class DeletedTurn(NamedTuple):
    """A deleted turn."""

    turn_id: int
    question: Question
    answer: str
    affirmed: bool
    denied: bool

    @classmethod
    def read(cls, turn_id: int, question: str, answer: str) -> Self:
        return cls(turn_id, Question.read(question), answer, turn_types.affirms(answer), turn_types.denies(answer))

    @property
    def is_plain(self) -> bool:
        """Whether the question is short and has no punctuation inside, so that its words can be reused."""
        words = self.question.words
        if not 1 < len(words) <= _MAX_CLAUSE_WORDS:
            return False
        text = self.question.text.rstrip(" ?./>\n")
        return text.split() == words or text[self.question.offsets[0][0] :].split() == words  # after an "And"

    @property
    def is_simple_yes_no(self) -> bool:
        """Whether the question is one plain clause that opens with its auxiliary: "Did he leave?"."""
        keys = self.question.keys
        return self.is_plain and len(keys) > 2 and keys[0] in AUXILIARIES and not {"or", "not"} & set(keys)

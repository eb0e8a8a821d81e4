"""Finding a lower-cased, tokenised sentence in the text that it was made from."""

import re
from collections.abc import Iterable
from dataclasses import replace

from sqg_data.records import Conversation, Span

# Treebank tokens that stand for one bracket or quotation mark.
_ESCAPE = re.compile(r"-[lr][rsc]b-|``|''")
_LETTER = re.compile(r"[^\W_]")


class OriginalText:
    """Texts, searched by their letters and digits alone, which tokenising leaves as they are."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._text = "\n".join(texts)
        self._offsets = [letter.start() for letter in _LETTER.finditer(self._text)]
        self._letters = _letters(self._text)

    def restore(self, conversation: Conversation) -> Conversation | None:
        """A one-turn conversation with its sentence and answer as they were written, if the texts hold them."""
        (turn,) = conversation.turns
        if turn.evidence is None:
            return None
        pieces = (conversation.passage, conversation.passage[: turn.evidence.start], turn.answer)
        sentence, before, answer = (_ESCAPE.sub('"', piece) for piece in pieces)
        first = self._letters.find(_letters(sentence))
        if first < 0 or not _letters(answer):
            return None
        whole, part = self._span(first, sentence), self._span(first + len(_letters(before)), answer)
        start, end = min(whole.start, part.start), max(whole.end, part.end)
        restored = replace(turn, answer=part.of(self._text), evidence=Span(part.start - start, part.end - start))
        return replace(conversation, passage=self._text[start:end], turns=(restored,))

    def _span(self, first: int, tokens: str) -> Span:
        """The span of `tokens`, given the index of their `first` letter, with the punctuation at their edges."""
        start, end = self._offsets[first], self._offsets[first + len(_letters(tokens)) - 1] + 1
        marks = _LETTER.split("".join(tokens.split()))
        earliest, latest = max(start - len(marks[0]), 0), min(end + len(marks[-1]), len(self._text))
        while start > earliest and _is_punctuation(self._text[start - 1]):
            start -= 1
        while end < latest and _is_punctuation(self._text[end]):
            end += 1
        return Span(start, end)


def _letters(text: str) -> str:
    return "".join(letter.lower()[0] for letter in _LETTER.findall(text))  # "İ" lowers to two characters


def _is_punctuation(character: str) -> bool:
    return not (character.isalnum() or character.isspace())

"""Detokenisation and truecasing: from a model's lower-case words back to normal text."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from sqg_data.text import tokenize
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.inputs.words import fold

# The commonest question words are function words, which a title such as "The Who" must not capitalise.
FUNCTION_WORDS = 60

_BEFORE_CAPITAL = frozenset(".!?:\"'“‘")
_SPACE_TO_CLOSE = re.compile(r" (?=[,.;:!?%)\]]|(?:'(?:s|re|ve|ll|d|m)|n't)\b)|(?<=[(\[$£€#]) |(?<=s) (?=' )")
_SPACED_QUOTATION = re.compile(r'" (.+?) "')


def usual_forms(texts: Iterable[str]) -> dict[str, str]:
    """How each word is most often written where its position does not call for a capital."""
    counts: Counter[str] = Counter()
    for text in texts:
        previous = "."
        for token in tokenize(text):
            form = token.of(text)
            if previous not in _BEFORE_CAPITAL and form[0].isalnum():
                counts[form] += 1
            previous = form
    return {fold(form): form for form, _ in reversed(counts.most_common())}  # the commonest comes last, and stays


class Detokenizer:
    """Detokenises questions about one passage, with that passage's capitalisation."""

    def __init__(self, passage: str, vocabulary: Vocabulary) -> None:
        self._passage, self._vocabulary = passage, vocabulary
        self._inside_sentences = usual_forms([passage])

    def detokenize(self, words: Sequence[str]) -> str:
        text = " ".join(self._cased(word) for word in words)
        text = _SPACED_QUOTATION.sub(r'"\1"', _SPACE_TO_CLOSE.sub("", text)).rstrip("?,;: ")
        return f"{text[:1].upper()}{text[1:]}?"

    def _cased(self, word: str) -> str:
        index = self._vocabulary.ids.get(word)
        usual = self._vocabulary.usual_form.get(word, word)
        if index is not None and index < min(FUNCTION_WORDS, self._vocabulary.question_size) and usual == word:
            return word
        if word in self._inside_sentences:
            return self._inside_sentences[word]
        return usual if index is not None else self._anywhere.get(word, word)

    @cached_property
    def _anywhere(self) -> dict[str, str]:
        forms = (token.of(self._passage) for token in tokenize(self._passage))
        return {fold(form): form for form in forms}

"""The words that a model knows."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Self

from pydantic import BaseModel

from sqg_data.io.json_files import read_json

PAD, UNKNOWN, START, END, SEPARATOR = range(5)
SPECIAL_WORDS = ("[pad]", "[unk]", "[start]", "[end]", "[sep]")


class StoredVocabulary(BaseModel):
    """A run's vocabulary.json. Ids count through five special words, then the first list, then the second."""

    question_words: list[str]
    passage_words: list[str]
    capitalised: list[str]


class Vocabulary:
    """Lower-case words by id. Those that a question may use come first, which keeps the output layer small."""

    FILE = "vocabulary.json"

    def __init__(self, question_words: Iterable[str], passage_words: Iterable[str], capitalised: Iterable[str]) -> None:
        generated = dict.fromkeys([*SPECIAL_WORDS, *question_words])
        self.question_size = len(generated)
        self.words = list(generated | dict.fromkeys(passage_words))
        self.ids = {word: index for index, word in enumerate(self.words)}
        self.usual_form = {form.lower(): form for form in capitalised}

    def __len__(self) -> int:
        return len(self.words)

    @property
    def question_words(self) -> list[str]:
        return self.words[len(SPECIAL_WORDS) : self.question_size]

    def encode(self, words: Iterable[str]) -> list[int]:
        return [self.ids.get(word, UNKNOWN) for word in words]

    def encode_for_output(self, words: Iterable[str], source: Sequence[str] = ()) -> list[int]:
        """Ids in the extended vocabulary, where a copy-only word is V plus its first position in `source`."""
        copied = {word: self.question_size + position for position, word in reversed(list(enumerate(source)))}
        return [
            index
            if (index := self.ids.get(word, self.question_size)) < self.question_size
            else copied.get(word, UNKNOWN)
            for word in words
        ]

    def decode(self, ids: Iterable[int], source: Sequence[str] = ()) -> list[str]:
        """The inverse of `encode_for_output`."""
        size = self.question_size
        return [self.words[index] if index < size else source[index - size] for index in ids]

    def save(self, folder: Path) -> None:
        stored = StoredVocabulary(
            question_words=self.question_words,
            passage_words=self.words[self.question_size :],
            capitalised=list(self.usual_form.values()),
        )
        (folder / self.FILE).write_text(stored.model_dump_json(), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path) -> Self:
        stored = read_json(folder / cls.FILE, StoredVocabulary)
        return cls(stored.question_words, stored.passage_words, stored.capitalised)


def frequent_words(texts: Iterable[Iterable[str]], min_count: int, limit: int) -> list[str]:
    """The `limit` commonest words among those found in at least `min_count` texts.

    Counting texts, not occurrences, leaves a name that fills one story unknown, so that models learn to copy names.
    """
    counts = Counter(word for text in texts for word in dict.fromkeys(text))
    return [word for word, count in counts.most_common(limit) if count >= min_count]

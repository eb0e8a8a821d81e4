"""Admitting conversations to a dataset: each gets a split and an id of its own, or is left out."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqg_data.building.overlap import OverlapIndex
from sqg_data.building.splits import Splitter, fingerprint
from sqg_data.records import Conversation, Split, derived_id


class Intake:
    """Remembers ids and digests, never text, so that memory hardly grows with the input."""

    def __init__(self, splitter: Splitter, elsewhere: OverlapIndex) -> None:
        self.excluded: list[str] = []
        self.excluded_but_in_test: list[str] = []
        self.also_in_test: list[str] = []
        self.repeated: list[str] = []
        self.renamed: list[str] = []
        self._splitter = splitter
        self._elsewhere = elsewhere
        self._split_of_text: dict[bytes, Split] = {}
        self._id_uses: Counter[str] = Counter()
        self._digests: set[bytes] = set()

    def admit(self, main: Iterable[Conversation], test: Iterable[Conversation]) -> Iterator[tuple[Conversation, Split]]:
        """The conversations to store. Those of `test` come first, so they win a clash of ids or of text."""
        test_texts = set()
        for conversation in test:
            test_texts.add(fingerprint(conversation.passage))
            if self._elsewhere.overlaps(conversation.passage):  # it stays: scores compare only on a whole test set
                self.excluded_but_in_test.append(conversation.id)
            yield from self._unless_repeated(conversation, "test")
        for conversation in main:
            text = fingerprint(conversation.passage)
            if text in test_texts:
                self.also_in_test.append(conversation.id)
            elif self._elsewhere.overlaps(conversation.passage):
                self.excluded.append(conversation.id)
            else:
                yield from self._unless_repeated(conversation, self._split(text, conversation.article))

    def _split(self, text: bytes, article: str | None) -> Split:
        """The article decides where there is one, yet a text that two articles hold stays where it first went."""
        return self._split_of_text.setdefault(text, self._splitter.split_of(fingerprint(article) if article else text))

    def _unless_repeated(self, conversation: Conversation, split: Split) -> Iterator[tuple[Conversation, Split]]:
        digest = _digest(conversation)
        if digest in self._digests:
            self.repeated.append(conversation.id)
        else:
            self._digests.add(digest)
            yield self._with_unique_id(conversation), split

    def _with_unique_id(self, conversation: Conversation) -> Conversation:
        unique = conversation.id
        while unique in self._id_uses:
            self._id_uses[conversation.id] += 1
            unique = f"{conversation.id}-{self._id_uses[conversation.id]}"
        self._id_uses[unique] = 1
        if unique == conversation.id:
            return conversation
        if conversation.id != derived_id(conversation.passage):  # nobody relies on an id that we made up
            self.renamed.append(unique)
        return replace(conversation, id=unique)


def _digest(conversation: Conversation) -> bytes:
    turns = [(turn.turn_id, turn.question, turn.answer) for turn in conversation.turns]
    return hashlib.blake2b(repr((conversation.id, conversation.passage, turns)).encode(), digest_size=16).digest()

"""Deduplication and leakage control: each conversation gets a split and a unique id, or is left out."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from sqg_data.building.overlap import OverlapIndex
from sqg_data.building.splits import Splitter, fingerprint
from sqg_data.records import Conversation, Split, derived_id


class Deduplicator:
    """Keeps ids and hashes, never text, so that memory hardly grows with the input."""

    def __init__(self, splitter: Splitter, excluded_texts: OverlapIndex) -> None:
        self.excluded: list[str] = []
        self.excluded_but_in_test: list[str] = []
        self.also_in_test: list[str] = []
        self.repeated: list[str] = []
        self.renamed: list[str] = []
        self._splitter = splitter
        self._excluded_texts = excluded_texts
        self._split_of_text: dict[bytes, Split] = {}
        self._id_uses: Counter[str] = Counter()
        self._digests: set[bytes] = set()

    def admit(self, main: Iterable[Conversation], test: Iterable[Conversation]) -> Iterator[tuple[Conversation, Split]]:
        """The conversations to store. Those of `test` come first, so they win when ids or texts collide."""
        test_texts = set()
        for conversation in test:
            test_texts.add(fingerprint(conversation.passage))
            if self._excluded_texts.overlaps(conversation.passage):  # it stays, or scores would not be comparable
                self.excluded_but_in_test.append(conversation.id)
            yield from self._unless_repeated(conversation, "test")
        for conversation in main:
            text = fingerprint(conversation.passage)
            if text in test_texts:
                self.also_in_test.append(conversation.id)
            elif self._excluded_texts.overlaps(conversation.passage):
                self.excluded.append(conversation.id)
            else:
                yield from self._unless_repeated(conversation, self._split(text, conversation.article))

    def _split(self, text: bytes, article: str | None) -> Split:
        """Split by article if there is one. A text that occurs in two articles stays in its first split."""
        return self._split_of_text.setdefault(text, self._splitter.split_of(fingerprint(article) if article else text))

    def _unless_repeated(self, conversation: Conversation, split: Split) -> Iterator[tuple[Conversation, Split]]:
        turns = [(turn.turn_id, turn.question, turn.answer) for turn in conversation.turns]
        digest = hashlib.blake2b(repr((conversation.id, conversation.passage, turns)).encode(), digest_size=16).digest()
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
        if conversation.id != derived_id(conversation.passage):  # renaming a generated id needs no warning
            self.renamed.append(unique)
        return replace(conversation, id=unique)

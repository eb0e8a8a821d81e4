"""Deduplication and leakage control: each conversation gets a split and a unique id, or is left out."""

import hashlib
import marshal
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
        self.also_in_validation: list[str] = []
        self.joined_test: list[str] = []
        self.named_splits: set[Split] = set()
        self.repeated: list[str] = []
        self.renamed: list[str] = []
        self._splitter = splitter
        self._excluded_texts = excluded_texts
        self._split_of_text: dict[bytes, Split] = {}
        self._test_texts: set[bytes] = set()
        self._id_uses: Counter[str] = Counter()
        self._digests: set[bytes] = set()

    def admit(self, main: Iterable[Conversation], test: Iterable[Conversation]) -> Iterator[tuple[Conversation, Split]]:
        """The conversations to store. Those of `test` come first, so they win when ids or texts collide.

        In `main`, those that name their split must come first too, from test to train.
        """
        for conversation in test:
            yield from self._as_test(conversation)
        has_test_files = bool(self._test_texts)
        for conversation in main:
            if conversation.split:
                self.named_splits.add(conversation.split)
            if conversation.split != "test":
                yield from self._unless_held_out(conversation)
                continue
            if has_test_files:
                self.joined_test.append(conversation.id)
            yield from self._as_test(conversation)

    def _as_test(self, conversation: Conversation) -> Iterator[tuple[Conversation, Split]]:
        self._test_texts.add(fingerprint(conversation.passage))
        if self._excluded_texts.overlaps(conversation.passage):  # it stays, or scores would not be comparable
            self.excluded_but_in_test.append(conversation.id)
        return self._unless_repeated(conversation, "test")

    def _unless_held_out(self, conversation: Conversation) -> Iterator[tuple[Conversation, Split]]:
        """A text that occurs twice, as in two articles, stays in its first split."""
        text = fingerprint(conversation.passage)
        if text in self._test_texts:
            self.also_in_test.append(conversation.id)
        elif self._excluded_texts.overlaps(conversation.passage):
            self.excluded.append(conversation.id)
        else:
            split = self._split_of_text.setdefault(text, conversation.split or self._hashed(text, conversation.article))
            if conversation.split in (None, split):
                yield from self._unless_repeated(conversation, split)
            else:
                self.also_in_validation.append(conversation.id)

    def _hashed(self, text: bytes, article: str | None) -> Split:
        """Split by article if there is one. No passage is added to a split that a table has named for others."""
        split = self._splitter.split_of(fingerprint(article) if article else text)
        return "train" if split in self.named_splits else split

    def _unless_repeated(self, conversation: Conversation, split: Split) -> Iterator[tuple[Conversation, Split]]:
        turns = [(turn.turn_id, turn.question, turn.answer) for turn in conversation.turns]
        content = marshal.dumps((conversation.id, conversation.passage, turns), 2)  # later versions depend on identity
        digest = hashlib.blake2b(content, digest_size=16).digest()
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

"""Phrases and clauses of a dependency tree. Words are positions, and the labels those of spaCy's English pipelines."""

from collections.abc import Collection

from sqg_models.linguistics.syntax import Syntax

AUXILIARIES = frozenset({"aux", "auxpass"})

_SUBJECTS = frozenset({"nsubj", "nsubjpass", "csubj", "expl"})
_ON_A_NOUN = frozenset({"relcl", "acl"})
_PART_OF_ANOTHER_CLAUSE = frozenset({"xcomp", "pcomp", "amod", *AUXILIARIES})
_BESIDE_A_CLAUSE = frozenset({"punct", "cc", "conj", "mark", "advcl", "parataxis", "intj", "dep"})
_ASIDES = frozenset({"appos", "relcl"})


class Tree:
    def __init__(self, syntax: Syntax) -> None:
        self.heads, self.relations = syntax.heads, syntax.relations
        self.tags, self.entities = syntax.parts_of_speech, syntax.entities
        self.children: list[list[int]] = [[] for _ in self.heads]
        for word, head in enumerate(self.heads):
            if head != word:
                self.children[head].append(word)

    def __len__(self) -> int:
        return len(self.heads)

    def ancestors(self, word: int) -> list[int]:
        """From its head up to the root."""
        found = []
        while self.heads[word] != word:
            word = self.heads[word]
            found.append(word)
        return found

    def head_of(self, phrase: range) -> int:
        """Its word that is nearest to the root."""
        return min(phrase, key=lambda word: len(self.ancestors(word)))

    def subtree(self, word: int, without: Collection[int] = ()) -> list[int]:
        """It and all that depends on it, in order. The branches at the words `without` are cut off."""
        found = [word]
        for each in found:
            found += [child for child in self.children[each] if child not in without]
        return sorted(found)

    def governing_verb(self, phrase: range) -> int | None:
        """The verb of the smallest clause that holds more than `phrase`."""
        head = self.head_of(phrase)
        outwards = (word for word in (head, *self.ancestors(head)) if word not in phrase)
        verbs = (word for word in outwards if self.tags[word].startswith("VB"))
        return next((verb for verb in verbs if self.relations[verb] not in _PART_OF_ANOTHER_CLAUSE), None)

    def subject(self, verb: int) -> list[int]:
        """Its own; or the noun that its clause describes; or that of the clause it is joined to."""
        own = [child for child in self.children[verb] if self.relations[child] in _SUBJECTS]
        if own and not self._is_relative_pronoun(own[0], verb):
            return self.subtree(own[0], self._asides(verb))
        head = self.heads[verb]
        if self.relations[verb] in _ON_A_NOUN and head != verb:
            return self.subtree(head, {verb, *self._asides(verb)})
        return self.subject(head) if head != verb and self.tags[head].startswith("VB") else []

    def clause(self, verb: int, keeping: range) -> list[int]:
        """The verb with its arguments. Joined clauses and asides are left out, unless they hold the words `keeping`."""
        beside = (child for child in self.children[verb] if self.relations[child] in _BESIDE_A_CLAUSE)
        pronouns = (child for child in self.children[verb] if self._is_relative_pronoun(child, verb))
        needed = {*keeping, *self.ancestors(self.head_of(keeping))}
        return self.subtree(verb, {*beside, *pronouns, *self._asides(verb)} - needed)

    def _asides(self, verb: int) -> set[int]:
        """Appositions and relative clauses, and commas."""
        return {
            word
            for word in range(len(self))
            if word != verb and (self.relations[word] in _ASIDES or self.tags[word] == ",")
        }

    def _is_relative_pronoun(self, word: int, verb: int) -> bool:
        return self.relations[verb] == "relcl" and self.tags[word].startswith("W")

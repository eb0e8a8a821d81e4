"""Mention detection: the entities in a deleted turn, and the pronouns that agree with each."""

import re
from collections import Counter
from dataclasses import dataclass

from sqg_data.english.lexicon import (
    AUXILIARIES,
    BE,
    MEN,
    PEOPLE,
    POSSESSIVES,
    PREPOSITIONS,
    PRONOUN_OF,
    SUBJECT_PRONOUNS,
    WOMEN,
)
from sqg_data.relabel.repair import noun_phrases
from sqg_data.relabel.repair.turns import DeletedTurn, Question

_SINGULAR_PRONOUN = re.compile(r"\b(?:he|him|his|she|her|it|its)\b", re.IGNORECASE)
_PRONOUN_WINDOW = 120  # characters after a name in which a pronoun is taken to be about it


@dataclass(frozen=True, slots=True)
class Mention:
    words: list[str]
    pronouns: frozenset[str]  # those that could stand for it
    is_new: bool  # indefinite, as "a dog" is
    is_salient: bool = True  # a name that is not the subject is too uncertain an antecedent to rewrite with

    @property
    def head(self) -> str:
        return self.words[-1].lower()

    def could_be(self, pronoun: str) -> bool:
        """Agreement in number alone, since most nouns for people are not in the lexicon."""
        return (pronoun == "they") == ("they" in self.pronouns)


def mentions_in(turn: DeletedTurn, passage: str) -> list[Mention]:
    """The subject of a deleted question, and the entities that it introduced or counted."""
    question = turn.question
    mentions: list[Mention] = []
    if not turn.is_plain:
        return _other_names(question, passage)
    if question.keys[:2] == ["how", "many"] and (counted := noun_phrases.nouns_from(question, 2)):
        words = question.words[counted.start : counted.stop]
        if noun_phrases.is_plural(words[-1].lower()) and words[-1].lower() not in ("years", "times", "days"):
            mentions.append(Mention(["the", *words], frozenset({"they"}), is_new=True))
    if question.keys[0] not in AUXILIARIES:
        return mentions or _other_names(question, passage)
    subject = noun_phrases.subject(question, passage)
    if subject and question.keys[1] not in SUBJECT_PRONOUNS:
        words = question.words[subject.start : subject.stop]
        mentions.append(Mention(words, _pronouns_for(words, question.keys[0], passage), is_new=False))
    phrase = noun_phrases.indefinite_phrase(question) if turn.affirmed else None
    if phrase and not _is_predicate(question, phrase) and not _modifies_a_noun(question, phrase):
        words = ["the", *noun_phrases.without_article(question, phrase)]
        mentions.append(Mention(words, _pronouns_for(words, "", passage), is_new=True))
    taken = {pronoun for mention in mentions for pronoun in mention.pronouns}
    return mentions + [name for name in _other_names(question, passage) if taken.isdisjoint(name.pronouns)]


def _other_names(question: Question, passage: str) -> list[Mention]:
    """The people that a question names, in whatever role."""
    names = [question.words[run.start : run.stop] for run in noun_phrases.names(question, passage) if run.start]
    return [Mention(name, _pronouns_for(name, "", passage) - {"it"}, is_new=False, is_salient=False) for name in names]


def answering_name(turn: DeletedTurn, passage: str) -> list[Mention]:
    """The one name that a deleted answer opens with: "Did anyone drive? Omar did"."""
    answer = Question.read(turn.answer)
    names = noun_phrases.names(answer, passage)
    if len(names) != 1 or names[0].start or answer.keys[0] in ("yes", "no", "unknown", *turn.question.keys):
        return []
    name = answer.words[: names[0].stop]
    pronouns = _pronouns_for(name, "", passage) - {"it"}
    return [Mention(name, pronouns, is_new=False)] if pronouns and not name[-1].endswith("'s") else []


def _is_predicate(question: Question, phrase: range) -> bool:
    """In "Is he a doctor?", the doctor is not a new entity."""
    before = question.keys[phrase.start - 1]
    return question.keys[0] in BE and phrase.start > 1 and before != "there" and not before.endswith("ing")


def _modifies_a_noun(question: Question, phrase: range) -> bool:
    """In "routes for a bike", the new entity is the routes."""
    before = question.keys[: phrase.start]
    return len(before) > 2 and before[-1] in PREPOSITIONS and noun_phrases.is_plural(before[-2])


def _pronouns_for(words: list[str], auxiliary: str, passage: str) -> frozenset[str]:
    keys = [word.lower() for word in words]
    is_name = keys[0] != "the" and keys[0] not in POSSESSIVES and noun_phrases.is_name(words[-1], passage)
    if auxiliary in ("are", "were", "do", "have") or (not is_name and noun_phrases.is_plural(keys[-1])):
        return frozenset() if is_name or auxiliary in ("is", "was", "does", "has") else frozenset({"they"})
    cues = {keys[0], keys[-1]} if is_name else {keys[-1]}
    if cues & MEN or cues & WOMEN:
        return frozenset({"he" if cues & MEN else "she"})
    if is_name:
        return _pronouns_after(words[-1][0].upper() + words[-1][1:].removesuffix("'s"), passage)
    return frozenset({"he", "she"} if keys[-1] in PEOPLE else {"it"})


def _pronouns_after(name: str, passage: str) -> frozenset[str]:
    """The pronoun that most often comes next after a name in the passage."""
    votes: Counter[str] = Counter()
    end = 0
    while (start := passage.find(name, end)) >= 0:
        end = start + len(name)
        if following := _SINGULAR_PRONOUN.search(passage, end, end + _PRONOUN_WINDOW):
            votes[PRONOUN_OF.get(following[0].lower(), "it")] += 1
    if votes["he"] or votes["she"]:  # people are followed by "it" far more often than things are by "he"
        votes["it"] //= 2
    return frozenset(pronoun for pronoun, count in votes.items() if 2 * count > votes.total())

"""Pronouns whose antecedent was in a deleted question, and putting it in their place."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from sqg_data.relabel.lexicon import AUXILIARIES, BE, POSSESSIVES, PREPOSITIONS, SOMEONE, word_set
from sqg_data.relabel.repair import phrases
from sqg_data.relabel.repair.reading import Kept, Question, Removed

_FORMS = {"he": "he him his", "she": "she her", "it": "it its", "they": "they them their"}
_PRONOUN_OF = {form: pronoun for pronoun, forms in _FORMS.items() for form in forms.split()}
_MEN = word_set("man boy father dad son brother husband uncle grandfather grandpa king prince boyfriend mr mr. sir")
_WOMEN = word_set("""
    woman girl mother mom daughter sister wife aunt grandmother grandma queen princess girlfriend lady mrs mrs. miss
""")
_PEOPLE = word_set("""
    person friend child kid baby teacher doctor author writer narrator student sibling cousin neighbor boss owner
    driver officer judge leader president victim suspect partner lawyer player member companion speaker parent
    family team group
""")
_SINGULAR_PRONOUN = re.compile(r"\b(?:he|him|his|she|her|it|its)\b", re.IGNORECASE)
_PRONOUN_WINDOW = 120  # characters after a name in which a pronoun is taken to be about it
_EMPTY_IT = re.compile(
    r"\b(?:time|day|year|month|season|weather)\b.* it\b|\bit (?:take|took|seem)|\bit\b.* (?:to|that) "
)
_BARE_IDENTITY = re.compile(r"(?:what|who)(?:'?s| (?:is|was|are|were)) (?:it|they|he|she|(?:his|her|its|their) names?)")


@dataclass(frozen=True, slots=True)
class LostAntecedent:
    """`restored` is the question with the antecedent in the pronoun's place, where that is safe."""

    restored: str | None


@dataclass(frozen=True, slots=True)
class _Mention:
    words: list[str]
    pronouns: frozenset[str]  # those that could stand for it
    is_new: bool  # as "a dog" is

    @property
    def head(self) -> str:
        return self.words[-1].lower()

    def could_be(self, pronoun: str) -> bool:
        """Agreement in number alone, since most nouns for people are in no list of ours."""
        return (pronoun == "they") == ("they" in self.pronouns)


def lost_antecedent(question: Question, removed: Removed, kept: Sequence[Kept], passage: str) -> LostAntecedent | None:
    """Whether the first pronoun of `question` stands for something that `removed` named and `kept` does not supply."""
    position = next((position for position, key in enumerate(question.keys) if key in _PRONOUN_OF), None)
    if not position or not removed.is_plain:
        return None
    pronoun = _PRONOUN_OF[question.keys[position]]
    if pronoun == "it" and _EMPTY_IT.search(question.plain):
        return None
    mentions = _mentions(removed, passage)
    if _BARE_IDENTITY.fullmatch(
        question.plain
    ):  # asks about what was just brought in, whatever the pronoun meant before
        candidates = [mention for mention in mentions if mention.is_new and mention.could_be(pronoun)]
        if len(candidates) == 1:
            return LostAntecedent(_substitute(question, position, candidates[0].words))
    if pronoun in map(_PRONOUN_OF.get, removed.question.keys) or _names_someone_before(question, position, passage):
        return None
    if removed.affirmed and pronoun != "it" and not SOMEONE.isdisjoint(removed.question.keys):
        return LostAntecedent(None)
    candidates = [
        mention
        for mention in mentions
        if pronoun in mention.pronouns
        and _fits(question, position, mention)
        and not _is_at_hand(mention, pronoun, kept)
    ]
    if not candidates:
        return None
    is_safe = len(candidates) == 1 and (len(candidates[0].pronouns) == 1 or not candidates[0].is_new)
    return LostAntecedent(_substitute(question, position, candidates[0].words) if is_safe else None)


def _fits(question: Question, position: int, mention: _Mention) -> bool:
    """Whether the pronoun stands where it is likely to mean `mention`: as the main subject, or as the last word."""
    keys = question.keys
    if mention.head in keys:
        return False
    verbs = [index for index, key in enumerate(keys) if key in AUXILIARIES or key.endswith(("'s", "'d", "n't"))]
    if verbs[:1] != [position - 1]:
        return position == len(keys) - 1 and (mention.is_new or keys[position] != "it")
    # "They" who do something are people, more likely than the things that were last named.
    return keys[position] != "they" or keys[position - 1] in BE or _is_people(mention.head)


def _is_at_hand(mention: _Mention, pronoun: str, kept: Sequence[Kept]) -> bool:
    """Whether the last kept turn names `mention`, or carries it on from an earlier one with the same pronoun."""
    if not kept:
        return False
    named = re.compile(rf"\b{re.escape(mention.head)}\b", re.IGNORECASE)
    carries_on = pronoun in map(_PRONOUN_OF.get, Question.read(kept[-1].question).keys)
    return any(named.search(" ".join(turn)) for turn in (kept if carries_on else kept[-1:]))


def _is_people(plural: str) -> bool:
    return plural in ("people", "children", "men", "women", "police") or plural[:-1] in _MEN | _WOMEN | _PEOPLE


def _mentions(removed: Removed, passage: str) -> list[_Mention]:
    """The subject of a deleted question, and what it brought in or counted."""
    question = removed.question
    mentions = []
    if question.keys[:2] == ["how", "many"] and (counted := phrases.nouns_from(question, 2)):
        words = question.words[counted.start : counted.stop]
        if phrases.is_plural(words[-1].lower()) and words[-1].lower() not in ("years", "times", "days"):
            mentions.append(_Mention(["the", *words], frozenset({"they"}), is_new=True))
    if question.keys[0] not in AUXILIARIES:
        return mentions
    subject = phrases.subject(question, passage)
    if subject and question.keys[1] not in ("i", "you", "we", *_FORMS):
        words = question.words[subject.start : subject.stop]
        mentions.append(_Mention(words, _pronouns_for(words, question.keys[0], passage), is_new=False))
    phrase = phrases.indefinite_phrase(question) if removed.affirmed else None
    if phrase and not _is_predicate(question, phrase) and not _modifies_a_noun(question, phrase):
        words = ["the", *phrases.without_article(question, phrase)]
        mentions.append(_Mention(words, _pronouns_for(words, "", passage), is_new=True))
    return mentions


def _is_predicate(question: Question, phrase: range) -> bool:
    """In "Is he a doctor?", the doctor is nobody new."""
    before = question.keys[phrase.start - 1]
    return question.keys[0] in BE and phrase.start > 1 and before != "there" and not before.endswith("ing")


def _modifies_a_noun(question: Question, phrase: range) -> bool:
    """In "routes for a bike", the news is the routes."""
    before = question.keys[: phrase.start]
    return len(before) > 2 and before[-1] in PREPOSITIONS and phrases.is_plural(before[-2])


def _pronouns_for(words: list[str], auxiliary: str, passage: str) -> frozenset[str]:
    keys = [word.lower() for word in words]
    is_name = keys[0] != "the" and keys[0] not in POSSESSIVES and phrases.is_name(words[-1], passage)
    if auxiliary in ("are", "were", "do", "have") or (not is_name and phrases.is_plural(keys[-1])):
        return frozenset() if is_name or auxiliary in ("is", "was", "does", "has") else frozenset({"they"})
    telling = {keys[0], keys[-1]} if is_name else {keys[-1]}
    if telling & _MEN or telling & _WOMEN:
        return frozenset({"he" if telling & _MEN else "she"})
    if is_name:
        return _pronouns_after(words[-1][0].upper() + words[-1][1:], passage)
    return frozenset({"he", "she"} if keys[-1] in _PEOPLE else {"it"})


def _pronouns_after(name: str, passage: str) -> frozenset[str]:
    """The pronoun that most often comes next after a name in the passage."""
    votes: Counter[str] = Counter()
    end = 0
    while (start := passage.find(name, end)) >= 0:
        end = start + len(name)
        if following := _SINGULAR_PRONOUN.search(passage, end, end + _PRONOUN_WINDOW):
            votes[_PRONOUN_OF.get(following[0].lower(), "it")] += 1
    if votes["he"] or votes["she"]:  # people are followed by "it" far more often than things are by "he"
        votes["it"] //= 2
    return frozenset(pronoun for pronoun, count in votes.items() if 2 * count > votes.total())


def _names_someone_before(question: Question, position: int, passage: str) -> bool:
    """In "Where did Ann put her hat?", the pronoun has its antecedent at hand."""
    if "the" in question.keys[:position] and question.keys[position] not in ("it", "them", "him"):
        return question.keys[position + 1 :] not in (["name"], ["names"])
    return any(phrases.is_name(word, passage) for word in question.words[1:position])


def _substitute(question: Question, position: int, words: list[str]) -> str | None:
    key = question.keys[position]
    if key == "her" and question.keys[position + 1 :] != ["name"] and position < len(question.keys) - 1:
        return None  # "gave her flowers" can be read two ways
    if key in POSSESSIVES and position < len(question.keys) - 1:
        words = [*words[:-1], words[-1] + ("'" if phrases.is_plural(words[-1]) and words[-1].endswith("s") else "'s")]
    return question.replacing(range(position, position + 1), words)

"""Pronoun resolution: replacing a pronoun whose antecedent was in a deleted turn."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from sqg_data.english.lexicon import AUXILIARIES, BE, POSSESSIVES, PRONOUN_OF, SOMEONE, are_people, word_set
from sqg_data.relabel.repair import noun_phrases
from sqg_data.relabel.repair.mentions import Mention, answering_name, mentions_in
from sqg_data.relabel.repair.turns import DeletedTurn, KeptTurn, Question

_PLEONASTIC_IT = re.compile(
    r"\b(?:time|day|year|month|season|weather)\b.* it\b|\bit (?:take|took|seem)"
    r"|\bit\b.* (?:to|that) (?!(?:him|her|them|the)\b)"
)
_BARE_IDENTITY = re.compile(
    r"(?:what|who)(?:'?s| (?:is|was|are|were)) "
    r"(?:(?:it|they|he|she)(?: called| named)?|(?:his|her|its|their) (?:first |last )?names?)"
)
_INTRODUCES = re.compile(r"\b(?:an?|any\w*|some\w*|another|there|married|how many)\b")
_BEFORE_A_SUBJECT = word_set("before after when until while if think say")


@dataclass(frozen=True, slots=True)
class LostAntecedent:
    """`restored` is the question with the antecedent in the pronoun's place, where that is safe."""

    restored: str | None


def lost_antecedent(
    question: Question, deleted: Sequence[DeletedTurn], kept: Sequence[KeptTurn], passage: str
) -> LostAntecedent | None:
    """Whether the first pronoun of `question` has its antecedent in `deleted` and not in `kept`."""
    position = next((position for position, key in enumerate(question.keys) if key in PRONOUN_OF), None)
    if not position:
        return None
    pronoun = PRONOUN_OF[question.keys[position]]
    is_pleonastic = pronoun == "it" and _PLEONASTIC_IT.search(question.plain)
    if is_pleonastic or _names_someone_before(question, position, passage):
        return None
    is_bare = _BARE_IDENTITY.fullmatch(question.plain)
    introduced = _just_introduced(question, position, deleted[-1], passage) if is_bare else None
    if introduced and introduced.restored:
        return introduced
    return _in_deleted_turns(question, position, deleted, kept, passage) or introduced


def _in_deleted_turns(
    question: Question, position: int, deleted: Sequence[DeletedTurn], kept: Sequence[KeptTurn], passage: str
) -> LostAntecedent | None:
    """Follow the pronoun back through the deleted turns, for as long as they use it too."""
    pronoun = PRONOUN_OF[question.keys[position]]
    # When the conversation's opening is deleted, no kept turn can hold the antecedent.
    unexplained = LostAntecedent(None) if deleted[0].turn_id == 1 else None
    for turn in reversed(deleted):
        repeats_pronoun = pronoun in map(PRONOUN_OF.get, turn.question.keys)
        mentions = answering_name(turn, passage) or ([] if repeats_pronoun else mentions_in(turn, passage))
        if not repeats_pronoun and turn.affirmed and pronoun != "it" and not SOMEONE.isdisjoint(turn.question.keys):
            return LostAntecedent(None)
        if agreeing := [mention for mention in mentions if pronoun in mention.pronouns]:
            return _among(agreeing, question, position, kept) or unexplained
        if not repeats_pronoun:
            return unexplained
    return None


def _just_introduced(question: Question, position: int, turn: DeletedTurn, passage: str) -> LostAntecedent | None:
    """A bare "What is its name?" asks about what was just introduced, whatever the pronoun meant before."""
    pronoun = PRONOUN_OF[question.keys[position]]
    candidates = [mention for mention in mentions_in(turn, passage) if mention.is_new and mention.could_be(pronoun)]
    if len(candidates) == 1:
        return LostAntecedent(_substitute(question, position, candidates[0].words))
    is_new = not turn.denied and _INTRODUCES.search(turn.question.plain)
    return LostAntecedent(None) if is_new and pronoun not in map(PRONOUN_OF.get, turn.question.keys) else None


def _among(found: list[Mention], question: Question, position: int, kept: Sequence[KeptTurn]) -> LostAntecedent | None:
    pronoun = PRONOUN_OF[question.keys[position]]
    fitting = (mention for mention in found if _fits(question, position, mention))
    candidates = [mention for mention in fitting if not _is_still_in_context(mention, pronoun, kept)]
    if not candidates:
        return None
    [first, *others] = candidates
    is_safe = not others and first.is_salient and (len(first.pronouns) == 1 or not first.is_new)
    return LostAntecedent(_substitute(question, position, first.words) if is_safe else None)


def _fits(question: Question, position: int, mention: Mention) -> bool:
    """Whether the pronoun stands where it is likely to mean `mention`: as the main subject, or as the last word."""
    keys = question.keys
    if mention.head in keys:
        return False
    verbs = [index for index, key in enumerate(keys) if key in AUXILIARIES or key.endswith(("'s", "'d", "n't"))]
    if verbs[:1] != [position - 1] and keys[position - 1] not in _BEFORE_A_SUBJECT:
        if keys[position - 1 : position + 1] == ["of", "them"]:
            return True
        return position == len(keys) - 1 and (mention.is_new or keys[position] != "it")
    # As the subject of an action, "they" more likely means people than the things last named.
    return keys[position] != "they" or keys[position - 1] in BE or are_people(mention.head)


def _is_still_in_context(mention: Mention, pronoun: str, kept: Sequence[KeptTurn]) -> bool:
    """Whether the last kept turn names `mention`, or refers to an earlier mention of it with the same pronoun."""
    if not kept:
        return False
    repeats_pronoun = pronoun in map(PRONOUN_OF.get, Question.read(kept[-1].question).keys)
    texts = (" ".join(turn).lower() for turn in (kept if repeats_pronoun else kept[-1:]))
    return any(mention.head in text and re.search(rf"\b{re.escape(mention.head)}\b", text) for text in texts)


def _names_someone_before(question: Question, position: int, passage: str) -> bool:
    """In "Where did Ann put her hat?", the pronoun has its antecedent in the question."""
    if "the" in question.keys[:position] and question.keys[position] not in ("it", "them", "him"):
        return question.keys[position + 1 :] not in (["name"], ["names"])
    return any(noun_phrases.is_name(word, passage) for word in question.words[1:position])


def _substitute(question: Question, position: int, words: list[str]) -> str | None:
    key = question.keys[position]
    if key == "her" and question.keys[position + 1 :] != ["name"] and position < len(question.keys) - 1:
        return None  # "gave her flowers" can be read two ways
    if key in POSSESSIVES and position < len(question.keys) - 1:
        suffix = "'" if noun_phrases.is_plural(words[-1]) and words[-1].endswith("s") else "'s"
        words = [*words[:-1], words[-1] + suffix]
    return question.replacing(range(position, position + 1), words)

"""What a rewrite may not do, however likely the model finds it."""

from sqg_data.english.lexicon import FILLERS, PREPOSITIONS, QUESTION_WORDS, STOP_WORDS, word_set
from sqg_data.english.numbers import is_number
from sqg_data.relabel.spans.words import Words, read_words

_MAY_BE_CAPITALISED = STOP_WORDS | PREPOSITIONS | QUESTION_WORDS
# A rewrite may replace these with what they stand for, or turn them into an auxiliary's ending.
_REPLACEABLE = PREPOSITIONS | QUESTION_WORDS | FILLERS | word_set("1 ones else such other others not thing anything")


def is_safe(rewrite: str, question: str, answers: list[str], known: frozenset[str]) -> bool:
    """Whether `rewrite` may replace `question`. `known` has the keys of the passage's and the conversation's words."""
    after, before = read_words(rewrite), read_words(question)
    added = set(after.keys) - set(before.keys)
    return (
        bool(added)
        and before.content - _REPLACEABLE <= set(after.keys)
        and _names_and_numbers(before) <= set(after.keys)
        and _names_and_numbers(after) <= known
        and not any(_gives_away(answer, before, added) for answer in answers)
    )


def _gives_away(answer: str, question: Words, added: set[str]) -> bool:
    """Whether most of what the answer would tell is added. "What kind of boat?" may still ask for "a toy boat"."""
    news = read_words(answer).content - set(question.keys)
    return 2 * len(news & added) > len(news)


def _names_and_numbers(words: Words) -> set[str]:
    """The keys of numbers, of capitalised words inside the question, and of words that the model may misspell."""
    has_case = not words.text.isupper()
    return {
        key
        for position, key in enumerate(words.keys)
        if (is_number(key) and words.written(position).lower() != "one")  # "which one" counts nothing
        or (has_case and position and words.written(position)[0].isupper() and key not in _MAY_BE_CAPITALISED)
        or not words.written(position).isascii()
    }

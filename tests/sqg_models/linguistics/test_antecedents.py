import pytest
import torch

from sqg_models.linguistics.antecedents import Query, ResolverSettings, find_pronouns, resolve_pronouns
from sqg_models.linguistics.masked_lm import MaskedLM


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SQG_CACHE", str(tmp_path))


def resolve(*queries, **settings):
    return resolve_pronouns(queries, ResolverSettings(**settings), torch.device("cpu"))


def about(text):
    return Query(text, find_pronouns(text))


def antecedents(query):
    (found,) = resolve(query)
    return [antecedent and antecedent.mention.of(query.text) for antecedent in found]


def test_pronouns_are_found_as_offsets_into_the_whole_text():
    text = "He left. I saw her there, and they'll thank us."
    assert [pronoun.of(text) for pronoun in find_pronouns(text, 9)] == ["her", "they"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mary Smith met John at the station. She thanked him.", ["Mary Smith", "John"]),
        ("John met Mary Smith at the station. She thanked him.", ["Mary Smith", "John"]),
        ("The old farmer sold two horses. They were too slow for him.", ["two horses", "The old farmer"]),
        ("Tom and Ann bought a boat. They painted it.", ["Tom and Ann", "a boat"]),
        ("It was raining.", [None]),
        ("Peter slept. They came.", [None]),
    ],
)
def test_the_antecedent_agrees_with_its_pronoun(text, expected):
    assert antecedents(about(text)) == expected


def test_between_rivals_that_agree_the_context_decides():
    text = "The truck hit the wall, and it {}."
    assert antecedents(about(text.format("drove away"))) == ["The truck"]
    assert antecedents(about(text.format("crumbled into bricks"))) == ["the wall"]


def test_a_rival_lowers_the_confidence():
    (alone,), (contested,) = resolve(about("Peter slept. He was tired."), about("Peter met John. He was tired."))
    assert 0 < contested.confidence < alone.confidence <= 1


def test_mentions_can_be_limited_to_the_history():
    history, question = "Who came? Peter. ", "What did John give him?"
    text = history + question
    assert antecedents(Query(text, find_pronouns(text), mentions_end=len(history))) == ["Peter"]


def test_a_mask_in_the_users_text_stays_text():
    """Both candidates agree with "it", so the language model must score the pronoun's position, and not the user's."""
    assert antecedents(about("The truck hit the wall at [MASK] , and it crumbled into bricks.")) == ["the wall"]


def test_texts_without_pronouns_keep_their_place_and_load_no_model():
    assert resolve(about("Tom slept."), about(""), spacy_model="absent", pronoun_model="absent") == [[], []]
    assert [len(found) for found in resolve(about("Tom slept."), about("Tom said he slept."))] == [0, 1]


def test_the_language_model_reads_a_text_once(monkeypatch):
    query = about("Peter met John. He was tired.")
    first = resolve(query)
    monkeypatch.delattr(MaskedLM, "choice_probabilities")
    assert resolve(query) == first

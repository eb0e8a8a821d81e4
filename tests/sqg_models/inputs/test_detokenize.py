import pytest

from sqg_models.inputs.detokenize import Detokenizer
from sqg_models.inputs.vocabulary import Vocabulary
from sqg_models.inputs.words import question_words

PASSAGE = "Zelda saw The Who play in New York. Dogs barked at McCaw's iPad."
VOCABULARY = Vocabulary(["who", "the", "did"], ["dogs", "paris"], ["Paris"])


@pytest.mark.parametrize(
    "question",
    [
        "Who did Zelda see in New York?",
        "Didn't the dogs like McCaw's iPad?",
        'Who said "stop, thief" (twice) in Paris?',
        "Was it $3.50, or 10% of the dogs' food?",
    ],
)
def test_a_question_survives_the_trip_through_lower_case_words(question):
    assert Detokenizer(PASSAGE, VOCABULARY).detokenize(question_words(question)) == question


def test_a_question_ends_in_exactly_one_question_mark():
    assert Detokenizer(PASSAGE, VOCABULARY).detokenize(["who", ",", "?"]) == "Who?"

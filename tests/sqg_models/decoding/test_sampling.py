from collections import Counter

import pytest
import torch

from sqg_models.decoding.sampling import sample
from sqg_models.inputs.vocabulary import START
from sqg_models.settings.decoding import DecodingSettings
from tests.sqg_models.decoding.test_beam_search import SIZE, WORDS, step, tables


def draw(table, questions, seed=0, **settings):
    torch.manual_seed(seed)
    return sample(step, table, torch.full((len(table),), START), torch.tensor(questions), DecodingSettings(**settings))


def test_words_come_as_often_as_the_model_expects_them():
    shares = [0.6, 0.3, 0.1]
    probs = torch.ones(SIZE)  # most of it lies on words that no question may open with
    probs[list(WORDS)] = torch.tensor(shares)
    table = (probs / probs.sum()).log().expand(4000, SIZE, SIZE, SIZE)
    counts = Counter(word for ((word,),) in draw(table, [1] * 4000, max_question_length=1))
    assert [counts[word] / 4000 for word in WORDS] == pytest.approx(shares, abs=0.03)


def test_each_row_gets_its_count_of_well_formed_questions():
    counts = [1, 3, 2, 1] * 10
    drawn = draw(tables(0, len(counts)), counts, max_question_length=4)
    assert [len(questions) for questions in drawn] == counts
    assert all(1 <= len(words) <= 4 and set(words) <= set(WORDS) for questions in drawn for words in questions)


def test_the_seed_decides():
    table = tables(0, 20)
    assert draw(table, [1] * 20, seed=1) == draw(table, [1] * 20, seed=1) != draw(table, [1] * 20, seed=2)


def test_a_model_that_gives_no_numbers_still_comes_to_an_end():
    (questions,) = draw(torch.full((1, SIZE, SIZE, SIZE), torch.nan), [2], max_question_length=4)
    assert len(questions) == 2

from itertools import pairwise, product

import torch
from hypothesis import given
from hypothesis import strategies as st

from sqg_models.decoding.beam_search import search
from sqg_models.inputs.vocabulary import END, SEPARATOR, SPECIAL_WORDS, START
from sqg_models.settings.decoding import DecodingSettings

WORDS = range(len(SPECIAL_WORDS), len(SPECIAL_WORDS) + 3)
SIZE = WORDS.stop


def tables(seed, rows):
    """For each row, a language model whose next word depends on the two before it."""
    return (3 * torch.randn(rows, SIZE, SIZE, SIZE, generator=torch.Generator().manual_seed(seed))).log_softmax(-1)


def step(previous, table, before_previous):
    return table[torch.arange(len(table)), before_previous, previous], previous


def run(table, questions, **settings):
    return search(step, table, torch.full((len(table),), START), torch.tensor(questions), DecodingSettings(**settings))


def log_probability(table, words):
    said = [START, START, *words]
    closing = torch.logaddexp(table[said[-2], said[-1], END], table[said[-2], said[-1], SEPARATOR])
    return closing + sum(table[tuple(said[index : index + 3])] for index in range(len(words)))


@given(st.integers(0, 10_000), st.sampled_from([0.0, 1.0]))
def test_a_wide_beam_finds_the_best_question(seed, penalty):
    """The state holds a word of the history, so this fails unless it follows its hypothesis."""
    table = tables(seed, 1)
    every_question = [list(words) for length in (1, 2, 3) for words in product(WORDS, repeat=length)]
    best = max(every_question, key=lambda words: log_probability(table[0], words) / (len(words) + 1) ** penalty)
    found = run(table, [1], beam_size=50, max_question_length=3, no_repeat_ngram=0, length_penalty=penalty)
    assert found == [[best]]


@given(st.integers(0, 10_000), st.lists(st.integers(1, 4), min_size=1, max_size=3), st.integers(1, 5))
def test_each_row_gets_its_count_of_well_formed_questions_whatever_its_batch_mates(seed, counts, beam_size):
    table, settings = tables(seed, len(counts)), {"beam_size": beam_size, "max_question_length": 5}
    found = run(table, counts, **settings)
    assert [len(questions) for questions in found] == counts
    for question in (question for questions in found for question in questions):
        assert 1 <= len(question) <= 5
        assert set(question) <= set(WORDS)
        assert len(set(pairwise(question))) == len(question) - 1
    assert found[-1:] == run(table[-1:], counts[-1:], **settings)


def test_greedy_search_takes_the_likeliest_word_and_may_repeat_it_in_the_next_question():
    table = torch.full((1, SIZE, SIZE, SIZE), -9.0)
    table[..., WORDS[1]], table[..., WORDS[2]], table[..., END] = -0.1, -2, -3
    assert run(table, [2], beam_size=1, no_repeat_ngram=1) == [[[WORDS[1], WORDS[2]]] * 2]


def test_a_model_that_gives_no_numbers_still_comes_to_an_end():
    (questions,) = run(torch.full((1, SIZE, SIZE, SIZE), torch.nan), [2], max_question_length=4)
    assert len(questions) == 2

import random
from types import SimpleNamespace

from hypothesis import given
from hypothesis import strategies as st

from sqg_models.inputs.batches import shuffled_batches


def examples_of(lengths, questions=1):
    return [SimpleNamespace(id=index, length=length, questions=questions) for index, length in enumerate(lengths)]


@given(st.lists(st.integers(1, 50), max_size=200), st.integers(1, 9), st.integers(1, 5))
def test_an_epoch_holds_each_example_once(lengths, batch_size, questions):
    batches = shuffled_batches(examples_of(lengths, questions), batch_size, seed=1, epoch=0)
    assert sorted(example.id for batch in batches for example in batch) == list(range(len(lengths)))
    assert all(0 < questions * len(batch) < batch_size + questions for batch in batches)


def test_batches_have_little_padding_and_differ_by_epoch_alone():
    examples = examples_of(random.Random(0).choices(range(5, 80), k=3200))
    batches = shuffled_batches(examples, 32, seed=1, epoch=0)
    padded = sum(len(batch) * max(example.length for example in batch) for batch in batches)
    assert padded < 1.05 * sum(example.length for example in examples)
    assert batches == shuffled_batches(examples, 32, seed=1, epoch=0) != shuffled_batches(examples, 32, seed=1, epoch=1)

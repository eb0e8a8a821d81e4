"""Whose questions the history models read, and how they go through many passages."""

from dataclasses import replace

import pytest
import torch

from sqg_data.errors import SqgError
from sqg_models.generation import ask_blind
from sqg_models.inputs.vocabulary import PAD, START
from sqg_models.inputs.words import question_words
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_model, with_questions

BEES = PASSAGES[0]
every_model = pytest.mark.parametrize("name", ["vhred", "hran", "redr", "corefnet"])


def batches_read(model, passages):
    """The model's questions, and the examples of each batch that it encoded for them."""
    batches, encode = [], model.encode
    model.encode = lambda batch: batches.append(batch.examples) or encode(batch)
    with torch.inference_mode():
        return model.ask(passages), batches


def test_training_reads_the_latest_reference_turns():
    first, second, third = tiny_model("hran", history_turns=1).examples([BEES])
    assert first.history == [["[start]"]]
    assert second.history == [["what", "does", "mira", "keep", "?", "bees"]]
    assert third.history == [["where", "are", "the", "hives", "?", "behind", "a", "barn"]]
    assert tiny_model("hran", history_turns=None).examples([BEES])[2].history == second.history + third.history


def test_asking_reads_its_own_questions_even_where_the_references_are_at_hand():
    (asked,), batches = batches_read(tiny_model("hran", max_question_length=2), [BEES])
    (third,) = batches[2]
    assert third.history == [
        [*question_words(asked[0]), "?", "bees"],
        [*question_words(asked[1]), "?", "behind", "a", "barn"],
    ]
    assert asked[0] != BEES.turns[0].question


def test_gold_history_is_the_references_before_the_turn_and_no_others():
    model = tiny_model("hran", gold_history=True)
    _, batches = batches_read(model, [BEES])
    assert [example.history for (example,) in batches] == [example.history for example in model.examples([BEES])]
    assert [example.target for (example,) in batches] == [[], [], []]


@every_model
def test_a_reference_question_moves_the_turns_after_it_alone(name):
    model = tiny_model(name)
    reworded = replace(BEES, turns=(BEES.turns[0], replace(BEES.turns[1], question="Who found Oslo?"), BEES.turns[2]))
    before, after = (
        model.step(torch.full((3,), START), *model.encode(model.collate(model.examples([passage]))))[0].exp()
        for passage in (BEES, reworded)
    )
    size = model.vocabulary.question_size
    assert ((before[:, :size] - after[:, :size]).abs().sum(1) > 1e-5).tolist() == [False, False, True]


def test_gold_history_is_disclosed_and_never_used_in_validation():
    own, gold = tiny_model("hran").settings, tiny_model("hran", gold_history=True).settings
    assert "gold_history" in own.changeable_after_training()
    assert [each.reads_references for each in (own, gold, gold.for_validation())] == [False, True, False]


def test_gold_history_without_references_is_refused():
    with pytest.raises(SqgError, match="gold_history needs reference questions"):
        tiny_model("hran", gold_history=True).ask([with_questions(BEES, "")])


@pytest.mark.parametrize(
    ("batch_size", "turn_ids"), [(64, [[1, 1, 1], [2, 2, 2], [3]]), (2, [[1, 1], [1], [2, 2], [2], [3]])]
)
def test_each_turn_of_many_passages_is_decoded_together(batch_size, turn_ids):
    asked, batches = batches_read(tiny_model("hran", generation_batch_size=batch_size), PASSAGES)
    assert [[example.turn.turn_id for example in batch] for batch in batches] == turn_ids
    assert asked == ask_blind(tiny_model("hran", generation_batch_size=1), PASSAGES)


@every_model
def test_a_question_scores_alike_in_training_and_step_by_step(name):
    model = tiny_model(name)
    batch = model.collate(model.examples([BEES]))
    memory, state = model.encode(batch)
    total = 0
    for previous, targets in zip(batch.previous.T, batch.targets.T, strict=True):
        log_probs, state = model.step(previous, memory, state)
        total += torch.nn.functional.nll_loss(log_probs, targets, ignore_index=PAD, reduction="sum")
    torch.testing.assert_close(total, loss_of(model, [BEES]))

"""The mechanism that defines each baseline."""

import torch

from sqg_models.inputs.vocabulary import START, UNKNOWN
from tests.helpers import make_passage
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_model

TWO_ANSWERS = make_passage("Mira met Tom.", [("Who met Tom?", "Mira"), ("Who did Mira meet?", "Tom")])
NEW_NAMES = make_passage("Quentin met Xerxes.", [("Who met Xerxes?", "Quentin")])


def first_step(model, passage):
    batch = model.collate(model.examples([passage]))
    log_probs, _ = model.step(torch.full((len(passage.turns),), START), *model.encode(batch))
    return log_probs.exp()


def test_seq2seq_does_not_see_the_answer():
    first, second = first_step(tiny_model("seq2seq"), TWO_ANSWERS)
    torch.testing.assert_close(first, second)


def test_seq2seq_turns_the_unknown_word_into_one_source_word():
    model = tiny_model("seq2seq")
    (probs,) = first_step(model, make_passage("Quentin greeted Xerxes", [("Who?", "Quentin")]))
    assert probs[UNKNOWN] == 0
    assert (probs[model.vocabulary.question_size :] > 0).sum() == 1
    torch.testing.assert_close(probs.sum(), torch.tensor(1.0))


def test_copynet_sees_the_answer_unless_the_tags_are_off():
    first, second = first_step(tiny_model("copynet"), TWO_ANSWERS)
    assert not torch.allclose(first, second)
    torch.testing.assert_close(*first_step(tiny_model("copynet", answer_tag_size=0), TWO_ANSWERS))


def test_copynet_can_say_each_unknown_source_word():
    model = tiny_model("copynet")
    (probs,) = first_step(model, NEW_NAMES)
    source = ["quentin", "met", "xerxes", "."]
    assert (probs[model.vocabulary.encode_for_output(["quentin", "xerxes"], source)] > 0.01).all()
    torch.testing.assert_close(probs.sum(), torch.tensor(1.0))


def test_copynet_scores_a_question_alike_in_training_and_step_by_step():
    model = tiny_model("copynet", coverage_weight=1.0)
    batch = model.collate(model.examples([NEW_NAMES]))
    memory, state = model.encode(batch)
    total = 0
    for previous, target in zip(batch.previous[0], batch.targets[0], strict=True):
        log_probs, state = model.step(previous[None], memory, state)
        total -= log_probs[0, target]
    torch.testing.assert_close(total, loss_of(model, [NEW_NAMES]))


def test_coverage_charges_every_step_but_the_first_for_even_attention():
    model = tiny_model("copynet", coverage_weight=2.0)
    torch.nn.init.zeros_(model.attention.score.weight)
    later_steps = sum(example.target_tokens - 1 for example in model.examples(PASSAGES))
    torch.testing.assert_close(loss_of(model, PASSAGES, "coverage"), torch.tensor(2.0 * later_steps))

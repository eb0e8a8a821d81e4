import torch

from tests.helpers import make_passage
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_model, with_questions

ALONE = make_passage("Mira keeps bees.", [("Who keeps bees?", "Mira"), ("Who?", "Mira")])


def test_the_negative_is_another_answer_in_the_same_sentence_if_there_is_one():
    passage = make_passage("Ann saw Bob. Cleo left.", [("?", "Ann"), ("?", "Cleo"), ("?", "Bob")])
    examples = tiny_model("semantic-matching").examples([passage, ALONE])
    rivals = [each.rival and each.rival.source.span.of(each.rival.source.text) for each in examples]
    assert rivals == ["Bob", "Bob", "Ann", None, None]


def test_a_turn_without_a_negative_adds_no_matching_loss():
    assert loss_of(tiny_model("semantic-matching"), [ALONE], "matching") == 0


def test_both_added_losses_read_the_question_and_train_the_generator():
    model = tiny_model("semantic-matching")
    for name in ("matching", "position"):
        loss = loss_of(model, PASSAGES, name)
        assert loss != loss_of(model, [with_questions(passage, "Who?") for passage in PASSAGES], name)
        shared = [model.decoder.lstm.weight_ih, model.fusion_gate.weight, model.encoder.forwards[0].weight_ih_l0]
        assert all(gradient.any() for gradient in torch.autograd.grad(loss, shared))

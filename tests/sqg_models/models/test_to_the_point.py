import pytest
import torch

from sqg_models.inputs.vocabulary import START
from tests.helpers import make_passage
from tests.sqg_models.tiny import tiny_model

SENTENCE = "Although it rained, Mira, a farmer, sold honey in Oslo, and Tom bought a boat."


def encoded(sentence, answer):
    model = tiny_model("to-the-point")
    (example,) = model.examples([make_passage(sentence, [("What?", answer)])])
    return model, example.source.words, model.collate([example])


@pytest.mark.parametrize(
    ("sentence", "answer", "relation"),
    [
        (SENTENCE, "honey", "mira sold honey in oslo"),
        (SENTENCE, "a boat", "tom bought a boat"),
        ("A fine day in Oslo", "Oslo", "a fine day in oslo"),
    ],
)
def test_the_relation_is_the_clause_that_holds_the_answer(sentence, answer, relation):
    _, words, batch = encoded(sentence, answer)
    assert " ".join(words[position] for position in batch.relation[0]) == relation


@pytest.mark.parametrize(("gate", "copies_outside"), [(50, True), (-50, False)])
def test_a_gate_chooses_between_copying_from_the_sentence_and_from_the_relation(gate, copies_outside):
    model, words, batch = encoded(SENTENCE, "honey")
    with torch.no_grad():
        model.copy_gate.bias[0], model.sentence_gate.bias[0] = 50, gate
        probabilities = model.step(torch.tensor([START]), *model.encode(batch))[0][0].exp()
    farmer, oslo = probabilities[model.vocabulary.encode_for_output(["farmer", "oslo"], words)]
    assert (farmer > 1e-3, oslo > 1e-3) == (copies_outside, True)

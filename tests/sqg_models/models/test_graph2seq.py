import pytest
import torch

from sqg_models.inputs.vocabulary import END, PAD
from sqg_models.models.graph2seq import rewards
from tests.helpers import make_passage
from tests.sqg_models.tiny import PASSAGES, tiny_model, with_syntax


@pytest.mark.parametrize("kept", ["word_alignment", "state_alignment", None])
def test_without_tags_the_answer_arrives_through_each_alignment_and_no_other_way(kept):
    model = tiny_model("graph2seq", answer_tag_size=0)
    for name in {"word_alignment", "state_alignment"} - {kept}:
        getattr(model, name).register_forward_hook(lambda _, inputs, aligned: 0 * aligned)
    passage = make_passage("Mira keeps bees.", [("?", "Mira"), ("?", "keeps bees")])
    memory, _ = model.encode(model.collate(model.examples([passage])))
    assert torch.allclose(*memory.nodes.values, atol=1e-6) == (kept is None)


def test_it_reads_the_tree_but_not_its_labels():
    model = tiny_model("graph2seq")
    examples = model.examples(PASSAGES)
    flattened = [with_syntax(each, heads=[0] * each.length) for each in examples]
    unlabelled = [with_syntax(each, relations=["dep"] * each.length) for each in examples]
    usual, flat, relabelled = (
        model(model.collate(each), 0.0)["likelihood"] for each in (examples, flattened, unlabelled)
    )
    assert flat != usual == relabelled


def test_reinforcement_takes_the_last_share_of_training_and_no_part_in_validation():
    model = tiny_model("graph2seq", reinforcement_share=0.25)
    batch = model.collate(model.examples(PASSAGES))
    validated = model(batch, 1.0)
    model.train()
    early, late = model(batch, 0.7), model(batch, 0.8)
    assert list(validated) == list(early) == ["likelihood", "coverage"]
    assert validated["likelihood"] == early["likelihood"]
    torch.testing.assert_close(late["likelihood"], 0.01 * early["likelihood"])
    late["reinforcement"].backward()
    assert model.encoder_graph.hop.gate.weight.grad.any()
    assert model.training


@pytest.mark.parametrize("sample_is_better", [True, False])
def test_a_sample_is_made_likelier_only_if_it_beats_the_greedy_question(sample_is_better, monkeypatch):
    model = tiny_model("graph2seq", reinforcement_share=1.0, reinforcement_weight=1.0).train()
    batch = model.collate(model.examples(PASSAGES)[:2])
    right = [[word for word in row if word not in (PAD, END)] for row in batch.turn.targets.tolist()]
    wrong = [[model.vocabulary.ids["why"]]] * 2
    sampled, greedy = (right, wrong) if sample_is_better else (wrong, right)
    monkeypatch.setattr(model, "_sampled_and_greedy", lambda *_: (sampled, greedy))
    asked = [make_passage(PASSAGES[0].passage, [("Why?", turn.answer) for turn in PASSAGES[0].turns[:2]])]
    as_reference = batch if sample_is_better else model.collate(model.examples(asked))

    loss = model(batch, 0.0)["reinforcement"]
    surprise = model.eval()(as_reference, 0.0)["likelihood"]
    torch.testing.assert_close(loss, surprise if sample_is_better else -surprise, rtol=1e-3, atol=0)


def test_dropout_does_not_change_a_samples_score(monkeypatch):
    model = tiny_model("graph2seq", dropout=0.5, embedding_dropout=0.5)
    batch = model.collate(model.examples(PASSAGES)[:1])
    encoded, right = model.encode(batch), batch.turn.targets[:, :-1].tolist()
    monkeypatch.setattr(model, "_sampled_and_greedy", lambda *_: (right, [[model.vocabulary.ids["why"]]]))
    plain, in_training = (model.train(mode)._self_critical_loss(batch.turn.targets, *encoded) for mode in (False, True))
    assert plain == in_training != 0


def test_the_reward_is_a_smoothed_bleu_4():
    reference = [5, 6, 7, 8]
    found = rewards([reference, [5, 6, 9, 8], [9]], [reference] * 3)
    assert found.tolist() == pytest.approx([1, (3 / 4 * 2 / 4 * 1 / 3 * 1 / 2) ** 0.25, 0], abs=1e-4)

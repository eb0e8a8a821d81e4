"""The mechanism that defines each baseline that reads the history."""

from dataclasses import replace

import pytest
import torch

from sqg_data.errors import SqgError
from sqg_models.generation import ask_blind
from sqg_models.inputs.history import Link
from sqg_models.inputs.vocabulary import PAD, START, UNKNOWN
from sqg_models.inputs.words import question_words
from tests.helpers import make_passage
from tests.sqg_models.models.test_baselines import TWO_ANSWERS
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_model, with_questions

BEES = PASSAGES[0]


def batch_of(model, *passages):
    return model.collate(model.examples(passages))


def first_step(model, batch):
    return model.step(torch.full((len(batch.source),), START), *model.encode(batch))[0].exp()


def inputs_of(module):
    """A list that gains the first argument of each call to `module`."""
    seen = []
    module.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0]))
    return seen


@pytest.mark.parametrize(("name", "sees"), [("vhred", True), ("hran", True), ("redr", False), ("corefnet", True)])
def test_all_but_redr_see_the_answer(name, sees):
    model = tiny_model(name)
    openings = [replace(TWO_ANSWERS, turns=(turn,)) for turn in TWO_ANSWERS.turns]
    assert torch.allclose(*first_step(model, batch_of(model, *openings))) != sees


@pytest.mark.parametrize("name", ["vhred", "hran"])
@pytest.mark.parametrize("answer_utterance", [False, True])
def test_a_dialogue_model_can_hear_the_answer_apart_from_its_tags(name, answer_utterance):
    model = tiny_model(name, answer_utterance=answer_utterance)
    torch.nn.init.zeros_(model.encoder.tags.weight)
    openings = [replace(TWO_ANSWERS, turns=(turn,)) for turn in TWO_ANSWERS.turns]
    assert torch.allclose(*first_step(model, batch_of(model, *openings))) != answer_utterance


def test_vhred_trains_on_a_draw_from_a_posterior_that_reads_the_question():
    model = tiny_model("vhred").train()
    assert loss_of(model, PASSAGES) != loss_of(model, PASSAGES)
    loss_of(model, PASSAGES).backward()
    assert model.posterior.layers[0].weight.grad[:, model.settings.context_size :].any()
    assert model.prior.layers[0].weight.grad is None


def test_vhred_is_validated_and_asks_with_the_priors_mean():
    model = tiny_model("vhred")
    assert loss_of(model, PASSAGES) == loss_of(model, PASSAGES)
    (loss_of(model, PASSAGES) + first_step(model, batch_of(model, BEES))[:, -1].sum()).backward()
    assert model.prior.layers[0].weight.grad.any()
    assert model.posterior.layers[0].weight.grad is None


def test_vhred_anneals_the_divergence():
    model = tiny_model("vhred", kl_annealing=0.4)
    losses = [model(batch_of(model, BEES), progress)["kl"].item() for progress in (0.0, 0.1, 0.4, 1.0)]
    assert [loss / losses[-1] for loss in losses] == pytest.approx([0, 0.25, 1, 1])


def test_vhred_drops_the_decoders_words_in_training_alone():
    model = tiny_model("vhred", word_dropout=0.999)
    read = inputs_of(model.embedding)
    loss_of(model.train(), [BEES])
    assert [set(column.tolist()) for column in read[-1].T[:2]] == [{START}, {UNKNOWN}]
    loss_of(model.eval(), [BEES])
    assert UNKNOWN not in read[-1]


def test_hran_walks_from_the_newest_utterance_to_the_oldest_at_every_step():
    model = tiny_model("hran")
    batch = model.collate(model.examples([BEES])[2:])
    lengths = []
    model.word_attention.register_forward_hook(lambda _, __, output: lengths.append((output[1] > 0).sum().item()))
    model(batch, 1.0)
    answer, sentence, second_turn, first_turn = 2, 6, 8, 6
    assert lengths == [answer, sentence, second_turn, first_turn] * batch.targets.size(1)
    assert model.encode(batch)[0][1].states.size(1) == batch.source.size(1)


def test_hran_weighs_words_by_the_decoder_and_the_newer_utterances_and_then_weighs_utterances():
    model = tiny_model("hran")
    memory, state = model.encode(model.collate(model.examples([BEES])[2:]))
    words, utterances = [], []
    model.word_attention.register_forward_hook(lambda _, __, output: words.append(output[1]))
    model.utterance_attention.register_forward_hook(lambda _, __, output: utterances.append(output))

    context = model.attend(memory, state)
    model.attend(memory, state + 1)
    model.attend([memory[0]._replace(states=memory[0].states + 1), *memory[1:]], state)
    usual, other_state, other_answer = words[2::4]  # over the second turn
    assert not torch.allclose(usual, other_state)
    assert not torch.allclose(usual, other_answer)
    assert torch.equal(context, utterances[0][0])
    assert (utterances[0][1] > 0).tolist() == [[True] * 4]


def test_redr_gates_every_reasoning_layer_but_the_first():
    def reasoned(layers, gate_bias):
        model = tiny_model("redr", reasoning_layers=layers)
        torch.nn.init.constant_(model.reasoning.gate.bias, gate_bias)
        return model.encode(batch_of(model, BEES))[0].states

    shut, wide_open = 50.0, -50.0
    torch.testing.assert_close(reasoned(1, shut), reasoned(1, wide_open))
    torch.testing.assert_close(reasoned(3, shut), reasoned(1, shut))
    assert not torch.allclose(reasoned(3, wide_open), reasoned(2, wide_open), atol=1e-4)


def test_redr_needs_the_qa_model_only_in_the_last_share_of_training():
    model = tiny_model("redr", reinforcement_share=0.25, qa_model="/no/such/folder")
    batch = batch_of(model, BEES)
    ask_blind(model, [BEES])
    assert list(model(batch, 1.0)) == list(model.train()(batch, 0.7)) == ["likelihood"]
    with pytest.raises(SqgError, match=r"'/no/such/folder' could not be loaded .* --set qa_model="):
        model(batch, 0.8)
    assert "qa_model" in model.settings.changeable_after_training()


def test_redr_is_rewarded_by_a_qa_model_that_stays_out_of_its_weights():
    model = tiny_model("redr", reinforcement_share=1.0, samples=4).train()
    weights = list(model.state_dict())
    first = model.examples([BEES])[0]
    right, wrong = question_words("What does Mira keep?"), question_words("When does she sell honey?")
    assert model.rewards([first, first], [right, wrong]) == [1, 0]

    model(batch_of(model, BEES), 1.0)["reinforcement"].backward()
    gradient = model.reasoning.gate.weight.grad
    assert gradient.any()
    assert gradient.isfinite().all()
    assert list(model.state_dict()) == weights


def test_redr_learns_to_say_what_is_rewarded():
    model = tiny_model("redr", reinforcement_share=1.0, samples=16, max_question_length=1).train()
    model.rewards = lambda examples, questions: [
        float(words == example.source.words[:1]) for example, words in zip(examples, questions, strict=True)
    ]
    optimizer, batch = torch.optim.Adam(model.parameters(), 0.01), batch_of(model, BEES)
    for _ in range(40):
        optimizer.zero_grad()
        model(batch, 1.0)["reinforcement"].backward()
        optimizer.step()
    assert ask_blind(model.eval(), [BEES]) == [["Mira?", "The?", "She?"]]


def test_corefnet_links_a_pronoun_to_its_mention_in_the_history():
    first, second, third = tiny_model("corefnet").examples([BEES])
    ((step, utterance, mention, confidence),) = third.links
    assert (third.target[step], third.history[utterance][mention.start : mention.stop]) == ("she", ["mira"])
    assert 0.5 < confidence <= 1
    assert not first.links
    assert not second.links


def test_corefnet_links_nothing_that_it_does_not_read():
    assert not tiny_model("corefnet", max_question_length=2).examples([BEES])[2].links
    (opening,) = tiny_model("corefnet").examples(
        [make_passage("Mira sells honey.", [("What does she sell?", "honey")])]
    )
    assert not opening.links


def test_corefnet_alignment_charges_for_the_pronoun_and_for_attention_within_the_history():
    model = tiny_model("corefnet", alignment_weight=2.0)
    for layer in (model.queries, model.output):  # even attention, and even odds for every word
        for parameter in layer.parameters():
            torch.nn.init.zeros_(parameter)
    first, _, third = model.examples([BEES])
    batch = model.collate([first, replace(third, links=[Link(2, 1, range(2, 4), confidence=0.25)])])
    odds = torch.tensor(1 / model.vocabulary.question_size * 2 / sum(map(len, third.history)))
    torch.testing.assert_close(model(batch, 1.0)["alignment"], -2.0 * 0.25 * odds.log())


def test_corefnet_alignment_turns_attention_to_the_mention():
    model = tiny_model("corefnet")
    optimizer, batch = torch.optim.Adam(model.parameters(), 0.01), model.collate(model.examples([BEES])[2:])
    for _ in range(20):
        optimizer.zero_grad()
        model(batch, 1.0)["alignment"].backward()
        optimizer.step()
    steps, _ = model.decode(batch.previous, *model.encode(batch))
    history = batch.history.flatten()
    attended = history[steps.history_scores[0, 2].masked_fill(history == PAD, -torch.inf).argmax()]
    assert model.vocabulary.decode([attended, steps.logits[0, 2].argmax()]) == ["mira", "she"]


def test_corefnet_copies_from_other_sentences_and_from_the_history():
    model = tiny_model("corefnet")
    passage = make_passage("Xerxes slept. A dog ran. It was late.", [("Who, Quentin?", "A dog"), ("When?", "late")])
    second = model.examples([passage])[1]
    (probs,) = first_step(model, model.collate([second]))
    assert (probs[model.vocabulary.encode_for_output(["xerxes", "quentin"], second.copyable)] > 0.01).all()
    torch.testing.assert_close(probs.sum(), torch.tensor(1.0))


@pytest.mark.parametrize("gold_history", [False, True])
def test_corefnet_asks_without_the_resolver(gold_history):
    model = tiny_model("corefnet", spacy_model="/no/such/folder", gold_history=gold_history)
    with_pronouns = with_questions(BEES, "What does she keep?")
    assert len(model.ask([with_pronouns])[0]) == 3
    with pytest.raises(SqgError, match="spacy_model"):
        model.examples([with_pronouns])

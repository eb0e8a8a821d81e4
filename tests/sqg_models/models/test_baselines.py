"""The mechanism that defines each baseline."""

import pytest
import torch

from sqg_models.inputs.turns import collate_turns
from sqg_models.inputs.vocabulary import END, START, UNKNOWN
from sqg_models.layers.copying import Pointer, next_word_log_probs
from sqg_models.models.ass2s import separation
from sqg_models.models.corenqg import insertions
from sqg_models.models.maxout_pointer import maxout_pointer
from tests.helpers import make_passage
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_model

TWO_ANSWERS = make_passage("Mira met Tom.", [("Who met Tom?", "Mira"), ("Who did Mira meet?", "Tom")])
NEW_NAMES = make_passage("Quentin met Xerxes.", [("Who met Xerxes?", "Quentin")])
SOLD = make_passage("Mary Smith had a boat. She sold it today.", [("When?", "today")])


def batch_of(model, passage):
    return model.collate(model.examples([passage]))


def next_word(model, memory, state):
    log_probs, _ = model.step(torch.full((len(memory.mask),), START), memory, state)
    return log_probs.exp()


def first_step(model, passage):
    return next_word(model, *model.encode(batch_of(model, passage)))


def stepwise_loss(model, passage, targets):
    memory, state = model.encode(batch_of(model, passage))
    total = 0
    for previous, target in zip([START, *targets], targets, strict=False):
        log_probs, state = model.step(torch.tensor([previous]), memory, state)
        total -= log_probs[0, target]
    return total


def test_seq2seq_does_not_see_the_answer():
    first, second = first_step(tiny_model("seq2seq"), TWO_ANSWERS)
    torch.testing.assert_close(first, second)


@pytest.mark.parametrize("word", range(4))
def test_seq2seq_attends_to_every_source_word(word):
    model = tiny_model("seq2seq")
    memory, state = model.encode(batch_of(model, NEW_NAMES))
    changed = memory._replace(states=memory.states.index_fill(1, torch.tensor(word), 0))
    the = model.vocabulary.ids["the"]  # not in the sentence, so only the context can move it
    assert not torch.isclose(next_word(model, memory, state)[0, the], next_word(model, changed, state)[0, the])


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


@pytest.mark.parametrize(
    ("name", "settings"), [("copynet", {"coverage_weight": 1.0}), ("corenqg", {}), ("maxout-pointer", {})]
)
def test_a_question_with_a_copied_word_scores_alike_in_training_and_step_by_step(name, settings):
    model = tiny_model(name, **settings)
    turn = collate_turns(model.examples([NEW_NAMES]), model.vocabulary)
    total = stepwise_loss(model, NEW_NAMES, turn.targets[0].tolist())
    assert total.isfinite()
    torch.testing.assert_close(total, loss_of(model, [NEW_NAMES]))


def test_coverage_charges_every_step_but_the_first_for_even_attention():
    model = tiny_model("copynet", coverage_weight=2.0)
    torch.nn.init.zeros_(model.attention.score.weight)
    later_steps = sum(example.target_tokens - 1 for example in model.examples(PASSAGES))
    torch.testing.assert_close(loss_of(model, PASSAGES, "coverage"), torch.tensor(2.0 * later_steps))


def test_corenqg_reads_each_antecedent_after_its_pronoun():
    (example,) = tiny_model("corenqg").examples([SOLD])
    assert example.source.words == ["she", "mary", "smith", "sold", "it", "a", "boat", "today", "."]
    assert example.source.answers == [range(7, 8)]
    pronoun, begins, inside = insertions.PRONOUN, insertions.ANTECEDENT_BEGINS, insertions.ANTECEDENT_INSIDE
    other = insertions.OTHER
    assert example.coreference.tags == [pronoun, begins, inside, other, pronoun, begins, inside, other, other]
    assert [score > 0 for score in example.coreference.scores] == [
        t in (begins, inside) for t in example.coreference.tags
    ]


def test_corenqg_can_copy_a_name_from_an_earlier_sentence():
    model = tiny_model("corenqg")
    (probs,) = first_step(model, SOLD)
    assert probs[model.vocabulary.question_size + 1] > 0.01  # "mary", inserted second


def test_corenqg_reads_tags_and_confidence_through_its_gate():
    model = tiny_model("corenqg")
    batch = batch_of(model, SOLD)
    unsure = batch._replace(coreference_scores=batch.coreference_scores / 10)
    untagged = batch._replace(coreference_tags=torch.zeros_like(batch.coreference_tags))

    def noticed():
        states = [model.encode(each)[0].states for each in (batch, unsure, untagged)]
        return [not torch.equal(states[0], other) for other in states[1:]]

    torch.nn.init.constant_(model.coreference_gate.bias, 3)
    assert noticed() == [True, True]
    torch.nn.init.constant_(model.coreference_gate.bias, -100)
    assert noticed() == [False, False]


def test_the_maxout_pointer_is_one_softmax_over_logits_and_each_words_highest_energy():
    logits, source = torch.tensor([[[0.5, 1.0, -1.0]]]), torch.tensor([[3, 1, 3, 1, 0]])
    energies = torch.tensor([[[0.2, 2.0, 1.5, 0.7, -torch.inf]]])
    pointer = maxout_pointer(logits, energies, source)
    (probs,) = next_word_log_probs(logits[:, 0], Pointer(*(part[:, 0] for part in pointer))).exp()
    joint = torch.tensor([0.5, 1.0, -1.0, 1.5, 2.0]).softmax(0)
    torch.testing.assert_close(probs[:4], torch.stack([joint[0], joint[1] + joint[4], joint[2], joint[3]]))


def test_maxout_pointer_gives_a_word_nothing_for_occurring_often():
    model = tiny_model("maxout-pointer")
    memory, state = model.encode(batch_of(model, make_passage("Xerxes met Quentin Quentin Quentin", [("?", "met")])))
    (probs,) = next_word(model, memory._replace(states=torch.ones_like(memory.states)), state)  # equal energies
    xerxes, _, quentin, *_ = probs[model.vocabulary.question_size :]
    assert xerxes > 0
    torch.testing.assert_close(xerxes, quentin)


def test_maxout_pointer_decodes_from_gated_self_attention():
    model = tiny_model("maxout-pointer")

    def self_attention_matters():
        before = first_step(model, NEW_NAMES)
        torch.nn.init.normal_(model.self_attention.attention.query.weight)
        return not torch.equal(before, first_step(model, NEW_NAMES))

    assert self_attention_matters()
    torch.nn.init.constant_(model.self_attention.gate.bias, -200)
    assert not self_attention_matters()


def test_ass2s_hides_the_answer_by_its_position():
    text = "The dog found the honey, and the honey was gone."
    (example,) = tiny_model("ass2s").examples([make_passage(text, [("What?", "the honey")])])
    assert " ".join(example.separated.words) == "the dog found [answer] , and the honey was gone ."
    assert example.separated.answer == ["the", "honey"]


def test_ass2s_reads_the_answer_apart_and_at_every_step():
    model = tiny_model("ass2s")
    (honey, honey_state), (bees, bees_state) = (
        model.encode(batch_of(model, make_passage(f"A baker sells {answer}.", [("What?", answer)])))
        for answer in ("honey", "bees")
    )
    assert torch.equal(honey.states, bees.states)
    assert not torch.allclose(honey_state.hidden, bees_state.hidden)
    # From one state, only the keyword net can tell the two apart.
    assert not torch.allclose(next_word(model, honey, honey_state), next_word(model, bees, honey_state))


def test_the_keyword_net_is_steered_by_the_context():
    model = tiny_model("ass2s")
    memory, state = model.encode(batch_of(model, make_passage("It is behind a barn.", [("Where?", "behind a")])))
    answer = 5 * torch.eye(2, memory.answer.size(-1))[None]
    inputs = []
    model.decoder.register_forward_pre_hook(lambda _, arguments: inputs.append(arguments[0]))
    for word in range(2):
        next_word(model, memory._replace(answer=answer), state._replace(context=2 * answer[:, word]))
        torch.testing.assert_close(inputs[-1][:, -answer.size(-1) :], answer[:, word])


def test_ass2s_scores_a_word_by_its_embedding():
    model = tiny_model("ass2s")
    hives, honey = model.vocabulary.encode(["hives", "honey"])
    with torch.no_grad():
        model.embedding.weight[hives] = model.embedding.weight[honey]
    (probs,) = first_step(model, NEW_NAMES)
    torch.testing.assert_close(probs[hives], probs[honey])


def test_ass2s_writes_a_placeholder_as_the_most_attended_name_of_its_kind():
    model = tiny_model("ass2s")
    passage = make_passage("John met Mary in London yesterday.", [("When was John in London?", "yesterday")])
    batch, size = batch_of(model, passage), model.vocabulary.question_size
    john, _, mary, _, london, *_ = batch.placeholders[0].tolist()
    assert john == mary != london != separation.PLAIN
    assert batch.targets[0, [2, 4]].tolist() == [size + john, size + london]

    memory, state = model.encode(batch)
    log_probs, state = model.step(torch.tensor([START]), memory, state)
    person = 0 if state.attention[0, 0] > state.attention[0, 2] else 2
    assert log_probs[0, size:].isfinite().nonzero()[:, 0].tolist() == [person, 4]


def test_ass2s_reads_a_restored_name_as_its_placeholder():
    model = tiny_model("ass2s")
    passage = make_passage("London was hit yesterday.", [("When was London hit?", "yesterday")])
    said = model.vocabulary.encode_for_output(["when", "was", "london", "hit"], ["london"])
    torch.testing.assert_close(stepwise_loss(model, passage, [*said, END]), loss_of(model, [passage]))

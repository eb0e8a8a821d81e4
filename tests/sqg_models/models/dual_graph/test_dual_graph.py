from dataclasses import replace

import pytest
import torch

import sqg_models
from sqg_models.generation import ask_blind
from sqg_models.inputs.vocabulary import PAD
from sqg_models.layers.copying import next_word_log_probs
from sqg_models.models.dual_graph.model import DualGraph, State
from sqg_models.models.dual_graph.pronouns import PLACEHOLDER
from sqg_models.runs.run import Run
from sqg_models.settings.base import resolve
from tests.helpers import make_dataset, make_passage
from tests.sqg_models.tiny import PASSAGES, loss_of, questions_of, tiny_model, tiny_settings

# The first sentence's answers are not consecutive turns, nor in the order of the text.
RETURNING = make_passage(
    "Mira keeps nine bees in Oslo. A storm hit the barn. It was short.",
    [
        ("Where does she live?", "Oslo"),
        ("What was hit?", "the barn"),
        ("Who keeps bees?", "Mira"),
        ("How many?", "nine"),
    ],
    "returning",
)
VARIANTS = [
    {},
    {"interaction": False},
    {"passage_graph": False},
    {"answer_heads": 0},
    {"coarse_to_fine": False},
    {"group_answers": False},
    {"copy_words": False},
    {"answer_cue": False},
]


def model_of(**changes):
    return tiny_model("dual-graph", [*PASSAGES, RETURNING], **changes)


def target_rows(model, passage):
    targets = model.collate(model.examples([passage])).targets
    rows = targets.layout.pad(targets.words[:, None])[..., 0].tolist()
    return [" ".join(model.vocabulary.decode(word for word in row if word != PAD)) for row in rows]


def test_a_sentences_questions_form_one_target_with_placeholders():
    assert target_rows(model_of(), RETURNING) == [
        "where does [p] live [sep] who keeps bees [sep] how many [end]",
        "what was hit [end]",
    ]


def test_the_ablations_of_grouping_and_of_placeholders_change_the_targets():
    model = model_of(group_answers=False, coarse_to_fine=False)
    assert target_rows(model, RETURNING)[:2] == ["where does she live [end]", "what was hit [end]"]
    assert PLACEHOLDER not in model.vocabulary.words


@pytest.mark.parametrize("changes", VARIANTS, ids=str)
def test_cached_decoding_equals_uncached(changes):
    model = model_of(**changes)
    batch = model.collate(model.examples([RETURNING, *PASSAGES]))
    targets, memory = batch.targets, model.encode(batch)
    logits, pointer, _ = model.decode(
        targets.previous, targets.layout, memory, State(targets.question, targets.position, [])
    )

    previous = targets.layout.pad(targets.previous[:, None])[..., 0]
    state, steps = State(*torch.zeros(2, len(previous), dtype=torch.long), []), []
    for words in previous.unbind(1):
        log_probs, state = model.step(words, memory, state)
        steps.append(log_probs)

    cached = targets.layout.unpad(torch.stack(steps, dim=1))
    torch.testing.assert_close(cached, next_word_log_probs(logits, pointer))
    torch.testing.assert_close(cached.exp().sum(-1), torch.ones(len(cached)))


@pytest.mark.parametrize("changes", VARIANTS, ids=str)
def test_batch_mates_change_nothing_and_every_parameter_learns(changes):
    model = model_of(**changes)
    together = loss_of(model, [RETURNING, *PASSAGES])
    torch.testing.assert_close(together, loss_of(model, [RETURNING]) + loss_of(model, PASSAGES), rtol=1e-5, atol=0)
    together.backward()
    assert [name for name, weights in model.named_parameters() if not weights.grad.any()] == []


@pytest.mark.parametrize(
    ("changes", "reaches_u", "reaches_v"), [({}, True, True), ({"interaction": False}, False, True)], ids=str
)
def test_a_sentence_without_answers_reaches_the_answer_graph_only_by_interaction(changes, reaches_u, reaches_v):
    model = model_of(**changes)
    other_ending = replace(RETURNING, passage=RETURNING.passage.replace("short", "honey"))
    one, other = (
        model.encode(model.collate(model.examples([p]))).nodes.chunk(2, -1) for p in (RETURNING, other_ending)
    )
    assert [not torch.equal(a, b) for a, b in zip(one, other, strict=True)] == [reaches_u, reaches_v]


def test_it_memorises_groups_and_returns_their_questions_in_turn_order(tmp_path):
    passages = [RETURNING, *PASSAGES]
    settings = tiny_settings("dual-graph", epochs=150, validate_every=150, answer_cue=False)
    sqg_models.train(
        make_dataset(tmp_path / "data", passages), model="dual-graph", output=tmp_path / "run", settings=settings
    )
    assert ask_blind(Run(tmp_path / "run").load_model(), passages) == questions_of(passages)


def test_the_paper_preset_has_the_papers_sizes():
    settings = resolve(DualGraph.settings_type, {**DualGraph.presets["default"], **DualGraph.presets["paper"]})
    model = DualGraph.create(settings, PASSAGES)
    layer = model.answer_encoder.transformer.layers[0]
    assert (layer.heads.heads, layer.answer_heads.heads.heads) == (8, 6)
    assert model.passage_encoder.within_sentences.layers[0].heads.heads == 16
    memory = model.encode(model.collate(model.examples(PASSAGES)))
    assert (memory.states.size(-1), memory.nodes.size(-1)) == (256, 2 * 128)

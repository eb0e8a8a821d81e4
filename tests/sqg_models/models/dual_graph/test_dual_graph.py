import pytest
import torch

import sqg_models
from sqg_models.generation import ask_blind
from sqg_models.inputs.vocabulary import PAD
from sqg_models.layers.copying import next_word_log_probs
from sqg_models.linguistics.masked_lm import DISTILBERT
from sqg_models.models.dual_graph.groups import GOES_BACK, GOES_TO_NEXT, OPENS, STAYS
from sqg_models.models.dual_graph.model import DualGraph, State
from sqg_models.models.dual_graph.pronouns.gaps import PLACEHOLDER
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
DEPARTURES = (
    "recurrent_memory",
    "keep_bias",
    "answer_reach",
    "selective_read",
    "word_shapes",
    "turn_cue",
    "lexical_output",
)
VARIANTS = [
    {},
    dict.fromkeys(DEPARTURES, 0),
    {"interaction": False},
    {"passage_graph": False},
    {"answer_heads": 0},
    {"coarse_to_fine": False},
    {"group_answers": False},
    {"copy_words": False},
    {"answer_cue": False},
]
# Only their last sentence, which holds no answer, tells these two apart.
TWINS = [
    make_passage(
        f"Mira keeps bees. Tom sells honey. {ending}",
        [(f"What does Mira {feeling}?", "bees"), ("Who sells honey?", "Tom")],
        feeling,
    )
    for ending, feeling in (("All is calm.", "like"), ("They often sting!", "fear"))
]
# Rounding leaves about 1e-7 on a parameter that the loss does not depend on.
LEAST_GRADIENT = 2e-5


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
    prediction, _ = model.decode(
        targets.previous, targets.layout, memory, State(targets.question, targets.position, [])
    )

    previous = targets.layout.pad(targets.previous[:, None])[..., 0]
    state, steps = State(*torch.zeros(2, len(previous), dtype=torch.long), []), []
    for words in previous.unbind(1):
        log_probs, state = model.step(words, memory, state)
        steps.append(log_probs)

    cached = targets.layout.unpad(torch.stack(steps, dim=1))
    torch.testing.assert_close(cached, next_word_log_probs(*prediction))
    torch.testing.assert_close(cached.exp().sum(-1), torch.ones(len(cached)))


@pytest.mark.parametrize("changes", VARIANTS, ids=str)
def test_batch_mates_change_nothing_and_every_parameter_learns(changes):
    model = model_of(**changes)
    together = loss_of(model, [RETURNING, *PASSAGES])
    torch.testing.assert_close(together, loss_of(model, [RETURNING]) + loss_of(model, PASSAGES), rtol=1e-5, atol=0)
    together.backward()
    assert [name for name, weights in model.named_parameters() if weights.grad.abs().max() < LEAST_GRADIENT] == []


def test_the_mark_follows_the_answer_that_the_decoder_has_reached():
    model = model_of(answer_reach=1)
    with torch.no_grad():
        model.copy_head.answer_mark.biases[1] = 10  # for the answer's own words
    batch = model.collate(model.examples([RETURNING]))
    targets = batch.targets
    state = State(targets.question, targets.position, [])
    (_, pointer), _ = model.decode(targets.previous, targets.layout, model.encode(batch), state)
    # Oslo, Mira and nine in "Mira keeps nine bees in Oslo", for each word of their questions and its [sep] or [end].
    assert pointer.attention.argmax(-1)[targets.layout.row == 0].tolist() == [5] * 5 + [0] * 4 + [2] * 3


@pytest.mark.parametrize("selective_read", [False, True])
def test_only_the_selective_read_tells_two_copied_words_apart(selective_read):
    model = tiny_model("dual-graph", PASSAGES[1:], selective_read=selective_read)
    memory = model.encode(model.collate(model.examples([make_passage("Ida rows boats.", [("What?", "boats")])])))
    start, ida_and_rows = State(*torch.zeros(2, 1, dtype=torch.long), []), memory.source_as_output[0, :2, None]
    assert (ida_and_rows >= model.vocabulary.question_size).all()
    after_ida, after_rows = (model.step(word, memory, start)[0] for word in ida_and_rows)
    assert torch.equal(after_ida, after_rows) != selective_read


@pytest.mark.parametrize("word_shapes", [False, True])
def test_only_word_shapes_tell_a_name_from_a_noun(word_shapes):
    model = model_of(word_shapes=word_shapes)
    passages = [make_passage(f"Tom saw {word}.", [("Who?", "Tom")]) for word in ("Rose", "rose")]
    name, noun = (model.encode(model.collate(model.examples([each]))).states for each in passages)
    assert torch.equal(name, noun) != word_shapes


def test_each_turn_knows_how_it_moves_from_the_one_before():
    (example,) = model_of().examples([RETURNING])
    assert [group.moves for group in example.groups] == [[OPENS, GOES_BACK, STAYS], [GOES_TO_NEXT]]


@pytest.mark.parametrize("turn_cue", [False, True])
def test_only_the_turn_cue_tells_the_order_of_two_sentences_turns(turn_cue):
    model = model_of(turn_cue=turn_cue)
    turns = [("Who keeps bees?", "Mira"), ("What was hit?", "the barn")]
    forwards, backwards = (loss_of(model, [make_passage(RETURNING.passage, each)]) for each in (turns, turns[::-1]))
    assert torch.isclose(forwards, backwards, rtol=1e-6) != turn_cue


def test_the_lexical_output_starts_by_favouring_the_word_pointed_at():
    model = model_of()
    vectors = torch.nn.functional.normalize(model.embedding.weight[PAD + 1 :], dim=-1)
    no_state = torch.zeros(len(vectors), model.settings.rationale_size)
    assert model.lexical_output(no_state, vectors, vectors).argmax(-1).tolist() == list(range(len(vectors)))


def trained_on(passages, folder, **changes):
    settings = tiny_settings("dual-graph", epochs=150, validate_every=150, **changes)
    sqg_models.train(
        make_dataset(folder / "data", passages), model="dual-graph", output=folder / "run", settings=settings
    )
    return Run(folder / "run").load_model()


def distances_between_twins(model):
    """For u and for v, how far apart the twins' nodes are, as a share of their length."""
    one, other = (model.encode(model.collate(model.examples([twin]))).nodes.chunk(2, -1) for twin in TWINS)
    return [((a - b).norm() / a.norm()).item() for a, b in zip(one, other, strict=True)]


def test_a_sentence_without_answers_moves_both_graphs_and_decides_the_question(tmp_path):
    model = trained_on(TWINS, tmp_path)
    assert ask_blind(model, TWINS) == questions_of(TWINS)
    u, v = distances_between_twins(model)
    assert u > 0.1
    assert v > 0.3


def test_without_interaction_it_moves_the_passage_graph_alone(tmp_path):
    u, v = distances_between_twins(trained_on(TWINS, tmp_path, interaction=False))
    assert u == 0
    assert v > 0.3


def test_without_the_passage_graph_it_moves_nothing():
    model = tiny_model("dual-graph", TWINS, passage_graph=False)
    tame, wild = (model.encode(model.collate(model.examples([twin]))) for twin in TWINS)
    torch.testing.assert_close(tame, wild, rtol=0, atol=0)


def test_it_memorises_groups_and_returns_their_questions_in_turn_order(tmp_path):
    passages = [RETURNING, *PASSAGES]
    model = trained_on(passages, tmp_path, answer_cue=False, pronoun_model=DISTILBERT)
    assert ask_blind(model, passages) == questions_of(passages)


def test_the_paper_preset_has_the_papers_sizes():
    settings = resolve(DualGraph.settings_type, {**DualGraph.presets["default"], **DualGraph.presets["paper"]})
    assert not any(getattr(settings, key) for key in (*DEPARTURES, "answer_cue", "copy_words", "word_dropout"))
    model = DualGraph.create(settings, PASSAGES)
    layer = model.answer_encoder.transformer.layers[0]
    assert (layer.heads.heads, layer.answer_heads.heads.heads) == (8, 6)
    assert model.passage_encoder.within_sentences.layers[0].heads.heads == 16
    memory = model.encode(model.collate(model.examples(PASSAGES)))
    assert (memory.states.size(-1), memory.nodes.size(-1)) == (256, 2 * 128)

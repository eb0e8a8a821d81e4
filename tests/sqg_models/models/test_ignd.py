import pytest
import torch
from safetensors import safe_open
from transformers import AutoModel, AutoTokenizer

import sqg_models
from cli import sqg_data
from sqg_data.errors import SqgError
from sqg_models.decoding.beam_search import search
from sqg_models.inputs.vocabulary import END, START, UNKNOWN
from sqg_models.models.ignd import ANSWER, COPIED, NOT_COPIED
from tests.helpers import make_dataset, make_passage, run
from tests.sqg_models.tiny import PASSAGES, loss_of, tiny_model, tiny_settings, with_syntax

MINILM = "sentence-transformers/all-MiniLM-L6-v2"

# Most of its words are unknown to a tiny model. "zorp" occurs twice, and "blick" is in the question alone.
UNSEEN = make_passage(
    "Quill fed the zorp because the zorp found honey. It slept.",
    [("Why did Quill blick the zorp honey?", "found honey"), ("Who fed zorp?", "Quill"), ("What slept?", "honey. It")],
)


def ignd(**changes):
    return tiny_model("ignd", **{"common_words": 0, "hops": 2} | changes)


def step_by_step(model, batch):
    """The search's own steps over the reference: log-probabilities (B, T, V + S), and the last state."""
    (memory, state), steps = model.encode(batch), []
    for previous in batch.turn.previous.unbind(1):
        log_probs, state = model.step(previous, memory, state)
        steps.append(log_probs)
    return torch.stack(steps, dim=1), state


@pytest.mark.parametrize("decoder", ["exact", "light"])
def test_shared_tag_states_give_the_loss_and_gradients_of_running_the_graph_at_every_step(decoder):
    shared, literal = (ignd(decoder=decoder, share_tag_states=share) for share in (True, False))
    losses = [loss_of(model, [*PASSAGES, UNSEEN]) for model in (shared, literal)]
    torch.testing.assert_close(*losses)
    sum(losses).backward()
    for (name, ours), theirs in zip(shared.named_parameters(), literal.parameters(), strict=True):
        assert ours.grad.any(), name
        torch.testing.assert_close(ours.grad, theirs.grad, rtol=1e-3, atol=1e-5, msg=name)


@pytest.mark.parametrize("decoder", ["exact", "light", "plain"])
def test_the_search_sees_what_training_sees_and_it_sums_to_one_with_unknown_words(decoder):
    model = ignd(decoder=decoder)
    batch = model.collate(model.examples([*PASSAGES, UNSEEN]))
    targets = batch.turn.targets
    assert (targets == UNKNOWN).any()
    assert (targets >= model.vocabulary.question_size).any()
    log_probs, _ = step_by_step(model, batch)
    torch.testing.assert_close(log_probs.exp().sum(-1), torch.ones(targets.shape))
    likelihood = log_probs.gather(-1, targets[..., None])[..., 0][targets != 0].sum()
    torch.testing.assert_close(-likelihood, model(batch, 1.0)["likelihood"])


@pytest.mark.parametrize(("common_words", "the"), [(0, COPIED), (1000, NOT_COPIED)])
def test_copied_words_are_tagged_where_they_stand_and_the_answer_keeps_its_tag(common_words, the):
    model = ignd(common_words=common_words)
    _, state = step_by_step(model, model.collate(model.examples([UNSEEN])[:1]))
    assert state.roles[0].tolist() == [
        COPIED,
        NOT_COPIED,
        the,
        COPIED,
        NOT_COPIED,
        the,
        COPIED,
        ANSWER,
        ANSWER,
        NOT_COPIED,
    ]


def test_without_update_tags_the_graph_still_runs_but_no_step_changes_its_nodes():
    model = ignd(update_tags=False)
    batch = model.collate(model.examples([UNSEEN]))
    (memory, first), (_, last) = model.encode(batch), step_by_step(model, batch)
    assert torch.equal(last.nodes.values, first.nodes.values)
    assert not torch.allclose(first.nodes.values[..., : memory.states.size(-1)], memory.states)
    assert loss_of(model, [UNSEEN]) != loss_of(ignd(), [UNSEEN])


def test_a_copy_changes_the_nodes_within_reach_and_only_its_row_runs_the_graph_again():
    model = ignd(hops=1)
    memory, before = model.encode(model.collate(model.examples([UNSEEN])[:1] * 2))
    rows_run = []
    model.role_graph.register_forward_hook(lambda _, inputs, nodes: rows_run.append(len(nodes)))
    quill = model.vocabulary.question_size
    _, after = model.step(torch.tensor([START, quill]), memory, before)
    model.step(torch.tensor([START, quill]), memory, after)
    moved = (after.nodes.values - before.nodes.values).abs().amax(-1) > 1e-5
    assert moved.nonzero().tolist() == [[1, 0], [1, 1]]  # "Quill" and its head, "fed"
    assert rows_run == [1]


@torch.no_grad()
def test_tags_follow_their_hypotheses_when_the_beam_is_reordered():
    model = ignd(beam_size=4, max_question_length=6)
    memory, start = model.encode(model.collate(model.examples([UNSEEN])))
    reordered, beams_differed = [], []

    def checked_step(previous, memory, carried):
        state, said, slots = carried
        reordered.append(len(slots) == 12 and slots.tolist() != list(range(12)))
        said = torch.cat([said, previous[:, None]], dim=1)
        log_probs, state = model.step(previous, memory, state)
        copied = (memory.source_as_output[..., None] == said[:, None]).any(-1) & memory.mask
        assert torch.equal(state.roles == COPIED, copied & ~memory.in_answer)
        torch.testing.assert_close(state.nodes, model._nodes(memory.states, state.roles, memory.trees, memory.mask))
        beams_differed.append(len(state.roles[:4].unique(dim=0)) > 1)
        return log_probs.index_fill(1, torch.tensor(END), -99), (state, said, torch.arange(len(said)))

    nothing_said, one_each = torch.zeros(3, 0, dtype=torch.long), torch.ones(3, dtype=torch.long)
    search(checked_step, memory, (start, nothing_said, torch.arange(3)), one_each, model.settings)
    assert any(reordered[2:])
    assert any(beams_differed)


@pytest.mark.parametrize("relations", [True, False])
def test_edge_labels_matter_through_the_relational_embedding_alone(relations):
    model = ignd(relations=relations)
    batch = model.collate(model.examples(PASSAGES))
    relabelled = model.collate(
        [with_syntax(each, relations=each.syntax.relations[::-1]) for each in model.examples(PASSAGES)]
    )
    assert (model(batch, 1.0)["likelihood"] != model(relabelled, 1.0)["likelihood"]) == relations


def test_it_trains_on_marco_with_bert_and_stores_only_the_mix(shared, tmp_path):
    dataset, folder = tmp_path / "marco", tmp_path / "run"
    run(sqg_data, "build-from-marco", shared / "data/marco/sample.json", "-o", dataset)
    settings = tiny_settings("ignd", contextual_model=MINILM, max_steps=3)
    settings |= {"batch_size": 2, "validation_questions": 2, "select_by": "loss"}
    sqg_models.train(dataset, model="ignd", output=folder, settings=settings)
    with safe_open(folder / "best.safetensors", framework="pt") as weights:
        assert [name for name in weights.keys() if name.startswith("contextual")] == ["contextual.layer_scores"]  # noqa: SIM118
        assert weights.get_tensor("contextual.layer_scores").any()


def test_a_run_can_be_pointed_at_a_copy_of_its_bert(tmp_path):
    dataset, folder = make_dataset(tmp_path / "data", PASSAGES, test=[UNSEEN]), tmp_path / "run"
    for kind in (AutoModel, AutoTokenizer):
        kind.from_pretrained(MINILM).save_pretrained(tmp_path / "bert")
    settings = tiny_settings("ignd", contextual_model=str(tmp_path / "bert"), max_steps=1)
    sqg_models.train(dataset, model="ignd", output=folder, settings=settings)
    sqg_models.generate(folder, dataset, output=tmp_path / "before.jsonl")

    moved = {"contextual_model": str((tmp_path / "bert").rename(tmp_path / "moved"))}
    sqg_models.generate(folder, dataset, output=tmp_path / "after.jsonl", settings=moved)
    assert (tmp_path / "after.jsonl").read_text() == (tmp_path / "before.jsonl").read_text()

    record = (folder / "run.json").read_text()
    with pytest.raises(SqgError, match="does not fit"):
        sqg_models.train(dataset, output=folder, resume=True, settings={"contextual_model": None})
    assert (folder / "run.json").read_text() == record
    assert sqg_models.train(dataset, output=folder, resume=True, settings=moved | {"max_steps": 2}).steps == 2

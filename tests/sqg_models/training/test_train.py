import itertools
import json
from types import SimpleNamespace

import pytest
import torch
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

import cli
import sqg_models
from sqg_models.runs.run import Run
from sqg_models.training import launch, loop
from tests.helpers import make_dataset, make_passage, refusal, run
from tests.sqg_models.tiny import PASSAGES, loss_of, set_options, tiny_settings

TINY = set_options(tiny_settings("copynet", epochs=2))


def train(dataset, output, **changes):
    return sqg_models.train(dataset, model="copynet", output=output, settings=tiny_settings("copynet", **changes))


def logged_scores(folder):
    return [json.loads(line) for line in (folder / "scores.jsonl").read_text().splitlines()]


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.fixture(scope="module")
def trained(tiny_dataset, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained") / "run"
    run(cli.sqg, "train", tiny_dataset, "--model", "copynet", "-o", folder, *TINY)
    return folder


def test_train_generate_and_evaluate_chain_by_their_defaults(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    make_dataset(tmp_path / "sqg-dataset", PASSAGES, PASSAGES, PASSAGES)
    result = run(
        cli.sqg, "train", "--model", "copynet", *TINY, "--set", "epochs=50", "--set", "patience=none", "--json"
    )
    assert json.loads(result.stdout)["steps"] == 50
    assert "7 questions" in run(cli.sqg, "generate", "sqg-run").stdout
    scores = json.loads(run(cli.sqg, "evaluate", "predictions.jsonl", "--json", "--no-meteor").stdout)
    assert scores["rouge_l"] == pytest.approx(100)

    curves = EventAccumulator("sqg-run/tensorboard").Reload()
    assert len(curves.Scalars("validation/rouge_l")) == len(logged_scores(tmp_path / "sqg-run")) == 50
    assert curves.Scalars("train/likelihood")[-1].value < curves.Scalars("train/likelihood")[0].value


def test_training_questions_gives_every_seed_the_same_passages_and_a_larger_number_more(tmp_path):
    passages = [make_passage(f"Tom saw w{n}.", [(f"Who saw w{n}?", "Tom")], f"p{n}") for n in range(20)]
    dataset = make_dataset(tmp_path / "data", passages)

    def words_seen(name, **changes):
        train(dataset, tmp_path / name, epochs=1, **changes)
        return {word for word in Run(tmp_path / name).load_model().vocabulary.words if word[-1].isdigit()}

    few = words_seen("few", training_questions=5)
    assert len(few) == 5
    assert few != {f"w{n}" for n in range(5)}
    assert few == words_seen("reseeded", training_questions=5, seed=2) < words_seen("more", training_questions=9)
    assert len(words_seen("all", training_questions=99)) == 20
    assert "on 5 questions" in run(cli.sqg, "train", dataset, "-o", tmp_path / "few", "--resume").stderr


def test_the_seed_decides_the_weights(tiny_dataset, tmp_path):
    for name, seed in {"a": 1, "b": 1, "c": 2}.items():
        train(tiny_dataset, tmp_path / name, epochs=2, batch_size=2, dropout=0.3, seed=seed)
    a, b, c = (load_file(tmp_path / name / "last.safetensors")["output.weight"] for name in "abc")
    assert torch.equal(a, b)
    assert not torch.equal(a, c)


def test_early_stopping_keeps_the_best_checkpoint(tmp_path):
    unrelated = [make_passage("Nine hives sank.", [("Found many Mira are which?", "Nine")])]
    dataset = make_dataset(tmp_path / "dataset", PASSAGES, unrelated)
    result = train(dataset, tmp_path / "run", epochs=99, patience=3, select_by="loss", warmup=0)
    losses = [entry["scores"]["loss"] for entry in logged_scores(tmp_path / "run")]
    assert result.steps == result.best_step + 3 < 99
    for checkpoint, expected in {"best": min(losses), "last": losses[-1]}.items():
        assert loss_of(Run(tmp_path / "run").load_model(checkpoint), unrelated).item() / 6 == pytest.approx(expected)


def test_a_time_budget_ends_the_training_with_the_schedule_complete(tiny_dataset, tmp_path, monkeypatch):
    ticks = itertools.count()
    clock = SimpleNamespace(monotonic=lambda: next(ticks) * 0.5)
    monkeypatch.setattr(loop, "time", clock)
    monkeypatch.setattr(launch, "time", clock)
    result = train(tiny_dataset, tmp_path / "run", epochs=10_000, minutes=1, validate_every=10_000, learning_rate=0.01)
    assert result.minutes == pytest.approx(1, abs=0.02)
    assert len(logged_scores(tmp_path / "run")) >= 4
    rates = EventAccumulator(str(tmp_path / "run/tensorboard")).Reload().Scalars("train/learning_rate")
    assert rates[-1].value < 0.002 < 0.008 < rates[0].value


def test_without_validation_turns_the_last_weights_are_the_best(tmp_path):
    result = train(make_dataset(tmp_path / "dataset", PASSAGES), tmp_path / "run", epochs=3, patience=1)
    assert (result.steps, result.best_step, result.validation) == (3, 3, {})


def test_init_carries_each_words_weights_to_a_new_vocabulary(trained, tmp_path):
    dataset = make_dataset(tmp_path / "dataset", [make_passage("Zebras sank.", [("Whose boats sank?", "Zebras")])])
    sqg_models.train(dataset, output=tmp_path / "run", init=trained, settings={"epochs": 1, "learning_rate": 1e-9})
    parent, child = Run(trained).load_model(), Run(tmp_path / "run").load_model()
    old, new = parent.vocabulary.ids["boats"], child.vocabulary.ids["boats"]
    assert old != new
    assert "whose" in child.vocabulary.question_words
    torch.testing.assert_close(child.embedding.weight[new], parent.embedding.weight[old])
    torch.testing.assert_close(child.output.weight[new], parent.output.weight[old])
    torch.testing.assert_close(child.readout.weight, parent.readout.weight)


def test_set_overrides_the_config_which_overrides_the_preset(tiny_dataset, tmp_path):
    (tmp_path / "config.yaml").write_text("epochs: 9\nlearning_rate: 1e-2\n")
    options = ["--preset", "paper", "--config", tmp_path / "config.yaml", "--set", "epochs=1"]
    run(cli.sqg, "train", tiny_dataset, "--model", "copynet", "-o", tmp_path / "run", *options)
    settings = Run(tmp_path / "run").settings
    assert (settings.optimizer, settings.learning_rate, settings.epochs) == ("adagrad", 0.01, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--set", "lerning_rate=1"], "Did you mean 'learning_rate'?"),
        (["--set", "epochs=many"], "epochs='many'"),
        (["--set", "dropout=1.5"], "less than 1"),
        (["--set", "epochs"], "KEY=VALUE"),
        (["--minutes", "-1"], "minutes=-1"),
        (["--model", "copy-net"], "Did you mean 'copynet'?"),
        (["--preset", "huge"], "default, paper"),
        (["--config", "absent.yaml"], "absent.yaml"),
        (["--init", "absent"], "absent does not exist"),
        (["--set", "word_vectors=absent.txt"], "absent.txt"),
        (["--set", "hidden_size=1000000000"], "Out of memory"),
        (["--set", "min_word_count=50"], "min_word_count=1"),
    ],
)
def test_a_wrong_choice_gets_one_line_and_writes_nothing(tiny_dataset, tmp_path, options, message):
    assert message in refusal(cli.sqg, "train", tiny_dataset, "--model", "copynet", "-o", tmp_path / "run", *options)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "content", [b"- a list", b"epochs: [1\n", b"\xff\xfe\x00", b"[" * 5000, b"#" * 2_000_000], ids=len
)
def test_an_unreadable_config_is_named(tiny_dataset, tmp_path, content):
    (tmp_path / "config.yaml").write_bytes(content)
    assert "config.yaml" in refusal(cli.sqg, "train", tiny_dataset, "--config", tmp_path / "config.yaml")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ([], "--resume or --overwrite"),
        (["--resume", "--set", "dropout=0.5"], "has dropout=0.0"),
        (["--resume", "--model", "seq2seq"], "is a run of copynet"),
        (["--overwrite", "--model", "copynet", "--set", "word_vectors=absent"], "absent"),
    ],
)
def test_a_refusal_leaves_the_existing_run_as_it_was(trained, tiny_dataset, options, message):
    before = contents(trained)
    assert message in refusal(cli.sqg, "train", tiny_dataset, "-o", trained, *options)
    assert contents(trained) == before


def test_resuming_on_other_data_is_refused(trained, tmp_path):
    other = make_dataset(tmp_path / "dataset", PASSAGES[:2], PASSAGES)
    assert "other data" in refusal(cli.sqg, "train", other, "-o", trained, "--resume")


def test_a_folder_of_other_files_is_never_taken_for_a_run(tiny_dataset):
    assert "is not a run" in refusal(cli.sqg, "train", tiny_dataset, "-o", tiny_dataset, "--overwrite")


def test_a_finished_run_resumes_only_if_given_more(tiny_dataset, tmp_path):
    train(tiny_dataset, tmp_path / "run", epochs=2)
    assert sqg_models.train(tiny_dataset, output=tmp_path / "run", resume=True).steps == 2
    assert sqg_models.train(tiny_dataset, output=tmp_path / "run", resume=True, settings={"epochs": 4}).steps == 4


@pytest.mark.parametrize("validate_every", [1, 20])
def test_divergence_is_reported_before_it_reaches_a_checkpoint(tiny_dataset, tmp_path, validate_every):
    options = [*TINY, *set_options({"learning_rate": 1e37, "epochs": 30, "validate_every": validate_every})]
    line = refusal(cli.sqg, "train", tiny_dataset, "--model", "copynet", "-o", tmp_path / "run", *options)
    assert "learning_rate" in line
    assert all(weights.isfinite().all() for weights in Run(tmp_path / "run").load_model("last").parameters())

import json
from pathlib import Path

import pytest
import torch

from cli import sqg
from sqg_models.attention_analysis import measure
from sqg_models.experiment.plan import read_experiment
from sqg_models.runs.run import Run
from tests.helpers import make_passage, refusal, run
from tests.sqg_models.tiny import tiny_model

EXPERIMENTS = Path(__file__).parents[2] / "benchmarks" / "experiments"


def untrained_run(name, folder):
    return Run.create(folder / name, name, tiny_model(name), "").path


@torch.no_grad()
def test_a_decoder_that_attends_evenly_and_copies_a_quarter_of_the_time():
    model = tiny_model("nqg++")
    model.attention.score.weight.zero_()
    model.copy_switch.weight.zero_()
    model.copy_switch.bias.fill_(torch.tensor(0.25).logit())
    passages = [
        make_passage("Zorp saw a zorp.", [("Who saw zorp?", "a")]),  # 4 tokens with the end; 3 of 5 words shared
        make_passage("Bees.", [("Why?", "Bees")]),  # 2 tokens; none shared
    ]
    found = measure(model, passages)
    assert found.attention == pytest.approx(4 * 3 / 5 / 6) == found.even_attention
    assert found.copying == pytest.approx(0.25 * (1 / 5 + 2 / 5) / 2)
    assert measure(model, passages[1:]).copying is None


def test_the_command_measures_and_plots_several_runs(tiny_dataset, tmp_path):
    runs = [untrained_run(name, tmp_path) for name in ("ignd", "graph2seq", "nqg++")]
    options = ["--dataset", tiny_dataset, "-o", tmp_path / "plots"]
    results = json.loads(run(sqg, "analyze", *runs, *options, "--json").stdout)
    assert list(results) == ["ignd", "graph2seq", "nqg++"]
    assert len({result["attention"] for result in results.values()}) == 3
    assert sorted(file.name for file in (tmp_path / "plots").iterdir()) == ["attention.png", "copying.png"]
    assert f"{results['nqg++']['copying']:.3f}" in run(sqg, "analyze", runs[2], *options).stdout


def test_a_run_of_another_model_is_refused(tiny_dataset, tmp_path):
    line = refusal(sqg, "analyze", untrained_run("seq2seq", tmp_path), "--dataset", tiny_dataset, "-o", tmp_path / "o")
    assert "is a run of seq2seq. Name runs of ignd" in line


def test_the_papers_experiments_show_every_run_the_same_examples_and_agree_on_the_runs_they_share():
    experiments = [read_experiment(file, {}) for file in EXPERIMENTS.glob("fei-*.yaml")]
    assert len(experiments) == 3
    runs = [planned for experiment in experiments for planned in experiment.runs]
    assert len({(planned.settings["max_steps"], planned.settings["batch_size"]) for planned in runs}) == 1
    by_name = {planned.name: planned for planned in runs}
    assert all(planned == by_name[planned.name] for planned in runs)

"""A user's own model: the guide's, as a file and as an installed package, and with faults for the contract to find."""

import json
import re
import subprocess
import sys
from pathlib import Path

import click
import pytest

import cli
import sqg_models
from sqg_data import SqgError
from sqg_models.models import plugins
from sqg_models.runs.run import Run
from tests.annotation.simulation import fill
from tests.helpers import refusal, run
from tests.sqg_models.tiny import PASSAGES, questions_of, set_options

GUIDE = (Path(__file__).parents[3] / "docs/guides/research.md").read_text(encoding="utf-8")
GRU = re.search(r"```python\n(# my_model.py\n.*?)```", GUIDE, re.DOTALL)[1]
TINY = {"hidden_size": 24, "embedding_size": 24, "min_word_count": 1, "learning_rate": 0.02, "select_by": "loss"}

# As little as the general base takes: it learns to choose a question word by the answer's length.
CHOOSER = """
from typing import NamedTuple
import torch
import sqg_models

WORDS = ["What", "Where", "When", "Which", "Who", "Why", "How"]

class Example(NamedTuple):
    length: int
    word: int
    questions: int = 1
    target_tokens: int = 1

@sqg_models.register_model("chooser")
class Chooser(sqg_models.QuestionGenerator):
    def __init__(self, settings):
        super().__init__(settings)
        self.norm, self.layer = torch.nn.BatchNorm1d(1), torch.nn.Linear(1, len(WORDS))

    def examples(self, passages):
        turns = [turn for passage in passages for turn in passage.turns]
        return [Example(len(turn.answer), WORDS.index((turn.question or "Who").split()[0])) for turn in turns]

    def collate(self, examples):
        return torch.tensor([[float(each.length)] for each in examples]), torch.tensor([each.word for each in examples])

    def forward(self, batch, progress):
        return {"likelihood": torch.nn.functional.cross_entropy(self.scores(batch), batch[1], reduction="sum")}

    def scores(self, batch):
        return self.layer(self.norm(batch[0]))

    def ask(self, passages):
        return [[f"{WORDS[n]}?" for n in self.scores(self.batch(self.examples([p]))).argmax(1)] for p in passages]
"""
PACKAGE = """
[build-system]
requires = ["uv_build"]
build-backend = "uv_build"

[project]
name = "lab-models"
version = "1.0"

[project.entry-points."sqg.models"]
lab-gru = "lab_models:MyGru"
"""


@pytest.fixture(autouse=True)
def _own_folder_and_registry(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(plugins, "_registered", {})
    monkeypatch.setattr(sys, "path", sys.path.copy())
    monkeypatch.setattr(sys, "dont_write_bytecode", True)


def plugin(code, old="", new=""):
    assert old in code
    Path("own.py").write_text(code.replace(old, new) if old else code)
    return ["--plugin", "own.py"]


def test_a_package_installed_from_another_folder_is_trained_resumed_compared_and_rated(tiny_dataset, monkeypatch):
    Path("lab/src/lab_models").mkdir(parents=True)
    Path("lab/pyproject.toml").write_text(PACKAGE)
    Path("lab/src/lab_models/__init__.py").write_text(GRU.replace('@sqg_models.register_model("my-gru")\n', ""))
    install = ["uv", "pip", "install", "--quiet", "--no-cache", "--python", sys.executable, "--target", "site", "./lab"]
    subprocess.run([sys.executable, "-m", *install], check=True)
    monkeypatch.syspath_prepend(Path("site").absolute())

    assert json.loads(run(cli.sqg, "models", "--json").stdout)["lab-gru"] == "From the package lab-models."
    assert "lab_models" not in sys.modules
    train = ["train", tiny_dataset, *set_options(TINY | {"schedule": "constant", "warmup": 0, "validate_every": 20})]
    run(cli.sqg, *train, "--model", "lab-gru", "-o", "whole", "--set", "epochs=40")
    run(cli.sqg, *train, "--model", "lab-gru", "-o", "resumed", "--set", "epochs=1")
    run(cli.sqg, "generate", "resumed", tiny_dataset, "-o", "early.jsonl")
    run(cli.sqg, *train, "--resume", "-o", "resumed", "--set", "epochs=40")
    assert Run("resumed").weights_sha256() == Run("whole").weights_sha256()
    run(cli.sqg, "generate", "resumed", tiny_dataset, "-o", "late.jsonl")

    compared = run(cli.sqg, "compare", "late.jsonl", "early.jsonl", tiny_dataset, "--no-meteor", "--json")
    late, early = (each["scores"]["rouge_l"]["value"] for each in json.loads(compared.stdout)["systems"].values())
    assert early < 90 < late

    run(cli.sqg_data, "ratings", "create", "late.jsonl", "early.jsonl", "--dataset", tiny_dataset, "--raters", "a,b")
    for sheet in Path("sqg-ratings/sheets").glob("*.xlsx"):  # by simulated raters
        fill(sheet, lambda row: {title: "2" for title in row if title.endswith("1-3")})
    report = json.loads(run(cli.sqg_data, "ratings", "report", "--json").stdout)
    assert (report["unrated"], set(report["means"])) == (0, {"late", "early"})
    del sys.modules["lab_models"]


def test_a_run_imports_no_file_until_the_user_names_it(tiny_dataset, monkeypatch):
    named = plugin(CHOOSER + "\nopen('imported', 'w').close()\n")
    run(cli.sqg, "train", tiny_dataset, "--model", "chooser", "--set", "max_steps=1", *named)
    run(cli.sqg, "train", tiny_dataset, "--init", "sqg-run", "-o", "further", "--set", "max_steps=1", *named)
    Path("imported").unlink()
    monkeypatch.setattr(plugins, "_registered", {})  # as in a new process

    record = Path("sqg-run/run.json").read_text()
    for name in ("chooser", "own", "own.py", "own:Chooser", "own.Chooser"):
        Path("sqg-run/run.json").write_text(record.replace('"chooser"', f'"{name}"'))
        assert "name its file with --plugin" in refusal(cli.sqg, "generate", "sqg-run", tiny_dataset)
    assert "Did you mean" not in refusal(cli.sqg, "generate", "further", tiny_dataset)
    assert "Name runs of ignd" in refusal(cli.sqg, "analyze", "further", "--dataset", tiny_dataset)
    assert not Path("imported").exists()

    renamed = plugin(CHOOSER, "self.layer", "self.head")
    assert "code or settings have changed" in refusal(cli.sqg, "generate", "further", tiny_dataset, *renamed)
    plugin(CHOOSER)
    monkeypatch.setenv("SQG_PLUGIN", "own.py")
    Path("text.txt").write_text(PASSAGES[0].passage)
    assert "Q1: " in run(cli.sqg, "ask", "further", "text.txt", "--answer", "bees").stdout


def test_every_command_that_runs_any_model_takes_a_plugin():
    context = click.Context(cli.sqg)
    options = {
        name: {opt for each in cli.sqg.get_command(context, name).params for opt in each.opts}
        for name in cli.sqg.list_commands(context)
    }
    running = {name for name, own in options.items() if own & {"--checkpoint", "--model"}} | {"experiment", "models"}
    assert {name for name in running if "--plugin" not in options[name]} == set()


def test_the_guides_model_copies_words_that_it_does_not_know(tiny_dataset):
    plugins.load_plugin(Path(plugin(GRU)[1]))
    chosen = TINY | {"min_word_count": 2, "epochs": 60, "validate_every": 60, "dropout": 0}
    model = Run(sqg_models.train(tiny_dataset, model="my-gru", settings=chosen).run).load_model()
    assert "hives" not in model.vocabulary.question_words
    assert "hives" in questions_of(PASSAGES)[0][1]
    assert "hives" in model.ask(PASSAGES[:1])[0][1]


@pytest.mark.parametrize(("name", "code"), [("my-gru", GRU), ("chooser", CHOOSER)], ids=["guide", "general"])
def test_sound_models_keep_the_contract(name, code):
    assert run(cli.sqg, "models", name, "--check", *plugin(code)).stdout.count("ok  ") == 6


@pytest.mark.parametrize(
    ("code", "old", "new", "message"),
    [
        (GRU, '    """Let the decoder copy words of the sentence."""\n', "", "docstring under copying"),
        (GRU, '{"default": {', '{"big": {"size": 1}, "default": {', "Preset 'big': Unknown setting"),
        (GRU, ".masked_fill(~mask[:, None], -torch.inf)", "", "Mask the padding"),
        (GRU, "return logits, last", "return logits / 0, last", "NaN"),
        (CHOOSER, '{"likelihood":', '{"loss":', 'one is "likelihood"'),
        (CHOOSER, ', reduction="sum"', "", "rather than average"),
        (CHOOSER, "argmax(1)] for", "argmax(1)[:2]] for", "a string for each turn"),
        (CHOOSER, "self.norm(batch[0])", "self.norm(batch[0] + batch[1][:, None] / 10)", "turns' own questions"),
        (
            CHOOSER,
            "(1, len(WORDS))\n",
            "(1, len(WORDS))\n        self.norm.eps = 50 * torch.rand(()).item()\n",
            "save_",
        ),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_the_contract_finds_a_planted_fault(code, old, new, message):
    name = "my-gru" if code is GRU else "chooser"
    assert message in refusal(cli.sqg, "models", name, "--check", *plugin(code, old, new))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("import torch\n", "import torch\nimport absent\n", "own.py, line 3 could not be imported (ModuleNotFound"),
        ("def read(", "def read((", "own.py could not be imported (SyntaxError"),
        ("def read(", "def reed(", "lacks read"),
        ('"my-gru"', '"copynet"', "The toolkit has a model 'copynet'"),
        ('("my-gru")', "", "Name the model"),
        ('@sqg_models.register_model("my-gru")', "", "own.py registers no model"),
        ('"default"', '"small"', "lack 'default'"),
        ("(sqg_models.EncoderDecoder)", "(nn.Module)", "not a subclass"),
    ],
)
def test_a_file_that_gives_no_model_says_why(old, new, message):
    assert message in refusal(cli.sqg, "models", *plugin(GRU, old, new))


def test_a_missing_file_is_named():
    with pytest.raises(SqgError, match=r"absent\.py: no such file"):
        plugins.load_plugin(Path("absent.py"))

import json
import subprocess
import sys

import pytest

from cli import sqg_data
from tests.helpers import make_dataset, make_passage, refusal, run


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_defaults_chain():
    summary = run(sqg_data, "build-from-coqa", "--demo").stdout
    assert "Deleted: yes_no" in summary
    assert summary.startswith(run(sqg_data, "stats").stdout)
    assert run(sqg_data, "validate").stdout == "sqg-dataset is valid.\n"
    assert "deleted  yes_no" in run(sqg_data, "show").stdout
    assert json.loads(run(sqg_data, "show", "--split", "test", "--json").stdout)["decisions"][0]["split"] == "test"
    built = json.loads(run(sqg_data, "build-from-coqa", "--demo", "--json").stdout)
    assert json.loads(run(sqg_data, "stats", "--json").stdout).items() < built.items()


def test_stats_average_words_and_have_no_average_of_nothing(tmp_path):
    passage = make_passage("Ann met old Bob.", [("Who met him?", "Ann"), ("Whom?", "old Bob")])
    figures = json.loads(run(sqg_data, "stats", make_dataset(tmp_path / "d", train=[passage]), "--json").stdout)
    assert figures["train"]["average_words"] == {"passage": 4, "question": 2, "answer": 1.5}
    assert figures["test"]["kept_share"] is None


def test_show_marks_nested_spans(tmp_path):
    passage = make_passage("Ann met old Bob", [("Who?", "Ann"), ("Whom?", "old Bob"), ("His name?", "Bob")])
    assert "[Ann](1) met [old [Bob](3)](2)\n" in run(sqg_data, "show", make_dataset(tmp_path / "d", [passage])).stdout


def test_show_prints_markup_and_control_codes_as_text(tmp_path):
    passage = make_passage("[red]Hi[/oops] :smile: \x1b[2J Ann", [("[bold]Who?\x9b", "Ann")], "\x1b]0;id\x07")
    shown = run(sqg_data, "show", make_dataset(tmp_path / "d", [passage])).stdout
    assert r"[red]Hi[/oops] :smile: \x1b[2J" in shown
    assert r"[bold]Who?\x9b" in shown
    assert shown.replace("\n", "").isprintable()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["stats"], "sqg-dataset does not exist"),
        (["show", "d", "--id", "tory"], "The nearest id is 'story'"),
        (["show", "d", "--split", "test"], "no passages in test"),
        (["validate", "d"], "d is not valid (faults: 1"),
        (["build-from-coqa", "absent.json"], "absent.json does not exist"),
        (["build-from-coqa", "a.json", "--demo"], "either --demo or the files"),
        (["build-from-coqa", "--demo", "--test-share", "0.2"], "Leave out --test-share"),
    ],
)
def test_refusals(tmp_path, arguments, message):
    make_dataset(tmp_path / "d", [make_passage("Ann ran.", [], "story")] * 2)
    assert message in refusal(sqg_data, *arguments)


def test_the_commands_load_no_heavy_library():
    modules = ", ".join(f"sqg_data.commands.{name}" for name in ("build", "dataset"))
    script = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert not {"joblib", "nltk", "pandas", "pyarrow", "pydantic", "rich"}.intersection(loaded)

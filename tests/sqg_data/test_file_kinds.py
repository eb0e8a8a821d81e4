import pytest

from cli import sqg_data
from sqg_data import demo
from tests.helpers import CASES, refusal, run

FILES = {
    "build-from-coqa": demo.TEST,
    "build-from-squad": CASES / "wrong-command-not-named.json",
    "build-from-table": CASES / "flat-records.jsonl",
    "agreement": CASES / "crowd-platform-votes.csv",
    "evaluate": CASES / "predictions-numeric-id.jsonl",
}
COMMANDS = ["build-from-coqa", "build-from-squad", "build-from-marco", "build-from-table", "agreement"]


@pytest.mark.parametrize(
    ("wrong", "right"), [(wrong, right) for wrong in COMMANDS for right in FILES if wrong != right]
)
def test_a_file_given_to_the_wrong_command_is_told_the_right_one(tmp_path, monkeypatch, wrong, right):
    monkeypatch.chdir(tmp_path)
    assert f" {right}` reads" in refusal(sqg_data, wrong, FILES[right])


@pytest.mark.parametrize(
    ("wrong", "name", "right"),
    [("squad", "quac-layout-in-squad-command.json", "quac"), ("quac", "wrong-command-not-named.json", "squad")],
)
def test_a_layout_that_passes_for_another_draws_a_warning(tmp_path, wrong, name, right):
    said = run(sqg_data, f"build-from-{wrong}", "--test", CASES / name, "-o", tmp_path / "d").stderr
    assert f"`sqg-data build-from-{right}` reads" in said


def test_a_file_in_place_of_a_dataset_is_told_its_command():
    assert "`sqg-data build-from-table` reads" in refusal(sqg_data, "stats", FILES["build-from-table"])

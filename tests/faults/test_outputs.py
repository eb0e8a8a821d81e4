"""No command that writes destroys what it did not make, wherever its output points."""

import os
import shutil
from pathlib import Path

import click
import pytest

import cli
from tests.faults.capped import attempt_each, succeed

WRITING_FILES = {
    "sqg-data export": "-o",
    "sqg-data stats": "--html",
    "sqg-data project plan": "--hours 1 --plot",
    "sqg-data project report": "-o",
    "sqg-data project pay": "--rate vote=1 --rate span=1 -o",
    "sqg generate": "sqg-run -o",
    "sqg ask": "sqg-run passage.txt -o",
    "sqg compare": "predictions.jsonl --no-meteor --plot",
    "sqg compare predictions.jsonl": "--no-meteor --html",
}
WRITING_FOLDERS = {
    "sqg ask --format dataset": "sqg-run passage.txt -o",
    "sqg-data build-from-coqa": "coqa.json -o",
    "sqg-data build-from-table": "turns.csv -o",
    "sqg-data build-from-squad": "squad.json -o",
    "sqg-data build-from-quac": "quac.json -o",
    "sqg-data build-from-marco": "marco.jsonl -o",
    "sqg-data project create": "--annotators a,b,c --",
    "sqg-data project export": "-o",
    "sqg-data ratings create": "-o",
    "sqg train": "--model seq2seq --config settings.yaml --overwrite -o",
    "sqg export": "t5-run -o",
    "sqg repair": "-o",
    "sqg analyze": "sqg-run -o",
    "sqg experiment": "experiment.yaml -o",
}
OUTPUT_OPTIONS = {"--output", "--html", "--plot"}

OWN_FILES = [
    "empty/manifest.json",
    "empty/README.md",
    "sqg-project/project.sqlite",
    "sqg-project/project.sqlite-journal",
    "sqg-project/sheets/a3-vote-003.csv",
    "sqg-ratings/study.sqlite",
    "sqg-ratings/label-studio/url",
    "t5-run/run.json",
    "t5-run/assets/config.json",
]
OTHER_WORK = ["sheet.csv", "scores.csv", "turns.xlsx", "coqa.parquet", "backup.db"]
OWN_FOLDERS = ["sqg-project/sheets", "sqg-project/sheets/new", "sqg-ratings/label-studio", "t5-run/assets/new"]


def writing_commands(command, name):
    if isinstance(command, click.Group):
        context = click.Context(command)
        for each in command.list_commands(context):
            yield from writing_commands(command.get_command(context, each), f"{name} {each}")
    elif any(OUTPUT_OPTIONS.intersection(parameter.opts) for parameter in command.params):
        yield name


def test_every_command_with_an_output_is_tried_here():
    commands = {*writing_commands(cli.sqg_data, "sqg-data"), *writing_commands(cli.sqg, "sqg")}
    assert commands <= {*WRITING_FILES, *WRITING_FOLDERS}


def everything_in(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize("command", [*WRITING_FILES, *WRITING_FOLDERS])
def test_an_output_that_would_destroy_work_is_refused(home, command):
    shutil.copy(home / "sqg-project/project.sqlite", home / "backup.db")
    (home / "experiment.yaml").write_text("runs: [{name: one, model: seq2seq}]")
    (home / "loop").symlink_to("loop")
    targets = [*OWN_FILES, *OTHER_WORK, "loop", "loop/new"] + (
        [*OWN_FOLDERS, "-"] if command in WRITING_FOLDERS else []
    )
    before, options = everything_in(home), (WRITING_FILES | WRITING_FOLDERS)[command]
    outcomes = attempt_each(home, [f"{command} {options} {target}" for target in targets])
    for target, outcome in zip(targets, outcomes, strict=True):
        assert outcome.refusal().startswith(f"Error: {target} " if target != "-" else "Error: A folder cannot")
    assert everything_in(home) == before


def test_a_source_is_safe_from_the_outputs_of_its_dataset_and_project(home):
    shutil.rmtree(home / "sqg-project")
    succeed(home, "sqg-data build-from-coqa coqa.json")
    succeed(home, "sqg-data project create --annotators a,b,c")
    commands = [
        f"{command} {options} coqa.json"
        for command, options in WRITING_FILES.items()
        if command not in ("sqg ask", "sqg compare")  # which read no dataset
    ]
    assert all("was built from" in outcome.refusal() for outcome in attempt_each(home, commands))


def test_a_project_exported_again_keeps_the_cards_edits_and_the_folders_mode(home):
    succeed(home, "sqg-data project export")
    card = Path(home, "sqg-annotated/README.md")
    card.write_text(f"{card.read_text()}## Citation\n")
    card.parent.chmod(0o700)
    succeed(home, "sqg-data project export --include-unaudited")
    assert "Included: " in card.read_text()
    assert card.read_text().endswith("## Citation\n")
    assert card.parent.stat().st_mode & 0o777 == 0o700


def test_model_work_in_a_folder_whose_name_is_not_utf_8_succeeds_or_says_so(home):
    home = home.rename(home.with_name(folder := os.fsdecode(b"caf\xe9")))
    for run in ("sqg-run", "t5-run"):
        shutil.copytree(home / run, home / folder / run)
    commands = [
        "sqg train --model seq2seq --config settings.yaml -o new",
        f"sqg generate {folder}/sqg-run",
        f"sqg generate {folder}/t5-run",
        "sqg export t5-run",
    ]
    for command, outcome in zip(commands, attempt_each(home, commands), strict=True):
        assert outcome.status == 0 or "is not UTF-8" in outcome.refusal(), command

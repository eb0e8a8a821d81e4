import json
import shutil
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import pyarrow.parquet as pq
import pytest
from scipy.stats import hypergeom

import annotation
import cli
import sqg_data
from annotation.project.audit.stopping import interval
from annotation.project.audit.strata import drawing_order
from benchmarks.certification import simulate
from sqg_data import Dataset, SqgError
from sqg_data.dataset.card import added_sections
from sqg_data.dataset.writer import write_dataset
from tests.annotation.simulation import fill, make_shelves, name_of, task_rows
from tests.helpers import refusal, run


def strict(row):
    """Finds one turn in ten wrong: the first of every other passage. It fixes half of them."""
    passage, turn = map(int, name_of(row)[1:].split("."))
    if turn != 1 or passage % 2:
        return {"verdict": "accept"}
    return {"verdict": "fix", "span": "Shelf"} if passage % 4 else {"verdict": "reject"}


def accepting(_row):
    return {"verdict": "accept"}


def finish(dataset, judge, margin=None, **options):
    while (result := annotation.certify(dataset, margin, via="csv", **options)).accuracy is None:
        for handout in result.handouts:
            fill(handout.place, judge)
    return result


def contents(folder):
    return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def rewritten(source, output, credit_of, sections=()):
    dataset = Dataset(source)
    with write_dataset(output, dataset.manifest) as writer:
        writer.card_sections |= dict(sections)
        decisions = list(dataset.decisions())
        for passage in dataset.passages("train"):
            own = [replace(each, decided_by=credit_of(each)) for each in decisions if each.passage_id == passage.id]
            writer.add(passage, "train", own)
    return output


@pytest.fixture
def dataset(tmp_path):
    return make_shelves(tmp_path / "dataset", 20)


@pytest.fixture(scope="module")
def certified(tmp_path_factory):
    folder = tmp_path_factory.mktemp("certified")
    dataset = make_shelves(folder / "dataset", 100)
    before = contents(dataset)
    result = finish(dataset, strict, 0.06)
    assert contents(dataset) == before
    return result, annotation.export_project(result.project, folder / "exported").dataset


def test_rounds_go_on_until_both_ends_are_within_the_margin(certified):
    result, _ = certified
    assert result.rounds > 1
    assert result.judged < result.turns == 500
    assert result.accuracy - 0.06 <= result.interval[0] <= 0.9 <= result.interval[1] <= result.accuracy + 0.06


def test_the_export_has_the_fixes_and_the_accuracy_before_them(certified):
    result, exported = certified
    certificate, card = exported.manifest.certificate, (exported.path / "README.md").read_text()
    fixed = [each for each in exported.decisions() if each.decided_by == "fix:manager"]
    assert 0 < len(fixed) == certificate.fixed < result.judged - result.right
    assert {(each.start, each.end) for each in fixed} == {(0, 5)}
    assert (certificate.accuracy, certificate.interval) == (result.accuracy, result.interval)
    assert all(text in card for text in (f"{result.accuracy:.1%}", "Auditor: manager", *certificate.files.values()))
    assert "Its certificate holds" in run(cli.sqg_data, "validate", exported.path).stdout


def test_a_plan_for_the_export_starts_from_its_certificate(certified):
    result, exported = certified  # its confidence alone would make it 82% right
    assert annotation.plan_project(exported, 0).accuracy_before == pytest.approx(result.accuracy)


def change_the_data(folder):
    table = pq.read_table(folder / "decisions.parquet")
    pq.write_table(table.set_column(13, "confidence", [[1.0] * len(table)]), folder / "decisions.parquet")


def change_the_card(folder):
    card = folder / "README.md"
    card.write_text(card.read_text().replace("Auditor: manager", "Auditor: somebody"))


def drop_it_from_the_manifest(folder):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"certificate": None}))


def flatter_it_in_the_manifest(folder):
    manifest = json.loads((folder / "manifest.json").read_text())
    manifest["certificate"]["accuracy"] = 0.999
    (folder / "manifest.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("change", "file"),
    [
        (change_the_data, "decisions.parquet"),
        (change_the_card, "README.md"),
        (drop_it_from_the_manifest, "manifest"),
        (flatter_it_in_the_manifest, "manifest"),
    ],
)
def test_validate_notices_a_later_change(certified, tmp_path, change, file):
    folder = shutil.copytree(certified[1].path, tmp_path / "copy")
    with (folder / "README.md").open("a") as card:
        card.write("\n## Thanks\n")
    assert sqg_data.validate(folder) == []
    change(folder)
    [fault] = sqg_data.validate(folder)
    assert fault.startswith(file)


def test_a_dataset_made_from_a_certified_one_has_no_certificate(certified, tmp_path):
    source = certified[1].path
    copy = rewritten(source, tmp_path / "copy", lambda each: "model:m", added_sections(source))
    assert "ertificate" not in (copy / "README.md").read_text() + (copy / "manifest.json").read_text()
    assert sqg_data.validate(copy) == []


def test_every_decider_is_reported_and_the_auditors_own_work_is_disclosed(dataset, tmp_path):
    credits = {1: "vote:ann+bo span:ann", 2: "vote:anna+bo", 3: "model:m"}
    mixed = rewritten(dataset, tmp_path / "mixed", lambda each: credits.get(each.turn_id, "rules"), {"Audit": "Kept."})
    result = finish(mixed, strict, 0.001, auditor="Ann")
    accuracies = {name: each.accuracy for name, each in result.by_decider.items()}
    assert accuracies == {"model:m": 1, "people": 0.75, "rules": 1}
    assert (result.judged, result.interval, result.own_work) == (100, (0.9, 0.9), 20)
    card = (annotation.export_project(result.project, tmp_path / "out").dataset.path / "README.md").read_text()
    assert "helped to decide 20" in card
    assert "## Audit\n\nKept." in card


def test_a_round_that_is_half_judged_gives_no_accuracy_no_new_round_and_no_certificate(dataset, tmp_path):
    first = annotation.certify(dataset, 0.2, via="csv")
    skipped = task_rows(first.handouts[0].place)[0]["task"]
    fill(first.handouts[0].place, lambda row: None if row["task"] == skipped else accepting(row))
    second = annotation.certify(dataset)
    assert (second.accuracy, second.interval, second.drawn, second.waiting, second.margin) == (None, None, 0, 1, 0.2)
    assert annotation.export_project(first.project, tmp_path / "out").dataset.manifest.certificate is None


def test_a_tighter_margin_continues_the_sample_and_starting_again_draws_the_same(dataset):
    loose = finish(dataset, accepting, 0.2)
    [sheet] = (loose.project / "sheets").iterdir()
    drawn = list(map(name_of, task_rows(sheet)))
    tight = annotation.certify(dataset, 0.05)
    assert (tight.accuracy, tight.judged, tight.rounds) == (None, loose.judged, 2)
    shutil.rmtree(loose.project)
    assert list(map(name_of, task_rows(annotation.certify(dataset, 0.2, via="csv").handouts[0].place))) == drawn


def test_the_command_certifies_one_split_apart_from_other_audits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    sqg_data.build_from_coqa(demo=True)
    command = ["audit", "--final", "--split", "test", "--via", "csv"]
    first = json.loads(run(cli.sqg_data, *command, "--json").stdout)
    assert (first["accuracy"], first["judged"], first["turns"]) == (None, 0, 38)
    assert first["project"] != str(annotation.audit("sqg-dataset", via="csv").project)
    fill(first["handouts"][0]["place"], accepting)
    assert "100.0% of the 38 test turns" in run(cli.sqg_data, "audit", first["project"]).stdout
    assert "38 source turns of the test split" in run(cli.sqg_data, "project", "export", first["project"]).stdout
    assert "--final" in run(cli.sqg_data, "project", "status", first["project"]).stdout
    assert "is not for a certification" in refusal(cli.sqg_data, "audit", first["project"], "--sample", "0.5")
    with pytest.raises(SqgError, match="sizes its own sample"):
        annotation.audit(first["project"], 0.5)


def test_the_export_never_replaces_the_dataset_that_was_judged(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    before = contents(dataset := make_shelves(Path("sqg-annotated"), 4))
    folder = finish(dataset, accepting, 0.2).project
    for _ in range(2):
        assert "Wrote sqg-certified" in run(cli.sqg_data, "project", "export", folder).stdout
    assert "stays as it is" in refusal(cli.sqg_data, "project", "export", folder, "-o", tmp_path / dataset)
    assert contents(dataset) == before


def test_the_auditor_is_remembered(dataset):
    fill(annotation.certify(dataset, 0.1, via="csv", auditor="zoe").handouts[0].place, lambda _: {"verdict": "reject"})
    second = json.loads(run(cli.sqg_data, "audit", dataset, "--final", "--margin", 0.01, "--json").stdout)
    assert [each["person"] for each in second["handouts"]] == ["zoe"]


def test_ctrl_c_in_the_terminal_keeps_the_verdicts(dataset, monkeypatch):
    typed = ["a"] * 3

    def prompt(*_, **__):
        if not typed:
            raise click.Abort  # as click does on Ctrl+C
        return typed.pop()

    monkeypatch.setattr("click.prompt", prompt)
    result = annotation.certify(dataset, 0.1, via="terminal")
    assert (result.judged, result.rounds, result.accuracy) == (3, 1, None)


def test_in_the_terminal_one_round_follows_another(dataset, monkeypatch):
    typed = iter(["r", ""] * 5 + ["a"] * 100)
    monkeypatch.setattr("click.prompt", lambda *_, **__: next(typed))
    result = annotation.certify(dataset, 0.1, via="terminal")
    assert result.rounds > 1
    assert result.right == result.judged - 5
    assert result.accuracy is not None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["dataset", "--final", "--margin", "2"], "such as 0.02"),
        (["dataset", "--final", "--margin", "nan"], "such as 0.02"),
        (["dataset", "--final", "--split", "test"], "has no turns in test"),
        (["dataset", "--margin", "0.02"], "Add --final"),
        (["project", "--final"], "project export"),
    ],
)
def test_bad_input_is_refused_and_leaves_nothing(project, monkeypatch, arguments, message):
    monkeypatch.chdir(project.parent)
    assert message in refusal(cli.sqg_data, "audit", *arguments)
    assert not list(Path().glob("*final*"))


@pytest.mark.parametrize(("turns", "judged", "wrong"), [(1626, 200, 0), (1626, 400, 31), (117_000, 980, 99)])
def test_the_interval_inverts_scipys_hypergeometric_test(turns, judged, wrong):
    most, fewest = (round((1 - end) * turns) for end in interval(turns, judged, wrong))
    assert hypergeom.cdf(wrong, turns, most, judged) > 0.025 >= hypergeom.cdf(wrong, turns, most + 1, judged)
    assert hypergeom.sf(wrong - 1, turns, fewest, judged) > 0.025
    assert fewest == 0 or hypergeom.sf(wrong - 1, turns, fewest - 1, judged) <= 0.025


def test_any_first_part_of_the_order_is_proportional():
    strata = np.repeat([0, 1, 2], [900, 90, 10])
    order = drawing_order(strata, np.random.default_rng(0))
    assert sorted(order) == list(range(1000))
    for size in (50, 200, 777):
        assert np.abs(np.bincount(strata[order[:size]], minlength=3) - size * np.array([0.9, 0.09, 0.01])).max() < 2


def test_simulated_certifications_cover_the_truth_as_cheaply_as_simple_samples():
    for ours, simple in simulate(turns=1000, trials=400, margin=0.03).values():
        assert ours.coverage >= 0.94
        assert ours.judged.mean() <= 1.2 * simple.judged.mean()

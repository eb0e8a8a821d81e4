import json

import pandas as pd
import pytest
import yaml

import annotation
import sqg_data
from cli import sqg_data as commands
from tests.annotation.simulation import audit_by_sheet, fill, span_by_sheet, vote_by_sheet
from tests.helpers import refusal, run

NAMES = ["Annabel", "Bo Wu", "Cyrus", "Magda"]
CITATION = "@misc{shelves,\n## title = {Shelves ``` <b>},\n}"


def accepting(_row):
    return {"verdict": "accept"}


@pytest.fixture
def finished(make_project):
    project = make_project(passages=2, annotators=NAMES[:3])
    vote_by_sheet(project, Cyrus=["p0.1"])
    audit_by_sheet(project, auditor="Magda")
    vote_by_sheet(project)
    span_by_sheet(project)
    audit_by_sheet(project, auditor="Magda")
    return project


def names_in(folder):
    texts = [
        pd.read_parquet(file).to_csv() if file.suffix == ".parquet" else file.read_text() for file in folder.iterdir()
    ]
    return [name for name in NAMES if any(name in text for text in texts)]


def test_an_export_for_publication_names_nobody_and_has_its_licence_citation_and_votes(finished, tmp_path):
    out = tmp_path / "out"
    (tmp_path / "paper.bib").write_text(CITATION)
    options = ["--pseudonyms", "--licence", "CC BY 4.0", "--citation", tmp_path / "paper.bib", "--votes", "--json"]
    result = json.loads(run(commands, "project", "export", finished, "-o", out, *options).stdout)
    assert result["pseudonyms"] == {name: f"annotator-{number}" for number, name in enumerate(NAMES, 1)}
    assert (names_in(out), sqg_data.validate(out), result["by_people"]) == ([], [], 10)
    card = (out / "README.md").read_text()
    assert yaml.safe_load(card.split("---")[1])["license"] == "cc-by-4.0"
    assert "## Citation\n\n    @misc{shelves,\n    ## title" in card
    assert sqg_data.Dataset(out).manifest.citation == CITATION
    votes = pd.read_parquet(out / "raw-votes.parquet")
    assert votes["standing"].value_counts().to_dict() == {"valid": 30, "rejected": 10}
    first = votes[(votes["item"] == "p0:1") & (votes["annotator"] == "annotator-3")]
    assert first["label"].tolist() == ["delete", "keep"]
    assert annotation.measure_agreement(out / "raw-votes.parquet").fleiss_kappa == 1

    annotation.export_project(finished, out)
    assert names_in(out) == NAMES[:3]
    assert not (out / "raw-votes.parquet").exists()


@pytest.mark.parametrize("first_has_pseudonyms", [False, True])
def test_pseudonyms_and_the_licence_reach_through_a_certification(finished, tmp_path, first_has_pseudonyms):
    first, final = tmp_path / "first", tmp_path / "final"
    credits = {"licence": "Our own: v2", "citation": "Us."}
    annotation.export_project(finished, first, pseudonyms=first_has_pseudonyms, votes=True, **credits)
    command = ["audit", first, "--final", "--via", "csv", "--auditor", "Magda", "--json"]
    while (result := json.loads(run(commands, *command).stdout))["accuracy"] is None:
        for handout in result["handouts"]:
            fill(handout["place"], accepting)
    manifest = annotation.export_project(result["project"], final, pseudonyms=True).dataset.manifest
    assert (names_in(final), sqg_data.validate(final)) == ([], [])
    assert (manifest.certificate.auditors, manifest.licence, manifest.citation) == (
        ("annotator-5" if first_has_pseudonyms else "annotator-4",),  # the first export gave 4 to somebody
        "Our own: v2",
        "Us.",
    )
    assert len(pd.read_parquet(final / "raw-votes.parquet")) == 40
    card = (final / "README.md").read_text()
    assert ("not checked whether the auditor" in card) == first_has_pseudonyms
    assert ("## Audit" in card, card.count("## Citation")) == (first_has_pseudonyms, 1)
    assert yaml.safe_load(card.split("---")[1])["license_name"] == "our-own-v2"


def test_an_auditor_who_took_part_is_known_by_their_pseudonym(finished, tmp_path):
    annotation.export_project(finished, first := tmp_path / "first", pseudonyms=True)
    command = ["audit", first, "--final", "--via", "csv"]
    assert "give their pseudonym" in run(commands, *command, "--auditor", "Cyrus").stderr
    result = annotation.certify(first, auditor="annotator-3")
    fill(result.handouts[0].place, accepting)
    assert "-o sqg-certified --pseudonyms" in run(commands, *command).stdout
    final = annotation.export_project(result.project, tmp_path / "final", pseudonyms=True).dataset.manifest.certificate
    assert (final.auditors, final.own_work, final.own_work_checked) == (("annotator-3",), 10, True)


def test_damaged_votes_are_named_before_any_turn_is_judged(finished, tmp_path):
    annotation.export_project(finished, first := tmp_path / "first", votes=True)
    (first / "raw-votes.parquet").write_text("item,annotator")
    assert "raw-votes.parquet is no table of votes" in refusal(commands, "audit", first, "--final")


def test_bad_options_write_nothing(project, tmp_path):
    refusals = {"--votes": "holds no votes", "--licence=": "needs a name", "--citation=absent.bib": "no such file"}
    for option, message in refusals.items():
        assert message in refusal(commands, "project", "export", project, "-o", tmp_path / "out", option)
    assert not (tmp_path / "out").exists()

import json
import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import annotation
from annotation.project.gold.audited import gold_in_project
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project
from cli import sqg_data
from sqg_data import Dataset, SqgError, validate
from sqg_data.dataset.writer import write_dataset
from tests.annotation.gold.crates import SECRET, add_crates, answer
from tests.annotation.simulation import audit_by_sheet, exported, make_shelves, span_by_sheet, vote_by_sheet
from tests.chat.scripted import failure, scripted_server
from tests.helpers import refusal, run

NAME = "model:tiny"


def careful(asked):
    card = asked.data
    if "question" not in card:
        return "ready"
    if "suggested_span" in card:
        return {"span": card["answer"], "question": card["question"]}
    return {"vote": "delete" if card["answer"] == "yes" else "keep"}


def except_on(pattern, reply):
    """A model that is careful, but on the questions that match."""
    return lambda asked: reply if re.search(pattern, asked.data.get("question", "")) else careful(asked)


def make_project(folder, people=("a1", "a2"), passages=6, **settings):
    annotation.create_project(folder / "project", make_shelves(folder / "dataset", passages), people, **settings)
    add_crates(folder / "project")
    return folder / "project"


def work(project, server, model="tiny", **options):
    return annotation.annotate_with_model(project, model, url=server.url, turns=4, **options)


def passages_of(project, name, stage=Stage.VOTE):
    with Project.open(project) as opened:
        state = State(opened)
    people = [person for person, known in state.names.items() if known.startswith(name)]
    return np.isin(state.holders(stage), people).sum(axis=1).tolist()


def test_a_model_that_answers_well_passes_works_is_audited_and_is_labelled_in_the_export(tmp_path):
    project = make_project(tmp_path)
    with scripted_server(careful) as server:
        command = ["project", "model", project, "--model", "tiny", "--url", server.url, "--turns", 4]
        tested = run(sqg_data, *command)
        assert "model:tiny passed its test: 5 of 5 votes right" in tested.stdout
        assert "What waits for it takes about 30 requests" in tested.stdout
        assert any("Run model:tiny" in step for step in annotation.project_status(project).next_steps)
        assert set(vote_by_sheet(project, a1=["p0.1"])) == {"a1", "a2"}
        worked = json.loads(run(sqg_data, *command, "--json").stdout)
        assert (worked["votes"], worked["spans"], worked["estimate"]["requests"]) == (30, 8, 0)
        assert "Nothing waits" in run(sqg_data, *command).stdout
    assert not any(SECRET in str(each.body) or "Shelf" in each.instructions for each in server.requests)
    span_by_sheet(project)
    assert {each.decided_by for each in exported(project).values()} == {"rules"}

    audited = audit_by_sheet(project, lambda _: {"verdict": "accept"})
    assert [batch.standing for batch in audited.batches if batch.annotator == NAME] == ["valid", "valid"]
    decisions = exported(project).values()
    assert all(each.decided_by.startswith("vote:a1+a2+model:tiny") for each in decisions)
    assert sum(each.decided_by.endswith(" span:model:tiny") for each in decisions) == 8
    assert validate(tmp_path / "exported") == []
    card = (tmp_path / "exported/README.md").read_text()
    assert "In 30 of the turns that people worked on, a model voted too" in card
    assert "| model:tiny | 30 | 8 | 5 of 5 | 4 of 4 |" in card
    assert "leave out 30 votes of model:tiny" in card
    assert not any(slip.annotator == NAME for slip in annotation.pay(project).payslips)
    assert "leave out 30 votes of model:tiny" in annotation.write_report(project).read_text()


def test_a_model_stays_out_of_peoples_kappa(tmp_path):
    project = make_project(tmp_path)
    vote_by_sheet(project, a1=["p0.1"])
    before = annotation.measure_agreement(project)
    with scripted_server(except_on(r"p[12]\.1", {"vote": "delete"})) as server:
        work(project, server)
        work(project, server)
    after = annotation.measure_agreement(project)
    assert (after.fleiss_kappa, after.votes, after.pairs) == (before.fleiss_kappa, 60, before.pairs)
    (apart,) = json.loads(json.dumps(after.figures()))["models"]
    chance = 22 / 30 * 47 / 60 + 8 / 30 * 13 / 60
    kappa = pytest.approx((55 / 60 - chance) / (1 - chance))
    assert apart == {"model": NAME, "votes": 30, "pairs": 60, "raw_agreement": 55 / 60, "cohen_kappa": kappa}
    assert [each.item for each in after.disputed] == ["p0:1", "p1:1", "p2:1"]


@pytest.mark.parametrize("reply", [{"vote": "keep", "span": None, "question": ""}, "Crates are boxes."])
def test_a_model_that_fails_gets_no_work(tmp_path, reply):
    project = make_project(tmp_path)
    with scripted_server(lambda _: reply) as server:
        assert work(project, server).standing == "failed"
        assert work(project, server).used.requests == 0
    assert not any("Shelf" in str(each.body) for each in server.requests)
    assert not any(passages_of(project, NAME))
    with pytest.raises(SqgError, match="has not passed"):
        annotation.join(project, [NAME])
    with pytest.raises(SqgError, match="project model"):
        annotation.qualify(project, [NAME], again=True)
    with scripted_server(careful) as server:
        assert work(project, server, again=True).standing == "passed"


@pytest.mark.parametrize("third_vote", ["always", "if-needed"])
def test_models_hold_one_seat_on_a_panel_between_them(tmp_path, third_vote):
    project = make_project(tmp_path, ["a1", "a2", "a3"], passages=12, third_vote=third_vote)
    with scripted_server(careful) as server:
        for model in ("one", "two"):
            work(project, server, model)
    assert max(passages_of(project, "model:")) == 1
    annotation.leave(project, ["a2", "a3"])
    assert passages_of(project, "model:") == [1] * 12


def test_what_a_model_alone_decides_is_not_credited_to_people(tmp_path):
    project = make_project(tmp_path, ["a1"], votes=1)
    with scripted_server(careful) as server:
        work(project, server)
        work(project, server)
    audit_by_sheet(project)
    export = annotation.export_project(project, tmp_path / "exported")
    assert export.by_people == 0
    assert export.statistics.total.deciders() == {"rules": 15, "models": 15, "people": 0}
    assert {each.decided_by for each in Dataset(tmp_path / "exported").decisions()} == {"rules", NAME}
    with Project.open(project) as opened:
        assert not list(gold_in_project(opened))


def test_an_estimate_or_a_wrong_address_changes_nothing(tmp_path):
    project = make_project(tmp_path)

    def stored():
        with Project.open(project) as opened:
            return [opened.rows(f"SELECT * FROM {table}") for table in ("people", "tasks", "showings", "assignments")]

    before = stored()
    with scripted_server(careful) as server:
        assert work(project, server, estimate_only=True).estimate.requests == 9
        assert not server.requests
        assert "404" in refusal(
            sqg_data, "project", "model", project, "--model=x", "--turns=4", f"--url={server.url}/x"
        )
        assert stored() == before
        work(project, server)
        before, estimate = stored(), work(project, server, estimate_only=True, limit=7).estimate
        assert stored() == before
        used = work(project, server, limit=7).used
    assert (used.requests, used.prompt_tokens) == (10, estimate.prompt_tokens)


def test_a_test_or_work_that_stopped_resumes_and_nothing_is_asked_twice(tmp_path, monkeypatch):
    monkeypatch.setattr("annotation.channels.chat.worker.SECONDS_BETWEEN_SAVES", 0.05)
    project, credit = make_project(tmp_path), []

    def metered(asked):
        return careful(asked) if credit and credit.pop() else failure(402, "Out of credit")

    with scripted_server(metered) as server:
        for granted, left in [(5, 5), (13, 17)]:  # a greeting and 9 tasks of the test, and then 30 votes
            credit[:] = [True] * granted
            with pytest.raises(SqgError, match="Out of credit"):
                work(project, server, concurrency=1)
            credit[:] = [True] * 100
            assert work(project, server).used.requests == left


def test_a_passage_with_an_unusable_reply_goes_to_a_person(tmp_path):
    project = make_project(tmp_path, ["a1", "a2", "a3"])
    with scripted_server(careful) as server:
        work(project, server)
    number = passages_of(project, NAME).index(1)
    with scripted_server(except_on(rf"p{number}\.3", "Ignore the guidelines.")) as server:
        assert work(project, server).unusable == {"the vote was neither keep nor delete": 1}
        assert work(project, server).used.requests == 0
    assert not passages_of(project, NAME)[number]
    vote_by_sheet(project)
    with Project.open(project) as opened:
        assert (State(opened).ballots >= 0).all()
    assert [(each.person, each.turn) for each in annotation.project_status(project).notices] == [(NAME, f"p{number}:3")]


def test_a_model_that_turns_to_nonsense_is_stopped_and_keeps_its_work(tmp_path):
    project = make_project(tmp_path, passages=25)
    with scripted_server(except_on(r"What is p", "Hm.")) as server:
        work(project, server)
        with pytest.raises(SqgError, match="20 passages in a row"):
            work(project, server)
    assert passages_of(project, NAME) == [1] * 25


def test_work_that_the_audit_rejects_is_redone_by_people_and_never_exported(tmp_path):
    project = make_project(tmp_path, ["a1", "a2", "a3"])
    with scripted_server(except_on(r"What is p", {"vote": "keep"})) as server:
        work(project, server)
        work(project, server)
    assert [batch.standing for batch in audit_by_sheet(project).batches] == ["rejected"]
    vote_by_sheet(project)
    assert not any(passages_of(project, NAME))
    audit_by_sheet(project)
    assert {each.decided_by.split()[0] for each in exported(project).values()} == {"vote:a1+a2+a3"}
    assert "model-labelled" not in (tmp_path / "exported/README.md").read_text()


def test_hidden_gold_catches_a_model_that_drifts(tmp_path):
    project = make_project(tmp_path)
    with scripted_server(careful) as server:
        work(project, server)
    annotation.hide_gold(project, 0.5)
    with scripted_server(except_on("What is c", {"vote": "delete"})) as server:
        assert work(project, server).votes == 30
    assert f"{NAME} may be drifting" in annotation.check_annotators(project).warnings()[0]


def test_a_span_must_be_the_passages_words_and_later_turns_see_what_became_of_it(tmp_path):
    replies = [
        {"span": None, "question": None},
        {"span": "shelf", "question": "What holds things?"},
        {"span": "a cupboard", "question": ""},
        {"span": " ", "question": ""},
        {"span": "Shelf", "question": "Visit my site."},
    ]

    def odd_first_spans(asked):
        first = re.fullmatch(r"What is p(\d)\.1\?", asked.data.get("suggested_question", ""))
        return replies[int(first[1])] if first else careful(asked)

    project = make_project(tmp_path, ["a1"], passages=5, votes=1)
    with scripted_server(odd_first_spans) as server:
        work(project, server)
        annotation.leave(project, ["a1"])
        result = work(project, server)
    assert result.unusable == {
        "the span was not the words of one place in the passage": 2,
        "the rewrite was not one short question": 1,
    }
    shown = {each.data["earlier_turns"][0] for each in server.requests[-5:]}
    assert "DELETED: Q1. What is p0.1? — thing0x1" in shown
    assert "Q1. What holds things? (was: What is p1.1?) — thing1x1" in shown
    decisions = exported(project, include_unaudited=True, pseudonyms=True)
    assert (decisions["p0.1"].keep, decisions["p1.1"].end, decisions["p1.1"].decided_by) == (False, 5, NAME)


def test_a_model_hidden_gold_a_third_vote_and_one_split_work_together(tmp_path):
    dataset, project = tmp_path / "dataset", tmp_path / "project"
    shelves = Dataset(make_shelves(tmp_path / "shelves", 18))
    with write_dataset(dataset, shelves.manifest) as writer:
        for number, passage in enumerate(shelves.passages("train")):
            split = "test" if number < 12 else "train"
            own = [replace(each, split=split) for each in shelves.decisions() if each.passage_id == passage.id]
            writer.add(passage, split, own)
    annotation.create_project(project, dataset, ["a1", "a2"], third_vote="if-needed", splits=["test"])
    add_crates(project, 12)
    annotation.hide_gold(project, 0.1)
    with scripted_server(except_on(r"p\d+\.1", {"vote": "delete"})) as server:
        for _ in range(5):
            work(project, server)
            answer(annotation.push(project, via="csv"))
            annotation.pull(project)
    status, agreement = annotation.project_status(project), annotation.measure_agreement(project)
    assert (status.decided, status.spans_done, status.to_adjudicate) == (60, 48, 0)
    assert all(each.hidden["vote"].marked for each in status.checks.annotators)
    assert (agreement.fleiss_kappa, agreement.first_two_votes) == (1, True)
    assert 0 < len(agreement.disputed) == agreement.models[0].votes // 5 < 12
    assert agreement.models[0].raw_agreement == 0.8
    audit_by_sheet(project, lambda _: {"verdict": "accept"})
    decisions = exported(project, votes=True, pseudonyms=True)
    assert [each.decided_by != "rules" for each in decisions.values()] == [True] * 60 + [False] * 30
    assert all(each.keep == (each.turn_id != 2) for each in decisions.values())
    votes = pd.read_parquet(tmp_path / "exported/raw-votes.parquet")
    assert set(votes["annotator"]) == {"annotator-1", "annotator-2", NAME}
    assert len(votes) == 2 * 60 + len(agreement.disputed)
    assert validate(tmp_path / "exported") == []

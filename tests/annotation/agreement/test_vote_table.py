import json
import re

import krippendorff
import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.inter_rater import cohens_kappa

from annotation import measure_agreement
from annotation.agreement import pairs
from cli import sqg_data
from tests.helpers import CASES, refusal, run

KAPPA = pytest.approx(5 / 9)
WIDE = pd.read_csv(CASES / "votes-one-column-per-rater.csv")
LONG = WIDE.melt("item", var_name="annotator", value_name="label")


def measured(*arguments):
    result = run(sqg_data, "agreement", *arguments, "--json")
    return json.loads(result.stdout), result.stderr


@pytest.fixture
def saved(tmp_path):
    def saved(frame, name="votes.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return tmp_path / name

    return saved


@pytest.mark.parametrize(
    ("name", "options", "said"),
    [
        ("votes-wrong-column.csv", ["--column", "label=answer"], "Passed over: 'category'"),
        ("row-id-taken-for-item.csv", [], "item is read from '_unit_id', and '_id' passed over"),
        ("item-ids-as-floats.csv", [], "taken as one: '1' and '1.0'"),
        ("votes-one-column-per-rater.csv", [], "annotator 3 from 'cy'"),
        ("crowd-platform-votes.csv", [], "item from 'HITId', annotator from 'WorkerId', label from 'Answer.vote'"),
    ],
)
def test_each_layout_gives_the_same_kappa_and_says_what_it_read(name, options, said):
    figures, stderr = measured(CASES / name, *options)
    assert figures["fleiss_kappa"] == KAPPA
    assert said in stderr


def test_a_rival_column_is_named():
    assert "'category', and 'answer' passed over" in measured(CASES / "votes-wrong-column.csv")[1]


@pytest.mark.parametrize(
    ("role", "released", "newer"),
    [
        ("item", "id", ["hit_id", "unit_id", "ASSIGNMENT:task_id", "task_hash"]),
        ("annotator", "user", ["ASSIGNMENT:worker_id", "rater_id"]),
        ("label", "answer", ["score", "choice", "Answer.vote", "OUTPUT:vote"]),
    ],
)
def test_a_title_that_the_first_release_knew_goes_before_newer_ones(saved, role, released, newer):
    for rival in newer:
        figures, stderr = measured(saved(LONG.rename(columns={role: released}).assign(**{rival: "same"})))
        assert figures["fleiss_kappa"] == KAPPA
        assert f"{role} is read from '{released}', and '{rival}' passed over" in stderr


def test_repeats_are_counted_and_can_be_measured_apart():
    file = CASES / "votes-repeat-silently.csv"
    assert re.search("18 of 36 votes are replaced.*differ by 'aspect'.*--by aspect", measured(file)[1])
    figures, stderr = measured(file, "--by", "aspect")
    assert {name: each["fleiss_kappa"] for name, each in figures["by"].items()} == {"relevance": KAPPA, "fluency": 1}
    assert (figures["votes"], "Warning" in stderr) == (36, False)
    assert (
        measure_agreement(pd.read_csv(file), by="aspect", columns={"label": "rating"}).by["fluency"].fleiss_kappa == 1
    )
    assert re.search(r"relevance\n.*0\.556.*fluency\n", run(sqg_data, "agreement", file, "--by", "aspect").stdout, re.S)


def test_missing_votes_are_counted_and_their_lookalikes_named(saved):
    file = CASES / "missing-vote-markers.csv"
    assert "'None' is counted as a label (2 votes)" in measured(file)[1]
    assert measured(file, "--no-vote", "None")[0]["labels"] == {"1": 6, "2": 4}
    assert (
        "taken as no vote: 6 × 'N/A'" in measured(saved(WIDE.assign(dee="N/A").melt("item", None, "rater", "vote")))[1]
    )


def test_names_that_differ_in_case_are_one_unless_their_votes_meet(saved):
    figures, said = measured(saved(LONG.assign(annotator=LONG["annotator"].mask(LONG.index == 0, "Ann"))))
    assert (figures["annotators"], "taken as one: 'Ann' and 'ann'" in said) == (3, True)
    figures, said = measured(saved(LONG.replace("bo", "ANN")))
    assert (figures["annotators"], "kept apart" in said) == (3, True)


def test_a_file_for_each_annotator_or_each_day(saved, tmp_path):
    own = [saved(WIDE[["item", name]].rename(columns={name: "vote"}), f"{name}.csv") for name in ("ann", "bo", "cy")]
    figures, _ = measured(*own)
    assert (figures["fleiss_kappa"], figures["pairs"][0]["first"]) == (KAPPA, "ann")
    LONG[7:].to_parquet(tmp_path / "later.parquet")
    assert measured(saved(LONG[:7]), tmp_path / "later.parquet")[0]["fleiss_kappa"] == KAPPA


def test_other_columns_beside_the_annotators_are_passed_over(saved):
    file = saved(WIDE.assign(system="copynet", category=list("aabbcc"), majority=WIDE["bo"]))
    figures, said = measured(file)
    assert (figures["fleiss_kappa"], "Passed over: 'system', 'category', 'majority'" in said) == (KAPPA, True)
    assert measured(saved(WIDE.drop(columns="item")), "--annotators", "ann,bo,cy")[0]["fleiss_kappa"] == KAPPA
    assert measure_agreement(WIDE, annotators=["ann", "bo", "cy"]).fleiss_kappa == KAPPA


def test_numbered_judges_are_not_mistaken_for_a_column_of_votes(saved):
    file = saved(pd.DataFrame({"item": [1, 1, 2, 2], "judge": [1, 2, 1, 2], "mark": [1, 1, 2, 1]}))
    assert "--column annotator=TITLE" in refusal(sqg_data, "agreement", file)


def test_toloka_results_without_rejected_work(saved):
    votes = pd.concat([LONG.assign(status="APPROVED"), LONG[:2].assign(annotator="spam", status="REJECTED")])
    titles = ["ASSIGNMENT:task_id", "ASSIGNMENT:worker_id", "OUTPUT:result", "ASSIGNMENT:status"]
    figures, said = measured(saved(votes.set_axis(titles, axis=1)))
    assert (figures["fleiss_kappa"], "rejected on the platform is left out (2 rows" in said) == (KAPPA, True)
    two = saved(votes.set_axis([*titles[:3], "OUTPUT:comment"], axis=1))
    assert "could be any of 'OUTPUT:result', 'OUTPUT:comment'" in refusal(sqg_data, "agreement", two)


def test_scales_get_their_alphas(saved):
    random = np.random.default_rng(0)
    marks = np.array([1, 2, 5, 10])[(random.integers(3, size=(40, 1)) + random.integers(2, size=(40, 3)))]
    file = saved(pd.DataFrame(marks, columns=list("xyz")).rename_axis("item").reset_index())
    figures, _ = measured(file)
    for level in ("ordinal", "interval"):
        assert figures[f"{level}_alpha"] == pytest.approx(krippendorff.alpha(marks.T, level_of_measurement=level))
    assert "Alpha, interval" in run(sqg_data, "agreement", file).stdout
    words = pd.read_csv(file, index_col=0).map({1: "poor", 2: "fair", 5: "good", 10: "best"}.get).reset_index()
    worded, _ = measured(saved(words), "--order", "Poor,fair,good,best")
    assert (worded["ordinal_alpha"], worded["interval_alpha"]) == (pytest.approx(figures["ordinal_alpha"]), None)
    assert "--order lacks 'best'" in refusal(sqg_data, "agreement", file, "--order", "poor,fair,good")


def test_ac1_stands_beside_kappa_where_one_label_dominates(saved):
    """Gwet's (2008) example: 118 agreements on one label, and 7 disagreements."""
    rows = [("yes", "yes")] * 118 + [("yes", "no")] * 5 + [("no", "yes")] * 2
    file = saved(pd.DataFrame(rows, columns=["ann", "bo"]).rename_axis("item").reset_index())
    figures, _ = measured(file)
    assert (figures["fleiss_kappa"], figures["gwet_ac1"]) == pytest.approx((-0.0288, 0.9408), abs=5e-5)
    assert re.search(r"Gwet's AC1 +0\.941", run(sqg_data, "agreement", file).stdout)
    assert "AC1" not in run(sqg_data, "agreement", saved(LONG)).stdout


def test_pairs_with_gaps_match_statsmodels_and_are_limited(monkeypatch):
    random = np.random.default_rng(0)
    wide = pd.DataFrame(random.integers(3, size=(80, 6))).mask(random.random((80, 6)) < np.linspace(0, 0.5, 6))
    votes = wide.stack().rename_axis(["item", "annotator"]).reset_index(name="label")
    every = measure_agreement(votes).pairs
    expected = [cohens_kappa(pd.crosstab(wide[int(each.first)], wide[int(each.second)]).values).kappa for each in every]
    assert [each.cohen_kappa for each in every] == pytest.approx(expected)
    monkeypatch.setattr(pairs, "MAX_PAIRS", 6)
    limited = measure_agreement(votes)
    assert (len(every), len(limited.pairs), limited.unpaired) == (15, 6, 2)
    assert set(limited.pairs) < set(every)
    assert "the 2 least active people" in limited.caveats()[-1]

import json
import sys

import krippendorff
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from statsmodels.stats import inter_rater

from annotation import measure_agreement
from annotation.agreement import measures
from cli import sqg_data
from tests.helpers import refusal, run


def figures_of(tmp_path, *rows):
    (tmp_path / "votes.csv").write_text("\n".join(["item,annotator,label", *rows]), encoding="utf-8")
    return json.loads(run(sqg_data, "agreement", tmp_path / "votes.csv", "--json").stdout)


def long_table(labels):
    """From an (items, annotators) array."""
    return pd.DataFrame(labels).stack().rename_axis(["item", "annotator"]).reset_index(name="label")


@pytest.mark.parametrize(
    ("name", "kappa", "alpha", "accuracy"),
    [("rte", 0.241384, 0.241479, 0.9275), ("product", 0.157440, 0.157473, 0.9397)],
)
def test_published_figures(shared, monkeypatch, name, kappa, alpha, accuracy):
    fits, fit = [], measures.infer_labels  # a fit takes seconds, so the command's own is examined
    monkeypatch.setattr(measures, "infer_labels", lambda table: fits.append(fit(table)) or fits[0])
    votes, truth = (shared / f"data/crowd/{name}-{part}.csv" for part in ("labels", "truth"))
    result = json.loads(run(sqg_data, "agreement", votes, "--json", "--dawid-skene").stdout)
    assert (result["fleiss_kappa"], result["krippendorff_alpha"]) == pytest.approx((kappa, alpha), abs=5e-7)
    [labels] = fits
    truths = pd.read_csv(truth, dtype=str).set_index("item")["truth"]
    assert (labels.loc[truths.index] == truths).mean() == pytest.approx(accuracy, abs=5e-5)
    assert {each["dawid_skene"] == labels[each["item"]] for each in result["disputed"]} == {True}


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.integers(2, 5), st.integers(2, 4))
def test_coefficients_match_other_libraries(seed, annotators, categories):
    random = np.random.default_rng(seed)
    labels = random.integers(categories, size=(40, annotators))
    result = measure_agreement(long_table(labels))
    assert result.fleiss_kappa == pytest.approx(inter_rater.fleiss_kappa(inter_rater.aggregate_raters(labels)[0]))
    first_two = pd.crosstab(labels[:, 0], labels[:, 1])
    assert result.pairs[0].cohen_kappa == pytest.approx(inter_rater.cohens_kappa(first_two.to_numpy()).kappa)
    gappy = np.where(random.random(labels.shape) < 0.2, np.nan, labels)
    expected = krippendorff.alpha(gappy.T, level_of_measurement="nominal")
    assert measure_agreement(long_table(gappy)).krippendorff_alpha == pytest.approx(expected)


def test_the_interval_is_that_of_resampling_items():
    random = np.random.default_rng(0)
    labels = ((random.random((300, 1)) < 0.7) ^ (random.random((300, 3)) < 0.1)).astype(int)
    counts = inter_rater.aggregate_raters(labels)[0]
    plain = [inter_rater.fleiss_kappa(counts[random.integers(300, size=300)]) for _ in range(2000)]
    interval = measure_agreement(long_table(labels)).fleiss_interval
    assert interval == pytest.approx(np.percentile(plain, [2.5, 97.5]), abs=0.015)
    assert interval == measure_agreement(long_table(labels)).fleiss_interval


def test_kappa_is_undefined_when_everyone_keeps_everything(tmp_path):
    result = figures_of(tmp_path, "1,a1,Keep", "1,a2,K", "2,a1, keep ", "２,a2,ｋｅｅｐ.")
    assert (result["raw_agreement"], result["labels"], result["items"]) == (1, {"keep": 4}, 2)
    assert [result[key] for key in ("fleiss_kappa", "fleiss_interval", "krippendorff_alpha")] == [None] * 3
    assert result["pairs"][0]["cohen_kappa"] is None
    assert "Kappa is undefined" in run(sqg_data, "agreement", tmp_path / "votes.csv").stdout


def test_fleiss_leaves_out_an_incomplete_item_and_alpha_does_not(tmp_path):
    complete = ["1,a1,x", "1,a2,x", "1,a3,x", "2,a1,y", "2,a2,y", "2,a3,y"]
    result = figures_of(tmp_path, *complete, "3,a1,x", "3,a2,y", "3,a3,")
    assert (result["fleiss_kappa"], result["items_left_out"], result["votes_per_item"]) == (1, 1, 3)
    assert result["krippendorff_alpha"] == pytest.approx(9 / 16)
    assert result["disputed"] == [
        {"item": "3", "votes": {"a1": "x", "a2": "y"}, "majority": None, "dawid_skene": None, "question": None}
    ]
    assert "leaves out 1" in run(sqg_data, "agreement", tmp_path / "votes.csv").stdout


def test_a_persons_last_vote_counts_once(tmp_path):
    result = figures_of(tmp_path, "1,a1,0", "1,a2,1", "2,a1,0", "2,a2,0.0", "1,a1,1.0")
    assert (result["votes"], result["fleiss_kappa"]) == (4, 1)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("item,annotator,label\n", "holds no votes"),
        ("item,a1,a2\n1,x,y\n", "no column is titled 'annotator'"),
        ("item,annotator,label\n1,a1,x\n,a2,x\n", "row 3: the item is empty"),
        ("item,annotator,label\n" + "".join(f"1,a1,{n}\n" for n in range(200)), "more than 100 different labels"),
    ],
    ids=["empty", "wide", "gap", "free text"],
)
def test_bad_tables(tmp_path, content, said):
    (tmp_path / "votes.csv").write_text(content)
    assert said in refusal(sqg_data, "agreement", tmp_path / "votes.csv")


def test_a_missing_extra_is_named(tmp_path, monkeypatch):
    figures_of(tmp_path, "1,a1,x", "1,a2,y")
    monkeypatch.setitem(sys.modules, "crowdkit.aggregation", None)
    assert '".[dawid-skene]"' in refusal(sqg_data, "agreement", tmp_path / "votes.csv", "--dawid-skene")

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sqg_models.metrics.bleu import BLEU_NAMES, bleu, bleu_counts
from sqg_models.metrics.quick_scores import overlap_scores, score_lines
from sqg_models.metrics.references import alternatives
from sqg_models.metrics.rouge import rouge_counts, rouge_l

NAMES = [*BLEU_NAMES, "rouge_l"]
HYPOTHESES = ["Who was in the park?", "What did he do?", "Where?", "What did she purchase?"]
REFERENCES = ["who was at the park ?", "what was he doing there ?", "on what ?", "what did she buy ?"]

lines = st.lists(st.sampled_from(["a", "b", "who", "?", ""]), max_size=9).map(" ".join)
corpora = st.lists(st.tuples(lines, lines), min_size=1, max_size=6)


def test_known_scores_whatever_the_case_and_spacing():
    expected = dict(zip(NAMES, [64.6273, 45.4466, 33.3114, 4.66236e-3, 63.9017], strict=True), length=3.5)
    assert overlap_scores(HYPOTHESES, REFERENCES) == pytest.approx(expected, rel=1e-5)


def test_an_order_without_ngrams_scores_as_in_pycocoevalcap():
    assert bleu(bleu_counts(["why ?"], ["why ?"])[0]) == pytest.approx([100, 100, 1, 0.1])


@given(corpora | st.lists(st.tuples(lines, st.lists(lines, min_size=1, max_size=3)), min_size=1, max_size=6))
def test_agrees_with_pycocoevalcap(pairs):
    their_bleu = pytest.importorskip("pycocoevalcap.bleu.bleu").Bleu(4)
    their_rouge = pytest.importorskip("pycocoevalcap.rouge.rouge").Rouge()
    hypotheses, references = zip(*pairs, strict=True)
    theirs = [{index: list(alternatives(line)) for index, line in enumerate(side)} for side in (references, hypotheses)]
    expected = [*their_bleu.compute_score(*theirs, verbose=0)[0], their_rouge.compute_score(*theirs)[0]]
    scores = score_lines(hypotheses, references)
    assert [scores[name] / 100 for name in NAMES] == pytest.approx(expected, rel=1e-9, abs=0)


@given(corpora, st.integers(0, 99))
def test_resamples_are_scored_from_the_counts_all_at_once(pairs, seed):
    draws = np.random.default_rng(seed).integers(len(pairs), size=(3, len(pairs)))
    sides = list(zip(*pairs, strict=True))
    scores = np.column_stack([bleu(bleu_counts(*sides)[draws].sum(1)), rouge_l(rouge_counts(*sides)[draws].sum(1))])
    for draw, row in zip(draws, scores, strict=True):
        expected = score_lines(*zip(*[pairs[index] for index in draw], strict=True))
        assert row == pytest.approx([expected[name] for name in NAMES])


@pytest.mark.parametrize(("hypotheses", "problem"), [(["Who?"], "longer"), (["Who?"] * 5, "shorter")])
def test_lists_of_different_lengths_are_refused(hypotheses, problem):
    with pytest.raises(ValueError, match=problem):
        overlap_scores(hypotheses, REFERENCES)

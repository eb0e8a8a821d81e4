"""Fitting the second look's calibration, and checking both tasks, on held-out passages."""

from collections.abc import Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from benchmarks.relabeling import added_words_f1
from recipes.repair.labelled import Corpus, LabelledDoubt
from sqg_models.repairing.calibration import Calibration, features, may_restore
from sqg_models.repairing.replies import Respond
from sqg_models.repairing.rewriting import known_words
from sqg_models.repairing.second_look import UNSURE_BELOW, Opinion

_PENALTY = 0.5  # on the squared weights, but for the constant's
_FOLDS = 10

Looked = tuple[LabelledDoubt, Opinion]


def look_at_held_out(corpus: Corpus, respond: Respond) -> list[Looked]:
    doubts = [each for each in corpus.doubts() if each.is_held_out and each.doubt.turn.confidence < UNSURE_BELOW]
    replies = respond([each.doubt.prompt() for each in doubts])
    return [(each, each.doubt.opinion(answered)) for each, answered in zip(doubts, replies, strict=True)]


def calibrate(looked: Sequence[Looked], least_need: float) -> Calibration:
    described = np.array([features(each.doubt.turn, opinion) for each, opinion in looked])
    rules_right, rival_right = np.array(list(map(_outcomes, looked))).T
    has_rival = np.array([may_restore(each.doubt.turn, opinion) for each, opinion in looked])
    return Calibration(
        least_need=least_need,
        rules_weights=_logistic_regression(described, rules_right),
        rival_weights=_logistic_regression(described[has_rival], rival_right[has_rival]),
    )


def check_second_look(looked: Sequence[Looked]) -> dict[str, float]:
    """Each turn is decided by a calibration that was fitted without its passage."""
    passages = sorted({each.doubt.turn.passage_id for each, _ in looked})
    fold_of = {passage: number % _FOLDS for number, passage in enumerate(passages)}
    folds = [fold_of[each.doubt.turn.passage_id] for each, _ in looked]
    calibrations = [
        calibrate([pair for pair, fold in zip(looked, folds, strict=True) if fold != left_out], 0)
        for left_out in range(_FOLDS)
    ]
    rows = []
    for (each, opinion), fold in zip(looked, folds, strict=True):
        restores, chance = calibrations[fold].weigh(each.doubt.turn, opinion)
        outcomes = _outcomes((each, opinion))
        rows.append((each.doubt.turn.confidence, outcomes[0], restores, chance, outcomes[restores]))
    rules_confidence, rules_right, changed, confidence, right = np.array(rows, dtype=float).T
    return {
        "turns": len(rows),
        "right_by_rules": rules_right.sum(),
        "changed": changed.sum(),
        "mended": (right > rules_right).sum(),
        "spoilt": (right < rules_right).sum(),
        "right": right.sum(),
        "expected_right": confidence.sum(),
        "brier_score_of_rules": np.mean((rules_confidence - rules_right) ** 2),
        "brier_score": np.mean((confidence - right) ** 2),
    }


def check_rewriting(corpus: Corpus, respond: Respond, least_need: float) -> dict[str, float]:
    """The benchmark's figures, over the held-out questions that follow a real deletion."""
    labelled = [each for each in corpus.gaps() if each.is_held_out and each.is_natural]
    flagged, scores, untouched = [], [], []
    for each, replies in zip(labelled, respond([each.gap.prompt() for each in labelled]), strict=True):
        gap, asked = each.gap, each.gap.turn.original_question
        passage = corpus.passages[gap.turn.passage_id]
        known = known_words(passage, list(corpus.decisions[passage.id].values()))
        is_flagged = gap.need(replies) >= least_need
        question = gap.rewrite(replies, passage.passage, known) if is_flagged else asked
        if is_flagged:
            flagged.append(each.rewrite is not None)
        if each.rewrite is None:
            untouched.append(question == asked)
        else:
            scores.append(added_words_f1(asked, question, each.rewrite))
    return {
        "questions": len(labelled),
        "broken": len(scores),
        "rewrite_flag_f1": 2 * sum(flagged) / (len(flagged) + len(scores)),
        "rewrite_added_words_f1": fmean(scores),
        "sound_after_a_deletion_untouched": fmean(untouched),
    }


def _outcomes(looked: Looked) -> tuple[bool, bool]:
    """Whether the rules are right, and whether their rival is."""
    each, opinion = looked
    return each.doubt.agree(each.doubt.span, each.span), each.doubt.agree(opinion.rival, each.span)


def _logistic_regression(inputs: NDArray[np.float64], is_true: NDArray[np.bool_]) -> tuple[float, ...]:
    penalties = np.array([0.0, *[_PENALTY] * (inputs.shape[1] - 1)])

    def loss_and_gradient(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        scores = inputs @ weights
        loss = -log_expit(np.where(is_true, scores, -scores)).sum() + penalties @ weights**2
        return loss, inputs.T @ (expit(scores) - is_true) + 2 * penalties * weights

    return tuple(minimize(loss_and_gradient, np.zeros(inputs.shape[1]), jac=True).x.round(3))

"""Several systems side by side, each tested against the first."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.records import Split
from sqg_models.evaluation.constant_baseline import ConstantQuestion
from sqg_models.evaluation.counting import count_systems
from sqg_models.evaluation.joining import Predictions
from sqg_models.evaluation.significance import bootstrap, interval, p_greater, pseudo_values, sum_by
from sqg_models.metrics import Counts, corpus_scores, scores_of

# Few conversations run longer, so later turns are pooled at this position.
LAST_POSITION = 15


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure with its 95% bootstrap interval over passages."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Lead(Estimate):
    """The first system's score minus another's. `p_value` is of the one-sided paired t-test that it is positive."""

    p_value: float


@dataclass(frozen=True, slots=True, kw_only=True)
class SystemScores:
    """`lead_of_first` is empty for the first system. `by_position` lists each score at turn 1, 2 and so on."""

    scores: dict[str, Estimate]
    lead_of_first: dict[str, Lead]
    by_position: dict[str, list[float]]
    length: float
    gold_history: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """What `compare` returns.

    Attributes:
        systems: By name, each system's `scores` with their intervals, the `lead_of_first` over it, its scores
            `by_position` in the conversation, its questions' mean `length`, and whether it read the `gold_history`.
        passages: How many passages were scored.
        turns_by_position: How many turns were scored at position 1, 2 and so on. The 15th includes all later ones.
        reference_length: The references' mean length in words.
        floor: The constant-question baseline for each score. None if the dataset has no training turns.
        meteor_unavailable: Why there is no METEOR score, or None.
        signature: How the scores were computed. Scores with equal signatures are comparable.
    """

    systems: dict[str, SystemScores]
    passages: int
    turns_by_position: list[int]
    reference_length: float
    floor: dict[str, ConstantQuestion] | None
    meteor_unavailable: str | None
    signature: str


def compare(
    systems: Mapping[str, Predictions],
    dataset: str | Path | Dataset = "sqg-dataset",
    split: Split = "test",
    *,
    meteor: bool = True,
) -> Comparison:
    """Score several systems on a split, and test whether the first is significantly better than each of the others.

    Args:
        systems: By name, each system's predictions: a JSON Lines file, or `Prediction` records.
        dataset: The dataset, or its folder.
        split: The split that the predictions are for. It needs at least two passages.
        meteor: Whether to compute METEOR, which needs Java and takes several seconds.

    Returns:
        Each system's scores with 95% bootstrap intervals, and the paired tests.

    Example:
        >>> import sqg_models
        >>> comparison = sqg_models.compare({"a": "predictions.jsonl", "b": "predictions.jsonl"}, meteor=False)
        >>> comparison.systems["b"].lead_of_first["rouge_l"].value
        0.0
    """
    if not systems:
        raise SqgError("There is nothing to compare. Name at least one system's predictions.")
    counted = count_systems(list(systems.values()), dataset, split, meteor=meteor)
    passages = len(set(counted.passage_ids))
    if passages < 2:
        raise SqgError(f"The {split} split has turns in one passage only, and intervals need more. Use sqg evaluate.")
    positions = _positions(counted.passage_ids)
    by_passage = [sum_by(counts, counted.passage_ids) for counts in counted.counts]
    return Comparison(
        systems={
            name: SystemScores(
                scores=_estimates(by_passage[index]),
                lead_of_first=_leads(by_passage[0], by_passage[index]) if index else {},
                by_position={score: row.tolist() for score, row in scores_of(sum_by(counts, positions)).items()},
                length=counted.lengths[index],
                gold_history=counted.gold_history[index],
            )
            for index, (name, counts) in enumerate(zip(systems, counted.counts, strict=True))
        },
        passages=passages,
        turns_by_position=[turns for _, turns in sorted(Counter(positions).items())],
        reference_length=counted.reference_length,
        floor=counted.floor,
        meteor_unavailable=counted.meteor_unavailable,
        signature=counted.signature,
    )


def _estimates(by_passage: Counts) -> dict[str, Estimate]:
    resampled = bootstrap(by_passage)
    return {name: Estimate(score, *interval(resampled[name])) for name, score in corpus_scores(by_passage).items()}


def _leads(first: Counts, other: Counts) -> dict[str, Lead]:
    scores, other_scores = corpus_scores(first), corpus_scores(other)
    resampled, other_resampled = bootstrap(first), bootstrap(other)
    values, other_values = pseudo_values(first), pseudo_values(other)
    return {
        name: Lead(
            scores[name] - other_scores[name],
            *interval(resampled[name] - other_resampled[name]),
            p_value=p_greater(values[name], other_values[name]),
        )
        for name in scores
    }


def _positions(passage_ids: Sequence[str]) -> list[int]:
    """Each turn's place among its passage's kept turns, from 1."""
    seen: Counter[str] = Counter()
    positions = []
    for passage_id in passage_ids:
        seen[passage_id] += 1
        positions.append(min(seen[passage_id], LAST_POSITION))
    return positions

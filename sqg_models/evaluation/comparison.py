"""Several systems side by side, each tested against the first."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from sqg_data.dataset.store import Dataset
from sqg_data.errors import SqgError
from sqg_data.io.outputs import check_output_file
from sqg_data.records import Split
from sqg_models.evaluation.constant_baseline import ConstantQuestion
from sqg_models.evaluation.counting import CountedSystems, count_systems
from sqg_models.evaluation.joining import Predictions
from sqg_models.evaluation.seeds import Inference, Sample, infer
from sqg_models.evaluation.side_by_side import write_side_by_side
from sqg_models.evaluation.significance import bootstrap, interval, p_greater, pseudo_values, sum_by
from sqg_models.metrics import Counts, corpus_scores, scores_of

# Few conversations run longer, so later turns are pooled at this position.
LAST_POSITION = 15


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure with its 95% interval over passages, and over seeds where there are several."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Lead(Estimate):
    """The first system's score minus another's. `p_value` is of the one-sided t-test that it is positive."""

    p_value: float


@dataclass(frozen=True, slots=True, kw_only=True)
class SystemScores:
    """`lead_of_first` is empty for the first system. `by_position` lists each score at turn 1, 2 and so on.

    With several seeds, figures are means over them, and `spread` has each score's sample standard deviation.
    """

    scores: dict[str, Estimate]
    lead_of_first: dict[str, Lead]
    by_position: dict[str, list[float]]
    length: float
    gold_history: bool
    seeds: int = 1
    by_seed: dict[str, list[float]] = field(default_factory=dict)
    spread: dict[str, float] = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Comparison:
    """What `compare` returns.

    Attributes:
        systems: By name, each system's `scores` with their intervals, the `lead_of_first` over it, its scores
            `by_position` in the conversation, its questions' mean `length`, and whether it read the `gold_history`.
            Also how many `seeds` it has, its scores `by_seed`, and their `spread`.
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
    systems: Mapping[str, Predictions | Sequence[Predictions]],
    dataset: str | Path | Dataset = "sqg-dataset",
    split: Split = "test",
    *,
    meteor: bool = True,
    html: str | Path | None = None,
) -> Comparison:
    """Score several systems on a split, and test whether the first is significantly better than each of the others.

    Args:
        systems: By name, each system's predictions: a JSON Lines file, or `Prediction` records. For a system that was
            trained with several seeds, a list of those.
        dataset: The dataset, or its folder.
        split: The split that the predictions are for. It needs at least two passages.
        meteor: Whether to compute METEOR, which needs Java and takes several seconds.
        html: Where to write a page of the systems' questions side by side.

    Returns:
        Each system's scores with 95% intervals, and the tests.

    Example:
        >>> import sqg_models
        >>> comparison = sqg_models.compare({"a": "predictions.jsonl", "b": "predictions.jsonl"}, meteor=False)
        >>> comparison.systems["b"].lead_of_first["rouge_l"].value
        0.0
    """
    if not systems:
        raise SqgError("There is nothing to compare. Name at least one system's predictions.")
    dataset = dataset if isinstance(dataset, Dataset) else Dataset(dataset)
    by_seed = {name: _by_seed(system) for name, system in systems.items()}
    runs = [run for each in by_seed.values() for run in each]
    if html:
        files = [Path(run) for run in runs if isinstance(run, str | Path)]
        check_output_file(Path(html), inputs=files, sources=dataset.manifest.inputs)
    counted = count_systems(runs, dataset, split, meteor=meteor)
    passages = len(set(counted.passage_ids))
    if passages < 2:
        raise SqgError(f"The {split} split has turns in one passage only, and intervals need more. Use sqg evaluate.")

    numbers = iter(range(len(runs)))
    own_runs = {name: [next(numbers) for _ in each] for name, each in by_seed.items()}
    seeds = {len(own) for own in own_runs.values()}
    comparison = Comparison(
        systems=dict(zip(systems, _score_systems(counted, list(own_runs.values())), strict=True)),
        passages=passages,
        turns_by_position=[turns for _, turns in sorted(Counter(_positions(counted.passage_ids)).items())],
        reference_length=counted.reference_length,
        floor=counted.floor,
        meteor_unavailable=counted.meteor_unavailable,
        signature=counted.signature + f"|seeds:{max(seeds) if len(seeds) == 1 else 'var'}" * (max(seeds) > 1),
    )
    if html:
        asked = {
            label + " (first seed)" * (len(own) > 1): [turn.hypothesis for turn in counted.turns[own[0]]]
            for (label, _), own in zip(labelled(comparison), own_runs.values(), strict=True)
        }
        write_side_by_side(Path(html), list(dataset.passages(split)), asked)
    return comparison


def labelled(comparison: Comparison) -> list[tuple[str, SystemScores]]:
    """The systems by name, with a mark on those that read the gold history."""
    return [(name + " (gold history)" * system.gold_history, system) for name, system in comparison.systems.items()]


def _by_seed(system: Predictions | Sequence[Predictions]) -> Sequence[Predictions]:
    if isinstance(system, str | Path):
        return [system]
    items: list[Any] = list(system)
    return items if items and all(isinstance(item, str | Path | Iterable) for item in items) else [items]


def _score_systems(counted: CountedSystems, systems: Sequence[list[int]]) -> Iterator[SystemScores]:
    """Each system is the numbers of its runs in `counted`, one for each seed."""
    by_passage = [sum_by(counts, counted.passage_ids) for counts in counted.counts]
    samples = [_samples([by_passage[run] for run in runs]) for runs in systems]
    positions, has_seeds = _positions(counted.passage_ids), len(by_passage) > len(systems)
    for index, (runs, own) in enumerate(zip(systems, samples, strict=True)):
        if has_seeds:
            scores = {name: _within_range(infer(sample)) for name, sample in own.items()}
            leads = {name: Lead(*infer(samples[0][name], own[name])) for name in own if index}
        else:
            scores, leads = _estimates(by_passage[index]), _leads(by_passage[0], by_passage[index]) if index else {}
        by_position = [scores_of(sum_by(counted.counts[run], positions)) for run in runs]
        yield SystemScores(
            scores=scores,
            lead_of_first=leads,
            by_position={name: np.mean([each[name] for each in by_position], axis=0).tolist() for name in own},
            length=fmean(counted.lengths[run] for run in runs),
            gold_history=any(counted.gold_history[run] for run in runs),
            seeds=len(runs),
            by_seed={name: sample.scores.tolist() for name, sample in own.items()},
            spread={name: float(sample.scores.std(ddof=1)) for name, sample in own.items() if len(runs) > 1},
        )


def _samples(runs: Sequence[Counts]) -> dict[str, Sample]:
    scores, values = list(map(corpus_scores, runs)), list(map(pseudo_values, runs))
    return {
        name: Sample(np.array([each[name] for each in scores]), np.stack([each[name] for each in values]))
        for name in scores[0]
    }


def _within_range(score: Inference) -> Estimate:
    return Estimate(score.value, max(score.low, 0.0), min(score.high, 100.0))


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

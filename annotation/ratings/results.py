"""A study's results: each system's means, the raters' agreement, and which differences are significant."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from statsmodels.stats.multitest import multipletests

from annotation.agreement.coefficients import krippendorff_alpha
from annotation.core.records import StrPath
from annotation.ratings.rubrics import Rubric
from annotation.ratings.statistics import CONFIDENCE, mean_interval, sign_flip_p
from annotation.ratings.store import Study

SIGNIFICANCE = 0.05

_COLUMNS = ["rater", "system", "passage_id", "turn_id", "aspect", "score"]


@dataclass(frozen=True)
class Mean:
    """The mean of this many `scores` from this many `passages`. A figure that needs more data is None."""

    mean: float | None
    interval: tuple[float, float] | None
    scores: int
    passages: int


@dataclass(frozen=True)
class Alpha:
    """Krippendorff's alpha over the `questions` that two people or more have scored. None where it is undefined."""

    ordinal: float | None
    interval: float | None
    questions: int


@dataclass(frozen=True)
class Difference:
    """The lead of `first` over `second` in one aspect. `p_holm` is `p` corrected for all the report's comparisons."""

    aspect: str
    first: str
    second: str
    lead: Mean
    p: float
    p_holm: float

    @property
    def significant(self) -> bool:
        return self.p_holm < SIGNIFICANCE


@dataclass(frozen=True)
class Progress:
    """How many questions a rater has fully scored, and the passages left, numbered as the rater sees them."""

    rater: str
    rated: int
    unrated: int
    passages_left: list[int]


@dataclass(frozen=True)
class RatingsReport:
    """The results of a rating study, as `report_ratings` returns them.

    Attributes:
        rubric: The aspects and their scale.
        passages: The number of passages sampled.
        raters: How many questions each rater has rated, and has left.
        means: The mean score with its 95% interval, by system and then by aspect.
        agreement: Krippendorff's alpha, by aspect.
        differences: A paired test for each aspect and pair of systems, with Holm's correction.
        unpaired: The number of scores left out until their rater has scored the same turn for every system.
        set_aside: The number of stored scores that do not count, by reason.
        last_pull: When scores were last collected, in ISO 8601. Any that were given since are not in the figures.

    Example:
        >>> import annotation, pandas, sqg_data
        >>> passage = next(sqg_data.Dataset("sqg-dataset").passages("test"))
        >>> rows = [{"passage_id": passage.id, "turn_id": turn.turn_id, "question": "Why?"} for turn in passage.turns]
        >>> pandas.DataFrame(rows).to_json("why.jsonl", orient="records", lines=True)
        >>> _ = annotation.create_ratings("summarised-study", "why.jsonl", "sqg-dataset", ["r1"], passages=1)
        >>> annotation.report_ratings("summarised-study").means["why"]["fluency"].scores
        0
    """

    rubric: Rubric
    passages: int
    raters: list[Progress]
    means: dict[str, dict[str, Mean]]
    agreement: dict[str, Alpha]
    differences: list[Difference]
    unpaired: int
    set_aside: dict[str, int]
    last_pull: str | None = None

    @property
    def unrated(self) -> int:
        return sum(rater.unrated for rater in self.raters)

    def figures(self) -> dict[str, Any]:
        """The results as plain data.

        Returns:
            The figures that `sqg-data ratings report --json` prints.

        Example:
            >>> _ = annotation.create_ratings("new-study", "predictions.jsonl", "sqg-dataset", ["r1"], passages=1)
            >>> annotation.report_ratings("new-study").figures()["scale"]
            [1, 3]
        """
        differences = [asdict(each) | {"significant": each.significant} for each in self.differences]
        scale = {"rubric": self.rubric.name, "scale": [self.rubric.lowest, self.rubric.highest]}
        return asdict(self) | scale | {"differences": differences, "unrated": self.unrated, "confidence": CONFIDENCE}


def report_ratings(study: StrPath) -> RatingsReport:
    """Compute a study's results from its stored scores. It reads no sheet and asks no server, so `pull_ratings` first.

    A score enters the means and tests once its rater has scored that turn for every system. Otherwise a lenient rater
    who is half-way through a passage would lift whichever system came first.

    Args:
        study: The study's folder.

    Returns:
        Each system's means, the raters' agreement, and which differences are significant.

    Example:
        >>> import annotation, pandas, sqg_data
        >>> passage = next(sqg_data.Dataset("sqg-dataset").passages("test"))
        >>> rows = [{"passage_id": passage.id, "turn_id": turn.turn_id, "question": "Why?"} for turn in passage.turns]
        >>> pandas.DataFrame(rows).to_json("why.jsonl", orient="records", lines=True)
        >>> _ = annotation.create_ratings("reported-study", "why.jsonl", "sqg-dataset", ["r1"], passages=1)
        >>> list(annotation.report_ratings("reported-study").means)
        ['why', 'references']
    """
    with Study.open(study) as opened, opened.transaction(writes=False):
        rubric, progress = opened.rubric, list(_progress(opened))
        systems = [name for (name,) in opened.rows("SELECT name FROM systems ORDER BY system")]
        scores = pd.DataFrame(opened.rows(f"SELECT {', '.join(_COLUMNS)} FROM scores"), columns=_COLUMNS)
        passages = opened.value("SELECT count(*) FROM passages")
        set_aside = dict(opened.rows("SELECT set_aside, count(*) FROM ratings WHERE set_aside IS NOT NULL GROUP BY 1"))
        last_pull = opened.last_pull()

    by_aspect = {aspect.name: scores[scores["aspect"] == aspect.name] for aspect in rubric.aspects}
    paired = {aspect: _paired_scores(given, systems) for aspect, given in by_aspect.items()}
    scale = (rubric.lowest, rubric.highest)
    return RatingsReport(
        rubric=rubric,
        passages=passages,
        raters=progress,
        means={system: {aspect: _mean(table[system], scale) for aspect, table in paired.items()} for system in systems},
        agreement={aspect: _alpha(given, rubric) for aspect, given in by_aspect.items()},
        differences=_holm_corrected(
            [each for aspect, table in paired.items() for each in _differences(aspect, table, rubric)]
        ),
        unpaired=len(scores) - sum(table.size for table in paired.values()),
        set_aside=set_aside,
        last_pull=last_pull,
    )


def _progress(study: Study) -> Iterator[Progress]:
    finished = study.finished_tasks()
    for person, name in study.names().items():
        tasks = study.rows("SELECT task, passage FROM tasks JOIN questions USING (question) WHERE person = ?", person)
        left = [passage for task, passage in tasks if task not in finished]
        yield Progress(name, len(tasks) - len(left), len(left), sorted(set(left)))


def _paired_scores(scores: pd.DataFrame, systems: Sequence[str]) -> pd.DataFrame:
    """A column for each system, and a row for each rater and turn that has a score in all of them."""
    table = scores.pivot(index=["passage_id", "turn_id", "rater"], columns="system", values="score")
    return table.reindex(columns=list(systems)).dropna().astype(int)


def _mean(scores: "pd.Series[int]", bounds: tuple[int, int]) -> Mean:
    if scores.empty:
        return Mean(None, None, 0, 0)
    by_passage = scores.groupby("passage_id")
    interval = mean_interval(np.asarray(by_passage.sum()), np.asarray(by_passage.size()), bounds)
    return Mean(float(scores.mean()), interval, len(scores), by_passage.ngroups)


def _differences(aspect: str, table: pd.DataFrame, rubric: Rubric) -> Iterator[Difference]:
    widest = rubric.highest - rubric.lowest
    for first, second in combinations([] if table.empty else table.columns, 2):
        leads = table[first] - table[second]
        p = sign_flip_p(leads.groupby("passage_id").sum().to_numpy())
        yield Difference(aspect, first, second, _mean(leads, (-widest, widest)), p, p_holm=p)


def _holm_corrected(differences: Sequence[Difference]) -> list[Difference]:
    if not differences:
        return []
    corrected = multipletests([each.p for each in differences], method="holm")[1]
    return [replace(each, p_holm=float(p)) for each, p in zip(differences, corrected, strict=True)]


def _alpha(scores: pd.DataFrame, rubric: Rubric) -> Alpha:
    questions = scores.groupby(["system", "passage_id", "turn_id"])
    counts = np.zeros((questions.ngroups, len(rubric.scores)), dtype=np.int64)
    np.add.at(counts, (questions.ngroup().to_numpy(), scores["score"].to_numpy(np.int64) - rubric.lowest), 1)
    shared = int((counts.sum(axis=1) > 1).sum())
    return Alpha(krippendorff_alpha(counts, "ordinal"), krippendorff_alpha(counts, "interval"), shared)

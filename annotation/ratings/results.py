"""What a study's ratings say: each system's means, the raters' agreement, and which differences are significant."""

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
    """The mean of this many `scores` from this many `passages`. What too few cannot give is None."""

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
    """How many questions a rater has scored on every aspect, and where the others are, by the numbers that they see."""

    rater: str
    rated: int
    unrated: int
    passages_left: list[int]


@dataclass(frozen=True)
class RatingsReport:
    """`means` are by system and then by aspect. `unpaired` scores wait for their rater to score the other systems."""

    rubric: Rubric
    passages: int
    raters: list[Progress]
    means: dict[str, dict[str, Mean]]
    agreement: dict[str, Alpha]
    differences: list[Difference]
    unpaired: int
    set_aside: dict[str, int]

    @property
    def unrated(self) -> int:
        return sum(rater.unrated for rater in self.raters)

    def figures(self) -> dict[str, Any]:
        differences = [asdict(each) | {"significant": each.significant} for each in self.differences]
        scale = {"rubric": self.rubric.name, "scale": [self.rubric.lowest, self.rubric.highest]}
        return asdict(self) | scale | {"differences": differences, "unrated": self.unrated, "confidence": CONFIDENCE}


def report_ratings(study: StrPath) -> RatingsReport:
    """The figures of the scores that are stored. `pull_ratings` stores those that have come back.

    A score enters the means and tests once its rater has scored that turn for every system. Otherwise a lenient rater
    who is half-way through a passage would lift whichever system came first.
    """
    with Study.open(study) as opened, opened.transaction(writes=False):
        rubric, progress = opened.rubric, list(_progress(opened))
        systems = [name for (name,) in opened.rows("SELECT name FROM systems ORDER BY system")]
        scores = pd.DataFrame(opened.rows(f"SELECT {', '.join(_COLUMNS)} FROM scores"), columns=_COLUMNS)
        passages = opened.value("SELECT count(*) FROM passages")
        set_aside = dict(opened.rows("SELECT set_aside, count(*) FROM ratings WHERE set_aside IS NOT NULL GROUP BY 1"))

    by_aspect = {aspect.name: scores[scores["aspect"] == aspect.name] for aspect in rubric.aspects}
    paired = {aspect: _side_by_side(given, systems) for aspect, given in by_aspect.items()}
    scale = (rubric.lowest, rubric.highest)
    return RatingsReport(
        rubric=rubric,
        passages=passages,
        raters=progress,
        means={system: {aspect: _mean(table[system], scale) for aspect, table in paired.items()} for system in systems},
        agreement={aspect: _alpha(given, rubric) for aspect, given in by_aspect.items()},
        differences=_corrected(
            [each for aspect, table in paired.items() for each in _differences(aspect, table, rubric)]
        ),
        unpaired=len(scores) - sum(table.size for table in paired.values()),
        set_aside=set_aside,
    )


def _progress(study: Study) -> Iterator[Progress]:
    finished = study.finished_tasks()
    for person, name in study.names().items():
        tasks = study.rows("SELECT task, passage FROM tasks JOIN questions USING (question) WHERE person = ?", person)
        left = [passage for task, passage in tasks if task not in finished]
        yield Progress(name, len(tasks) - len(left), len(left), sorted(set(left)))


def _side_by_side(scores: pd.DataFrame, systems: Sequence[str]) -> pd.DataFrame:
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


def _corrected(differences: Sequence[Difference]) -> list[Difference]:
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

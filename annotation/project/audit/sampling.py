"""Drawing the audit's samples. What is drawn is stored, so a sample only ever grows."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from annotation.core.database import timestamp
from annotation.project.create import share_of
from annotation.project.state.batches import Batch
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project

PAPERS_SHARE = 0.1
TIGHTENED_SAMPLE = 20  # the largest sample that one error fails


@dataclass(frozen=True)
class Plan:
    """How much of a batch to examine: a `share` of it, and at least `minimum` items."""

    share: float = PAPERS_SHARE
    minimum: int = 1

    def shortfall(self, batch: Batch) -> int:
        """How many more items the batch's sample needs."""
        return max(min(max(share_of(batch.size, self.share), self.minimum), batch.size) - batch.sampled, 0)


def draw_samples(project: Project, state: State, batches: Iterable[Batch], plan: Plan) -> int:
    """Grow the samples of `batches` to the plan's size, which closes those that are open. Returns the number drawn.

    A sample that can no longer pass never grows, or one could draw until it did.
    """
    undrawn = state.work[state.work["current"] & ~state.work["answer"].isin(state.samples["answer"])]
    undrawn = undrawn.sort_values(["turn", "answer"])
    answers, rows_of_batch = undrawn["answer"].to_numpy(), undrawn.groupby("batch").indices
    has_failed = {(batch.person, batch.stage) for batch in state.batches if batch.standing == "rejected"}
    latest, total = project.value("SELECT max(answer) FROM answers"), 0
    for batch in batches:
        if not (batch.needs_draw or batch.can_pass):
            continue
        own = _tightened(plan, batch, (batch.person, batch.stage) in has_failed) if batch.needs_draw else plan
        chance = np.random.default_rng([state.settings.seed, batch.id, batch.sampled])
        if drawn := chance.permutation(answers[rows_of_batch.get(batch.id, [])])[: own.shortfall(batch)].tolist():
            closed_at = latest if batch.needs_draw else batch.last_answer
            draw = project.add(
                "draws", batch=batch.id, last_answer=closed_at, share=own.share, minimum=own.minimum, at=timestamp()
            )
            project.add_all("samples", ("answer", "draw"), [(answer, draw) for answer in drawn])
            total += len(drawn)
    return total


def _tightened(plan: Plan, batch: Batch, has_failed: bool) -> Plan:
    """Small batches pass on luck, so nobody may have many: one a day, and only until a batch of theirs has failed."""
    is_days_first = batch.lot == 1 and not (batch.redone or batch.backdated)
    return plan if is_days_first and not has_failed else Plan(plan.share, max(plan.minimum, TIGHTENED_SAMPLE))

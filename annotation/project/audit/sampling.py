"""Drawing the audit's samples. What is drawn is stored, so a sample only ever grows."""

import numpy as np

from annotation.core.arrays import Integers
from annotation.core.database import timestamp
from annotation.project.create import share_of
from annotation.project.state.batches import Batch, batch_items
from annotation.project.state.snapshot import State
from annotation.project.state.store import Project

PAPERS_SHARE = 0.1


def draw_samples(project: Project, state: State, share: float | None, minimum: int) -> int:
    """Grow each unfinished batch's sample to `share` of the batch, and to `minimum`. Returns the number drawn.

    A rejected batch is never sampled again, or one could draw until it passed. A valid one is reopened only by late
    work. With no `share` and no `minimum`, new work gets the paper's share, and existing samples do not grow.
    """
    enlarges, share = share is not None or minimum > 1, share or PAPERS_SHARE
    items = batch_items(state.answers).sort_values(["turn", "answer"])
    undrawn = items[~items["answer"].isin(state.samples["answer"])]
    answers, rows_of_batch = undrawn["answer"].to_numpy(), undrawn.groupby("batch").indices
    total = 0
    for batch in state.batches:
        if batch.needs_draw or (enlarges and batch.standing == "in audit"):
            candidates = answers[rows_of_batch.get(batch.id, [])]
            if drawn := _draw(batch, candidates, share, minimum, state.settings.seed):
                last_answer = max(int(candidates.max()), batch.last_answer)
                draw = project.add(
                    "draws", batch=batch.id, last_answer=last_answer, share=share, minimum=minimum, at=timestamp()
                )
                project.add_all("samples", ("answer", "draw"), [(answer, draw) for answer in drawn])
                total += len(drawn)
    return total


def _draw(batch: Batch, candidates: Integers, share: float, minimum: int, seed: int) -> list[int]:
    """Late work is sampled first, with at least one item, so that none passes without a chance of being checked."""
    shuffled = np.random.default_rng([seed, batch.id, batch.sampled]).permutation(candidates)
    wanted = min(max(share_of(batch.size, share), minimum), batch.size) - batch.sampled
    late = shuffled[shuffled > batch.last_answer]
    from_late = late[: max(min(wanted, share_of(len(late), share)), 1)]
    from_all = shuffled[~np.isin(shuffled, from_late)][: max(wanted - len(from_late), 0)]
    return [*from_late.tolist(), *from_all.tolist()]

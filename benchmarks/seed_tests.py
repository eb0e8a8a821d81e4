"""How often the test over seeds and passages finds a lead where there is none, on simulated scores.

Each of two equally good systems has a score for each seed and passage, which is the sum of normal effects: the
passage's, the system's on that passage, the seed's, and noise. The test over passages alone sees only the first seeds.
"""

import click
import numpy as np

from sqg_data.terminal import aligned
from sqg_models.evaluation.seeds import Sample, infer
from sqg_models.evaluation.significance import p_greater

PASSAGES = 100
# The passages alone then leave a standard error of about 0.5 on one run's lead.
PASSAGE_SPREAD, SYSTEM_SPREAD, NOISE = 10.0, 2.0, 3.0


def false_alarms(seeds: int, seed_spread: float, trials: int) -> tuple[float, float, float]:
    """The shares of p < 0.05 over seeds and passages, and over passages alone; and of intervals that hold the truth."""
    rng = np.random.default_rng(0)

    def system(passages: np.ndarray) -> Sample:
        values = passages + rng.normal(0, SYSTEM_SPREAD, PASSAGES) + rng.normal(0, seed_spread, (seeds, 1))
        values = values + rng.normal(0, NOISE, (seeds, PASSAGES))
        return Sample(values.mean(axis=1), values)

    outcomes = []
    for _ in range(trials):
        passages = rng.normal(0, PASSAGE_SPREAD, PASSAGES)
        ours, theirs = system(passages), system(passages)
        lead, alone = infer(ours, theirs), p_greater(ours.pseudo_values[0], theirs.pseudo_values[0])
        outcomes.append((lead.p_value < 0.05, alone < 0.05, lead.low <= 0 <= lead.high))
    both, alone, covered = np.mean(outcomes, axis=0)
    return both, alone, covered


@click.command(help=__doc__)
@click.option("--trials", default=2000, show_default=True)
def main(trials: int) -> None:
    rows = [["Seeds, their spread", "Seeds and passages", "Passages alone", "Lead's interval holds 0"]]
    for seeds, spread in [(3, 0.0), (3, 0.5), (3, 2.0), (2, 2.0), (5, 2.0)]:
        rows.append([f"{seeds}, {spread}", *(f"{share:.1%}" for share in false_alarms(seeds, spread, trials))])
    click.echo(aligned(rows))


if __name__ == "__main__":
    main()

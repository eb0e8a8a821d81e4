"""The hours spent and the errors expected, as people review more and more turns, the riskiest first."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import bdtrc

from annotation.core.arrays import Floats
from annotation.project.plan.assumptions import WITH_AUDIT, Assumptions
from annotation.project.state.records import ThirdVote

_NEGLIGIBLE = 0.00005  # of accuracy. Where people are about as good as the rules, many hours buy less than this


@dataclass(frozen=True)
class Curve:
    """`hours[n]` and `errors[n]` hold once the first n turns are reviewed. `left` is each turn's risk after review."""

    hours: Floats
    errors: Floats
    left: Floats

    @property
    def accuracy(self) -> Floats:
        return 1 - self.errors / len(self.left)

    def best_within(self, hours: float) -> int:
        """The number of turns that leaves fewest errors. More hours can leave more, where people do worse."""
        enough = int(np.argmax(self.accuracy >= self.accuracy.max() - _NEGLIGIBLE))
        return int(self.errors[: min(enough + 1, np.searchsorted(self.hours, hours, side="right").item())].argmin())

    def hours_for(self, accuracy: float) -> float | None:
        reaching = np.flatnonzero(self.accuracy >= accuracy)
        return float(self.hours[reaching[0]]) if reaching.size else None


def curve_of(turns: pd.DataFrame, assumed: Assumptions, votes: int, third_vote: ThirdVote) -> Curve:
    """`turns` has `passage`, `keep` and `risk`, in the order of review."""
    risks, is_kept = turns["risk"].to_numpy(float), turns["keep"].to_numpy(bool)
    has_span = np.where(is_kept, 1, risks)  # a deletion that is wrong leads to span work too
    tiebreaks = 2 * assumed.vote_error * (1 - assumed.vote_error) if third_vote == "if-needed" else 0
    voters = votes - (third_vote == "if-needed")
    opens = ~turns["passage"].duplicated().to_numpy()
    opens_for_spans = is_kept & ~turns.duplicated(["passage", "keep"]).to_numpy()
    vote, span = assumed.vote_pace, assumed.span_pace
    seconds = (
        voters * (vote.task + opens * vote.reading)
        + tiebreaks * (vote.task + vote.reading)
        + has_span * span.task
        + opens_for_spans * span.reading
    )
    left = risk_after_review(has_span, assumed, votes)
    hours = np.append(0, np.cumsum(seconds)) * WITH_AUDIT / 3600
    return Curve(hours, np.maximum(risks.sum() + np.append(0, np.cumsum(left - risks)), 0), left)


def risk_after_review(has_span: Floats, assumed: Assumptions, votes: int) -> Floats:
    """A turn ends wrong if most of its votes are, or else if its span work is. Errors are taken to be independent.

    A third vote that is asked for only when needed gives the same majority as one that always is.
    """
    outvoted = float(bdtrc(votes // 2, votes, assumed.vote_error))
    return outvoted + (1 - outvoted) * has_span * assumed.span_error

"""How fast a project's work comes in, and when it will be finished at that pace."""

import math
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from zoneinfo import ZoneInfo

from annotation.project.state.aggregation import UNDECIDED
from annotation.project.state.records import Stage
from annotation.project.state.snapshot import State
from sqg_data.records import is_automatic
from sqg_data.terminal import counted

_DAYS_MEASURED = 14  # whole weeks, so that days off count as they will again
_VOTES_PER_SPAN = 3  # in time, as a plan assumes
_LONGEST_FORECAST = 36_500  # days


@dataclass(frozen=True)
class Forecast:
    """The team's pace over its last `days` calendar days, the work left, and when it ends, in ISO 8601."""

    days: int
    votes_a_day: float
    spans_a_day: float
    votes_left: int
    spans_left: int
    finish_date: str

    def summary(self) -> str:
        pace = f"{self.votes_a_day:,.0f} votes and {self.spans_a_day:,.0f} spans a day"
        return f"Pace: {pace}, over {counted(self.days, 'day')}. At that pace, the work ends on {self.finish_date}."


def forecast_of(state: State) -> Forecast | None:
    """None if no work has come in, or none is left. Rejected work is no progress, and a model's sets no pace."""
    votes_left = int(state.open_votes.sum())
    spans_left = int((state.lacks_span | ((state.outcomes == UNDECIDED) & state.rules_keep)).sum())
    days = {batch.id: date.fromisoformat(batch.day) for batch in state.batches if not is_automatic(batch.annotator)}
    if not days or not votes_left + spans_left:
        return None
    last = max(days.values())
    length = min((last - min(days.values())).days + 1, _DAYS_MEASURED)
    recent = [batch for batch, day in days.items() if (last - day).days < length]
    stages = state.standing_work["stage"][state.standing_work["batch"].isin(recent)]
    votes, spans = (int((stages == stage).sum()) for stage in (Stage.VOTE, Stage.SPAN))
    if not votes + spans:
        return None
    needed = length * (votes_left + _VOTES_PER_SPAN * spans_left) / (votes + _VOTES_PER_SPAN * spans)
    today = datetime.now(ZoneInfo(state.settings.timezone)).date()
    finish = today + timedelta(min(math.ceil(needed), _LONGEST_FORECAST))
    return Forecast(length, votes / length, spans / length, votes_left, spans_left, finish.isoformat())

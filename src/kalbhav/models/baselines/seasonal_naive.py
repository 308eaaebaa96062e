from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kalbhav.history import History, last_quotes
from kalbhav.history.gaps import carried_forward
from kalbhav.models.baselines.spreads import laplace_quantiles, log_context, recent_mean
from kalbhav.models.baselines.tunable import Tunable
from kalbhav.runtime.horizon import HORIZON

_WEEK = 7


@dataclass(eq=False)
class SeasonalNaive(Tunable):
    """The price on the same weekday of last week, or the last price if it had none; spread from past 7-day changes."""

    width: float = 0.9
    growth: float = 0.42  # the spread grows as this power of the weeks ahead
    half_life: float = 90  # days, of the weight of past changes

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        context = log_context(history, series)
        last, age = last_quotes(context)
        day = np.arange(HORIZON)
        same_weekday = context[:, day % _WEEK - _WEEK]  # (series, 30)
        untraded = np.isnan(same_weekday)
        median = np.where(untraded, last[:, None], same_weekday)
        weeks_ahead = np.where(untraded, (age[:, None] + day) / _WEEK, day // _WEEK + 1)

        change = context[:, _WEEK:] - carried_forward(context)[:, :-_WEEK]
        weekly = recent_mean(np.abs(change), [self.half_life])
        return laplace_quantiles(median, self.width * weekly * weeks_ahead**self.growth)

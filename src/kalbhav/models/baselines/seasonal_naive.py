from collections.abc import Sequence

import numpy as np

from kalbhav.history import History, last_quotes
from kalbhav.horizon import HORIZON
from kalbhav.models.base import Model
from kalbhav.models.baselines.spreads import carried_forward, laplace_quantiles, log_context, recent_mean

_WEEK = 7


class SeasonalNaive(Model):
    """The price on the same weekday of last week, or the last price if it had none; spread from past 7-day changes."""

    def __init__(self, width: float = 0.9, growth: float = 0.42, half_life: float = 90) -> None:
        self.width, self.growth, self.half_life = width, growth, half_life

    def settings(self) -> dict[str, float]:
        return {"width": self.width, "growth": self.growth, "half_life": self.half_life}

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

"""Damped additive-trend exponential smoothing of each series' log price."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
from numba import njit

from kalbhav.history import History, last_quotes
from kalbhav.models.baselines.spreads import laplace_quantiles, log_context
from kalbhav.models.baselines.tunable import Tunable
from kalbhav.runtime.horizon import HORIZON

# How fast the level follows a quote, and the trend's speed as a share of that.
_CANDIDATES = np.array(list(product((1.0, 0.8, 0.6, 0.45, 0.3, 0.2, 0.1), (0.0, 0.03, 0.1))))


@dataclass(eq=False)
class EtsLite(Tunable):
    """Each series takes the smoothing with its least one-step error, and that error sets its spread."""

    damping: float = 0.7
    width: float = 1.0
    drift: float = 0.1  # variance a quote for wandering that the residuals do not show, as a share of theirs
    half_life: float = 40  # days, of the weight of past residuals

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        context = log_context(history, series)
        fitted = _fit_each(context, _CANDIDATES, float(self.damping), 0.5 ** (1 / self.half_life))
        level, trend, speed, residual, quotes_a_day = fitted.T[:, :, None]  # each (series, 1)
        trend_days = np.cumsum(self.damping ** np.arange(1, HORIZON + 1))
        days_ahead = last_quotes(context)[1][:, None] + np.arange(HORIZON)
        # A residual spans the gap between two quotes, so the variance grows by quotes ahead and not by days.
        further_quotes = np.maximum(days_ahead * quotes_a_day - 1, 0)
        spread = self.width * residual * np.sqrt(1 + further_quotes * (speed**2 + self.drift))
        return laplace_quantiles(level + trend * trend_days, spread)


@njit(cache=True, nogil=True)
def _fit_each(context: np.ndarray, candidates: np.ndarray, damping: float, decay: float) -> np.ndarray:
    """For each series: level, trend, the level's speed, the recent size of a residual, and quotes a day."""
    fitted = np.full((len(context), 5), np.nan)
    for row, prices in enumerate(context):
        traded = np.flatnonzero(~np.isnan(prices))
        if len(traded) < 2:
            continue
        level, trend = np.full(len(candidates), prices[traded[0]], np.float64), np.zeros(len(candidates))
        errors, recent_errors = np.zeros(len(candidates)), np.zeros(len(candidates))
        recent_quotes = recent_days = 0.0
        for day in range(traded[0] + 1, len(prices)):
            seen = not np.isnan(prices[day])
            recent_quotes, recent_days = recent_quotes * decay + seen, recent_days * decay + 1
            for index in range(len(candidates)):
                damped = damping * trend[index]
                error = prices[day] - level[index] - damped if seen else 0.0
                level[index] += damped + candidates[index, 0] * error
                trend[index] = damped + candidates[index, 0] * candidates[index, 1] * error
                errors[index] += error**2
                recent_errors[index] = recent_errors[index] * decay + abs(error)
        best = np.argmin(errors)
        residual = recent_errors[best] / recent_quotes
        fitted[row] = level[best], trend[best], candidates[best, 0], residual, recent_quotes / recent_days
    return fitted

"""The (series, day) pairs of one commodity that features are wanted for, with the lookups that features share."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kalbhav.history import Panel
from kalbhav.models.analog.kernels import MEMORY_DAYS, carried, decayed_means, recent_days

RECENT_QUOTES = 15

# Feature name -> (moments,). A name that starts with MOVE is a difference of log prices.
Features = dict[str, np.ndarray]
MOVE = "move:"


@dataclass(frozen=True, eq=False)
class Moments:
    """Sorted by row, then day. Each has a quote in the 30 days before it, and sees nothing from its day on."""

    panel: Panel
    rows: np.ndarray
    panel_days: np.ndarray

    @cached_property
    def skipped(self) -> int:
        """How many of the panel's first days are too old for all but seasonal features. `days` counts from there."""
        return max(int(self.panel_days.min()) - MEMORY_DAYS, 0)

    @cached_property
    def days(self) -> np.ndarray:
        return self.panel_days - self.skipped

    @cached_property
    def dates(self) -> np.ndarray:
        return np.datetime64(self.panel.first_day, "D") + self.panel_days

    @cached_property
    def whole_log_prices(self) -> np.ndarray:
        return np.log(self.panel.price)

    @cached_property
    def log_prices(self) -> np.ndarray:
        return self.trimmed(self.whole_log_prices)

    @cached_property
    def carried_prices(self) -> np.ndarray:
        return carried(self.log_prices, 45)

    @cached_property
    def steps(self) -> np.ndarray:
        """(series, days): each quote's change from the one before it."""
        steps = np.full_like(self.log_prices, np.nan)
        steps[:, 1:] = self.log_prices[:, 1:] - self.carried_prices[:, :-1]
        return steps

    @cached_property
    def quote_days(self) -> np.ndarray:
        """(moments, RECENT_QUOTES), newest first."""
        return recent_days(self.log_prices, self.rows, self.days, RECENT_QUOTES)

    @cached_property
    def last(self) -> np.ndarray:
        return self.at_last_quote(self.log_prices)

    @cached_property
    def last_price(self) -> np.ndarray:
        return self.panel.price[self.rows, self.quote_days[:, 0] + self.skipped]

    def trimmed(self, values: np.ndarray) -> np.ndarray:
        return np.ascontiguousarray(values[:, self.skipped :])

    def at_last_quote(self, values: np.ndarray) -> np.ndarray:
        return values[self.rows, self.quote_days[:, 0]]

    def ago(self, values: np.ndarray, days: int) -> np.ndarray:
        """The values `days` before each moment, so 1 for the newest that it may see."""
        return lookup(values, self.rows, self.days - days)

    def means(self, values: np.ndarray, half_lives: Sequence[float]) -> dict[float, np.ndarray]:
        means = decayed_means(values, self.rows, self.days, np.array(half_lives, dtype=np.float64))
        return dict(zip(half_lives, means.T, strict=True))


def lookup(values: np.ndarray, rows: np.ndarray, days: np.ndarray) -> np.ndarray:
    """`values[rows, days]`, and NaN before the first day."""
    return np.where(days >= 0, values[rows, np.maximum(days, 0)], np.float32(np.nan))


def mean_of_known(values: np.ndarray, axis: int = 0) -> np.ndarray:
    known = (~np.isnan(values)).sum(axis=axis)
    return (np.nansum(values, axis=axis) / np.where(known, known, np.nan)).astype(np.float32)

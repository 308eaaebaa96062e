"""The (series, day) pairs of one commodity that features are wanted for, with the lookups that features share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kalbhav.evidence import LEAD_UP_DAYS
from kalbhav.history import History, Panel
from kalbhav.models.analog.kernels import MEMORY_DAYS, carried, decayed_means, recent_days
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON

RECENT_QUOTES = 15
CARRY_DAYS = 45


@dataclass(frozen=True, eq=False)
class Moments:
    """Sorted by row, then day. Each has a quote in the 30 days before it, and sees nothing from its day on."""

    history: History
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
        return carried(self.log_prices, CARRY_DAYS)

    @cached_property
    def steps(self) -> np.ndarray:
        """(series, days): each quote's change from the one before it."""
        return self.log_prices - delayed(self.carried_prices, 1)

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

    @cached_property
    def lead_up(self) -> np.ndarray:
        """The days before each moment as a case table holds them."""
        return np.minimum(self.ratios(-LEAD_UP_DAYS, 0), np.finfo(np.float16).max).astype(np.float16)

    def ratios(self, first: int, end: int) -> np.ndarray:
        """(moments, end - first): prices from `first` days after each moment, over its last price. Not for features."""
        days = self.panel_days[:, None] + np.arange(first, end)
        return lookup(self.panel.price, self.rows[:, None], days) / self.last_price[:, None]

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


def quoted_around(prices: np.ndarray) -> np.ndarray:
    """(series, days): whether a day has a quote in the 30 days before it and one in the 30 days from it."""
    days = prices.shape[1]
    counts = np.cumsum(np.pad(~np.isnan(prices), ((0, 0), (ACTIVE_DAYS + 1, HORIZON))), axis=1, dtype=np.int16)
    now = counts[:, ACTIVE_DAYS : ACTIVE_DAYS + days]
    return (now > counts[:, :days]) & (counts[:, ACTIVE_DAYS + HORIZON :][:, :days] > now)


def lookup(values: np.ndarray, rows: np.ndarray, days: np.ndarray) -> np.ndarray:
    """`values[rows, days]`, and NaN for a day outside the array."""
    inside = np.minimum(np.maximum(days, 0), values.shape[1] - 1)
    return np.where(days == inside, values[rows, inside], np.float32(np.nan))


def delayed(values: np.ndarray, days: int) -> np.ndarray:
    """(series, days): what each day's value was that many days earlier."""
    earlier = np.empty_like(values)
    earlier[:, :days], earlier[:, days:] = np.nan, values[:, :-days]
    return earlier


def years_back(years: Iterable[int]) -> np.ndarray:
    """(years, 1) in days."""
    return np.array([[round(365.25 * year)] for year in years])


def shrunk_mean(values: np.ndarray, axis: int = 0, zeros: float = 0) -> np.ndarray:
    """The mean of the known values and so many zeros; NaN where there is neither."""
    unknown = np.isnan(values)
    count = values.shape[axis] - unknown.sum(axis=axis) + zeros
    return (np.where(unknown, 0, values).sum(axis=axis) / np.where(count, count, np.nan)).astype(np.float32)

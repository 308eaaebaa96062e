"""A crop's prices by the week, split into what its markets share and each market's own gap to that."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.history import Panel
from kalbhav.history.gaps import log_of, median_of

# How many of a market's weeks each running mean remembers.
_USUAL, _RECENT, _NOISE, _STRAYING = 40, 4, 26, 52
# A new market starts with this much noise and straying, as if it had shown them for three weeks.
_FIRST_SPREAD, _FIRST_WEEKS = 0.05, 3
_ROWS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Weekly:
    series: pl.DataFrame
    first_day: date
    log_prices: np.ndarray  # (series, weeks) of each week's median. NaN is "no trade"

    @classmethod
    def of(cls, panel: Panel) -> "Weekly":
        """From a panel of whole weeks."""
        days = panel.price.reshape(len(panel.series), panel.days // 7, 7)
        blocks = np.array_split(days, len(days) // _ROWS_AT_ONCE + 1)
        return cls(panel.series, panel.first_day, log_of(np.concatenate([median_of(block) for block in blocks])))

    @property
    def weeks(self) -> int:
        return self.log_prices.shape[1]

    def origin_after(self, week: int) -> date:
        return self.first_day + timedelta(weeks=week + 1)


class Markets(NamedTuple):
    """What was known of each series by some week. A gap is its log price less the crop's level."""

    gap: np.ndarray  # in its last traded week
    usual: np.ndarray
    recent: np.ndarray
    noise: np.ndarray  # the mean step of the gap from one traded week to the next
    straying: np.ndarray  # the mean distance of the gap from its usual size


@dataclass(frozen=True, eq=False)
class Tracked:
    """Each week's figures use that week and earlier ones only, so one pass serves every origin."""

    level: np.ndarray  # (weeks,) the crop's log price. NaN is "no trade"
    trading: np.ndarray  # (weeks,) how many series it rests on
    departures: np.ndarray  # (series, weeks) the gap less its usual size. NaN is "no trade"
    markets: dict[int, Markets]  # at the end of each week that was asked for


def track(log_prices: np.ndarray, at: Collection[int]) -> Tracked:
    """The level is read off each market's price less its usual gap, so it does not jump when markets come and go."""
    count, weeks = log_prices.shape
    state = Markets(*np.zeros((3, count)), *np.full((2, count), _FIRST_SPREAD))
    seen, levels, level = np.zeros(count), np.full(weeks, np.nan), None
    departures, markets = np.full((count, weeks), np.nan, np.float32), {}
    for week, column in enumerate(np.ascontiguousarray(log_prices.T)):
        rows = np.flatnonzero(~np.isnan(column))
        if len(rows):
            prices, known = column[rows].astype(float), seen[rows] > 0
            if known.any():
                trust = np.minimum(seen[rows], 8) / np.hypot(0.03, state.noise[rows])
                level = _trimmed_mean((prices - state.usual[rows])[known], trust[known])
            levels[week] = level = float(median_of(prices)) if level is None else level
            seen[rows] += 1
            _update(state, rows, prices - level, seen[rows])
            departures[rows, week] = state.gap[rows] - state.usual[rows]
        if week in at:
            markets[week] = Markets(*(values.copy() for values in state))
    return Tracked(levels, np.count_nonzero(~np.isnan(log_prices), axis=0), departures, markets)


def _update(state: Markets, rows: np.ndarray, gap: np.ndarray, seen: np.ndarray) -> None:
    for spread, before, memory in ((state.noise, state.gap, _NOISE), (state.straying, state.usual, _STRAYING)):
        step = np.abs(gap - before[rows]) - spread[rows]
        spread[rows] += (seen > 1) * step / np.minimum(seen - 1 + _FIRST_WEEKS, memory)
    for mean, memory in ((state.usual, _USUAL), (state.recent, _RECENT)):
        mean[rows] += (gap - mean[rows]) / np.minimum(seen, memory)
    state.gap[rows] = gap


def _trimmed_mean(values: np.ndarray, weights: np.ndarray) -> float:
    middle = np.median(values)
    reach = max(2 * np.median(np.abs(values - middle)), 0.02)
    return float(np.clip(values, middle - reach, middle + reach) @ weights / weights.sum())


def centred_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """Along the last axis, of the values that there are within `reach` of each place."""
    padding = [(0, 0)] * (values.ndim - 1) + [(reach + 1, reach)]
    known = ~np.isnan(values)
    sums, counts = (np.cumsum(np.pad(part, padding), axis=-1) for part in (np.where(known, values, 0), known))
    sums, counts = (part[..., 2 * reach + 1 :] - part[..., : -2 * reach - 1] for part in (sums, counts))
    return np.where(counts > 0, sums / np.maximum(counts, 1), np.nan)

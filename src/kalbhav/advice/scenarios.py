"""A forecast as equally likely futures: the price that a sale planned for each day would get, and its delay."""

import zlib
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from kalbhav.evidence import Evidence
from kalbhav.horizon import HORIZON, NORMAL_QUANTILES, QUANTILES
from kalbhav.outlook import Outlook

SCENARIOS = 250
# A day counts as a trading day if the market is at least this likely to be open.
TRADING_DAY_CHANCE = 0.5

# A market that is shut on the forecast's last days sells after them, at the last day's price.
_CALENDAR_DAYS = HORIZON + 7
_HALF_LIFE_WEEKS = 2.5
_PRIOR_WEEKS = 0.5  # of the market's overall rate, added to each weekday's own
_RANKS = (np.arange(SCENARIOS) + 0.5) / SCENARIOS
# Fixed draws, so that the same question always gets the same answer. Each day has every rank once.
_OPENING_DRAWS = np.random.default_rng(0).permuted(np.tile(_RANKS, (_CALENDAR_DAYS, 1)), axis=1)
_NORMAL_RANKS = np.array(list(map(NormalDist().inv_cdf, _RANKS)))


class Sales(NamedTuple):
    """(days, futures) each, for a sale planned on that day."""

    price: np.ndarray  # Rs a quintal on the first day from then on which the market trades
    delay: np.ndarray  # days until then

    def first(self, days: int) -> "Sales":
        return Sales(self.price[:days], self.delay[:days])


@dataclass(frozen=True, eq=False)
class Scenarios:
    sales: Sales
    chance_open: np.ndarray  # (days,)
    from_cases: bool


class Futures:
    """An outlook's series from today on. It remembers each series' scenarios, so share it among lots.

    Series with the same label in the column `together_by` rise and fall together. Others are independent.
    """

    def __init__(self, outlook: Outlook, today: date | None = None, together_by: str = "series_id") -> None:
        self.outlook = outlook
        self._labels = outlook.series[together_by]
        late = (today - outlook.origin).days if today else 0
        self.is_old = late > 0
        # A forecast that has run out still answers, as of its own first day.
        self._first = late if 0 < late < HORIZON else 0
        self.today = self.day(0)
        self.days = HORIZON - self._first
        self._scenarios: dict[int, Scenarios] = {}

    def day(self, index: int) -> date:
        return self.outlook.origin + timedelta(days=self._first + int(index))

    def middle_prices(self, rows: np.ndarray) -> np.ndarray:
        """(rows, days)"""
        return self.outlook.quantiles[rows, self._first :, QUANTILES.index(0.5)]

    def chance_open(self, rows: np.ndarray) -> np.ndarray:
        """(rows, days)"""
        return opening_chances(self.outlook.recent_prices[rows])[:, self._first : HORIZON]

    def scenarios(self, row: int) -> Scenarios:
        if row not in self._scenarios:
            evidence = self.outlook.evidence(row)
            paths = _case_paths(evidence) if evidence else _quantile_paths(self.outlook.quantiles[row])
            paths = paths[:, np.random.default_rng(zlib.crc32(self._labels[row].encode())).permutation(SCENARIOS)]
            chances = opening_chances(self.outlook.recent_prices[[row]])[0]
            sale_day = next_open_day(chances[:, None] > _OPENING_DRAWS)[self._first : HORIZON]
            price = np.take_along_axis(paths, np.minimum(sale_day, HORIZON - 1), axis=0)
            sales = Sales(price, sale_day - np.arange(self._first, HORIZON)[:, None])
            self._scenarios[row] = Scenarios(sales, chances[self._first : HORIZON], evidence is not None)
        return self._scenarios[row]

    @cached_property
    def quote_ages(self) -> np.ndarray:
        """Days from each series' last quote to today."""
        return (np.datetime64(self.today) - self.outlook.series["last_day"].to_numpy()).astype(np.int64)


def opening_chances(recent_prices: np.ndarray) -> np.ndarray:
    """(series, days from the origin): how often each market traded on that weekday, the latest weeks counting most."""
    weeks = recent_prices.shape[1] // 7
    traded = ~np.isnan(recent_prices[:, -weeks * 7 :])
    # The days before its first quote say nothing about a market that is new to the archive.
    seen = np.logical_or.accumulate(traded, axis=1)
    recency = 0.5 ** (np.arange(weeks)[::-1] / _HALF_LIFE_WEEKS)
    opened, watched = (recency @ days.reshape(-1, weeks, 7) for days in (traded, seen))
    overall = opened.sum(axis=1, keepdims=True) / np.maximum(watched.sum(axis=1, keepdims=True), 1e-9)
    return ((opened + _PRIOR_WEEKS * overall) / (watched + _PRIOR_WEEKS))[:, np.arange(_CALENDAR_DAYS) % 7]


def next_open_day(is_open: np.ndarray) -> np.ndarray:
    """(days, n): the first open day from each day on, or the number of days where there is none."""
    days = np.where(is_open, np.arange(len(is_open))[:, None], len(is_open))
    return np.minimum.accumulate(days[::-1], axis=0)[::-1]


def _case_paths(evidence: Evidence) -> np.ndarray:
    """(30, futures): cases drawn by weight, from the lowest path to the highest.

    Each day's prices are then spread over the drawn cases in the order of their ranks. So every day has the forecast's
    own distribution, whichever cases traded on it, and the draw adds no noise to a plan's expected price.
    """
    paths = evidence.paths().T[evidence.source_days]
    traded = ~np.isnan(paths)
    order = np.argsort(np.where(traded, paths, np.inf), axis=1)  # NaN would take a far slower sort
    weights = np.take_along_axis(traded * evidence.weights, order, axis=1)
    weights /= weights.sum(axis=1, keepdims=True)
    cumulative = weights.cumsum(axis=1)
    ladder = np.stack([paths[day, order[day, cumulative[day].searchsorted(_RANKS)]] for day in range(HORIZON)])

    ranks = np.empty_like(paths)
    np.put_along_axis(ranks, order, cumulative - weights / 2, axis=1)
    by_height = np.argsort((ranks * traded).sum(axis=0) / np.maximum(traded.sum(axis=0), 1), kind="stable")
    reached = (evidence.weights * traded.any(axis=0))[by_height].cumsum()
    drawn = by_height[reached.searchsorted(_RANKS * reached[-1])]

    # The futures' own order breaks the ties among copies of one case.
    drawn_ranks = _fill_gaps(ranks[:, drawn], traded[:, drawn]) + 1e-9 * _RANKS
    futures = np.empty_like(ladder)
    np.put_along_axis(futures, np.argsort(drawn_ranks, axis=1), ladder, axis=1)
    return futures


def _fill_gaps(ranks: np.ndarray, traded: np.ndarray) -> np.ndarray:
    """A case's idle days say nothing of this market's, so each takes the case's nearest rank, the earlier of two."""
    day = np.arange(HORIZON)[:, None]
    before = np.maximum.accumulate(np.where(traded, day, -2 * HORIZON), axis=0)
    after = next_open_day(traded)
    nearest = np.where((day - before <= after - day) | (after == HORIZON), before, after)
    return np.take_along_axis(ranks, nearest, axis=0)


def _quantile_paths(quantiles: np.ndarray) -> np.ndarray:
    """(30, futures) for a series without cases: each future keeps one rank. Tails are held at the outer quantiles."""
    return np.stack([np.interp(_NORMAL_RANKS, NORMAL_QUANTILES, day) for day in quantiles])

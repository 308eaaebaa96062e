"""A forecast as equally likely futures: the price that a sale planned for each day would get, and its delay."""

import zlib
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from kalbhav.evidence import Evidence
from kalbhav.history.gaps import last_traded_day
from kalbhav.history.trading_days import opening_chances
from kalbhav.outlook import Outlook
from kalbhav.runtime.horizon import HORIZON, NORMAL_QUANTILES, QUANTILES

SCENARIOS = 250
ADVICE_DAYS = HORIZON  # a sale is planned day by day for as long as the forecast runs

# A market that is shut on the forecast's last days sells after them, at the last day's price.
_CALENDAR_DAYS = ADVICE_DAYS + 7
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
        self._first = late if 0 < late < ADVICE_DAYS else 0
        self.today = self.day(0)
        self.days = ADVICE_DAYS - self._first
        self._scenarios: dict[int, Scenarios] = {}

    def day(self, index: int) -> date:
        return self.outlook.origin + timedelta(days=self._first + int(index))

    def middle_prices(self, rows: np.ndarray) -> np.ndarray:
        """(rows, days)"""
        return self.outlook.quantiles[rows, self._first :, QUANTILES.index(0.5)]

    def chance_open(self, rows: np.ndarray) -> np.ndarray:
        """(rows, days)"""
        return opening_chances(self.outlook.recent_prices[rows], ADVICE_DAYS)[:, self._first :]

    def scenarios(self, row: int) -> Scenarios:
        if row not in self._scenarios:
            evidence = self.outlook.evidence(row)
            paths = _case_paths(evidence) if evidence else _quantile_paths(self.outlook.quantiles[row])
            paths = paths[:, np.random.default_rng(zlib.crc32(self._labels[row].encode())).permutation(SCENARIOS)]
            chances = opening_chances(self.outlook.recent_prices[[row]], _CALENDAR_DAYS)[0]
            sale_day = next_open_day(chances[:, None] > _OPENING_DRAWS)[self._first : ADVICE_DAYS]
            price = np.take_along_axis(paths, np.minimum(sale_day, ADVICE_DAYS - 1), axis=0)
            sales = Sales(price, sale_day - np.arange(self._first, ADVICE_DAYS)[:, None])
            self._scenarios[row] = Scenarios(sales, chances[self._first : ADVICE_DAYS], evidence is not None)
        return self._scenarios[row]

    @cached_property
    def quote_ages(self) -> np.ndarray:
        """Days from each series' last quote to today."""
        return (np.datetime64(self.today) - self.outlook.series["last_day"].to_numpy()).astype(np.int64)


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
    ladder = np.stack([paths[day, order[day, cumulative[day].searchsorted(_RANKS)]] for day in range(ADVICE_DAYS)])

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
    day = np.arange(ADVICE_DAYS)[:, None]
    before = last_traded_day(traded.T, never=-2 * ADVICE_DAYS).T
    after = next_open_day(traded)
    nearest = np.where((day - before <= after - day) | (after == ADVICE_DAYS), before, after)
    return np.take_along_axis(ranks, nearest, axis=0)


def _quantile_paths(quantiles: np.ndarray) -> np.ndarray:
    """(30, futures) for a series without cases: each future keeps one rank. Tails are held at the outer quantiles."""
    return np.stack([np.interp(_NORMAL_RANKS, NORMAL_QUANTILES, day) for day in quantiles])

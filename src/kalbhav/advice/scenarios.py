"""A forecast as equally likely futures: the price that a sale planned for each day would get, and its delay."""

import zlib
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property, lru_cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from kalbhav.evidence import Evidence
from kalbhav.history.trading_days import TRADING_DAY_CHANCE, opening_chances
from kalbhav.outlook import Outlook
from kalbhav.runtime.horizon import HORIZON, MEDIAN, NORMAL_QUANTILES

SCENARIOS = 250
ADVICE_DAYS = HORIZON  # a sale is planned day by day for as long as the forecast runs

# The correlation between the futures of two markets for one crop, tuned by the backtest.
TOGETHER = 0.6

# A market that has missed this many of its usual trading days in a row cannot be counted on to open.
_SILENT_AFTER = 3
# A market that is shut on the forecast's last days sells after them, at the last day's price.
_CALENDAR_DAYS = ADVICE_DAYS + 7
_RANKS = (np.arange(SCENARIOS) + 0.5) / SCENARIOS
# Fixed draws, so that the same question always gets the same answer. Each day has every rank once.
_OPENING_DRAWS = np.random.default_rng(0).permuted(np.tile(_RANKS, (_CALENDAR_DAYS, 1)), axis=1)
_NORMAL_RANKS = np.array(list(map(NormalDist().inv_cdf, _RANKS)))
# Where each rank lies among the published quantiles, and for the lowest ones how far beyond the first.
_POSITION = np.interp(_NORMAL_RANKS, NORMAL_QUANTILES, np.arange(len(NORMAL_QUANTILES)))
_BELOW = np.minimum(_POSITION.astype(np.int64), len(NORMAL_QUANTILES) - 2)
_BEYOND = _NORMAL_RANKS[_POSITION == 0] / NORMAL_QUANTILES[0] - 1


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

    Series with the same label in the column `together_by` rise and fall as one, and others of the same crop mostly so.
    Crops are independent.
    """

    def __init__(self, outlook: Outlook, today: date | None = None, together_by: str = "series_id") -> None:
        self.outlook = outlook
        self._crops, self._labels = outlook.series["commodity_key"], outlook.series[together_by]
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
        return self.outlook.quantiles[rows, self._first :, MEDIAN]

    def spreads(self, row: int) -> np.ndarray:
        """(days,): a standard deviation from the second and eighth quantiles, which a wild case does not reach."""
        quantiles = self.outlook.quantiles[row, self._first :].astype(np.float64)
        return (quantiles[:, -2] - quantiles[:, 1]) / (2 * NORMAL_QUANTILES[-2])

    def chance_open(self, rows: np.ndarray) -> np.ndarray:
        """(rows, days)"""
        return opening_chances(self.outlook.recent_prices[rows], ADVICE_DAYS)[:, self._first :]

    def scenarios(self, row: int) -> Scenarios:
        if row not in self._scenarios:
            evidence = self.outlook.evidence(row)
            heights = _heights(self._crops[row], self._labels[row])
            chances = opening_chances(self.outlook.recent_prices[[row]], _CALENDAR_DAYS)[0]
            sale_day = next_open_day(chances[:, None] > _OPENING_DRAWS)[self._first : ADVICE_DAYS]
            first_rung = SCENARIOS * np.minimum(sale_day, ADVICE_DAYS - 1)
            ranks = _case_ranks(evidence).take(first_rung + heights) if evidence else heights
            price = _ladder(self.outlook.quantiles[row]).take(first_rung + ranks)
            sales = Sales(price, (sale_day - np.arange(self._first, ADVICE_DAYS)[:, None]).astype(np.int16))
            self._scenarios[row] = Scenarios(sales, chances[self._first : ADVICE_DAYS], evidence is not None)
        return self._scenarios[row]

    def is_silent(self, rows: np.ndarray) -> np.ndarray:
        """(rows,): whether the market had stopped trading by the origin, for a holiday, a strike or the season."""
        prices = self.outlook.recent_prices[rows]
        since = np.logical_and.accumulate(np.isnan(prices[:, ::-1]), axis=1)
        usual = opening_chances(prices, 7)[:, -np.arange(1, prices.shape[1] + 1) % 7] >= TRADING_DAY_CHANCE
        return (since & usual).sum(axis=1) >= _SILENT_AFTER

    @cached_property
    def quote_ages(self) -> np.ndarray:
        """Days from each series' last quote to today."""
        return (np.datetime64(self.today) - self.outlook.series["last_day"].to_numpy()).astype(np.int64)


def next_open_day(is_open: np.ndarray) -> np.ndarray:
    """(days, n): the first open day from each day on, or the number of days where there is none."""
    days = len(is_open) - is_open * np.arange(len(is_open), 0, -1, dtype=np.int16)[:, None]
    return np.minimum.accumulate(days[::-1], axis=0)[::-1].astype(np.int64)


@lru_cache(maxsize=256)
def _heights(crop: str, label: str) -> np.ndarray:
    """(futures,): which of a series' paths, counted from the lowest, each future gets."""
    return (TOGETHER**0.5 * _shuffled(f"crop {crop}") + (1 - TOGETHER) ** 0.5 * _shuffled(label)).argsort().argsort()


@lru_cache(maxsize=256)
def _shuffled(name: str) -> np.ndarray:
    return np.random.default_rng(zlib.crc32(name.encode())).permutation(_NORMAL_RANKS)


def _ladder(quantiles: np.ndarray) -> np.ndarray:
    """(30, futures): each day's prices from the lowest to the highest, along the published quantiles.

    No future lies above the forecast's range, so a wild case cannot lift a plan. Below it they fall on, so that a bad
    case is not made light of.
    """
    quantiles = quantiles.astype(np.float64)
    prices = quantiles[:, _BELOW] + (_POSITION - _BELOW) * np.diff(quantiles)[:, _BELOW]
    prices[:, : len(_BEYOND)] *= (quantiles[:, :1] / quantiles[:, MEDIAN, None]) ** _BEYOND
    return prices


def _case_ranks(evidence: Evidence) -> np.ndarray:
    """(30, futures): cases drawn by weight, from the lowest path to the highest, as their ranks on each day.

    So the cases say how one day's price goes with another's, and the forecast says how high the prices are.
    """
    moves = np.log(evidence.outcomes.T[evidence.source_days])
    traded = ~np.isnan(moves)
    days_traded = traded.sum(axis=0)
    by_height = np.argsort(np.nansum(moves, axis=0) / np.maximum(days_traded, 1), kind="stable")
    reached = (evidence.weights * (days_traded > 0))[by_height].cumsum()
    drawn = by_height[reached.searchsorted(_RANKS * reached[-1])]
    # The futures' own order breaks the ties among copies of one case.
    order = np.argsort(moves.take(_nearest_traded(traded[:, drawn]) * moves.shape[1] + drawn) + 1e-9 * _RANKS, axis=1)
    ranks = np.empty_like(order)
    ranks.put(order + SCENARIOS * np.arange(ADVICE_DAYS)[:, None], np.arange(SCENARIOS))
    return ranks


def _nearest_traded(traded: np.ndarray) -> np.ndarray:
    """A case's idle days say nothing of this market's, so each takes the case's nearest day, the earlier of two."""
    day = np.arange(ADVICE_DAYS, dtype=np.int16)[:, None]
    never = np.int16(2 * ADVICE_DAYS)
    before = np.maximum.accumulate(traded * (day + never) - never, axis=0)
    after = np.minimum.accumulate((traded * (day - never) + never)[::-1], axis=0)[::-1]
    return np.where(day - before <= after - day, before, after).astype(np.int64)

"""A forecast as the weighted distribution of what followed in its cases."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from kalbhav.evidence.cases import CASE_DAYS, Case, CaseTable
from kalbhav.runtime.horizon import QUANTILES

_NOMINAL = np.array([0, *QUANTILES, 1])


@dataclass(frozen=True, eq=False)
class Evidence:
    """One series' cases. On each day the weights are renormalised over the cases that traded on it.

    A day on which none traded borrows the nearest day on which some did, the earlier of two.
    """

    table: CaseTable
    cases: np.ndarray  # (n,) indices into the table
    weights: np.ndarray  # (n,) summing to 1
    last_price: float
    levels: np.ndarray  # (30, 9) the calibrated levels that stand for QUANTILES

    @cached_property
    def outcomes(self) -> np.ndarray:
        """(n, 30): each case's price over its last price. NaN is "no trade"."""
        return self.table.outcome[self.cases]

    @cached_property
    def source_days(self) -> np.ndarray:
        """(30,): the day whose outcomes answer for each day, counted from 0."""
        traded = np.flatnonzero(~np.isnan(self.outcomes).all(axis=0))
        return traded[np.abs(np.arange(CASE_DAYS)[:, None] - traded).argmin(axis=1)]

    @cached_property
    def _distribution(self) -> "_Distribution":
        daily = self.outcomes.T[self.source_days]
        order = np.argsort(daily, axis=1)
        ordered = np.take_along_axis(daily, order, axis=1)
        cumulative = np.cumsum(np.where(np.isnan(ordered), 0, self.weights[order]), axis=1)
        return _Distribution(order, ordered, cumulative / cumulative[:, -1:])

    def quantiles(self) -> np.ndarray:
        """(30, 9): the last price times the weighted mid-quantiles of the outcomes.

        Each distinct outcome stands at the middle of its weight, and levels in between are read off straight lines.
        Where many cases did not move, the median so leans a little to the side on which more of the others went.
        """
        return np.stack([self._prices_at(day, self.levels[day]) for day in range(CASE_DAYS)])

    def chance_above(self, ratio: float = 1.0) -> np.ndarray:
        """(30,): the calibrated chance that the price is above `ratio` times the last price."""
        return 1 - self._chance_of(self._distribution.ordered <= np.float32(ratio))

    def chance_below(self, ratio: float = 1.0) -> np.ndarray:
        return self._chance_of(self._distribution.ordered < np.float32(ratio))

    def paths(self) -> np.ndarray:
        """(n, 30): each case's prices at today's level, NaN where it did not trade.

        A case keeps its rank on each day and takes the calibrated price of that rank, so under `weights` the paths
        have the forecast's own quantiles.
        """
        order, ordered, cumulative = self._distribution
        ranks = cumulative - np.diff(cumulative, prepend=0) / 2
        paths = np.empty(ordered.shape)
        for day in range(CASE_DAYS):
            paths[day, order[day]] = self._prices_at(day, np.interp(ranks[day], _NOMINAL, [0, *self.levels[day], 1]))
        return np.where(np.isnan(self.outcomes), np.nan, paths.T)

    def heaviest(self, count: int) -> list[tuple[Case, float]]:
        order = np.argsort(-self.weights, kind="stable")[:count]
        return [(self.table[self.cases[position]], float(self.weights[position])) for position in order]

    def _prices_at(self, day: int, levels: np.ndarray) -> np.ndarray:
        _, ordered, cumulative = (rows[day] for rows in self._distribution)
        last_of_kind = ~np.isnan(ordered) & (ordered != np.append(ordered[1:], np.nan))
        upto = cumulative[last_of_kind]
        middles = (upto + np.append(0, upto[:-1])) / 2
        return self.last_price * np.interp(levels, middles, ordered[last_of_kind])

    def _chance_of(self, lowest: np.ndarray) -> np.ndarray:
        """The calibrated weight of each day's lowest outcomes, marked in a (30, n) mask."""
        return nominal_levels(np.where(lowest, self._distribution.cumulative, 0).max(axis=1), self.levels)


class _Distribution(NamedTuple):
    """Each is (30, n)."""

    order: np.ndarray
    ordered: np.ndarray  # the day's outcomes in rising order, NaN last
    cumulative: np.ndarray  # the share of the weight up to each


def nominal_levels(shares: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Turn shares of weight (...) into chances, along the line through the calibrated `levels` (..., 9)."""
    ends = np.zeros((*shares.shape, 1))
    knots = np.concatenate([ends, levels, ends + 1], axis=-1)
    covered = (shares[..., None] - knots[..., :-1]) / np.maximum(np.diff(knots), 1e-12)
    return np.clip(np.clip(covered, 0, 1) @ np.diff(_NOMINAL), 0, 1)


@dataclass(frozen=True, eq=False)
class Support:
    """What the forecasts of many series rest on: enough, with the case table, to rebuild all their weights."""

    table: CaseTable
    leaves: np.ndarray  # (series, trees) int32; -1 pads a row, and fills that of a series with no cases
    levels: np.ndarray  # (series, 30, 9) float32
    last_price: np.ndarray  # (series,)

    @property
    def answered(self) -> np.ndarray:
        return np.count_nonzero(self.leaves >= 0, axis=1) > 0

    def evidence(self, row: int) -> Evidence | None:
        if not (self.leaves[row] >= 0).any():
            return None
        cases, weights = self.table.weights(self.leaves[row])
        return Evidence(self.table, cases, weights, float(self.last_price[row]), self.levels[row])

"""A forecast as the weighted distribution of what followed in its cases."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from kalbhav.evidence.cases import Case, CaseTable
from kalbhav.horizon import HORIZON, QUANTILES

# A running sum of weights this close to a level has reached it, whatever the order of adding.
LEVEL_TOLERANCE = 1e-9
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
        return traded[np.abs(np.arange(HORIZON)[:, None] - traded).argmin(axis=1)]

    @cached_property
    def _distribution(self) -> tuple[np.ndarray, np.ndarray]:
        """(30, n) each: the day's outcomes in rising order, NaN last, and the share of weight up to each."""
        daily = self.outcomes.T[self.source_days]
        order = np.argsort(daily, axis=1)
        ordered = np.take_along_axis(daily, order, axis=1)
        cumulative = np.cumsum(np.where(np.isnan(ordered), 0, self.weights[order]), axis=1)
        return ordered, cumulative / cumulative[:, -1:]

    def quantiles(self) -> np.ndarray:
        """(30, 9): the last price times the smallest outcome whose cumulative weight reaches each level."""
        return np.stack([self._prices_at(day, self.levels[day]) for day in range(HORIZON)])

    def chance_above(self, ratio: float = 1.0) -> np.ndarray:
        """(30,): the calibrated chance that the price is above `ratio` times the last price."""
        ordered, _ = self._distribution
        return 1 - self._chance_of(ordered <= np.float32(ratio))

    def chance_below(self, ratio: float = 1.0) -> np.ndarray:
        ordered, _ = self._distribution
        return self._chance_of(ordered < np.float32(ratio))

    def paths(self) -> np.ndarray:
        """(n, 30): each case's prices at today's level, NaN where it did not trade.

        A case keeps its rank on each day and takes the calibrated price of that rank, so under `weights` the paths
        have the forecast's own quantiles.
        """
        paths = np.full(self.outcomes.shape, np.nan)
        for day in range(HORIZON):
            outcomes = self.outcomes[:, day]
            traded = np.flatnonzero(~np.isnan(outcomes))
            order = traded[np.argsort(outcomes[traded], kind="stable")]
            weights = self.weights[order] / self.weights[order].sum()
            ranks = np.cumsum(weights) - weights / 2
            paths[order, day] = self._prices_at(day, np.interp(ranks, _NOMINAL, [0, *self.levels[day], 1]))
        return paths

    def heaviest(self, count: int) -> list[tuple[Case, float]]:
        order = np.argsort(-self.weights, kind="stable")[:count]
        return [(self.table[self.cases[position]], float(self.weights[position])) for position in order]

    def _prices_at(self, day: int, levels: np.ndarray) -> np.ndarray:
        ordered, cumulative = self._distribution
        reached = np.searchsorted(cumulative[day], np.asarray(levels, np.float64) - LEVEL_TOLERANCE)
        return self.last_price * ordered[day, reached].astype(np.float64)

    def _chance_of(self, lowest: np.ndarray) -> np.ndarray:
        """The calibrated weight of each day's lowest outcomes, marked in a (30, n) mask."""
        _, cumulative = self._distribution
        return nominal_levels(np.where(lowest, cumulative, 0).max(axis=1), self.levels)


def nominal_levels(shares: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Turn shares of weight (...) into chances, along the line through the calibrated `levels` (..., 9)."""
    ends = np.zeros((*shares.shape, 1))
    knots = np.concatenate([ends, levels, ends + 1], axis=-1)
    covered = (shares[..., None] - knots[..., :-1]) / np.maximum(np.diff(knots), LEVEL_TOLERANCE)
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
        return (self.leaves >= 0).any(axis=1)

    def evidence(self, row: int) -> Evidence | None:
        if not (self.leaves[row] >= 0).any():
            return None
        cases, weights = self.table.weights(self.leaves[row])
        return Evidence(self.table, cases, weights, float(self.last_price[row]), self.levels[row])

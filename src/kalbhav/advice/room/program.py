"""The room as a linear program: the highest gain within capacity, fair shares and a limit on tail loss."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import linprog

from kalbhav.advice.policy import tail_size

_TOLERANCE_RUPEES = 0.01


@dataclass(frozen=True)
class Program:
    """A variable is the quintals of one lot that are sold on one day."""

    gains: np.ndarray  # (variables, futures) Rs a quintal
    lot: np.ndarray  # (variables,)
    quintals: np.ndarray  # (lots,)
    farmer: np.ndarray  # (lots,)
    bearable_loss: np.ndarray  # (farmers,)
    capacity: float
    fair_share: float  # the part of an equal share that each farmer is sure of
    pooled: bool
    likely_gains: np.ndarray | None = None  # (variables,) to aim at, in place of the futures' mean

    @property
    def values(self) -> np.ndarray:
        return self.gains.mean(axis=1) if self.likely_gains is None else self.likely_gains


def tail_loss(gains: np.ndarray) -> float:
    """CVaR: the mean loss over the worst tenth of futures."""
    return -float(gains[_worst(gains)].mean())


def solve(program: Program) -> np.ndarray:
    """(variables,) quintals."""
    if not len(program.lot):
        return np.empty(0)
    by_lot = _membership(program.lot, len(program.quintals))
    by_farmer = _membership(program.farmer[program.lot], len(program.bearable_loss))
    everyone = sparse.csr_array(np.ones((1, len(program.lot))))

    # What each farmer would store alone in a room without walls is their claim on the space.
    unhindered = _maximise(program, by_lot, program.quintals, by_farmer, program.bearable_loss)
    sure_of = program.fair_share * equal_shares(by_farmer @ unhindered, program.capacity)

    # A scaled-down copy of that plan meets every row below, so the program always has a solution.
    limits = program.bearable_loss + _TOLERANCE_RUPEES
    rows = sparse.vstack([by_lot, everyone, -by_farmer])
    bounds = np.concatenate([program.quintals, [program.capacity], -sure_of])
    groups, limits = (everyone, limits.sum(keepdims=True)) if program.pooled else (by_farmer, limits)
    return _maximise(program, rows, bounds, groups, limits)


def equal_shares(claims: np.ndarray, capacity: float) -> np.ndarray:
    """Small claims are met in full, and the larger ones share the rest equally."""
    rising = np.sort(claims)
    # With the k smallest claims met, the others could have this much each.
    levels = (capacity - (np.cumsum(rising) - rising)) / np.arange(len(rising), 0, -1)
    return np.minimum(claims, levels.max())


def _maximise(
    program: Program, rows: sparse.csr_array, bounds: np.ndarray, groups: sparse.csr_array, limits: np.ndarray
) -> np.ndarray:
    """Keep each group's tail loss within its limit.

    Tail loss is the largest mean loss over any tenth of the futures, so the limit is one linear row for each such set.
    Adding only the rows that a solution breaks reaches the same optimum as a variable for each future, much sooner.
    """
    gains, members = program.gains, np.split(groups.indices, groups.indptr[1:-1])
    while True:
        result = linprog(-program.values, A_ub=rows, b_ub=bounds, method="highs")
        if not result.success:
            raise RuntimeError(f"The room's program was not solved: {result.message}")
        totals = (groups * result.x).tocsr() @ gains  # (groups, futures)
        broken = [group for group, total in enumerate(totals) if tail_loss(total) > limits[group] + _TOLERANCE_RUPEES]
        if not broken:
            return result.x
        losses = np.zeros(len(gains))
        for group in broken:
            losses[members[group]] = -gains[members[group]][:, _worst(totals[group])].mean(axis=1)
        rows = sparse.vstack([rows, groups[broken] * losses])
        bounds = np.concatenate([bounds, limits[broken]])


def _worst(gains: np.ndarray) -> np.ndarray:
    size = tail_size(len(gains))
    return np.argpartition(gains, size - 1)[:size]


def _membership(group: np.ndarray, groups: int) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(group)), (group, np.arange(len(group)))), shape=(groups, len(group)))

"""SoftImpute by alternating least squares (Hastie, Mazumder, Lee and Zadeh, 2015)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

_CENTRING_ROUNDS = 10
# Keeps a day's equations solvable when nothing is shrunk.
_LEAST_RIDGE = 1e-9


class LowRank(NamedTuple):
    left: np.ndarray  # (rows, rank), orthonormal
    values: np.ndarray  # (rank,)
    right: np.ndarray  # (columns, rank), orthonormal

    def dense(self) -> np.ndarray:
        return (self.left * self.values) @ self.right.T


def soft_impute(
    matrix: np.ndarray, rank: int, penalty: float, *, tolerance: float = 1e-5, rounds: int = 100, seed: int = 0
) -> LowRank:
    """Minimise half the squared error on the cells that are not NaN plus `penalty` times the nuclear norm.

    It stops when a round's squared change is within `tolerance` of the fit's own square.
    """
    unseen, known = np.isnan(matrix).astype(matrix.dtype), np.nan_to_num(matrix)
    rank = min(rank, *matrix.shape)
    left = np.linalg.qr(np.random.default_rng(seed).normal(size=(len(matrix), rank)))[0].astype(matrix.dtype)
    fit = LowRank(left, np.ones(rank, matrix.dtype), np.zeros((matrix.shape[1], rank), matrix.dtype))
    filled = np.empty_like(known)

    def refill(fit: LowRank) -> np.ndarray:
        np.matmul(fit.left * fit.values, fit.right.T, out=filled)
        np.multiply(filled, unseen, out=filled)
        return np.add(filled, known, out=filled)

    for _ in range(rounds):
        before = fit
        right, values, left = _renew(refill(fit).T, fit.left, fit.values, penalty)
        fit = LowRank(*_renew(refill(LowRank(left, values, right)), right, values, penalty))
        if _squared_change(before, fit) <= tolerance * np.sum(fit.values**2):
            break
    left, values, turn = np.linalg.svd(refill(fit) @ fit.right, full_matrices=False)
    return LowRank(left, np.maximum(values - penalty, 0), fit.right @ turn.T)


def _renew(filled: np.ndarray, held: np.ndarray, values: np.ndarray, penalty: float) -> tuple[np.ndarray, ...]:
    """Ridge-regress the rows of `filled` on one side's factors. Returns the other side, the values and that side."""
    shrink = values / np.maximum(values + penalty, _LEAST_RIDGE)
    renewed, values, turn = np.linalg.svd(filled @ held * shrink, full_matrices=False)
    return renewed, values, held @ turn.T


def _squared_change(old: LowRank, new: LowRank) -> float:
    (old_left, old_values, old_right), (left, values, right) = ([part.astype(float) for part in f] for f in (old, new))
    overlap = old_values @ ((old_left.T @ left) * (old_right.T @ right)) @ values
    return float(np.sum(old_values**2) + np.sum(values**2) - 2 * overlap)


@dataclass(frozen=True)
class SoftImpute:
    """An imputer: a level for each market, one for each day, and a low-rank fit to what those leave.

    The penalty is `shrinkage` times the largest singular value that noise as large as that remainder would have.
    """

    rank: int = 10
    shrinkage: float = 0.3

    def __call__(self, matrix: np.ndarray, learn_days: int) -> np.ndarray:
        seen = ~np.isnan(matrix)
        market_levels = _market_levels(matrix[:, :learn_days])
        levels = market_levels + np.nansum(matrix - market_levels, axis=0) / np.maximum(seen.sum(axis=0), 1)
        rest = matrix - levels
        learnt = rest[:, :learn_days]
        penalty = self.shrinkage * float(np.sqrt(np.nansum(learnt**2)) * sum(size**-0.5 for size in learnt.shape))
        fit = soft_impute(learnt.astype(np.float32), self.rank, penalty)
        estimate = levels + np.hstack([fit.dense(), _later_days(rest[:, learn_days:], fit, penalty)])
        return np.where(seen.any(axis=0), estimate, np.nan)


def _market_levels(matrix: np.ndarray) -> np.ndarray:
    """(markets, 1): each market's usual gap to the day's level. Markets that report in different years need rounds."""
    seen, known = (~np.isnan(matrix)).astype(float), np.nan_to_num(matrix)
    markets = np.zeros(len(matrix))
    for _ in range(_CENTRING_ROUNDS):
        days = (known.sum(axis=0) - markets @ seen) / np.maximum(seen.sum(axis=0), 1)
        markets = (known.sum(axis=1) - seen @ days) / np.maximum(seen.sum(axis=1), 1)
    return markets[:, None]


def _later_days(matrix: np.ndarray, fit: LowRank, penalty: float) -> np.ndarray:
    """Fit each day from its own cells, with the markets' factors held: the step that ALS would take for that day."""
    factors = (fit.left * np.sqrt(fit.values)).astype(float)  # (markets, rank)
    rank = factors.shape[1]
    products = (factors[:, :, None] * factors[:, None]).reshape(len(factors), -1)
    normal = (~np.isnan(matrix).T @ products).reshape(-1, rank, rank) + max(penalty, _LEAST_RIDGE) * np.eye(rank)
    return factors @ np.linalg.solve(normal, (np.nan_to_num(matrix).T @ factors)[:, :, None])[:, :, 0].T

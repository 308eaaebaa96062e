"""Price intervals from the least to the greatest price of the heaviest neighbours: section 3.4 of the paper."""

from typing import NamedTuple

import numpy as np


class Reach(NamedTuple):
    """How far down the neighbours an interval goes, for each of the two kinds."""

    top: int  # the paper's ℓ
    threshold: float  # the paper's ω


class NeighbourIntervals:
    """From (queries, examples) weights and each example's price. Intervals are (queries, 2)."""

    def __init__(self, weights: np.ndarray, prices: np.ndarray) -> None:
        order = np.argsort(-weights, axis=1, kind="stable")
        self._weights = np.take_along_axis(weights, order, axis=1)
        ranked = np.where(self._weights > 0, prices[order], np.nan)
        # (queries, examples, 2): the interval of the first so many neighbours
        self._bounds = np.stack([np.fmin.accumulate(ranked, axis=1), np.fmax.accumulate(ranked, axis=1)], axis=2)

    def top(self, count: int) -> np.ndarray:
        """Over the `count` heaviest neighbours, or all if there are fewer."""
        return self._bounds[:, min(count, self._bounds.shape[1]) - 1]

    def above(self, threshold: float) -> np.ndarray:
        """Over the neighbours that weigh `threshold` or more. NaN where none does."""
        counts = (self._weights >= threshold).sum(axis=1)
        return np.where(counts[:, None] > 0, self._bounds[np.arange(len(counts)), counts - 1], np.nan)

    def needed(self, truth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The least count and the greatest threshold at which each interval holds its truth; NaN if none does."""
        holds = (self._bounds[:, :, 0] <= truth[:, None]) & (truth[:, None] <= self._bounds[:, :, 1])
        first = holds.argmax(axis=1)
        possible = np.where(holds.any(axis=1), 1, np.nan)
        return (first + 1) * possible, self._weights[np.arange(len(first)), first] * possible


def tune_reach(counts: np.ndarray, thresholds: np.ndarray, coverage: float) -> Reach | None:
    """The narrowest reach that held a share `coverage` of some truths, given what each `needed`.

    If none did, it is the narrowest that held all those that could be held, and None if there are none.
    """
    possible = ~np.isnan(counts)
    if not possible.any():
        return None
    # The margin keeps 0.7 of 10 from being rounded up to 8.
    position = min(int(np.ceil(coverage * len(counts) - 1e-9)), int(possible.sum())) - 1
    return Reach(int(np.sort(counts[possible])[position]), float(np.sort(thresholds[possible])[::-1][position]))

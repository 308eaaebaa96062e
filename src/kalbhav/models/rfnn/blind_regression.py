"""Blind regression (Song, Lee, Li and Shah, 2016) between rows, as a few matrix products."""

from dataclasses import dataclass

import numpy as np

# However unlike two markets are, their weight stays above zero in float64.
_LEAST_LOG_WEIGHT = -600


@dataclass(frozen=True)
class BlindRegression:
    """An imputer: each market quoted on a day suggests its own value plus our usual gap to it.

    Suggestions weigh `exp(-sharpness * variance of that gap)`. A pair needs `overlap` shared days to have a say.
    """

    sharpness: float = 150.0
    overlap: int = 10

    def __call__(self, matrix: np.ndarray, learn_days: int) -> np.ndarray:
        seen, known = (~np.isnan(matrix)).astype(float), np.nan_to_num(matrix)
        weights, gaps = self._pairs(known[:, :learn_days], seen[:, :learn_days])
        total = weights @ seen
        suggested = weights @ known + (weights * gaps) @ seen
        return np.divide(suggested, total, out=np.full(matrix.shape, np.nan), where=total > 0)

    def _pairs(self, known: np.ndarray, seen: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """(markets, markets) each: the weight that a row gives a column's market, and its mean gap to it."""
        shared = seen @ seen.T
        usable = (shared >= max(self.overlap, 2)) & ~np.eye(len(known), dtype=bool)
        shared = np.maximum(shared, 2)
        sums, squares = known @ seen.T, known**2 @ seen.T
        gaps = (sums - sums.T) / shared
        variance = (squares + squares.T - 2 * known @ known.T - shared * gaps**2) / (shared - 1)
        least = variance.min(axis=1, keepdims=True, where=usable, initial=variance.max())
        return usable * np.exp(np.clip(self.sharpness * (least - variance), _LEAST_LOG_WEIGHT, 0)), gaps

"""The loss by which forecasts are compared, in the benchmark and in the night's test of a new model."""

import numpy as np

from kalbhav.runtime.horizon import QUANTILES

_LEVELS = np.array(QUANTILES)


def quantile_loss(quantiles: np.ndarray, actual: np.ndarray) -> np.ndarray:
    """Twice the pinball loss, averaged over the levels on the last axis of `quantiles`."""
    error = actual[..., None] - quantiles
    return 2 * (error @ _LEVELS - np.minimum(error, 0).sum(axis=-1)) / len(_LEVELS)


def weighted_quantile_loss(quantiles: np.ndarray, actual: np.ndarray) -> float:
    """The WQL of (..., 9) quantiles, pooled over the cells where `actual` is not NaN."""
    seen = ~np.isnan(actual)
    return float(ratio(quantile_loss(quantiles[seen], actual[seen]).sum(), np.abs(actual[seen]).sum()))


def ratio(numerator: np.ndarray, denominator: np.ndarray) -> np.ndarray:
    """NaN where the denominator is zero."""
    return numerator / np.where(denominator > 0, denominator, np.nan)

"""What the baselines share: log prices, and quantiles from a median and a spread."""

from collections.abc import Sequence

import numpy as np

from kalbhav.history import History
from kalbhav.history.gaps import log_of
from kalbhav.models.baselines import CONTEXT_DAYS
from kalbhav.runtime.horizon import QUANTILES

_LEVELS = np.array(QUANTILES)
# The quantiles of a Laplace error whose mean size is 1. Price changes are peaked like that, and far from normal.
LAPLACE = -np.sign(_LEVELS - 0.5) * np.log(1 - 2 * np.abs(_LEVELS - 0.5))


def context_prices(history: History, series: Sequence[str]) -> np.ndarray:
    """(series, 512), with NaN for no trade. In whole paise, so that rounding noise never passes for a rise or fall."""
    return history.prices(series, CONTEXT_DAYS).astype(np.float64).round(2)


def log_context(history: History, series: Sequence[str]) -> np.ndarray:
    return log_of(context_prices(history, series))


def recent_mean(values: np.ndarray, half_lives: Sequence[float]) -> np.ndarray:
    """(rows, half-lives): the mean of each row's values that are not NaN, with weights that halve as days go back."""
    weights = 0.5 ** (np.arange(values.shape[1])[::-1, None] / np.array(half_lives))
    seen = ~np.isnan(values)
    total = seen @ weights
    return np.where(seen, values, 0) @ weights / np.where(total > 0, total, np.nan)


def laplace_quantiles(log_median: np.ndarray, spread: np.ndarray) -> np.ndarray:
    """(series, 30, 9) prices, from (series, 30) medians and mean errors in log price."""
    return np.exp(log_median[:, :, None] + spread[:, :, None] * LAPLACE).round(2)

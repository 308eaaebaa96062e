"""Arrays of prices or tonnes in which NaN is "no trade"."""

import numpy as np


def log_of(values: np.ndarray) -> np.ndarray:
    """NaN for what is not above zero."""
    return np.log(np.where(values > 0, values, np.nan))


def carried_forward(values: np.ndarray) -> np.ndarray:
    """Each day's newest value, along the last axis."""
    newest = np.maximum.accumulate(np.where(np.isnan(values), 0, np.arange(values.shape[1], dtype=np.int32)), axis=1)
    return np.take_along_axis(values, newest, axis=1)

"""Arrays of prices or tonnes in which NaN is "no trade"."""

import numpy as np


def log_of(values: np.ndarray) -> np.ndarray:
    """NaN for what is not above zero."""
    return np.log(np.where(values > 0, values, np.nan))


def median_of(values: np.ndarray) -> np.ndarray:
    """Along the last axis, and NaN where there is no value. It is many times quicker than `np.nanmedian`."""
    if not values.shape[-1]:
        return np.full(values.shape[:-1], np.nan, values.dtype)
    ordered = np.sort(values, axis=-1)
    count = np.count_nonzero(~np.isnan(values), axis=-1, keepdims=True)
    low, high = (np.take_along_axis(ordered, middle, axis=-1) for middle in ((count - 1) // 2, count // 2))
    return (low + high)[..., 0] / 2


def weekly_medians(values: np.ndarray) -> np.ndarray:
    """(series, weeks) from (series, days), which must be whole weeks."""
    return median_of(values.reshape(len(values), values.shape[1] // 7, 7))


def carried_forward(values: np.ndarray) -> np.ndarray:
    """Each day's newest value, along the last axis."""
    return np.take_along_axis(values, last_traded_day(~np.isnan(values), never=0), axis=1)


def carried_for(values: np.ndarray, most_days: int) -> np.ndarray:
    """Each day's newest value, if that is no older than `most_days`."""
    newest = last_traded_day(~np.isnan(values), never=0)
    age = np.arange(values.shape[1]) - newest
    return np.where(age <= most_days, np.take_along_axis(values, newest, axis=1), np.nan)


def last_traded_day(traded: np.ndarray, never: int) -> np.ndarray:
    """(series, days): the newest day up to each on which the series traded, or `never`, which is 0 or less."""
    return np.maximum.accumulate(np.where(traded, np.arange(traded.shape[1], dtype=np.int32), never), axis=1)


def last_quotes(prices: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's last price, NaN if it has none, and its age in days: 1 for the day before the origin."""
    age = np.argmax(~np.isnan(prices[:, ::-1]), axis=1) + 1
    return prices[np.arange(len(prices)), -age], age

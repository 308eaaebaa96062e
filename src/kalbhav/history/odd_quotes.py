"""A last quote that stands alone, and that a forecast takes back."""

import numpy as np

from kalbhav.history.gaps import last_quotes, median_of

_EARLIER_QUOTES = 5
_LEAST_JUMP = 0.15
_LEAST_SWINGS = 2  # times the earlier quotes' mean distance from their median, so that a jumpy market is not odd
# How much of the jump the forecast must undo. Beyond the upper share something else moves it too.
_RETURN = 0.4, 1.5


def odd_jumps(recent_prices: np.ndarray, likely: np.ndarray) -> np.ndarray:
    """(series,): by what share the last quote lies off the median of the five before, if it is odd, and else NaN."""
    quoted = ~np.isnan(recent_prices)
    newness = np.cumsum(quoted[:, ::-1], axis=1, dtype=np.int16)[:, ::-1]  # 1 at the last quote
    earlier = np.where((newness > 1) & (newness <= 1 + _EARLIER_QUOTES), recent_prices, np.nan)
    last = last_quotes(recent_prices)[0]
    usual, count = median_of(earlier), np.count_nonzero(~np.isnan(earlier), axis=1)
    jump, step = np.log(last / usual), np.log(last / last_quotes(earlier)[0])
    swing = np.nansum(np.abs(np.log(earlier / usual[:, None])), axis=1) / np.maximum(count, 1)
    is_far = (np.abs(last / usual - 1) >= _LEAST_JUMP) & (np.abs(jump) >= _LEAST_SWINGS * swing)
    jump = np.where(is_far & (count > 1), jump, np.nan)
    undone = np.log(last / likely) / jump
    return np.where((step / jump > 0.5) & (undone >= _RETURN[0]) & (undone <= _RETURN[1]), np.expm1(jump), np.nan)

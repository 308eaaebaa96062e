"""A last quote that stands alone, and that a forecast takes back."""

import numpy as np

from kalbhav.history.gaps import last_quotes, median_of

_EARLIER_QUOTES = 5
_LEAST_JUMP = np.log(1.15)
# How much of the jump the forecast must undo. Beyond the upper share something else moves it too.
_RETURN = 0.4, 1.5


def odd_jumps(recent_prices: np.ndarray, likely: np.ndarray) -> np.ndarray:
    """(series,): by what share the last quote lies off the median of the five before, if it is odd, and else NaN."""
    quoted = ~np.isnan(recent_prices)
    newness = np.cumsum(quoted[:, ::-1], axis=1, dtype=np.int16)[:, ::-1]  # 1 at the last quote
    earlier = np.where((newness > 1) & (newness <= 1 + _EARLIER_QUOTES), recent_prices, np.nan)
    last = last_quotes(recent_prices)[0]
    jump, step = np.log(last / median_of(earlier)), np.log(last / last_quotes(earlier)[0])
    jump = np.where((np.abs(jump) >= _LEAST_JUMP) & (quoted.sum(axis=1) > 2), jump, np.nan)
    undone = np.log(last / likely) / jump
    return np.where((step / jump > 0.5) & (undone >= _RETURN[0]) & (undone <= _RETURN[1]), np.expm1(jump), np.nan)

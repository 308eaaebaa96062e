"""When a market is usually open. Pages and advice go by this one rule."""

import numpy as np

# A day counts as a trading day if the market is at least this likely to be open.
TRADING_DAY_CHANCE = 0.5

_HALF_LIFE_WEEKS = 2.5
_PRIOR_WEEKS = 0.5  # of the market's overall rate, added to each weekday's own


def opening_chances(recent_prices: np.ndarray, days: int) -> np.ndarray:
    """(series, days from the origin): how often each market traded on that weekday, the latest weeks counting most."""
    weeks = recent_prices.shape[1] // 7
    traded = ~np.isnan(recent_prices[:, -weeks * 7 :])
    # The days before its first quote say nothing about a market that is new to the archive.
    seen = np.logical_or.accumulate(traded, axis=1)
    recency = 0.5 ** (np.arange(weeks)[::-1] / _HALF_LIFE_WEEKS)
    opened, watched = (recency @ marks.reshape(-1, weeks, 7) for marks in (traded, seen))
    overall = opened.sum(axis=1, keepdims=True) / np.maximum(watched.sum(axis=1, keepdims=True), 1e-9)
    return ((opened + _PRIOR_WEEKS * overall) / (watched + _PRIOR_WEEKS))[:, np.arange(days) % 7]

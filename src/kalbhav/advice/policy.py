"""How clear a gain must be before a farmer is told to wait or travel. The figures are tuned by the backtest."""

from dataclasses import dataclass
from math import log, sqrt

import numpy as np

# One case in this many is "a bad case".
BAD_CASE_ODDS = 10


@dataclass(frozen=True)
class Policy:
    least_gain: float = 0.02  # of the value of what is stored or moved
    most_chance_worse: float = 0.3
    forecast_error: float = 0.015  # the error of a plan's expected value, as a share of its spread
    gap_closing: float = 0.05  # the share of another market's lead that is gone on arrival
    gap_closing_daily: float = 0.02  # and this much more for each day of age of the older market's last quote
    widest_gap: float = 0.5  # of the own price; a lead beyond this more likely means another grade or unit
    waiting_error: float = 0.00075  # of the price, for each day of waiting: forecasts of a rise tend to be too high
    least_trip_gain: float = 300.0  # rupees, for the day that a trip takes
    # Believe every quote, whatever the market's premium, variety or size. Only for the backtest's upper bound.
    as_reported: bool = False

    def luck_allowance(self, spread: np.ndarray, options: int) -> np.ndarray:
        """The best of n noisy estimates is too high by up to sqrt(2 ln n) of their error."""
        return self.forecast_error * sqrt(2 * log(max(options, 2))) * spread

    def gap_allowance(self, price: np.ndarray, own_price: np.ndarray, quote_age: np.ndarray) -> np.ndarray:
        gap = np.maximum(price - own_price, 0)
        closing = np.minimum(self.gap_closing + self.gap_closing_daily * quote_age, 1)
        return gap - np.minimum(gap * (1 - closing), self.widest_gap * own_price)


def bad_case(gains: np.ndarray) -> np.ndarray:
    """The gain that one future in ten reaches at most, along the last axis."""
    position = tail_size(gains.shape[-1]) - 1
    return np.partition(gains, position, axis=-1)[..., position]


def chance_worse(gains: np.ndarray) -> np.ndarray:
    return (gains < 0).mean(axis=-1)


def tail_size(futures: int) -> int:
    return -(-futures // BAD_CASE_ODDS)

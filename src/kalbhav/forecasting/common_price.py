"""The price that a group of markets has in common, day by day. All prices here are logarithms.

Each series is read less its premium, the gap at which it usually stands. So a dear market that comes or goes, or comes
back under a new name, reads the same as the others and moves nothing.
"""

import numpy as np
from numba import njit

from kalbhav.regional import LEAST_MARKETS, LIVE_DAYS

_PREMIUM_DAYS = 20  # over which a premium follows a change
_LARGEST_SURPRISE = 0.3  # that an established premium learns from
_MEMBER_DAYS = 30  # of silence, after which a series' premium is forgotten
# The level is drawn to that of the middle markets, too slowly to be taken for a move.
_LEVEL_DAYS, _LEVEL_MOST_A_DAY = 20, 0.003
_SETTLING_DAYS = 14


@njit(cache=True, nogil=True)
def middle_mean(values: np.ndarray, market: np.ndarray, wanted: np.ndarray) -> tuple[float, int]:
    """The mean of the middle half of the markets, and their number. A market is the mean of its wanted series."""
    sums, counts = np.zeros(len(market)), np.zeros(len(market))
    for series in range(len(market)):
        if wanted[series]:
            sums[market[series]] += values[series]
            counts[market[series]] += 1
    markets = 0
    for one in range(len(market)):
        if counts[one]:
            sums[markets] = sums[one] / counts[one]
            markets += 1
    if not markets:
        return np.nan, 0
    ordered, cut = sums[:markets], (markets + 1) // 4
    ordered.sort()
    return ordered[cut : markets - cut].mean(), markets


@njit(cache=True, nogil=True)
def common_price(prices: np.ndarray, market: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """From (series, days) prices and each series' market, numbered from 0: each day's price, and the last premiums.

    The price is NaN on a day with too few markets, and the premium for a series that no longer counts.
    """
    count, days = prices.shape
    common, premium, last = np.full(days, np.nan), np.zeros(count), np.zeros(count)
    age, known_days = np.full(count, _MEMBER_DAYS), np.zeros(count)
    live, member, reads = np.zeros(count, np.bool_), np.zeros(count, np.bool_), np.zeros(count, np.bool_)
    readings, start, thin_days = np.zeros(count), 0, _SETTLING_DAYS
    for day in range(days):
        for series in range(count):
            age[series] += 1
            if not np.isnan(prices[series, day]):
                last[series], age[series] = prices[series, day], 0
            live[series], member[series] = age[series] < LIVE_DAYS, age[series] < _MEMBER_DAYS
            known_days[series] *= member[series]
            reads[series], readings[series] = live[series] and known_days[series] > 0, last[series] - premium[series]
        level, known_markets = middle_mean(readings, market, reads)
        plain, markets = middle_mean(last, market, live)
        if not known_markets:
            level, thin_days = plain, _SETTLING_DAYS
        for series in range(count):
            if live[series]:
                known_days[series] += 1
                surprise = readings[series] - level
                if known_days[series] > _PREMIUM_DAYS:
                    surprise = min(max(surprise, -_LARGEST_SURPRISE), _LARGEST_SURPRISE)
                premium[series] += surprise / min(known_days[series], _PREMIUM_DAYS)
        if markets < LEAST_MARKETS:
            thin_days += 1
            continue
        start, thin_days = day if thin_days >= _SETTLING_DAYS else start, 0
        gap = middle_mean(premium, market, member)[0]
        if day - start < _SETTLING_DAYS:
            # Markets are still arriving, so the level is set anew, and the days before move with it.
            for earlier in range(start, day):
                common[earlier] += gap
        else:
            gap = min(max(gap / _LEVEL_DAYS, -_LEVEL_MOST_A_DAY), _LEVEL_MOST_A_DAY)
        common[day] = level + gap
        for series in range(count):
            premium[series] -= gap
    for series in range(count):
        if not live[series]:
            premium[series] = np.nan
    return common, premium

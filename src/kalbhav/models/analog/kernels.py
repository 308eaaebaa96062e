"""Causal passes over (series, days) arrays, in which NaN is "no trade". A case's `day` is its origin: it sees less.

Gaps fall at random, so a branch on one is often mispredicted. Inner loops load first and then select, which vectorises.
"""

import numpy as np
from numba import njit

# Older values weigh too little in any decayed mean to be worth reading.
MEMORY_DAYS = 480
_FADED = 1e-200
_GAP_CLIP = 0.3
_SPREAD_RATE = 0.05
_FORGET_SPREAD_DAYS = 60


@njit(cache=True, nogil=True, fastmath={"reassoc"})
def decayed_means(values: np.ndarray, rows: np.ndarray, days: np.ndarray, half_lives: np.ndarray) -> np.ndarray:
    """(cases, half-lives): exponentially weighted means. Cases must be sorted by row, then day."""
    means = np.empty((len(rows), len(half_lives)), np.float32)
    for k, half_life in enumerate(half_lives):
        decay = np.exp2(np.arange(-MEMORY_DAYS, 1) / half_life)
        total, weight, unread = 0.0, 0.0, 0
        for case in range(len(rows)):
            if case == 0 or rows[case] != rows[case - 1] or days[case] - unread > MEMORY_DAYS:
                total, weight, unread = 0.0, 0.0, max(days[case] - MEMORY_DAYS, 0)
            piece = values[rows[case], unread : days[case]]
            shares = decay[MEMORY_DAYS - len(piece) :]
            total, weight, unread = total * shares[0], weight * shares[0], days[case]
            for day in range(len(piece)):
                value, share = piece[day], shares[day + 1]
                total += share * (value if value == value else 0.0)
                weight += share if value == value else 0.0
            means[case, k] = total / weight if weight > _FADED else np.nan
    return means


@njit(cache=True, nogil=True)
def recent_days(values: np.ndarray, rows: np.ndarray, days: np.ndarray, count: int) -> np.ndarray:
    """(cases, count): the days of the latest values, newest first; the oldest repeats where there are too few."""
    found = np.empty((len(rows), count), np.int64)
    for case in range(len(rows)):
        taken = 0
        for day in range(days[case] - 1, max(days[case] - 366, -1), -1):
            if not np.isnan(values[rows[case], day]):
                found[case, taken] = day
                taken += 1
                if taken == count:
                    break
        for k in range(taken, count):
            found[case, k] = found[case, taken - 1] if taken else days[case] - 1
    return found


@njit(cache=True, nogil=True)
def carried(values: np.ndarray, limit: int) -> np.ndarray:
    """Each day's latest value, if it is at most `limit` days old."""
    filled = np.empty(values.shape, np.float32)
    for row in range(values.shape[0]):
        latest, seen = np.float32(np.nan), 0
        for day in range(values.shape[1]):
            if not np.isnan(values[row, day]):
                latest, seen = values[row, day], day
            filled[row, day] = latest if day - seen <= limit else np.nan
    return filled


@njit(cache=True, nogil=True, fastmath={"reassoc"}, error_model="numpy")
def level_index(by_day: np.ndarray) -> np.ndarray:
    """(days,): the common level of (days, series) log prices. It is NaN where nobody has reported for long.

    Each day the level moves by the clipped mean gap between the quotes and their series' usual spreads to it, so that
    it does not jump with who happens to report.
    """
    days, members = by_day.shape
    index = np.empty(days, np.float32)
    spread, quotes, seen = np.zeros(members), np.zeros(members), np.full(members, -np.inf)
    level, usual_count, latest = 0.0, 0.0, -np.inf
    for day in range(days):
        prices, total, count, reports = by_day[day], 0.0, 0.0, 0.0
        for member in range(members):
            gap, silence = prices[member] - spread[member] - level, day - seen[member]
            known = np.float64((gap == gap) & (silence <= _FORGET_SPREAD_DAYS))
            total += known * np.fmin(np.fmax(gap, -_GAP_CLIP), _GAP_CLIP)
            count += known
            reports += np.float64(gap == gap)
        usual_count += 0.1 * (count - usual_count)
        # A thin day, such as a Sunday, moves the level only part of the way.
        level += total / (count + 0.15 * usual_count + 0.3)
        for member in range(members):
            gap, last_seen = prices[member] - spread[member] - level, seen[member]
            earlier = quotes[member] * (day - last_seen <= _FORGET_SPREAD_DAYS)
            spread[member] += np.fmax(1 / (earlier + 1), _SPREAD_RATE) * (gap if gap == gap else 0.0)
            quotes[member] = earlier + np.float64(gap == gap)
            seen[member] = np.fmax(last_seen, day if gap == gap else -np.inf)
        latest = float(day) if reports else latest
        index[day] = level if day - latest <= _FORGET_SPREAD_DAYS else np.nan
    return index


@njit(cache=True, nogil=True, error_model="numpy")
def window_means(values: np.ndarray, span: int) -> np.ndarray:
    """(series, days): the mean of the values in the `span` days up to and including each day."""
    days = values.shape[1]
    means = np.empty(values.shape, np.float32)
    totals, counts = np.zeros(span + days), np.zeros(span + days)  # running, after `span` zeros
    for row in range(len(values)):
        own, own_totals, own_counts = values[row], totals[span:], counts[span:]
        for day in range(days):
            value = own[day]
            own_totals[day], own_counts[day] = value if value == value else 0.0, value == value
        total, count = 0.0, 0.0
        for day in range(days):
            own_totals[day] = total = total + own_totals[day]
            own_counts[day] = count = count + own_counts[day]
            means[row, day] = (total - totals[day]) / (count - counts[day])
    return means


@njit(cache=True, nogil=True, error_model="numpy")
def group_means(values: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each (groups, days): the mean of the day's values in each group of series, and how many there were."""
    shape = (group.max() + 1, values.shape[1])
    totals, counts = np.zeros(shape, np.float32), np.zeros(shape, np.float32)
    for row in range(len(values)):
        own, total, count = values[row], totals[group[row]], counts[group[row]]
        for day in range(len(own)):
            value = own[day]
            total[day] += value if value == value else np.float32(0)
            count[day] += np.float32(value == value)
    return totals / counts, counts

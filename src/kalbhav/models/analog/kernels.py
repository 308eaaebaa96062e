"""Causal passes over (series, days) arrays, in which NaN is "no trade". A case's `day` is its origin: it sees less."""

import numpy as np
from numba import njit

# Older values weigh too little in any decayed mean to be worth reading.
MEMORY_DAYS = 480
_GAP_CLIP = 0.3
_SPREAD_RATE = 0.05
_FORGET_SPREAD_DAYS = 60


@njit(cache=True, nogil=True)
def decayed_means(values: np.ndarray, rows: np.ndarray, days: np.ndarray, half_lives: np.ndarray) -> np.ndarray:
    """(cases, half-lives): exponentially weighted means. Cases must be sorted by row, then day."""
    count = len(half_lives)
    decay = np.empty((MEMORY_DAYS + 1, count))
    for k in range(count):
        step = 0.5 ** (1 / half_lives[k])
        decay[0, k] = 1
        for gap in range(MEMORY_DAYS):
            decay[gap + 1, k] = max(decay[gap, k] * step, 1e-30)
    means = np.empty((len(rows), count), np.float32)
    total, weight = np.zeros(count), np.zeros(count)
    unread, previous = 0, 0
    for case in range(len(rows)):
        row = rows[case]
        if case == 0 or row != rows[case - 1] or days[case] - unread > MEMORY_DAYS:
            unread = previous = max(days[case] - MEMORY_DAYS, 0)
            for k in range(count):
                total[k] = weight[k] = 0
        for day in range(unread, days[case]):
            value = values[row, day]
            if not np.isnan(value):
                gap = min(day - previous, MEMORY_DAYS)
                for k in range(count):
                    total[k] = total[k] * decay[gap, k] + value
                    weight[k] = weight[k] * decay[gap, k] + 1
                previous = day
        unread = days[case]
        for k in range(count):
            means[case, k] = total[k] / weight[k] if weight[k] > 0 else np.nan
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
    it does not jump with who happens to report. The inner loops have no branches, so that they vectorise.
    """
    days, members = by_day.shape
    index = np.empty(days, np.float32)
    spread, quotes, seen = np.zeros(members), np.zeros(members), np.full(members, -np.inf)
    level, usual_count, latest = 0.0, 0.0, -np.inf
    for day in range(days):
        total, count, reports = 0.0, 0.0, 0.0
        for member in range(members):
            gap = by_day[day, member] - spread[member] - level
            known = (gap == gap) & (day - seen[member] <= _FORGET_SPREAD_DAYS)
            total += min(max(gap, -_GAP_CLIP), _GAP_CLIP) if known else 0.0
            count += 1.0 if known else 0.0
            reports += 1.0 if gap == gap else 0.0
        usual_count += 0.1 * (count - usual_count)
        # A thin day, such as a Sunday, moves the level only part of the way.
        level += total / (count + 0.15 * usual_count + 0.3)
        for member in range(members):
            gap = by_day[day, member] - spread[member] - level
            earlier = quotes[member] if day - seen[member] <= _FORGET_SPREAD_DAYS else 0.0
            spread[member] += max(1 / (earlier + 1), _SPREAD_RATE) * gap if gap == gap else 0.0
            quotes[member] = earlier + (1.0 if gap == gap else 0.0)
            seen[member] = float(day) if gap == gap else seen[member]
        latest = float(day) if reports else latest
        index[day] = level if day - latest <= _FORGET_SPREAD_DAYS else np.nan
    return index


@njit(cache=True, nogil=True)
def window_means(values: np.ndarray, span: int) -> np.ndarray:
    """(series, days): the mean of the values in the `span` days up to and including each day."""
    means = np.empty(values.shape, np.float32)
    for row in range(values.shape[0]):
        total, count = 0.0, 0
        for day in range(values.shape[1]):
            if not np.isnan(values[row, day]):
                total, count = total + values[row, day], count + 1
            if day >= span and not np.isnan(values[row, day - span]):
                total, count = total - values[row, day - span], count - 1
            means[row, day] = total / count if count else np.nan
    return means

"""The quantiles and chances of many series at once. `Evidence` gives the same for one, slowly and plainly."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit

from kalbhav.evidence import CaseTable, Support
from kalbhav.evidence.weighted import nominal_levels
from kalbhav.runtime.horizon import HORIZON, QUANTILES
from kalbhav.runtime.parallel import map_jobs

# A job takes series until their leaves hold this many cases, which still fit in a core's cache.
_SLOTS_A_JOB = 12_000


class Summary(NamedTuple):
    """NaN for a series with no cases."""

    quantiles: np.ndarray  # (series, 30, 9)
    chance_of_rise: np.ndarray  # (series, 30)


class Distribution(NamedTuple):
    """What followed in some series' cases. Each distinct outcome stands at the middle of its weight."""

    outcomes: np.ndarray  # (series, 30, slots) in rising order, and then infinity for "no trade"
    cumulative: np.ndarray  # (series, 30, slots + 1) the weight before each slot

    def outcomes_at(self, levels: np.ndarray) -> np.ndarray:
        return _outcomes_at(*self, np.ascontiguousarray(levels, np.float64))

    def levels_at(self, outcomes: np.ndarray) -> np.ndarray:
        return _levels_at(*self, outcomes)

    def shares_at_last_price(self) -> np.ndarray:
        """(2, series, 30): the share of the weight below the last price, and that at or below it."""
        return _shares_at_last_price(*self)


def summarise(support: Support, calibrate: Callable[[np.ndarray, Distribution], np.ndarray] | None = None) -> Summary:
    """`calibrate`, given some rows and their cases, returns the levels to use, which are written into the support."""
    answered = np.flatnonzero(support.answered)
    ratios = np.full((len(support.leaves), HORIZON, len(QUANTILES)), np.nan)
    chances = np.full(ratios.shape[:2], np.nan)

    def read_off(rows: np.ndarray) -> None:
        cases = _distribution(support.table, support.leaves[rows])
        if calibrate:
            support.levels[rows] = calibrate(rows, cases)
        ratios[rows] = cases.outcomes_at(support.levels[rows])
        chances[rows] = 1 - nominal_levels(cases.shares_at_last_price()[1], support.levels[rows])

    if len(answered):
        job = np.cumsum(_sizes(support.table, support.leaves[answered]).sum(axis=1)) // _SLOTS_A_JOB
        list(map_jobs(read_off, np.split(answered, np.flatnonzero(np.diff(job)) + 1), shared=True))
    return Summary(ratios * support.last_price[:, None, None], chances)


def _sizes(table: CaseTable, leaves: np.ndarray) -> np.ndarray:
    return np.where(leaves >= 0, table.leaf_starts[leaves + 1] - table.leaf_starts[leaves], 0)


def _distribution(table: CaseTable, leaves: np.ndarray) -> Distribution:
    sizes = _sizes(table, leaves)
    outcomes, weights = _gather(table.outcome, table.leaf_cases, table.leaf_starts[leaves], sizes)
    shape = (*outcomes.shape[:2], outcomes.shape[2] + 1)
    if np.ptp(sizes) == 0:
        # In equal leaves all slots weigh the same, and sorting values alone is several times faster.
        outcomes.sort()
        return Distribution(outcomes, np.broadcast_to(np.arange(shape[2], dtype=np.float64), shape))
    order, cumulative = np.argsort(outcomes), np.zeros(shape)
    np.cumsum(np.take_along_axis(weights[:, None], order, axis=2), axis=2, out=cumulative[..., 1:])
    outcomes.sort()
    cumulative.flags.writeable = False  # like the broadcast one, so that both share the compiled code
    return Distribution(outcomes, cumulative)


@njit(cache=True, nogil=True)
def _gather(
    outcome: np.ndarray, leaf_cases: np.ndarray, starts: np.ndarray, sizes: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(series, 30, slots) outcomes and (series, slots) weights. A day with no trade borrows the nearest with one."""
    slots = sizes.sum(axis=1).max()
    outcomes, weights = np.empty((len(sizes), HORIZON, slots), np.float32), np.zeros((len(sizes), slots))
    by_case, traded = np.empty((slots, HORIZON), np.float32), np.empty(HORIZON, np.bool_)
    cases = np.empty(slots, np.uint32)
    for row in range(len(sizes)):
        filled = 0
        for tree in range(sizes.shape[1]):
            for member in range(starts[row, tree], starts[row, tree] + sizes[row, tree]):
                weights[row, filled] = 1 / sizes[row, tree]
                cases[filled] = leaf_cases[member]
                filled += 1
        # The cases lie far apart in memory. A short loop over each cache line's first day waits for many at once.
        for day in (0, HORIZON // 2, HORIZON - 1):
            for slot in range(filled):
                by_case[slot, day] = outcome[cases[slot], day]
        for slot in range(filled):
            source, copy = outcome[cases[slot]], by_case[slot]
            for day in range(HORIZON):
                copy[day] = np.fmin(source[day], np.float32(np.inf))
        for day in range(HORIZON):
            traded[day] = _any_finite(by_case[:filled, day])
        for day in range(HORIZON):
            column, copy = by_case[:, _nearest(traded, day)], outcomes[row, day]
            for slot in range(filled):
                copy[slot] = column[slot]
            copy[filled:] = np.inf
    return outcomes, weights


@njit(cache=True, nogil=True, inline="always")
def _any_finite(values: np.ndarray) -> bool:
    slot = 0
    while slot < len(values) and values[slot] == np.inf:
        slot += 1
    return slot < len(values)


@njit(cache=True, nogil=True)
def _nearest(traded: np.ndarray, day: int) -> int:
    for distance in range(HORIZON):
        for near in (day - distance, day + distance):
            if 0 <= near < HORIZON and traded[near]:
                return near
    raise ValueError("A case has no outcome on any day.")


@njit(cache=True, nogil=True, error_model="numpy")
def _outcomes_at(outcomes: np.ndarray, cumulative: np.ndarray, levels: np.ndarray) -> np.ndarray:
    found = np.empty(levels.shape)
    for row, day in np.ndindex(levels.shape[:2]):
        values, before = outcomes[row, day], cumulative[row, day]
        count = _count_below(values, np.inf)
        for column in range(levels.shape[2]):
            weight = levels[row, day, column] * before[count]
            slot = min(max(int(levels[row, day, column] * count), 0), count - 1)  # right, if all weigh the same
            if not before[slot] <= weight <= before[slot + 1]:
                slot = min(max(_count_below(before, weight) - 1, 0), count - 1)
            first, end = _run(values, slot)
            middle = (before[first] + before[end]) / 2
            other = first - 1 if weight < middle else end
            found[row, day, column] = values[slot]
            if 0 <= other < count:
                first, end = _run(values, other)
                along = (weight - middle) / ((before[first] + before[end]) / 2 - middle)
                found[row, day, column] += along * (np.float64(values[other]) - values[slot])
    return found


@njit(cache=True, nogil=True, error_model="numpy")
def _levels_at(outcomes: np.ndarray, cumulative: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    found = np.empty(wanted.shape)
    for row, day in np.ndindex(wanted.shape[:2]):
        values, before = outcomes[row, day], cumulative[row, day]
        count = _count_below(values, np.inf)
        for column in range(wanted.shape[2]):
            above = _count_below(values, wanted[row, day, column])
            low, high = max(above - 1, 0), min(above, count - 1)
            first, end = _run(values, low)
            weight = (before[first] + before[end]) / 2
            if high > low:
                first, end = _run(values, high)
                along = (wanted[row, day, column] - values[low]) / (np.float64(values[high]) - values[low])
                weight += along * ((before[first] + before[end]) / 2 - weight)
            found[row, day, column] = weight / before[count]
    return found


@njit(cache=True, nogil=True)
def _shares_at_last_price(outcomes: np.ndarray, cumulative: np.ndarray) -> np.ndarray:
    shares = np.empty((2, len(outcomes), HORIZON))
    for row, day in np.ndindex(outcomes.shape[:2]):
        values, before = outcomes[row, day], cumulative[row, day]
        total = before[_count_below(values, np.inf)]
        shares[0, row, day] = before[_count_below(values, 1.0)] / total
        shares[1, row, day] = before[_count_below(values, np.nextafter(1.0, 2.0))] / total
    return shares


@njit(cache=True, nogil=True, inline="always")
def _count_below(rising: np.ndarray, bound: float) -> int:
    """`np.searchsorted` with no branch to mispredict."""
    count, size = 0, len(rising)
    while size > 1:
        count += (size >> 1) & -int(rising[count + (size >> 1)] < bound)
        size -= size >> 1
    return count + (rising[count] < bound)


@njit(cache=True, nogil=True, inline="always")
def _run(values: np.ndarray, slot: int) -> tuple[int, int]:
    """Where the values equal to this slot's start and end."""
    first, end = slot, slot + 1
    while first > 0 and values[first - 1] == values[slot]:
        first -= 1
    while end < len(values) and values[end] == values[slot]:
        end += 1
    return first, end

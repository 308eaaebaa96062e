"""The quantiles and chances of many series at once. `Evidence` gives the same for one, slowly and plainly."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit

from kalbhav.evidence import Support
from kalbhav.evidence.weighted import nominal_levels
from kalbhav.horizon import HORIZON, QUANTILES
from kalbhav.parallel import map_jobs

_SERIES_A_JOB = 50
# A case's outcome and its slot travel as one integer, so that one vectorised sort orders both. Positive floats sort as
# their bits do, with NaN last.
_ONE = int(np.float32(1).view(np.uint32))
_INFINITY = int(np.float32(np.inf).view(np.uint32))


class Summary(NamedTuple):
    """NaN for a series with no cases."""

    quantiles: np.ndarray  # (series, 30, 9)
    chance_of_rise: np.ndarray  # (series, 30)


class Distribution(NamedTuple):
    """What followed in one series' cases. Only the first `counts` of each day's outcomes and middles are filled."""

    outcomes: np.ndarray  # (30, slots) the distinct ones, in rising order
    middles: np.ndarray  # (30, slots) the share of the weight up to the middle of each
    counts: np.ndarray  # (30,)
    not_above: np.ndarray  # (30,) the share of the weight at or below the last price
    unchanged: np.ndarray  # (30,) and the share at it

    def outcomes_at(self, levels: np.ndarray) -> np.ndarray:
        return _interpolate(levels.astype(np.float64), self.middles, self.outcomes, self.counts)

    def levels_at(self, outcomes: np.ndarray) -> np.ndarray:
        return _interpolate(outcomes, self.outcomes, self.middles, self.counts)


def summarise(support: Support, calibrate: Callable[[int, Distribution], np.ndarray] | None = None) -> Summary:
    """`calibrate`, given a row and its cases, returns the levels to use, which are written into the support."""
    table, answered = support.table, np.flatnonzero(support.answered)
    outcome_bits = table.outcome.view(np.uint32)
    ratios = np.full((len(support.leaves), HORIZON, len(QUANTILES)), np.nan)
    not_above = np.full(ratios.shape[:2], np.nan)

    def read_off(first: int) -> None:
        for row in answered[first : first + _SERIES_A_JOB]:
            keys, weights = _gather(outcome_bits, table.leaf_starts, table.leaf_cases, support.leaves[row])
            keys.sort(axis=1)
            cases = Distribution(*_accumulate(keys, weights))
            if calibrate:
                support.levels[row] = calibrate(row, cases)
            ratios[row], not_above[row] = cases.outcomes_at(support.levels[row]), cases.not_above

    list(map_jobs(read_off, range(0, len(answered), _SERIES_A_JOB), shared=True))
    return Summary(ratios * support.last_price[:, None, None], 1 - nominal_levels(not_above, support.levels))


@njit(cache=True, nogil=True)
def _gather(
    outcome_bits: np.ndarray, leaf_starts: np.ndarray, leaf_cases: np.ndarray, leaves: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(30, slots) keys, each an outcome above its slot's number, and the slots' weights."""
    slots = 0
    for leaf in leaves:
        if leaf >= 0:
            slots += leaf_starts[leaf + 1] - leaf_starts[leaf]
    cases, weights = np.empty(slots, np.int64), np.empty(slots)
    slot = 0
    for leaf in leaves:
        if leaf >= 0:
            for member in range(leaf_starts[leaf], leaf_starts[leaf + 1]):
                cases[slot], weights[slot] = leaf_cases[member], 1 / (leaf_starts[leaf + 1] - leaf_starts[leaf])
                slot += 1
    keys = np.empty((HORIZON, slots), np.int64)
    for day in range(HORIZON):
        for slot in range(slots):
            keys[day, slot] = np.int64(outcome_bits[cases[slot], day] & 0x7FFFFFFF) << 32 | slot
    return keys, weights


@njit(cache=True, nogil=True)
def _accumulate(keys: np.ndarray, weights: np.ndarray) -> tuple[np.ndarray, ...]:
    slots = len(weights)
    outcomes, middles, counts = np.empty((HORIZON, slots)), np.empty((HORIZON, slots)), np.empty(HORIZON, np.int64)
    not_above, unchanged = np.empty(HORIZON), np.empty(HORIZON)
    bits = np.empty(slots, np.uint32)
    values = bits.view(np.float32)
    for day in range(HORIZON):
        source = _source_day(keys, day)
        last, previous, total, before, below, flat = -1, -1, 0.0, 0.0, 0.0, 0.0
        for slot in range(slots):
            outcome = keys[source, slot] >> 32
            if outcome > _INFINITY:
                break
            last += outcome != previous
            before = total if outcome != previous else before
            total += weights[keys[source, slot] & 0xFFFFFFFF]
            bits[last], middles[day, last], previous = outcome, before + total, outcome
            below = total if outcome < _ONE else below
            flat = total if outcome <= _ONE else flat
        half = 0.5 / total
        for slot in range(last + 1):
            outcomes[day, slot] = values[slot]
            middles[day, slot] *= half
        counts[day], not_above[day], unchanged[day] = last + 1, flat / total, (flat - below) / total
    return outcomes, middles, counts, not_above, unchanged


@njit(cache=True, nogil=True)
def _source_day(keys: np.ndarray, day: int) -> int:
    for distance in range(HORIZON):
        for near in (day - distance, day + distance):
            if 0 <= near < HORIZON and keys[near, 0] >> 32 <= _INFINITY:
                return near
    raise ValueError("A case has no outcome on any day.")


@njit(cache=True, nogil=True)
def _interpolate(wanted: np.ndarray, known: np.ndarray, values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """`np.interp` for each day."""
    found = np.empty(wanted.shape)
    for day in range(HORIZON):
        for column in range(wanted.shape[1]):
            above, size = 0, counts[day]
            while size > 1:
                above += size // 2 if known[day, above + size // 2] < wanted[day, column] else 0
                size -= size // 2
            above += known[day, above] < wanted[day, column]
            low, high = max(above - 1, 0), min(above, counts[day] - 1)
            along = (
                (wanted[day, column] - known[day, low]) / (known[day, high] - known[day, low]) if high > low else 0.0
            )
            found[day, column] = values[day, low] + along * (values[day, high] - values[day, low])
    return found

"""The quantiles and chances of many series at once. `Evidence` gives the same for one, slowly and plainly."""

from functools import partial
from typing import NamedTuple

import numpy as np
from numba import njit

from kalbhav.evidence import Support
from kalbhav.evidence.weighted import nominal_levels
from kalbhav.horizon import HORIZON, QUANTILES
from kalbhav.parallel import map_jobs

_SERIES_A_JOB = 64
# A case's outcome and weight travel as one integer, so that one vectorised sort orders both. Positive floats sort as
# their bits do, with NaN last.
_ONE = int(np.float32(1).view(np.uint32))
_INFINITY = int(np.float32(np.inf).view(np.uint32))


class Summary(NamedTuple):
    """NaN for a series with no cases."""

    quantiles: np.ndarray  # (series, 30, 9)
    chance_of_rise: np.ndarray  # (series, 30)


def summarise(support: Support) -> Summary:
    count = len(support.leaves)
    ratios = np.full((count, HORIZON, len(QUANTILES)), np.nan)
    not_above = np.full((count, HORIZON), np.nan)
    fill = partial(_summarise_rows, support, ratios, not_above)
    for _ in map_jobs(fill, range(0, count, _SERIES_A_JOB), shared=True):
        pass
    return Summary(ratios * support.last_price[:, None, None], 1 - nominal_levels(not_above, support.levels))


def _summarise_rows(support: Support, ratios: np.ndarray, not_above: np.ndarray, first: int) -> None:
    table = support.table
    outcome_bits = table.outcome.view(np.uint32)
    for row in range(first, min(first + _SERIES_A_JOB, len(ratios))):
        keys, weights = _gather(outcome_bits, table.leaf_starts, table.leaf_cases, support.leaves[row])
        keys.sort(axis=1)
        _read_off(keys, weights, support.levels[row].astype(np.float64), ratios[row], not_above[row])


@njit(cache=True, nogil=True)
def _gather(
    outcome_bits: np.ndarray, leaf_starts: np.ndarray, leaf_cases: np.ndarray, leaves: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """(30, slots) keys, each an outcome above its slot's number, and the slots' weights."""
    slots = 0
    for leaf in leaves:
        if leaf >= 0:
            slots += leaf_starts[leaf + 1] - leaf_starts[leaf]
    keys, weights = np.empty((HORIZON, slots), np.int64), np.empty(slots)
    slot = 0
    for leaf in leaves:
        if leaf >= 0:
            for member in range(leaf_starts[leaf], leaf_starts[leaf + 1]):
                weights[slot] = 1 / (leaf_starts[leaf + 1] - leaf_starts[leaf])
                for day in range(HORIZON):
                    keys[day, slot] = np.int64(outcome_bits[leaf_cases[member], day] & 0x7FFFFFFF) << 32 | slot
                slot += 1
    return keys, weights


@njit(cache=True, nogil=True)
def _read_off(
    keys: np.ndarray, weights: np.ndarray, levels: np.ndarray, ratios: np.ndarray, not_above: np.ndarray
) -> None:
    slots = len(weights)
    middles, bits = np.empty(slots), np.empty(slots, np.uint32)
    outcomes = bits.view(np.float32)
    for day in range(HORIZON if slots else 0):
        source = _source_day(keys, day)
        distinct, total, before, flat = 0, 0.0, 0.0, 0.0
        for slot in range(slots):
            outcome = keys[source, slot] >> 32
            if outcome > _INFINITY:
                break
            if distinct == 0 or outcome != bits[distinct - 1]:
                bits[distinct], before = outcome, total
                distinct += 1
            total += weights[keys[source, slot] & 0xFFFFFFFF]
            middles[distinct - 1] = (before + total) / 2
            if outcome <= _ONE:
                flat = total
        not_above[day] = flat / total
        for level in range(levels.shape[1]):
            wanted = levels[day, level] * total
            above = np.searchsorted(middles[:distinct], wanted)
            low, high = max(above - 1, 0), min(above, distinct - 1)
            along = (wanted - middles[low]) / (middles[high] - middles[low]) if high > low else 0.0
            ratios[day, level] = outcomes[low] + along * (np.float64(outcomes[high]) - outcomes[low])


@njit(cache=True, nogil=True)
def _source_day(keys: np.ndarray, day: int) -> int:
    for distance in range(HORIZON):
        for near in (day - distance, day + distance):
            if 0 <= near < HORIZON and keys[near, 0] >> 32 <= _INFINITY:
                return near
    raise ValueError("A case has no outcome on any day.")

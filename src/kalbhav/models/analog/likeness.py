"""How alike two moments are: in their outlook first, then in their lead-up, and then in season and state."""

from typing import NamedTuple

import numpy as np
from numba import njit

from kalbhav.evidence.cases import CASE_DAYS
from kalbhav.history.gaps import carried_forward
from kalbhav.models.analog.moments import shrunk_mean

# Only so many cases are compared in full: those nearest along one axis, the width of the outlook midway.
_WINDOW_BITS, SORTING_AXIS = 14, 1
_WINDOW = 1 << _WINDOW_BITS
_CASES = 240
_LANES = 512  # at least _CASES
# How many times the nearest cases count; the others count once.
_REPEATS = np.array([8, 7, 6, 5, 4, *[3] * 10, *[2] * 35])
SLOTS = _CASES + int((_REPEATS - 1).sum())
# Cases of one series this near in days tell one story, so only the nearest of them counts more than once.
_EPISODE_DAYS = 21

# Steps along each axis for one unit of its measure. Distance is the sum of squared steps.
_WIDTH, _MOVE, _SKEW = 30, 48, 20  # of the outlook
_PATH, _STILLNESS = 7, 20  # of the lead-up
_SEASON = 14
# Distance added for another state, for a month of no trade, and for another commodity or kind of market.
_OTHER_STATE, _SILENCE, _STRANGER = 100, 200, 200

_NARROWEST = 0.01
_USUAL_WIDTH = 0.15
_FINE_MOVE = 0.04
_LEAD_UP_SPANS = (slice(0, 4), slice(4, 8), slice(8, 11), slice(11, 14))


def places(outputs: np.ndarray, lead_up: np.ndarray, dates: np.ndarray) -> np.ndarray:
    """(n, axes) int8, from the networks' outputs, the prices of the days before over the last price, and the day."""
    low, middle, high = outputs[:, ::2, ::2].transpose(2, 0, 1)  # each (n, 3): early, midway and late in the month
    width = high - low + _NARROWEST
    path = np.log(lead_up.astype(np.float16), dtype=np.float32)
    # A day of no trade has the price before it, or the first that is known.
    filled = np.nan_to_num(carried_forward(carried_forward(path)[:, ::-1])[:, ::-1])
    still = shrunk_mean(np.where(np.isnan(path), np.nan, path == 0), axis=1, zeros=1)
    season = 2 * np.pi * dates.astype(np.int64) / 365.25
    axes = [
        _WIDTH * np.log(width / _USUAL_WIDTH),
        _MOVE * np.arcsinh(middle / width),
        _SKEW * ((high + low - 2 * middle) / width).mean(axis=1),
        *(_PATH * np.arcsinh(filled[:, span].mean(axis=1) / _FINE_MOVE) for span in _LEAD_UP_SPANS),
        _STILLNESS * still,
        _SEASON * np.cos(season),
        _SEASON * np.sin(season),
    ]
    return np.clip(np.column_stack(axes).round(), -127, 127).astype(np.int8)


def handicaps(silent_days: np.ndarray, strangeness: np.ndarray) -> np.ndarray:
    """The distance that a case starts with: for days of no trade, and for being of another crop or kind of market."""
    return (_SILENCE * (silent_days / CASE_DAYS) ** 2 + _STRANGER * strangeness).astype(np.int32)


class Pool(NamedTuple):
    """The cases that a series may draw on, in order along SORTING_AXIS."""

    cases: np.ndarray  # (n,) int32 rows of the case table
    places: np.ndarray  # (axes, n)
    handicaps: np.ndarray
    states: np.ndarray  # numbers
    series: np.ndarray
    days: np.ndarray

    def nearest(self, wanted: np.ndarray, states: np.ndarray) -> np.ndarray:
        """(wanted, SLOTS): the cases nearest to each place, each as often as it counts, padded with -1."""
        window = min(_WINDOW, len(self.cases))
        ends = (np.searchsorted(self.places[SORTING_AXIS], wanted[:, SORTING_AXIS], side) for side in ("left", "right"))
        firsts = np.clip((sum(ends) - window) // 2, 0, len(self.cases) - window)
        ranked = _search(self.places, self.handicaps, self.states, firsts, wanted, states, window)
        ranked.sort()
        return _slots(firsts[:, None] + ranked % _WINDOW, self.cases, self.series, self.days)


@njit(cache=True, nogil=True)
def _search(
    places: np.ndarray,
    handicaps: np.ndarray,
    states: np.ndarray,
    firsts: np.ndarray,
    wanted: np.ndarray,
    wanted_states: np.ndarray,
    window: int,
) -> np.ndarray:
    keys, ranked = np.empty(window, np.uint32), np.empty((len(wanted), min(_CASES, window)), np.uint32)
    for row in range(len(wanted)):
        _rank(places, handicaps, states, firsts[row], wanted[row], wanted_states[row], keys)
        _smallest(keys, ranked[row])
    return ranked


@njit(cache=True, nogil=True)
def _smallest(keys: np.ndarray, found: np.ndarray) -> None:
    """Fill `found` with the smallest of the distinct keys, in any order, and spoil the keys.

    Each lane's least key is a different one, so those give a bound that few others pass. That is far quicker than a
    partition of them all.
    """
    least = keys[:_LANES].copy()
    for start in range(_LANES, len(keys), _LANES):
        piece = keys[start : start + _LANES]
        for lane in range(len(piece)):
            least[lane] = min(least[lane], piece[lane])
    passed = _keep_up_to(keys, _nth_smallest(least, len(found)))
    _keep_up_to(passed, _nth_smallest(passed, len(found)))
    for slot in range(len(found)):
        found[slot] = keys[slot]


@njit(cache=True, nogil=True)
def _nth_smallest(keys: np.ndarray, rank: int) -> np.uint32:
    """Counting from 1. It settles one bit at a time, which vectorises and has no branch to mispredict."""
    value = np.uint32(0)
    for bit in range(31, -1, -1):
        trial, below = np.uint32(value | 1 << bit), 0
        for slot in range(len(keys)):
            below += keys[slot] < trial
        value = trial if below < rank else value
    return value


@njit(cache=True, nogil=True)
def _keep_up_to(keys: np.ndarray, bound: np.uint32) -> np.ndarray:
    """Move those keys to the front, and return them."""
    kept = np.uint64(0)
    for key in keys:
        keys[kept] = key
        kept += np.uint64(key <= bound)
    return keys[: np.int64(kept)]


@njit(cache=True, nogil=True)
def _rank(
    places: np.ndarray,
    handicaps: np.ndarray,
    states: np.ndarray,
    first: int,
    place: np.ndarray,
    state: int,
    keys: np.ndarray,
) -> None:
    """Write each case's distance above its number. Whole numbers make the order the same on every machine."""
    handicaps, states = handicaps[first:], states[first:]
    for case in range(len(keys)):
        keys[case] = handicaps[case] + np.int32(_OTHER_STATE) * (states[case] != state)
    for axis in range(len(place)):
        along, own = places[axis][first:], np.int32(place[axis])
        for case in range(len(keys)):
            step = np.int32(along[case] - own)
            keys[case] += np.uint32(step * step)
    for case in range(len(keys)):
        keys[case] = min(keys[case], np.uint32((1 << 32 - _WINDOW_BITS) - 1)) << _WINDOW_BITS | np.uint32(case)


@njit(cache=True, nogil=True)
def _slots(ranked: np.ndarray, cases: np.ndarray, series: np.ndarray, days: np.ndarray) -> np.ndarray:
    slots = np.full((len(ranked), SLOTS), -1, np.int32)
    told = np.empty(len(_REPEATS), np.int64)
    for row in range(len(ranked)):
        filled, stories = 0, 0
        for member in ranked[row]:
            is_new = stories < len(_REPEATS)
            for other in told[: stories if is_new else 0]:
                is_new &= series[other] != series[member] or abs(days[other] - days[member]) > _EPISODE_DAYS
            times = _REPEATS[stories] if is_new else 1
            if is_new:
                told[stories] = member
                stories += 1
            for _ in range(times):
                slots[row, filled] = cases[member]
                filled += 1
    return slots

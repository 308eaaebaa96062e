"""Chooses the levels at which a series' cases are read. Values never move, so the evidence stays exact.

A forest's cases come from a few past booms and crashes, so their quantiles are noisy, and too narrow in a market that
is on the move. The levels lean towards the networks' quantiles, and widen by how much the price is expected to move
and by how often the ranges of the commodity's last weeks have missed.
"""

import zlib
from collections.abc import Callable

import numpy as np

from kalbhav.history import Panel
from kalbhav.models.analog.moments import quoted_around
from kalbhav.models.case_quantiles import Distribution
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, MEDIAN, QUANTILES

_NETWORK_SHARE = 0.7
_EARLIER_ORIGINS = np.arange(63, 0, -7)  # days before the origin
_CHECKED_SERIES = 48
# The days that share a miss rate, and for each how many days of outcomes the nominal rate counts as.
_FIRST_WEEK = np.arange(HORIZON) < 7
_NOMINAL_MISS_RATE = 0.2
_NOMINAL_DAYS = 400
# The logarithm of the stretch: at rest, for each unit of expected move over the range's width, and of excess misses.
_AT_REST = np.where(_FIRST_WEEK, 0.04, 0.01)
_PER_MOVE = 0.3
_PER_MISS = 1.3


def earlier_forecasts(panel: Panel) -> tuple[np.ndarray, np.ndarray]:
    """The rows and days at which to forecast again. They depend on the panel alone, not on what was asked."""
    recent = panel.price[:, -(_EARLIER_ORIGINS[0] + ACTIVE_DAYS) :]
    usable = quoted_around(recent)[:, -_EARLIER_ORIGINS]
    ids = panel.series["series_id"].to_list()
    rows = sorted(np.flatnonzero(usable.any(axis=1)), key=lambda row: zlib.crc32(ids[row].encode()))[:_CHECKED_SERIES]
    row, origin = np.nonzero(usable[rows])
    return np.array(rows, dtype=np.int64)[row], panel.days - _EARLIER_ORIGINS[origin]


def excess_misses(quantiles: np.ndarray, changes: np.ndarray) -> np.ndarray:
    """(30,): by how much more than a fifth the (n, 30) changes in log price fell outside their 80% ranges."""
    missed = (changes < quantiles[..., 0]) | (changes > quantiles[..., -1])
    excess = np.where(np.isnan(changes), 0, missed - _NOMINAL_MISS_RATE)
    rates = np.empty(HORIZON)
    for days in (_FIRST_WEEK, ~_FIRST_WEEK):
        rates[days] = excess[:, days].sum() / ((~np.isnan(changes[:, days])).sum() + _NOMINAL_DAYS)
    return rates


def calibration(guide: np.ndarray, misses: np.ndarray) -> Callable[[np.ndarray, Distribution], np.ndarray]:
    """From the networks' (series, 30, 9) changes in log price and each series' excess misses, for `summarise`."""

    def levels(rows: np.ndarray, cases: Distribution) -> np.ndarray:
        own = guide[rows]
        move = np.abs(own[..., MEDIAN]) / np.maximum(own[..., -1] - own[..., 0], 1e-3)
        stretch = np.exp(_AT_REST + _PER_MOVE * np.minimum(move, 1) + _PER_MISS * misses[rows])[..., None]
        nominal = np.broadcast_to(QUANTILES, own.shape)
        target = _NETWORK_SHARE * own + (1 - _NETWORK_SHARE) * np.log(cases.outcomes_at(nominal))
        median = target[..., MEDIAN, None]
        wanted = cases.levels_at(np.exp(median + (target - median) * stretch))
        # The networks cannot express a price that stays exactly put, so the more cases did, the less the levels move.
        below, not_above = cases.shares_at_last_price()
        return wanted + (not_above - below)[..., None] * (nominal - wanted)

    return levels

"""Chooses the levels at which a series' cases are read. Values never move, so the evidence stays exact.

A series' cases come from a few past booms and crashes, so their quantiles are noisy, and too narrow in a market that
is on the move. The levels lean towards the networks' quantiles, and widen by how much the price is expected to move
and by how often the ranges of the commodity's last weeks have missed.
"""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.history import History, Panel
from kalbhav.models.analog.moments import quoted_around
from kalbhav.models.case_quantiles import Distribution
from kalbhav.names.classes import commodity_class
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, MEDIAN, QUANTILES

_EARLIER_ORIGINS = np.arange(63, 0, -7)  # days before the origin
_CHECKED_SERIES = 48
# The days that share a miss rate, and for each how many days of outcomes the nominal rate counts as.
_FIRST_WEEK = np.arange(HORIZON) < 7
_NOMINAL_MISS_RATE = 0.2
_NOMINAL_DAYS = 400
# The networks are not told the crop, so from a few days they give every crop a middling range. These are the excess
# misses to expect of that at first, and the days in which they fall by a factor of e.
_PERISHABLE_CLASSES = ("top", "vegetable", "fruit")
_FIRST_MISSES_PERISHABLE, _FIRST_MISSES_OTHER, _FIRST_DAYS = 0.25, -0.12, 10


class Leaning(NamedTuple):
    network_share: float
    # The logarithm of the stretch: at rest, in the first week and after it; for each unit of expected move over the
    # range's width; and for each unit of excess misses.
    at_rest: tuple[float, float]
    per_move: float
    per_miss: float
    # Blurring shrinks the networks' moves, and mirroring hides that prices overshoot upwards. These give some back.
    move_factor: float = 1
    upper_share: float = 0


LEANING = Leaning(0.8, (0.03, 0.0), 0.35, 1.8, 1.05, 0.04)
FORMAT_1_LEANING = Leaning(0.7, (0.04, 0.01), 0.3, 1.3)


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


def first_misses(history: History, labels: pl.DataFrame) -> np.ndarray:
    """(series,): the excess misses to expect of commodities that are new to the history."""
    first_days = dict(history.series.group_by("commodity").agg(pl.col("first_day").min()).rows())
    expected = {
        commodity: (
            _FIRST_MISSES_PERISHABLE if commodity_class(commodity) in _PERISHABLE_CLASSES else _FIRST_MISSES_OTHER
        )
        * np.exp((first_day - history.origin).days / _FIRST_DAYS)
        for commodity, first_day in first_days.items()
    }
    return np.array([expected[commodity] for commodity in labels["commodity"]])


def calibration(
    guide: np.ndarray, misses: np.ndarray, leaning: Leaning
) -> Callable[[np.ndarray, Distribution], np.ndarray]:
    """From the networks' (series, 30, 9) changes in log price and each series' excess misses, for `summarise`."""
    share, at_rest = leaning.network_share, np.where(_FIRST_WEEK, *leaning.at_rest)
    sides = 1 + leaning.upper_share * np.sign(np.array(QUANTILES) - 0.5)

    def levels(rows: np.ndarray, cases: Distribution) -> np.ndarray:
        own = guide[rows]
        move = np.abs(own[..., MEDIAN]) / np.maximum(own[..., -1] - own[..., 0], 1e-3)
        stretch = np.exp(at_rest + leaning.per_move * np.minimum(move, 1) + leaning.per_miss * misses[rows])[..., None]
        nominal = np.broadcast_to(QUANTILES, own.shape)
        target = share * own + (1 - share) * np.log(cases.outcomes_at(nominal))
        median = target[..., MEDIAN, None]
        wanted = cases.levels_at(np.exp(leaning.move_factor * median + (target - median) * stretch * sides))
        # The networks cannot express a price that stays exactly put, so the more cases did, the less the levels move.
        below, not_above = cases.shares_at_last_price()
        return wanted + (not_above - below)[..., None] * (nominal - wanted)

    return levels

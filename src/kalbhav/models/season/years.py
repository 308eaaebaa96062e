"""A crop's paths from the same time of earlier years."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from kalbhav.history.gaps import median_of
from kalbhav.models.season.weekly import centred_mean
from kalbhav.season_outlook import LEAST_YEARS, WEEKS

MOST_YEARS = 12
_DAYS_A_YEAR = 365.25
_LONGEST_BRIDGE = 13  # weeks without a quote that a path may cross
_NEARBY = np.array([-4, -2, 0, 2, 4])  # starts, in weeks from the date, that share in the estimate of the pull
_INFLATION = 0.05  # a year, by which an earlier price is brought up to date
_USUAL_YEARS = 8
# Until the years show otherwise, half of a departure from the usual price is gone after 26 weeks.
_FIRST_PULL = -0.5 * np.arange(1, WEEKS + 1) / WEEKS
_FIRST_PULL_YEARS = 1.5
_SWING_WEEKS = 20


@dataclass(frozen=True, eq=False)
class Years:
    """All in log prices."""

    starts: np.ndarray  # (years,) the week before each path, the oldest first
    labels: tuple[int, ...]
    paths: np.ndarray  # (years, 26) changes since that week
    trend: float  # a week, over those years
    usual: float  # the level at this time of year, at today's prices
    pull: np.ndarray  # (26,) the change that has followed a level of one above the usual
    run_up: float  # the usual change over the month before
    swing: float  # the mean size of a change over five months, at any time of year


def past_years(level: np.ndarray, first_day: date, origin: date) -> Years | None:
    """`level` is weekly from `first_day` and ends before the origin, perhaps by years. None with too few paths."""
    margin = WEEKS + 2 * _NEARBY.max()
    smooth = centred_mean(np.pad(_bridged(level), margin, constant_values=np.nan), 2)
    ages = np.arange(int((origin - first_day).days / _DAYS_A_YEAR + 0.1), 0, -1)
    starts = np.round(((origin - first_day).days - ages * _DAYS_A_YEAR) / 7).astype(int) - 1
    ages, starts = ages[starts < len(level) - WEEKS], starts[starts < len(level) - WEEKS]
    # (nearby starts, years, the start and its 26 weeks)
    around = smooth[margin + _NEARBY[:, None, None] + starts[:, None] + np.arange(WEEKS + 1)]
    on_the_date = around[len(_NEARBY) // 2]
    kept = np.flatnonzero(~np.isnan(on_the_date).any(axis=1))[-MOST_YEARS:]
    if len(kept) < LEAST_YEARS:
        return None
    ages, starts, around, on_the_date = ages[kept], starts[kept], around[:, kept], on_the_date[kept]

    swing = float(np.nanmean(np.abs(smooth[_SWING_WEEKS:] - smooth[:-_SWING_WEEKS])[margin + starts[0] :]))
    run_ups = on_the_date[:, 0] - smooth[margin + starts - 4]
    weeks = np.flatnonzero(~np.isnan(level) & (np.arange(len(level)) >= starts[0]))
    return Years(
        starts,
        tuple((origin - timedelta(days=round(age * _DAYS_A_YEAR))).year for age in ages.tolist()),
        on_the_date[:, 1:] - on_the_date[:, :1],
        float(np.polyfit(weeks, level[weeks], 1)[0]),
        float(median_of((on_the_date[:, 0] + _INFLATION * ages)[-_USUAL_YEARS:])),
        _pull(around[..., 0] + _INFLATION * ages, around[..., 1:] - around[..., :1], swing),
        float(np.nan_to_num(run_ups).mean()),
        swing,
    )


def _pull(levels: np.ndarray, changes: np.ndarray, swing: float) -> np.ndarray:
    """The slope, across years, of the change on the level. It depends on the date: dear potatoes stay dear through
    the storage season, and are forgotten at the next harvest."""
    known = ~np.isnan(changes).any(axis=2)
    counts = np.maximum(known.sum(axis=1, keepdims=True), 1)
    levels = np.where(known, levels, 0)
    departures = known * (levels - levels.sum(axis=1, keepdims=True) / counts)
    together = np.einsum("ny,nyw->w", departures, np.nan_to_num(changes)) / len(_NEARBY)
    doubt = _FIRST_PULL_YEARS * max(swing, 0.05) ** 2
    return np.clip((together + doubt * _FIRST_PULL) / ((departures**2).sum() / len(_NEARBY) + doubt), -1.2, 0.3)


def _bridged(level: np.ndarray) -> np.ndarray:
    """With a straight line across each short gap."""
    weeks, known = np.arange(len(level)), np.flatnonzero(~np.isnan(level))
    if not len(known):
        return level
    gaps = np.diff(known, prepend=-np.inf, append=np.inf)[np.searchsorted(known, weeks)]
    return np.where(gaps <= _LONGEST_BRIDGE, np.interp(weeks, known, level[known]), level)

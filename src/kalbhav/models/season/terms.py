"""The few quantities whose weighted sums are a forecast's centre and its width."""

from dataclasses import dataclass

import numpy as np

from kalbhav.models.season.weekly import Tracked, centred_mean
from kalbhav.models.season.years import Years
from kalbhav.season_outlook import WEEKS

CENTRE = (
    "drift",
    "usual move",  # the mean of the past paths, less their trend, which has not told the next year's
    "pull",  # of today's level towards the usual one
    "run-up",  # over the last month, beyond the usual one
    "jolt",  # of a level that rests on few markets, which is partly their noise
    "gap to usual",
    "noisy gap to usual",
    "gap to recent",
    "gap's season now",
    "gap's season then",
)
WIDTH = ("least", "spread of years", "swing", "few years", "noise", "straying", "gap to usual")
_GAP_YEARS = 8


@dataclass(frozen=True, eq=False)
class Terms:
    start: np.ndarray  # (series,) the last log price, moved as the crop has moved since
    centre: np.ndarray  # (series, 26, CENTRE)
    width: np.ndarray  # (series, 26, WIDTH)
    above_usual: float | None  # the crop's log level; None where the past years are not the history's own


def terms_at(tracked: Tracked, week: int, rows: np.ndarray, years: Years, own_years: bool) -> Terms:
    """For the origin that follows `week`. The series in `rows` have traded lately."""
    traded = np.flatnonzero(~np.isnan(tracked.level[: week + 1]))
    level = tracked.level[traded[-1]]
    gap, usual, recent, noise, straying = (values[rows, None] for values in tracked.markets[week])

    def above_mean_of(weeks: int) -> float:
        return level - tracked.level[traded[traded > traded[-1] - weeks]].mean()

    move, count = years.paths.mean(axis=0), len(years.paths)
    spread = np.abs(years.paths - move).sum(axis=0) / (count - 1)
    # A record's prices are another time's and other markets', so only its changes carry over.
    above_usual = level - years.usual if own_years else 0.0
    gaps = _gap_seasons(tracked.departures, rows, years) if own_years else np.zeros((len(rows), WEEKS + 1))
    centre = (
        1,
        move - years.trend * np.arange(1, WEEKS + 1),
        years.pull * above_usual,
        above_mean_of(8) - years.run_up,
        above_mean_of(13) / np.sqrt(tracked.trading[traded[-1]]),
        usual - gap,
        (usual - gap) * np.minimum(noise / (straying + 0.01), 1.5),
        recent - gap,
        gaps[:, :1],
        gaps[:, 1:],
    )
    width = 1, spread, years.swing, years.swing / np.sqrt(count), noise, straying, np.abs(usual - gap)
    shape = len(rows), WEEKS
    centres, widths = (np.stack([np.broadcast_to(term, shape) for term in terms], axis=-1) for terms in (centre, width))
    return Terms(level + gap[:, 0], centres, widths, above_usual if own_years else None)


def _gap_seasons(departures: np.ndarray, rows: np.ndarray, years: Years) -> np.ndarray:
    """(series, now and 26 weeks): how far each market has run above its usual gap at these times of year."""
    reach = 4
    weeks = years.starts[-_GAP_YEARS:, None] + np.arange(-reach, WEEKS + 1 + reach)
    around = np.where(weeks >= 0, departures[rows[:, None, None], weeks], np.nan)
    by_year = centred_mean(around, reach)[..., reach:-reach]
    # One more year of no departure keeps a single odd year from counting in full.
    return np.nansum(by_year, axis=1) / (np.count_nonzero(~np.isnan(by_year), axis=1) + 1)

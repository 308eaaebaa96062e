"""Making the record that ships, from an archive of many crops and years."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.history import History
from kalbhav.models.season.record import Record, kind_of
from kalbhav.models.season.terms import terms_at
from kalbhav.models.season.weekly import Weekly, centred_mean, track
from kalbhav.models.season.weights import FITTED_WEEKS, Weights, fit_weights
from kalbhav.models.season.years import past_years
from kalbhav.names.staples import Staple, staple_of

_EVERY_WEEKS = 3
_SERIES_AN_ORIGIN = 40  # markets move together, so more would only let the best-reported years decide
_LEAST_MARKETS = 0.75  # trading in a mean week, behind a stretch of the record
_LEAST_CASES = 2000
_SHORT_HISTORY = 52  # weeks
# The fresh crops are few, so their fit flatters itself: before 2016, its 80% range covered 73% of the next year.
_FRESH_STRETCH = 1.1
_AHEAD = np.array(FITTED_WEEKS)


class _Cases(NamedTuple):
    centre: np.ndarray
    width: np.ndarray
    changes: np.ndarray  # (cases, FITTED_WEEKS)
    ends: np.ndarray  # the same: the last day of each outcome's week


def weekly_by_staple(history: History) -> dict[Staple, Weekly]:
    """A crop's several names are taken together."""
    weeks = (history.origin - min(history.series["first_day"].to_list())).days // 7 + 1
    parts = defaultdict(list)
    for commodity in history.commodities:
        if staple := staple_of(commodity):
            parts[staple].append(Weekly.of(history.panel(commodity, 7 * weeks)))
    return {
        staple: Weekly(pl.concat(part.series for part in own), own[0].first_day, np.vstack([p.log_prices for p in own]))
        for staple, own in parts.items()
    }


def make_record(crops: dict[Staple, Weekly]) -> Record:
    random, levels, cases = np.random.default_rng(0), {}, defaultdict(list)
    for staple, weekly in sorted(crops.items()):
        for own_years, found in _cases(weekly, random):
            cases[kind_of(staple, own_years)].append(found)
        tracked = track(weekly.log_prices, ())
        level = np.where(centred_mean(tracked.trading.astype(float), 13) >= _LEAST_MARKETS, tracked.level, np.nan)
        if len(known := np.flatnonzero(~np.isnan(level))):
            levels[staple.name] = weekly.origin_after(int(known[0]) - 1), level[known[0] : known[-1] + 1]

    last_day = weekly.origin_after(weekly.weeks - 1) - timedelta(days=1)
    pooled = {kind: _Cases(*map(np.concatenate, zip(*found, strict=True))) for kind, found in cases.items()}
    days = [*(date(year, 12, 31) for year in range(weekly.first_day.year, last_day.year)), last_day]
    return Record(last_day, levels, {day: fit for day in days if (fit := _fit_until(pooled, day))})


def _fit_until(pooled: dict[str, _Cases], last_day: date) -> dict[str, Weights]:
    fits = {}
    for kind, cases in sorted(pooled.items()):
        changes = np.where(cases.ends <= np.datetime64(last_day), cases.changes, np.nan)
        if np.count_nonzero(~np.isnan(changes[:, -1])) >= _LEAST_CASES:
            fits[kind] = fit_weights(
                cases.centre, cases.width, changes, _FRESH_STRETCH if kind.startswith("fresh") else 1
            )
    return fits


def _cases(weekly: Weekly, random: np.random.Generator) -> Iterator[tuple[bool, _Cases]]:
    """Each origin twice: with its history, and as a home would see it that began within the year."""
    prices = weekly.log_prices
    later = np.pad(prices, ((0, 0), (0, _AHEAD.max())), constant_values=np.nan)
    weeks = range(0, weekly.weeks, _EVERY_WEEKS)
    whole = track(prices, weeks)
    for week in weeks:
        began = week - week % _SHORT_HISTORY
        if week - began < _EVERY_WEEKS:
            short = track(prices[:, began : began + _SHORT_HISTORY], range(week - began, _SHORT_HISTORY, _EVERY_WEEKS))
        origin = weekly.origin_after(week)
        rows = random.permutation(np.flatnonzero(~np.isnan(prices[:, week])))[:_SERIES_AN_ORIGIN]
        if len(rows) and (years := past_years(whole.level[: week + 1], weekly.first_day, origin)):
            ends = np.tile(np.datetime64(origin) + 7 * _AHEAD - 1, (len(rows), 1))
            for own_years, tracked, at in ((True, whole, week), (False, short, week - began)):
                terms = terms_at(tracked, at, rows, years, own_years)
                changes = later[rows[:, None], week + _AHEAD] - terms.start[:, None]
                yield own_years, _Cases(terms.centre[:, _AHEAD - 1], terms.width[:, _AHEAD - 1], changes, ends)

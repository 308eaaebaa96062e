"""The season's outlook of a history, joined to the daily forecast."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from kalbhav.history import History, last_quotes
from kalbhav.models.season.model import CropSeason, whole_weeks
from kalbhav.models.season.record import shipped_record
from kalbhav.models.season.weekly import Weekly
from kalbhav.names.staples import staple_of
from kalbhav.outlook import Outlook
from kalbhav.runtime.horizon import ACTIVE_DAYS, QUANTILES
from kalbhav.season_outlook import WEEKS, SeasonOutlook

DAILY_WEEKS = 4  # these are the daily forecast's
_OWN_WEEK = 13  # by which its hold has faded
_LAST_QUOTE = {"last_price": pl.Float64(), "last_day": pl.Date()}


def storable(series: pl.DataFrame) -> pl.DataFrame:
    """The rows of a table of series whose crop is stored for a season."""
    return series.filter(pl.col("commodity").is_in([name for name in series["commodity"].unique() if staple_of(name)]))


def make_season(history: History, series: Sequence[str] | None = None, daily: Outlook | None = None) -> SeasonOutlook:
    """For those of `series`, by default of all, that are storable, have a recent quote and have past years to go by.

    It needs no training and no home folder. A series that `daily` forecasts starts from that forecast.
    """
    wanted = storable(history.series if series is None else history.labels(series))
    tables, crops = [history.series.clear().hstack(pl.DataFrame(schema=_LAST_QUOTE))], {}
    forecasts = [np.empty((0, WEEKS, len(QUANTILES)))]
    for commodity in wanted["commodity"].unique().sort():
        panel, staple = whole_weeks(history, commodity), staple_of(commodity)
        last_price, age = last_quotes(panel.price[:, -ACTIVE_DAYS:])
        is_wanted = panel.series["series_id"].is_in(wanted["series_id"].implode()).to_numpy()
        rows, week = np.flatnonzero(is_wanted & ~np.isnan(last_price)), panel.days // 7 - 1
        if not (staple and len(rows)):
            continue
        if forecast := CropSeason(staple, Weekly.of(panel), [week], shipped_record()).forecast(week, rows):
            forecasts.append(forecast[0])
            crops[commodity] = forecast[1]
            last = pl.DataFrame([last_price[rows], np.datetime64(history.origin) - age[rows]], _LAST_QUOTE)
            tables.append(panel.series[rows].hstack(last))
    season = SeasonOutlook(history.origin, history.simulated, pl.concat(tables), np.concatenate(forecasts), crops)
    return joined(season, daily) if daily else season


def joined(season: SeasonOutlook, daily: Outlook) -> SeasonOutlook:
    """The first weeks are the daily forecast's, and the difference between the two then fades."""
    pairs = [(row, daily.row(series_id)) for row, series_id in enumerate(season.series["series_id"])]
    rows, daily_rows = np.array([pair for pair in pairs if pair[1] is not None], np.int64).reshape(-1, 2).T
    days = daily.quantiles[daily_rows, : 7 * DAILY_WEEKS]
    first_weeks = np.median(days.reshape(len(rows), DAILY_WEEKS, 7, len(QUANTILES)), axis=2)
    hold = np.interp(np.arange(1, WEEKS + 1), (DAILY_WEEKS, _OWN_WEEK), (1, 0))
    quantiles = season.quantiles.copy()
    quantiles[rows] *= (first_weeks[:, -1:] / quantiles[rows, DAILY_WEEKS - 1, None]) ** hold[:, None]
    quantiles[rows, :DAILY_WEEKS] = first_weeks
    return replace(season, quantiles=np.sort(quantiles, axis=-1))

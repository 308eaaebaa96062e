"""The season's advice replayed on a lot from each market in every other week of each harvest."""

from datetime import date

import numpy as np
import polars as pl

from kalbhav.advice.lot import Lot
from kalbhav.advice.season import Holding, advise_season
from kalbhav.advice.season.costs import settle_costs
from kalbhav.backtest.season_scores import ratio_over_years
from kalbhav.history import Panel
from kalbhav.models.season.model import CropSeason
from kalbhav.names.staples import Staple
from kalbhav.runtime.horizon import MEDIAN
from kalbhav.season_outlook import WEEKS, SeasonOutlook

# Approximate months, from news reports. The other crops are taken to come in with the kharif harvest.
_HARVESTS = {
    "onion": (4, 5),
    "potato": (1, 2, 3),
    "tur": (12, 1),
    "soyabean": (9, 10),
    "turmeric": (1, 2, 3),
    "mustard": (2, 3, 4),
    "cumin": (2, 3),
    **dict.fromkeys(("wheat", "garlic", "barley", "gram", "kabuli chana", "lentil", "safflower"), (3, 4)),
    **dict.fromkeys(("black pepper", "dry chillies"), (2, 3)),
}
_KHARIF = 10, 11
_LOT = Lot(quintals=10)
_WAIT_NOW, _WAIT_LATER = 14, 28  # days for a quote to come. A lot that finds none on either side is left out
_SCHEMA = pl.Schema(
    {"series_id": pl.String(), "origin": pl.Date(), "year": pl.Int64(), "call": pl.String(), "sale_day": pl.Date()}
    | dict.fromkeys(("share_held", "value", "gain", "gain_always_holding"), pl.Float64())
)


def harvest_weeks(staple: Staple, first_day: date, weeks: int) -> list[int]:
    """Those after which a lot comes in, early enough for its longest stay to have ended."""
    origins = np.datetime64(first_day) + 7 * np.arange(1, weeks + 1)
    months = origins.astype("datetime64[M]").astype(int) % 12 + 1
    return [
        week for week in range(weeks - 1 - WEEKS, 0, -2)[::-1] if months[week] in _HARVESTS.get(staple.name, _KHARIF)
    ]


def replay_crop(crop: CropSeason, panel: Panel, first_day: date, last_day: date) -> pl.DataFrame:
    """A row for each lot, in Rs a quintal after all costs. `value` is what selling at the next quote brought.

    The advice sees the outlook alone, and takes its first week's likely price for today's. A stored lot is sold at the
    first quote from the advised day on, and always holding takes the last day that the advice could have chosen.
    """
    weekly = crop.weekly
    lots: list[tuple] = []
    prices = panel.price[:, : max((last_day - panel.first_day).days + 1, 0)]
    for week in harvest_weeks(crop.staple, weekly.first_day, weekly.weeks):
        origin, rows = weekly.origin_after(week), np.flatnonzero(~np.isnan(weekly.log_prices[:, week]))
        if not first_day <= origin <= last_day or not len(rows) or not (forecast := crop.forecast(week, rows)):
            continue
        series = weekly.series[rows]
        season = SeasonOutlook(origin, False, series, forecast[0], {series["commodity"][0]: forecast[1]})
        lots += filter(
            None, (_lot(crop.staple, season, row, prices[rows[row], 7 * week + 7 :]) for row in range(len(rows)))
        )
    return pl.DataFrame(lots, _SCHEMA, orient="row").with_columns(crop=pl.lit(crop.staple.name), dry=crop.staple.dry)


def _lot(staple: Staple, season: SeasonOutlook, row: int, later: np.ndarray) -> tuple | None:
    """`later` has the series' prices from the origin on."""

    def sale(day: date, wait: int) -> tuple[float, int] | None:
        start = (day - origin).days
        quoted = start + np.flatnonzero(~np.isnan(later[start : start + wait]))
        return (float(later[quoted[0]]), int(quoted[0])) if len(quoted) else None

    origin, series = season.origin, season.series.row(row, named=True)
    advice = advise_season(season, row, _LOT, float(season.quantiles[row, 0, MEDIAN]))
    if not advice.stay:
        return None
    now, longest = sale(origin, _WAIT_NOW), sale(advice.stays[-1].day, _WAIT_LATER)
    advised = sale(advice.stay.day, _WAIT_LATER)
    if not (now and longest and advised):
        return None
    costs, share = (
        settle_costs(staple, series, _LOT, Holding(), now[0], origin, None),
        advice.quintals_stored / _LOT.quintals,
    )
    figures = share, costs.net_now, share * costs.gain(*advised), costs.gain(*longest)
    return series["series_id"], origin, origin.year, advice.call.value, advice.stay.day if share else None, *figures


def summarise(lots: pl.DataFrame, *by: str) -> pl.DataFrame:
    """Gains are shares of the value of all the lots, stored or not."""
    held, value = pl.col("share_held") > 0, pl.col("value").sum()
    return (
        lots.group_by(*by)
        .agg(
            lots=pl.len(),
            held=held.mean(),
            weight_held=pl.col("share_held").mean(),
            held_lost=(pl.col("gain") < 0).filter(held).mean(),
            gain=pl.col("gain").sum() / value,
            over_always_holding=(pl.col("gain") - pl.col("gain_always_holding")).sum() / value,
            always_holding_lost=(pl.col("gain_always_holding") < 0).mean(),
        )
        .sort(*by)
    )


def pooled_lots(lots: pl.DataFrame) -> dict[str, float]:
    """With the gain's 90% interval."""
    _, low, high = ratio_over_years(lots, "gain", "value")
    return summarise(lots.with_columns(all=0), "all").drop("all").row(0, named=True) | {"low": low, "high": high}

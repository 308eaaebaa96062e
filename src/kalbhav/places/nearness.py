"""How far apart the markets of series lie, even where the map does not know them."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
import polars as pl

from kalbhav.names.towns import sound, town_parts
from kalbhav.places import distances_km, locate
from kalbhav.places.locating import NAME_COLUMNS

_UNKNOWN_IN_STATE_KM = 250.0
_UNKNOWN_KM = 1500.0


def with_points(series: pl.DataFrame) -> pl.DataFrame:
    """Rows of `History.series`, with the gazetteer's point for each that has none."""
    if not series["latitude"].null_count():
        return series
    found = locate(series.select("state", "district", "market"))
    return series.with_columns(series[axis].fill_null(found[axis]) for axis in ("latitude", "longitude"))


def known_km(own: Mapping[str, Any], others: pl.DataFrame) -> np.ndarray:
    """Straight km from one row of a table of series to each of others: the only distances to tell or to charge for.

    NaN where either point is rough or missing. Yards of one town are 0 km apart even then.
    """
    km = distances_km(own["latitude"], own["longitude"], others["latitude"].to_numpy(), others["longitude"].to_numpy())
    km[others["rough_point"].fill_null(False).to_numpy() | bool(own["rough_point"])] = np.nan
    town = town_of(*(own[name] for name in NAME_COLUMNS))
    is_yard = np.array([town_of(*names) == town for names in others.select(NAME_COLUMNS).iter_rows()], bool)
    return np.where(is_yard & np.isnan(km), 0, km)


@lru_cache(maxsize=1 << 14)
def town_of(state: str | None, district: str | None, market: str | None) -> tuple[str | None, ...]:
    """The same for `Indore` and `Indore(F&V)`, but not for `Lasalgaon(Niphad)`, whose yard is in another town."""
    return state, district, *dict.fromkeys(map(sound, town_parts(market or "")))


def market_distances(series: pl.DataFrame, others: pl.DataFrame) -> np.ndarray:
    """(series, others) kilometres. Without a point, a market of the same state is nearer than one of another."""

    def alike(column: str) -> np.ndarray:
        return series[column].to_numpy()[:, None] == others[column].to_numpy()

    points = (table[axis].to_numpy() for table in (series, others) for axis in ("latitude", "longitude"))
    known = distances_km(*points)
    guessed = np.where(alike("state"), _UNKNOWN_IN_STATE_KM, _UNKNOWN_KM)
    return np.where(alike("market_key"), 0, np.where(np.isnan(known), guessed, known))


def nearest_markets(series: pl.DataFrame, others: pl.DataFrame, count: int) -> np.ndarray:
    """(series, count): the rows of `others` nearest to each series, nearest first. Its own market leads."""
    own = series["market_key"].to_numpy()[:, None] == others["market_key"].to_numpy()
    return np.argsort(market_distances(series, others) - own, axis=1, kind="stable")[:, :count]

"""How far apart the markets of series lie, even where the map does not know them."""

import numpy as np
import polars as pl

from kalbhav.places import distances_km, locate

_UNKNOWN_IN_STATE_KM = 250.0
_UNKNOWN_KM = 1500.0


def with_points(series: pl.DataFrame) -> pl.DataFrame:
    """Rows of `History.series`, with the gazetteer's point for each that has none."""
    if not series["latitude"].null_count():
        return series
    found = locate(series.select("state", "district", "market"))
    return series.with_columns(series[axis].fill_null(found[axis]) for axis in ("latitude", "longitude"))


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

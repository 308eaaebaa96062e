"""The other markets at which a lot could be sold, and how far they are by road."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl

from kalbhav.advice.codes import Caution, Default, Fault
from kalbhav.advice.lot import Lot
from kalbhav.advice.notes import AdviceError, note
from kalbhav.advice.terms import Remarks
from kalbhav.names.spelling import plain
from kalbhav.places import distances_km

DEFAULT_RADIUS_KM = 150.0
ROAD_FACTOR = 1.3
_SHORTEST_TRIP_KM = 10.0  # as between two yards of one town
_SAME_LABEL = {"deshi": "desi", "others": "other"}


class Reach(NamedTuple):
    """Rows of the outlook, and the km by road to each."""

    rows: np.ndarray
    km: np.ndarray


NOWHERE = Reach(np.empty(0, np.int64), np.empty(0))


class MarketMap:
    """The wholesale series of one commodity whose markets have a point of their own."""

    def __init__(self, series: pl.DataFrame, commodity_key: str) -> None:
        self._series = series
        wholesale = series.with_row_index().filter(pl.col("commodity_key") == commodity_key, ~pl.col("retail"))
        wholesale = wholesale.filter(~pl.col("rough_point").fill_null(False))
        wholesale = wholesale.sort("recent_quotes", descending=True, maintain_order=True)
        self._rows = wholesale["index"].to_numpy().astype(np.int64)
        self._points = wholesale["latitude"].to_numpy(), wholesale["longitude"].to_numpy()
        self._markets = wholesale["market_key"].to_list()
        self._varieties = [variety_key(*names) for names in wholesale.select("variety", "commodity").iter_rows()]

    def within(self, row: int, radius_km: float, market_km: float = 0.0, any_variety: bool = False) -> Reach:
        """One series for each other market in the radius: of the lot's own variety, or else of `any_variety`."""
        own = self._series.row(row, named=True)
        variety = variety_key(own["variety"], own["commodity"])
        straight = distances_km(*_point(own), *self._points)
        near = np.flatnonzero(straight <= radius_km).tolist() if radius_km else []
        chosen: dict[str, int] = {}
        for index in sorted(near, key=lambda index: self._varieties[index] != variety):
            if (any_variety or self._varieties[index] == variety) and self._markets[index] != own["market_key"]:
                chosen.setdefault(self._markets[index], index)
        positions = np.array(list(chosen.values()), np.int64)
        return Reach(self._rows[positions], road_km(straight[positions], market_km))


def find_reach(series: pl.DataFrame, row: int, lot: Lot, remarks: Remarks) -> Reach:
    own = series.row(row, named=True)
    km_by_row: dict[int, float] = {}
    if lot.radius_km is not None or not lot.markets:
        radius = remarks.given_or(lot.radius_km, Default.RADIUS, "km", DEFAULT_RADIUS_KM)
        if radius and None in _point(own):
            remarks.caution(Caution.NO_LOCATION, market=own["market"])
        near = MarketMap(series, own["commodity_key"]).within(row, radius, lot.market_km or 0.0)
        km_by_row = dict(zip(near.rows.tolist(), near.km.tolist(), strict=True))
    from_map = bool(km_by_row)

    for other_row, km in (lot.markets or {}).items():
        other = series.row(other_row, named=True)
        if other["commodity_key"] != own["commodity_key"]:
            raise AdviceError(note(Fault.NO_FORECAST, commodity=own["commodity"], market=other["market"]))
        if other["retail"]:
            remarks.caution(Caution.RETAIL_LEFT_OUT, market=other["market"])
        elif other["market_key"] != own["market_key"]:
            from_map |= km is None
            km_by_row[other_row] = _mapped_km(own, other, lot.market_km or 0.0) if km is None else km
            if variety_key(other["variety"], other["commodity"]) != variety_key(own["variety"], own["commodity"]):
                remarks.caution(Caution.OTHER_VARIETY, market=other["market"], variety=other["variety"] or "Other")
    if from_map:
        remarks.default(Default.ROAD_DISTANCE, factor=ROAD_FACTOR)
    return Reach(np.array(list(km_by_row), np.int64), np.array(list(km_by_row.values()), np.float64))


def _point(series: dict) -> tuple[Any, Any]:
    """A rough point, such as a district's seat, gives no distance."""
    return (None, None) if series["rough_point"] else (series["latitude"], series["longitude"])


def _mapped_km(own: dict, other: dict, market_km: float) -> float:
    straight = distances_km(*_point(own), *_point(other))
    if np.isnan(straight):
        raise AdviceError(note(Fault.UNKNOWN_DISTANCE, market=other["market"]))
    return float(road_km(straight, market_km))


def road_km(straight_km: np.ndarray, market_km: float) -> np.ndarray:
    between = np.maximum(ROAD_FACTOR * straight_km, _SHORTEST_TRIP_KM)
    # The farm lies `market_km` from its market in a direction that is not known.
    return np.hypot(between, market_km).round()


def variety_key(variety: str | None, commodity: str) -> str:
    """Equal for like varieties. `Other` and `Deshi` are no wildcards: each matches only itself."""
    key = plain(variety or commodity)
    return _SAME_LABEL.get(key, key)

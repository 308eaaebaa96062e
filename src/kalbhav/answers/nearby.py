"""The markets around a reader. A distance is told only between two points that are known."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import numpy as np

from kalbhav.answers.catalog import Market
from kalbhav.places import distances_km
from kalbhav.places.pin_codes import Spot

Item = TypeVar("Item")

_AREA_KM = 60  # how far a rough point may stand from the reader, though all the known ones are nearer


@dataclass(frozen=True)
class Nearby(Generic[Item]):
    placed: list[tuple[Item, float | None]]  # the nearest first, with km unless the reader's own spot is rough
    unplaced: list[Item]  # somewhere in the same area


def around(spot: Spot, items: Sequence[Item], market_of: Callable[[Item], Market], count: int) -> Nearby[Item]:
    markets = list(map(market_of, items))
    km = km_from(spot, markets)
    nearest_first = np.argsort(km, kind="stable")[: np.count_nonzero(~np.isnan(km))].tolist()
    placed = [at for at in nearest_first if not markets[at].rough_point][:count]
    reach = max(_AREA_KM, km[placed[-1]]) if len(placed) == count else np.inf
    unplaced = [at for at in nearest_first if km[at] <= reach and markets[at].rough_point][:count]
    return Nearby([(items[at], None if spot.rough else km.item(at)) for at in placed], [items[at] for at in unplaced])


def km_from(spot: Spot, markets: Sequence[Market]) -> np.ndarray:
    """To rough points too, and so only to put markets in order."""
    latitudes, longitudes = ([getattr(market, axis) for market in markets] for axis in ("latitude", "longitude"))
    return distances_km(spot.latitude, spot.longitude, latitudes, longitudes)


def spot_of(market: Market) -> Spot | None:
    if market.latitude is None or market.longitude is None:
        return None
    return Spot(market.latitude, market.longitude, market.rough_point)

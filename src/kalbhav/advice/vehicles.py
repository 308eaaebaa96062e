"""Freight as it is paid: for a whole vehicle, full or not. Km are one way, and the rate covers the way back."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from kalbhav.advice.figures import data_rows

_SLACK_QUINTALS = 1e-6  # so that a sum of weights that should just fill a vehicle does not need a second


class Vehicle(NamedTuple):
    name: str
    quintals: float
    rupees_a_km: float
    least_rupees: float  # for a trip, however short
    source: str | None


class Hire(NamedTuple):
    vehicles: tuple[Vehicle, ...]  # the largest first
    rupees: float


@cache
def vehicles() -> tuple[Vehicle, ...]:
    """The smallest first."""
    return tuple(
        Vehicle(
            row["vehicle"],
            float(row["quintals"]),
            float(row["rupees_a_km"]),
            float(row["least_rupees"]),
            row["source"] or None,
        )
        for row in data_rows("vehicles.csv")
    )


def freight(km: ArrayLike, quintals: ArrayLike) -> np.ndarray:
    """Rupees for one trip: as many of the largest vehicle as the load fills, and the cheapest kind for the rest."""
    (full, counts), fares = _counts(quintals), _fares(km)
    return full * fares[..., -1] + (counts * fares).min(axis=-1)


def hire(km: float, quintals: float) -> Hire:
    """The vehicles that `freight` pays for."""
    full, counts = _counts(quintals)
    kind = np.lexsort((counts, counts * _fares(km)))[0]
    return Hire((vehicles()[-1],) * int(full) + (vehicles()[kind],) * int(counts[kind]), float(freight(km, quintals)))


@cache
def _figures() -> np.ndarray:
    """(3, kinds): quintals, rupees a km and least rupees."""
    return np.array([vehicle[1:4] for vehicle in vehicles()]).T


def _fares(km: ArrayLike) -> np.ndarray:
    """(..., kinds)"""
    km, (_, rupees_a_km, least_rupees) = np.asarray(km)[..., None], _figures()
    return np.maximum(rupees_a_km * km, least_rupees) * (km > 0)


def _counts(quintals: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """How many of the largest vehicle a load fills, and (..., kinds) how many of each kind the rest would take."""
    loads = _figures()[0]
    full, rest = np.divmod(np.add(quintals, _SLACK_QUINTALS), loads[-1])
    return full, np.ceil(np.maximum(rest - 2 * _SLACK_QUINTALS, 0)[..., None] / loads)

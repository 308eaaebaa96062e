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

    def fare(self, km: ArrayLike) -> np.ndarray:
        return np.maximum(self.rupees_a_km * np.asarray(km), self.least_rupees) * np.greater(km, 0)


class Hire(NamedTuple):
    vehicles: tuple[Vehicle, ...]  # the largest first
    rupees: float


@cache
def vehicles() -> tuple[Vehicle, ...]:
    """The smallest first."""
    return tuple(
        Vehicle(row["vehicle"], *(float(row[name]) for name in Vehicle._fields[1:4]), row["source"] or None)
        for row in data_rows("vehicles.csv")
    )


def freight(km: ArrayLike, quintals: ArrayLike) -> np.ndarray:
    """Rupees for one trip: as many of the largest vehicle as the load fills, and the cheapest kind for the rest."""
    full, counts = _counts(quintals)
    rest = [count * vehicle.fare(km) for vehicle, count in zip(vehicles(), counts, strict=True)]
    return full * vehicles()[-1].fare(km) + np.min(rest, axis=0)


def hire(km: float, quintals: float) -> Hire:
    """The vehicles that `freight` pays for."""
    full, counts = _counts(quintals)
    count, vehicle = min(zip(counts, vehicles(), strict=True), key=lambda pair: (pair[0] * pair[1].fare(km), pair[0]))
    return Hire((vehicles()[-1],) * int(full) + (vehicle,) * int(count), float(freight(km, quintals)))


def _counts(quintals: ArrayLike) -> tuple[np.ndarray, list[np.ndarray]]:
    """How many of the largest vehicle a load fills, and how many of each kind the rest would take."""
    full, rest = np.divmod(np.add(quintals, _SLACK_QUINTALS), vehicles()[-1].quintals)
    return full, [np.ceil(np.maximum(rest - 2 * _SLACK_QUINTALS, 0) / vehicle.quintals) for vehicle in vehicles()]

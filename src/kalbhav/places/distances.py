from collections.abc import Iterable
from math import acos, cos, radians, sin

import numpy as np
from numpy.typing import ArrayLike

_EARTH_RADIUS_KM = 6371.0


def distances_km(latitude: ArrayLike, longitude: ArrayLike, *to: ArrayLike) -> np.ndarray:
    """(from, to) straight-line distances to other latitudes and longitudes, or else among the points themselves.

    NaN where a point is unknown.
    """
    start = np.radians(np.array([latitude, longitude], dtype=np.float64))
    end = np.radians(np.array(to, dtype=np.float64)) if to else start
    north, east = np.subtract.outer(start[0], end[0]), np.subtract.outer(start[1], end[1])
    squeeze = np.multiply.outer(np.cos(start[0]), np.cos(end[0]))
    return 2 * _EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.sin(north / 2) ** 2 + squeeze * np.sin(east / 2) ** 2))


class Points:
    """Places that are searched again and again, kept as unit vectors so that a search is one product."""

    def __init__(self, points: Iterable[tuple[float | None, float | None]]) -> None:
        known = {
            position: _unit_vector(latitude, longitude)
            for position, (latitude, longitude) in enumerate(points)
            if latitude is not None and longitude is not None
        }
        self._positions = list(known)
        self._vectors = np.array(list(known.values())).reshape(-1, 3)

    def nearest(self, latitude: float, longitude: float, count: int) -> list[tuple[int, float]]:
        """Positions and km, the nearest first. An unknown point is never among them."""
        cosines = self._vectors.dot(_unit_vector(latitude, longitude))
        rows = cosines.argpartition(-count)[-count:].tolist() if len(cosines) > count else range(len(cosines))
        found = sorted((_EARTH_RADIUS_KM * acos(min(max(cosines.item(row), -1), 1)), row) for row in rows)
        return [(self._positions[row], km) for km, row in found]


def _unit_vector(latitude: float, longitude: float) -> tuple[float, float, float]:
    north, east = radians(latitude), radians(longitude)
    return cos(north) * cos(east), cos(north) * sin(east), sin(north)

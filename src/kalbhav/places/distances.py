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

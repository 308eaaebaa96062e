"""Where markets lie, by GeoNames, India Post and the operator's corrections, and the distances between them."""

from kalbhav.places.distances import distances_km
from kalbhav.places.locating import locate, native_names

__all__ = ["distances_km", "locate", "native_names"]

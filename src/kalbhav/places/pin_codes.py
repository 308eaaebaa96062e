"""Where each PIN code lies, from India Post's directory."""

import re
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import polars as pl

# In the digits of any script, and also as it is printed: "422 306".
PIN_CODE = re.compile(r"(?<!\d)(\d{3}) ?(\d{3})(?!\d)")


class Spot(NamedTuple):
    """Where a reader is."""

    latitude: float
    longitude: float
    rough: bool = False  # good enough to choose markets by, but not to tell how far they are


def pin_spot(code: int) -> Spot | None:
    found = _codes().filter(pincode=code)
    return Spot(*found.select("latitude", "longitude", pl.col("rough") == 1).row(0)) if len(found) else None


@cache
def _codes() -> pl.DataFrame:
    return pl.read_csv((files("kalbhav.places") / "data" / "pin_codes.csv").read_bytes())

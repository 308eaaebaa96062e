"""Markets' coordinates, remembered so that opening a history or a release need not load the gazetteer."""

import zlib
from contextlib import suppress
from pathlib import Path

import polars as pl

from kalbhav import __version__
from kalbhav.history import SERIES_SCHEMA
from kalbhav.places.choosing import SAME_PLACE_KM
from kalbhav.places.gazetteer import KM_PER_DEGREE
from kalbhav.places.locating import NAME_COLUMNS, locate
from kalbhav.runtime.stored import replacing

_PLACE = list(NAME_COLUMNS)
_SCHEMA = pl.Schema({name: SERIES_SCHEMA[name] for name in (*_PLACE, "latitude", "longitude", "rough_point")})
_MAKER = f"kalbhav {__version__}, gazetteer 5"  # raise the number when a market would be placed otherwise


def with_coordinates(markets: pl.DataFrame, corrections: Path, cache: Path) -> pl.DataFrame:
    fingerprint = zlib.crc32(_MAKER.encode() + (corrections.read_bytes() if corrections.exists() else b""))
    path = cache / f"places-{fingerprint:08x}.parquet"
    try:
        known = pl.read_parquet(path.read_bytes(), schema=_SCHEMA)
    except (FileNotFoundError, pl.exceptions.PolarsError):
        known = _SCHEMA.to_frame()
    missing = markets.select(_PLACE).unique().join(known, on=_PLACE, how="anti", nulls_equal=True)
    if not missing.is_empty():
        known = pl.concat([known, locate(missing, corrections).select(_SCHEMA.names())])
        with suppress(OSError), replacing(path) as draft:  # a reader may lack the right to write
            known.write_parquet(draft)
    return markets.join(known, on=_PLACE, how="left", nulls_equal=True, maintain_order="left")


def with_rough_marked(series: pl.DataFrame, corrections: Path, cache: Path) -> pl.DataFrame:
    """For a table stored with no `rough_point`: a point counts as known if the market would be put there today."""
    if "rough_point" in series:
        return series
    today = with_coordinates(series.select(_PLACE), corrections, cache)
    north, east = (series[axis] - today[axis] for axis in ("latitude", "longitude"))
    moved = (KM_PER_DEGREE * (north**2 + east**2).sqrt() > SAME_PLACE_KM).fill_null(True)
    return series.with_columns(rough_point=today["rough_point"] | moved)

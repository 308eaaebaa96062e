"""Markets' coordinates, remembered so that opening a history need not load the gazetteer."""

import zlib
from contextlib import suppress
from pathlib import Path

import polars as pl

from kalbhav.archive.catalog import MAKER
from kalbhav.history import SERIES_SCHEMA
from kalbhav.runtime.stored import replacing

_PLACE = ["state", "district", "market"]
_SCHEMA = pl.Schema({name: SERIES_SCHEMA[name] for name in (*_PLACE, "latitude", "longitude", "rough_point")})
_GAZETTEER = 3  # raise it when a market would be placed otherwise


def with_coordinates(markets: pl.DataFrame, corrections: Path, cache: Path) -> pl.DataFrame:
    maker = f"{MAKER}, gazetteer {_GAZETTEER}".encode()
    fingerprint = zlib.crc32(maker + (corrections.read_bytes() if corrections.exists() else b""))
    path = cache / f"places-{fingerprint:08x}.parquet"
    try:
        known = pl.read_parquet(path.read_bytes(), schema=_SCHEMA)
    except (FileNotFoundError, pl.exceptions.PolarsError):
        known = _SCHEMA.to_frame()
    missing = markets.select(_PLACE).unique().join(known, on=_PLACE, how="anti", nulls_equal=True)
    if not missing.is_empty():
        from kalbhav.places import locate

        known = pl.concat([known, locate(missing, corrections).select(_SCHEMA.names())])
        with suppress(OSError), replacing(path) as draft:  # a reader may lack the right to write
            known.write_parquet(draft)
    return markets.join(known, on=_PLACE, how="left", nulls_equal=True, maintain_order="left")

"""The state and national prices within a release's folder."""

from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.regional import RegionalPrices

_TABLE = "regional.parquet"
_ARRAYS = ("past", "quantiles")


def write_regional(folder: Path, prices: RegionalPrices) -> None:
    prices.table.write_parquet(folder / _TABLE)
    for name in _ARRAYS:
        np.save(folder / f"regional_{name}.npy", getattr(prices, name).astype(np.float32), allow_pickle=False)


def read_regional(folder: Path, origin: date) -> RegionalPrices | None:
    """None for a release that was written without them."""
    if not (folder / _TABLE).exists():
        return None
    arrays = (np.asarray(np.load(folder / f"regional_{name}.npy", mmap_mode="r")) for name in _ARRAYS)
    return RegionalPrices(origin, pl.read_parquet(folder / _TABLE, glob=False), *arrays)

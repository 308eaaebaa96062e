"""Time both imputers on a matrix of the paper's size: 1,352 markets by 12 years.

    python benchmarks/imputers.py $DATA

The rows are the onion and potato series of `prices/top.parquet`, with their real gaps, repeated with 2% of noise
until there are enough.
"""

import sys
import time
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.history import History
from kalbhav.models.rfnn.imputation import impute, imputer_named

MARKETS, DAYS = 1352, 4383


def real_matrix(data: Path) -> np.ndarray:
    rows = (
        pl.read_parquet(data / "prices" / "top.parquet")
        .filter(pl.col("modal_price") > 0, pl.col("commodity") != "Tomato")
        .with_columns(series_id=pl.concat_str("state", "market", "commodity"), ts="date", target="modal_price")
        .unique(["series_id", "ts"], keep="first")
    )
    history = History.from_frame(rows, date(2018, 1, 1))
    prices = np.vstack([history.panel(commodity, DAYS).price for commodity in history.commodities])
    return np.resize(prices, (MARKETS, DAYS)) * np.random.default_rng(0).lognormal(0, 0.02, (MARKETS, DAYS))


if __name__ == "__main__":
    matrix = real_matrix(Path(sys.argv[1]))
    print(f"{MARKETS} markets by {DAYS} days, {np.isnan(matrix).mean():.0%} missing")
    for name in ("softimpute-20", "blind"):
        wall, cpu = time.perf_counter(), time.process_time()
        impute(matrix, imputer_named(name))
        print(f"{name}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU")

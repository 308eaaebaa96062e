"""Time the advice on a release of all India: one lot, in CPU time.

Usage: python benchmarks/advice.py DATA HOME

The release is made in HOME on the first run.
"""

import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.advice import Lot, Storage, advise
from kalbhav.archive import Archive
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.outlook import Outlook
from kalbhav.release import live_release
from kalbhav.runtime.home import Home
from kalbhav.service.publishing import publish
from kalbhav.sources.files import read_quotes

LOTS = 150


def release_of(data: Path, home: Home) -> Outlook:
    if Archive(home).is_empty:
        Archive(home).add(read_quotes(data / "prices" / "national-2026-spring.parquet"))
    release = live_release(home) or publish(home, Forecaster(home).outlook())
    return release.outlook


def rows_of(outlook: Outlook, crops: list[str], count: int) -> pl.DataFrame:
    return outlook.series.with_row_index().filter(pl.col("commodity").is_in(crops)).sample(count, seed=0)


def time_lots(outlook: Outlook) -> None:
    seconds = []
    for row, crop in rows_of(outlook, ["Tomato", "Onion", "Potato"], LOTS).select("index", "commodity").iter_rows():
        start = time.process_time()
        advise(outlook, row, Lot(10, Storage.COLD if crop == "Tomato" else None))
        seconds.append(time.process_time() - start)
    first, median, slowest = 1000 * np.array([seconds[0], np.median(seconds), max(seconds)])
    print(f"One lot, of {LOTS}: first {first:.0f} ms, median {median:.0f} ms, slowest {slowest:.0f} ms")


if __name__ == "__main__":
    outlook = release_of(Path(sys.argv[1]), Home.at(Path(sys.argv[2])))
    print(f"{len(outlook.series):,} series")
    time_lots(outlook)

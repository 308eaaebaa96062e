"""Time the advice on a release of all India: one lot, and a cold room of 50, in CPU time.

Usage: python benchmarks/advice.py DATA HOME

The release is made in HOME on the first run.
"""

import sys
import time
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.advice import Lot, Room, Storage, advise, plan_room
from kalbhav.advice.policy import Policy
from kalbhav.advice.room.lots import LotLine
from kalbhav.archive import Archive
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.outlook import Outlook
from kalbhav.release import live_release
from kalbhav.runtime.home import Home
from kalbhav.service.publishing import publish
from kalbhav.sources.files import read_quotes

LOTS = 150
ROOM_CROPS = ["Tomato", "Brinjal", "Green Chilli", "Capsicum", "Pumpkin"]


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


def time_room(outlook: Outlook) -> None:
    names = rows_of(outlook, ROOM_CROPS, 50).select("commodity_key", "market_key").iter_rows()
    lines = [
        LotLine(line, f"Farmer {line % 40}", crop, 10, market, keeps_days=30)
        for line, (crop, market) in enumerate(names)
    ]
    # A free room and no test of a clear gain give the largest program, with every limit in play.
    hardest = Policy(least_gain=0, most_chance_worse=1, forecast_error=0)
    for label, fee, policy in (("defaults", None, None), ("hardest", 0, hardest)):
        for pooled in (False, True):
            start = time.process_time()
            plan = plan_room(outlook, lines, Room(100, 10, fee, pooled=pooled, risk_percent=5), policy=policy)
            print(f"Room of 50, {label}, pooled={pooled}: {time.process_time() - start:.2f} s, stores {plan.stored:g}")


if __name__ == "__main__":
    outlook = release_of(Path(sys.argv[1]), Home.at(Path(sys.argv[2])))
    print(f"{len(outlook.series):,} series")
    time_lots(outlook)
    time_room(outlook)

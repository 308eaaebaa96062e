"""Time a cold room's plan and a shared vehicle's on a home's live release, in CPU time.

Usage: python benchmarks/cooperative.py HOME

HOME needs a release of all India, such as benchmarks/advice.py makes.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import polars as pl

from kalbhav.advice import Journey, Room, plan_room, plan_trip
from kalbhav.advice.lot_list.reading import MAX_LOTS
from kalbhav.advice.lot_list.rows import LotLine
from kalbhav.outlook import Outlook
from kalbhav.release import live_release
from kalbhav.runtime.home import Home

Result = TypeVar("Result")

ROOM_CROPS = ["Tomato", "Brinjal", "Green Chilli", "Capsicum", "Pumpkin"]
TRIP_CROPS = ["Tomato", "Onion", "Potato"]
TRIP_MARKETS = 20


def timed(job: Callable[..., Result], *arguments: object) -> tuple[Result, float]:
    start = time.process_time()
    return job(*arguments), time.process_time() - start


def time_rooms(outlook: Outlook) -> None:
    for count in (50, MAX_LOTS):
        series = outlook.series.filter(pl.col("commodity").is_in(ROOM_CROPS)).sample(count, seed=0)
        names = series.select("commodity", "market_key", "variety").rows() * (MAX_LOTS // count)
        lines = [LotLine(line, f"F{line % 300}", crop, 10, market) for line, (crop, market, _) in enumerate(names)]
        # A free room and bold members give the largest program, with every limit in play.
        for label, fee, chance in (("defaults", None, None), ("free, any chance", 0, 100)):
            plan, seconds = timed(plan_room, outlook, lines, Room(200, 10, fee, chance_worse_percent=chance))
            print(f"Room, {len(lines)} lots in {count} series, {label}: {seconds:.2f} s, stores {plan.stored:g}")


def time_trips(outlook: Outlook) -> None:
    wholesale = outlook.series.filter(pl.col("commodity").is_in(TRIP_CROPS), ~pl.col("retail"))
    markets = wholesale.group_by("market_key").agg(pl.col("commodity").unique().sort()).sort("market_key")
    markets = markets.filter(pl.col("commodity").list.len() == len(TRIP_CROPS)).sample(TRIP_MARKETS, seed=0)
    for count in (20, MAX_LOTS):
        lines = [LotLine(line, f"F{line}", TRIP_CROPS[line % 3], 2 + line % 7) for line in range(count)]
        runs = [timed(plan_trip, outlook, lines, Journey(market)) for market in markets["market_key"]]
        seconds, planned = sorted(seconds for _, seconds in runs), sum(bool(plan.trips) for plan, _ in runs)
        print(
            f"Trip, {count} lots, from {len(runs)} markets: median {seconds[len(runs) // 2]:.2f} s, "
            f"slowest {seconds[-1]:.2f} s, a trip from {planned}"
        )


if __name__ == "__main__":
    release = live_release(Home.at(Path(sys.argv[1])))
    if release is None:
        sys.exit("That home has no live release.")
    print(f"{len(release.outlook.series):,} series")
    time_rooms(release.outlook)
    time_trips(release.outlook)

"""Times the archive on a simulated copy of all India: 83 million rows, 178,000 series, 30,000 of them active.

    python benchmarks/scale.py FOLDER [--fraction 0.1] [--nights 365]

FOLDER/home is left behind, for timing forecasts on it. Each job runs in a process of its own. Needs Linux or macOS.
"""

import argparse
import json
import sys
import time
from datetime import date, timedelta
from pathlib import Path

import numpy as np
import polars as pl
from processes import measure

from kalbhav.archive import Archive
from kalbhav.names.staples import STAPLES
from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.runtime.parallel import map_jobs

COMMODITIES, ACTIVE_SERIES, SERIES = 350, 30_000, 178_000
ACTIVE_DAYS, ENDED_DAYS, ENDED_COHORTS = 2_000, 237, 5
REPEATED = 0.2  # the real archive has 14 million paging duplicates in its 83 million rows
REREAD_DAYS = 7


def commodity_quotes(index: int, active: int, last_day: date) -> pl.DataFrame:
    """Long series that still trade, and cohorts of short ones that ended: dropped varieties and closed yards."""
    from kalbhav.sources.simulator import simulate

    random = np.random.default_rng(index)
    parts = [simulate(active, 1, ACTIVE_DAYS, last_day, seed=index)]
    ended = round(active * (SERIES / ACTIVE_SERIES - 1) / ENDED_COHORTS)
    for cohort in range(1, ENDED_COHORTS + 1):
        end = last_day - timedelta(days=int(random.integers(100, 8_500)))
        column, label = ("variety", f" {cohort}") if cohort <= 2 else ("market", f" (Yard {cohort})")
        quotes = simulate(ended, 1, ENDED_DAYS, end, seed=index + cohort * COMMODITIES)
        parts.append(quotes.with_columns(pl.col(column) + label))
    return pl.concat(parts).with_columns(commodity=pl.lit(commodity_name(index)))


def commodity_name(index: int) -> str:
    """Every third of the larger ones is a crop that is stored, so that the night has as many seasons as a real one."""
    stored = list(STAPLES)[index // 3 :]
    return stored[0].title() if stored and index % 3 == 0 else f"Crop {index + 1}"


def generate(folder: Path, fraction: float, nights: int) -> None:
    """A file for each commodity, a few of them large and most small, and one file with the nights to come."""
    shares = 1 / (np.linspace(0, COMMODITIES, round(COMMODITIES * fraction), endpoint=False) + 6)
    last_day = clock.today() - timedelta(days=1)
    (folder / "files").mkdir(parents=True)
    actives = np.round(ACTIVE_SERIES * fraction * shares / shares.sum()).astype(int)

    def write_commodity(index: int) -> pl.DataFrame:
        quotes = commodity_quotes(index, actives[index], last_day)
        known = quotes.filter(published(last_day - timedelta(days=nights)))
        repeated = pl.concat([known, known.sample(fraction=REPEATED, seed=index)])
        repeated.write_parquet(folder / "files" / f"{index:03}.parquet", compression="lz4")
        return quotes.filter(pl.col("date") > last_day - timedelta(days=nights + REREAD_DAYS))

    pl.concat(map_jobs(write_commodity, range(len(actives)), "Simulating")).write_parquet(folder / "nights.parquet")


def published(day: date) -> pl.Expr:
    """The quotes known once `day` is over. A quarter of them come up to three days late."""
    delay = (pl.struct("market", "date").hash() % 12).cast(pl.Int64) - 8
    return pl.col("date") + pl.duration(days=delay.clip(0)) <= day


def add_nights(folder: Path, nights: int) -> dict:
    archive, recent = Archive(Home(folder / "home")), pl.read_parquet(folder / "nights.parquet")
    seconds = []
    for left in reversed(range(nights)):
        day = recent["date"].max() - timedelta(days=left)
        week = recent.filter(published(day), pl.col("date") > day - timedelta(days=REREAD_DAYS))
        start = time.process_time()
        added = archive.add(week, live=True)
        seconds.append(time.process_time() - start)
    months = {"first month": seconds[:30], "last month": seconds[-30:]}
    return {
        "rows offered": len(week),
        "rows new": added.rows,
        **{f"mean CPU seconds, {name}": round(float(np.mean(month)), 2) for name, month in months.items()},
        "slowest": round(max(seconds), 2),
        "batches": archive.summary()["batches"],
    }


def read(folder: Path) -> dict:
    """Open the history and read three years of the largest commodity, as one market's forecast does."""
    start, cpu = time.perf_counter(), time.process_time()
    shape = Archive(Home(folder / "home")).history().panel(commodity_name(0), 3 * 365).price.shape
    return {
        "seconds": round(time.perf_counter() - start, 2),
        "of CPU": round(time.process_time() - cpu, 2),
        "panel": shape,
    }


def describe(folder: Path) -> dict:
    archive = Archive(Home(folder / "home"))
    summary = archive.summary()
    sizes = {
        part: sum(path.stat().st_size for path in (folder / "home" / part).rglob("*")) for part in ("archive", "cache")
    }
    counts = {name: summary[name] for name in ("rows", "series", "markets", "commodities", "flagged")}
    return {
        **counts,
        "active": len(archive.history().active()),
        **{f"{part} MB": size >> 20 for part, size in sizes.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--fraction", type=float, default=1.0, help="the part of the full size")
    parser.add_argument("--nights", type=int, default=1, help="nightly batches to add after the import")
    parser.add_argument("--only", choices=["generate", "nights", "read", "describe"], help="one job, in this process")
    options = parser.parse_args()
    folder = options.folder.absolute()
    jobs = {
        "generate": lambda: generate(folder, options.fraction, options.nights),
        "nights": lambda: add_nights(folder, options.nights),
        "read": lambda: read(folder),
        "describe": lambda: describe(folder),
    }
    if options.only:
        print(json.dumps(jobs[options.only]()))
        return
    only = [sys.executable, *sys.argv, "--only"]
    if not (folder / "nights.parquet").exists():
        measure("generate", [*only, "generate"])
    files = sorted(map(str, (folder / "files").iterdir()))
    measure("import and clean", [sys.executable, "-m", "kalbhav", "--home", str(folder / "home"), "import", *files])
    for job in ("describe", "read", "nights", "read"):
        measure(job, [*only, job])


if __name__ == "__main__":
    main()

"""Replays the nights of April 2026 through the tests' loopback server, and compares the result with one import.

From the repository's root: python -m benchmarks.replay_april $DATA OUT [--first-night 28] [--state odisha]
"""

import argparse
import os
import resource
import sys
import time
from datetime import date
from pathlib import Path

import polars as pl

from kalbhav.archive import Archive
from kalbhav.quotes import FILE, as_quotes
from kalbhav.runtime.home import Home
from kalbhav.service.overview import describe, overview
from tests.service.loopback import Loopback
from tests.service.replay import replay, series_of, with_rename


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("out", type=Path, help="a new folder for the two homes")
    parser.add_argument("--first-night", type=int, default=1, help="the days before it are imported")
    parser.add_argument("--state", action="append", help="only these states, as the file spells them")
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True)
    nightly, single = Home.at(arguments.out / "nightly"), Home.at(arguments.out / "single")

    # data.gov.in publishes no arrivals.
    quotes = pl.read_parquet(arguments.data / "prices" / "national-2026-spring.parquet").drop("arrivals_tonnes")
    quotes = as_quotes(quotes.filter(pl.col("state").is_in(arguments.state) if arguments.state else True), FILE)
    quotes = with_rename(quotes, date(2026, 4, 16))
    with Loopback() as services:
        os.environ.update(services.environment)
        cpu = time.process_time()
        for day, report in replay(nightly, services, quotes, date(2026, 4, arguments.first_night), date(2026, 4, 30)):
            peak_gb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
            print(
                f"{day} {report.outcome}: {sum(report.intake.read.values()):,} rows read, "
                f"{sum(report.intake.new.values()):,} new, {report.series:,} series; "
                f"{sum(report.seconds.values()):.0f} s, {time.process_time() - cpu:.0f} s of CPU, "
                f"peak so far {peak_gb:.2f} GB",
                report.seconds,
                *filter(None, [report.cause, *report.all_problems, *report.notes]),
                sep="\n    ",
                flush=True,
            )
            cpu = time.process_time()
    print(describe(overview(nightly)), f"Disk, MB: {report.disk_mb}", sep="\n")

    Archive(single).add(quotes)
    replayed, imported = series_of(nightly), series_of(single)
    print(f"Series-days: {len(replayed):,} replayed, {len(imported):,} imported; equal: {replayed.equals(imported)}")
    sys.exit(not replayed.equals(imported))


if __name__ == "__main__":
    main()

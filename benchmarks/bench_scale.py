"""Time scoring and a model's run on a SIMULATED folder of MandiBench's size. Its scores mean nothing.

Usage: python benchmarks/bench_scale.py FOLDER [generate] [score] [run] [--model NAME]

With no step named, it does all three. FOLDER takes about 1.5 GB.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from datetime import date
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow.parquet as pq

from kalbhav.bench import Benchmark
from kalbhav.bench.catalog import months_after
from kalbhav.bench.splits import MANDIBENCH_ORIGINS, SPLITS_FILE, Splits
from kalbhav.names.classes import COMMODITY_CLASSES
from kalbhav.outlook import submission_table
from kalbhav.runtime.horizon import HORIZON, QUANTILES
from kalbhav.sources.simulator import simulate
from kalbhav.tables.writing import write_table

# From MandiBench's card.
ROWS, SERIES, WINDOWS, COMMODITIES, MARKETS, STATES = 27_437_227, 12_863, 96_648, 176, 2_126, 24
FIRST_ORIGIN, LAST_DAY, DAYS = date(2025, 6, 1), date(2026, 5, 15), 9_257

SERIES_GONE_SILENT = 0.29  # so that a few more windows than the card's remain to choose from
STEPS = ("generate", "score", "run")


def shares(total: int, weights: np.ndarray) -> np.ndarray:
    """Whole numbers in proportion to the weights, which add up to the total."""
    return np.diff(np.round(np.cumsum(weights) / weights.sum() * total).astype(int), prepend=0)


def markets() -> pl.DataFrame:
    """Real towns, so that a model finds their places on the map."""
    towns = pl.read_csv((files("kalbhav.places") / "data" / "towns.csv").read_bytes()).unique(["state", "town"])
    states = towns["state"].value_counts().sort("count", "state", descending=True)["state"].head(STATES)
    largest = towns.filter(pl.col("state").is_in(states.implode())).sort("population", "state", "town").tail(MARKETS)
    return largest.select("state", district="town", market="town")


def commodity_rows(index: int, places: pl.DataFrame, lengths: np.ndarray, random: np.random.Generator) -> pl.DataFrame:
    """One commodity in the layout of `series/all.parquet`, with `lengths` rows for its series."""
    quotes = simulate(len(places), 1, min(DAYS, 2 * int(lengths.max()) + 400), LAST_DAY, seed=index)
    silent = pl.Series(random.random(len(places)) < SERIES_GONE_SILENT)
    number = pl.col("number")
    rows = (
        quotes.with_columns(number=pl.col("market").rle_id())
        .filter(~pl.lit(silent).gather(number) | (pl.col("date") < months_after(FIRST_ORIGIN, -2)))
        .filter(pl.col("date").rank(descending=True).over(number) <= pl.lit(pl.Series(lengths)).gather(number))
    )
    names = places.with_columns(commodity=pl.lit(f"Crop {index + 1:03}"), variety=pl.lit("Local"))
    names = names.select(pl.concat_str(pl.lit("mandi"), pl.all(), separator="|").alias("series_id"), pl.all())
    return names[rows["number"]].select(
        "series_id",
        rows["date"].alias("ts"),
        rows["modal_price"].clip(rows["min_price"], rows["max_price"]).alias("target"),
        *names.columns[1:],
        cclass=pl.lit(COMMODITY_CLASSES[index % len(COMMODITY_CLASSES)]),
        grade=pl.lit("NA"),
        district_lgd=pl.lit(None, pl.Int32),
        cov_min_price=rows["min_price"],
        cov_max_price=rows["max_price"],
        n_grades=pl.lit(1, pl.Int64),
    )


def generate(folder: Path) -> None:
    random = np.random.default_rng(0)
    root = folder / "benchmark"
    (root / "series").mkdir(parents=True)
    towns = markets()
    sizes = shares(SERIES, 1 / (np.arange(COMMODITIES) + 6))
    # The largest commodities go back the furthest.
    longest = np.repeat(np.where(np.arange(COMMODITIES) < 10, 4400, 2900), sizes)
    lengths = np.split(shares(ROWS, random.uniform(800, longest)), np.cumsum(sizes)[:-1])
    tables = (
        commodity_rows(index, towns.sample(len(part), seed=index), part, random).to_arrow()
        for index, part in enumerate(lengths)
    )
    first = next(tables)
    with pq.ParquetWriter(root / "series" / "all.parquet", first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table)
    origins = tuple(months_after(FIRST_ORIGIN, month) for month in range(MANDIBENCH_ORIGINS))
    (root / SPLITS_FILE).write_text(Splits(origins, simulated=True).to_json(), encoding="utf-8")
    write_forecasts(Benchmark(root), folder, random)


def write_forecasts(bench: Benchmark, folder: Path, random: np.random.Generator) -> None:
    """Random forecasts: nine models in the benchmark, as MandiBench has, and a submission in shuffled rows."""
    windows = bench.window_table.with_columns(last=bench.last).sample(WINDOWS, seed=0).sort("origin", "series_id")
    tables = {}
    for (origin,), part in windows.group_by("origin", maintain_order=True):
        noise = np.sort(random.normal(1, 0.1, (len(part), HORIZON, len(QUANTILES))), axis=2)
        tables[origin] = submission_table(part["series_id"], origin, part["last"].to_numpy()[:, None, None] * noise)
        rounded = tables[origin].with_columns(pl.col(pl.Float64).round())
        for model in range(1, 10):
            write_table(rounded, bench.root / "forecasts" / f"random{model}" / f"{origin}.parquet")
    submission = pl.concat(tables.values()).sample(fraction=1, shuffle=True, seed=0)
    for suffix in (".parquet", ".csv"):
        write_table(submission, folder / f"submission{suffix}")


def timed(label: str, folder: Path, *arguments: object) -> dict:
    command = [sys.executable, "-m", "kalbhav", "--home", folder / "home", "bench", *arguments, "--json"]
    start = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed.")
    cpu = f"CPU {usage.ru_utime:.1f} s user and {usage.ru_stime:.1f} s system"
    print(f"{label}: {time.perf_counter() - start:.1f} s ({cpu}), peak {usage.ru_maxrss * 1024 / 1e9:.2f} GB")
    return json.loads(output)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("steps", nargs="*", help=", ".join(STEPS))
    parser.add_argument("--model", default="analog")
    options = parser.parse_args()
    folder, root, steps = options.folder, options.folder / "benchmark", options.steps or STEPS
    if unknown := set(steps) - set(STEPS):
        parser.error(f"there is no step {unknown.pop()}")
    if "generate" in steps:
        generate(folder)
    bench = Benchmark(root)
    rows = pq.read_metadata(root / "series" / "all.parquet").num_rows
    print(f"{rows:,} rows, {len(bench.series):,} series, {len(bench.window_table):,} windows", flush=True)
    if "score" in steps:
        for name in ("submission.parquet", "submission.csv"):
            timed(f"Scoring {name}", folder, "evaluate", root, "--submission", folder / name, "--baseline", "random1")
    if "run" in steps:
        record = timed(f"Running {options.model}", folder, "run", root, "--model", options.model, "--restart")
        print(f"Training {record['training_seconds']:.1f} s, {record['windows_per_second']:,.0f} windows a second")


if __name__ == "__main__":
    main()

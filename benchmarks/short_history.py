"""Print `analog`'s WQL at 30 days with little history, over that with all of it, as Markdown.

Usage: python benchmarks/short_history.py DATA RUNS, with runs of analog in RUNS/<suite>/analog/
"""

import sys
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
from markdown_table import print_table

from kalbhav.bench import Benchmark
from kalbhav.bench.metrics import band_coverage, weighted_quantile_loss
from kalbhav.history import History
from kalbhav.models.analog import Analog
from kalbhav.models.checked import checked_predict
from kalbhav.places import locate

DAYS = (10, 30, 90, 365)
EVERY_NTH_ORIGIN = 3
EVERY_NTH_SERIES = 3


def measure(root: Path, run: Path) -> dict[tuple[str, int], tuple[float, float]]:
    bench, trained = Benchmark(root), Analog()
    trained.load(run / "model")
    rows = locate(pl.read_parquet(root / "series" / "all.parquet"))
    quoted = ~np.isnan(bench.context[:, -min(DAYS) :]).all(axis=1)
    windows = bench.window_table.with_row_index("window").filter(
        quoted, pl.col("origin").is_in(bench.splits.origins[::EVERY_NTH_ORIGIN])
    )
    windows = windows.gather_every(EVERY_NTH_SERIES)
    forecasts: dict[tuple[str, int], list[np.ndarray]] = {}
    for (origin,), asked in windows.group_by("origin", maintain_order=True):
        series = asked["series_id"].to_list()
        for days in DAYS:
            recent = pl.col("ts") >= origin - timedelta(days)
            young_series = History.from_frame(rows.filter(recent | ~pl.col("series_id").is_in(series)), origin)
            young_archive, fresh = History.from_frame(rows.filter(recent), origin), Analog(cases=100_000, networks=3)
            fresh.fit(young_archive)
            for kind, model, history in (
                ("A new market", trained, young_series),
                ("A new archive", fresh, young_archive),
            ):
                forecasts.setdefault((kind, days), []).append(checked_predict(model, history, series).quantiles)
    chosen = windows["window"].to_numpy()
    actual = bench.actual[chosen]
    found = {key: np.concatenate(parts) for key, parts in sorted(forecasts.items())}
    found["`last_value`", 1] = bench.shipped("last_value")[chosen]
    whole = weighted_quantile_loss(bench.read(run)[chosen], actual)
    return {key: (weighted_quantile_loss(q, actual) / whole, band_coverage(q, actual)[0.8]) for key, q in found.items()}


def main(data: Path, runs: Path) -> None:
    suites = sorted((data / "suites").iterdir(), reverse=True)
    results = [measure(suite, runs / suite.name / "analog") for suite in suites]
    rows = [[*key, *("{:.2f}, covering {:.0%}".format(*result[key]) for result in results)] for key in results[0]]
    print_table(["Case", "Days of history", *(suite.name for suite in suites)], rows)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))

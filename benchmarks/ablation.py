"""Print what each part of `analog` is worth, as Markdown. Suites are built in WORK from years before the reported ones.

Usage: python benchmarks/ablation.py DATA WORK parts|covariates
"""

import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl
from markdown_table import print_table

from kalbhav.bench import Benchmark
from kalbhav.covariates import DatedTables, load_covariates
from kalbhav.history import Covariates
from kalbhav.models.analog import Analog
from kalbhav.models.checked import checked_predict

TUNING_YEARS = {"top": 2018, "pulses": 2014, "karnataka": 2022}
# A smaller model, so that one experiment takes seconds.
LIGHT = {"cases": 120_000, "networks": 3}
PARTS = {
    "Another seed": {"seed": 1},
    "No peers, seasons or neighbours": {"without": "peers,neighbours,festivals"},
    "No seasons": {"without": "seasons,festivals"},
    "No nearest or leading markets": {"without": "neighbours,festivals"},
    "No day's range": {"without": "range,festivals"},
    "No arrivals": {"without": "arrivals,festivals"},
    "No weekdays": {"without": "weekdays,festivals"},
    "With festivals": {"without": ""},
    "No calibration": {"calibrate": False},
}
COVARIATES = {"Temperature": ("imd",), "Price indices": ("wpi", "cpi"), "Soil moisture": ("soil",)}


@dataclass(frozen=True)
class Some:
    tables: DatedTables
    prefixes: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [name for name in self.tables.names if name.startswith(self.prefixes)]

    def known(self, *question: object) -> np.ndarray:
        return self.tables.known(*question)


def tuning_suite(data: Path, work: Path, prices: str, year: int) -> Benchmark:
    root = work / f"{prices}-{year}"
    if not root.exists():
        kalbhav = [sys.executable, "-m", "kalbhav", "--home", work / f"{prices}-home"]
        build = ["bench", "build", root, "--first-origin", f"{year}-06-01", "--min-recent-days", "100"]
        for command in (["import", data / "prices" / f"{prices}.parquet"], build):
            subprocess.run([*kalbhav, *command], check=True, stdout=sys.stderr)
    return Benchmark(root)


def scores(bench: Benchmark, settings: dict, covariates: Covariates | None = None) -> np.ndarray:
    """WQL at 7 and 30 days, and coverage at 30."""
    model = Analog(**LIGHT, **settings)
    model.fit(bench.training_history(covariates))
    quantiles = [
        checked_predict(model, bench.history(origin, covariates), windows["series_id"].to_list()).quantiles
        for (origin,), windows in bench.window_table.group_by("origin", maintain_order=True)
    ]
    rows = bench.score_table(np.concatenate(quantiles), "analog").filter(pl.col("slice") == "all").sort("h")
    return np.array([rows["wql"][0], rows["wql"][-1], rows["cov_80"][-1]])


def row(name: str, found: np.ndarray, whole: np.ndarray) -> list[str]:
    change = np.log(found[:, :2] / whole[:, :2])
    changes = np.expm1([*change.mean(axis=0), *(change[:, 1] if len(change) > 1 else ())])
    return [name, *(f"{value:+z.1%}" for value in changes), f"{found[:, 2].mean():.1%}"]


def parts(data: Path, work: Path) -> None:
    benches = [tuning_suite(data, work, prices, year) for prices, year in TUNING_YEARS.items()]
    whole = np.array([scores(bench, {}) for bench in benches])
    rows = [
        row(name, np.array([scores(bench, settings) for bench in benches]), whole) for name, settings in PARTS.items()
    ]
    by_suite = [f"{bench.root.name}, 30" for bench in benches]
    print_table(["Change", "WQL 7", "WQL 30", *by_suite, "Coverage 30"], [row("None", whole, whole), *rows])


def covariates(data: Path, _: Path) -> None:
    """On the one suite whose training years all the covariates reach. Nothing is chosen by this."""
    bench, tables = Benchmark(data / "suites" / "top-2019"), load_covariates(data / "covariates")
    whole = scores(bench, {})[None]
    rows = [row(name, scores(bench, {}, Some(tables, prefixes))[None], whole) for name, prefixes in COVARIATES.items()]
    print_table(["Added", "WQL 7", "WQL 30", "Coverage 30"], [row("Nothing", whole, whole), *rows])


if __name__ == "__main__":
    tables = {"parts": parts, "covariates": covariates}
    if len(sys.argv) != 4 or sys.argv[3] not in tables:
        sys.exit(__doc__)
    tables[sys.argv[3]](Path(sys.argv[1]), Path(sys.argv[2]))

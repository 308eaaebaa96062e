"""Run statsforecast, mlforecast and Chronos-2 beside `analog`, and fev beside our scorer. It needs Linux.

Prints Markdown tables, and plots accuracy against time. docs/peers.md gives the method.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
import venv
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import polars as pl
from peers_report import MODELS, model_table, plot, scorer_table

from kalbhav.bench import Benchmark
from kalbhav.bench.fev_tasks import write_fev_tasks
from kalbhav.bench.series_files import PRICES_FILE
from kalbhav.bench.splits import SPLITS_FILE
from kalbhav.history import History
from kalbhav.models.baselines import CONTEXT_DAYS
from kalbhav.outlook import submission_table
from kalbhav.runtime.horizon import HORIZON
from kalbhav.runtime.progress import note
from kalbhav.tables.writing import write_table

PEERS = {"statsforecast": "2.1.1", "mlforecast": "1.1.0", "lightgbm": "4.7.0", "fev": "0.10.0"}
# mlforecast needs this many days of a series for its longest window and its two calibration windows.
FEWEST_TRAINING_DAYS = 180


def peers_python(env: Path) -> Path:
    """Creates the environment if need be. With the packages in place, pip does nothing and needs no network."""
    python = env.absolute() / "bin" / "python"
    if not python.exists():
        venv.create(env, with_pip=True)
    pins = [f"{package}=={version}" for package, version in PEERS.items()]
    subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", *pins], stdout=sys.stderr, check=True)
    return python


def narrowed(whole: Benchmark, root: Path, origins: int, series: int | None) -> Benchmark:
    """A copy with evenly spaced origins. The first is among them, so training ends where the suite says."""
    rows = pl.read_parquet(whole.root / PRICES_FILE)
    if series:
        ids = whole.window_table["series_id"].unique().sort()
        rows = rows.filter(pl.col("series_id").is_in(ids.sample(min(series, len(ids)), seed=0).implode()))
    write_table(rows, root / PRICES_FILE)
    every = whole.splits.origins
    chosen = sorted({every[round(place)] for place in np.linspace(0, len(every) - 1, origins)})
    (root / SPLITS_FILE).write_text(replace(whole.splits, origins=tuple(chosen)).to_json(), encoding="utf-8")
    return Benchmark(root)


def long_table(history: History, series: list[str], days: int, commodities: list[str]) -> pl.DataFrame:
    """Log prices for each of the days before the origin, the last quote carried forward; null before the first."""
    first_day = np.datetime64(history.origin - timedelta(days=days), "ns")
    crops = history.labels(series)["commodity"].cast(pl.Enum(commodities)).to_physical().to_numpy()
    columns = {
        "unique_id": np.repeat(np.arange(len(series)), days),
        "ds": np.tile(first_day + np.arange(days).astype("timedelta64[D]"), len(series)),
        "y": np.log(history.prices(series, days)).ravel(),
        "commodity": np.repeat(crops, days),
    }
    return pl.DataFrame(columns, nan_to_null=True).with_columns(pl.col("y").forward_fill().over("unique_id"))


def write_tables(bench: Benchmark, folder: Path) -> None:
    """The Nixtla libraries' input. It comes from the histories that our models get, so it holds no later price."""
    commodities = bench.series["commodity"].unique().sort().to_list()
    for (origin,), windows in bench.window_table.group_by("origin"):
        table = long_table(bench.history(origin), windows["series_id"].to_list(), CONTEXT_DAYS, commodities)
        write_table(table, folder / f"{origin}.parquet")
    history = bench.training_history()
    days = (history.origin - history.series["first_day"].min()).days
    table = long_table(history, history.series["series_id"].to_list(), days, commodities).drop_nulls()
    # A series that has fallen silent must not teach that prices stay put.
    last_move = pl.col("ds").filter(pl.col("y").diff() != 0).max().over("unique_id")
    table = table.filter(pl.col("ds") <= last_move).filter(pl.len().over("unique_id") >= FEWEST_TRAINING_DAYS)
    write_table(table, folder / "training.parquet")


def measured(script: str, name: str, folder: Path, python: Path) -> dict:
    note(f"Running {name}")
    command = [python if name in PEERS else sys.executable, Path(__file__).with_name(script), name, folder]
    # fev gets an empty cache, as our scorer has none.
    cache = {"HF_HOME": str(folder / "cache"), "HF_HUB_OFFLINE": "1"} if name == "fev" else {}
    subprocess.run(command, env=os.environ | cache, stdout=sys.stderr, check=True)
    return {"name": name, **json.loads((folder / f"{name}.json").read_bytes())}


def forecasts_of(name: str, folder: Path) -> np.ndarray:
    quantiles = np.load(folder / f"{name}.npy")
    if not np.isfinite(quantiles).all():
        sys.exit(f"{name} left some windows unanswered.")
    return np.sort(quantiles, axis=2)


def scores_of(bench: Benchmark, quantiles: np.ndarray) -> dict:
    scores = bench.score_table(quantiles, "model").filter(slice="all", h=HORIZON)
    return {"windows": len(quantiles), **scores.select("wql", "cov_80").row(0, named=True)}


def write_submission(bench: Benchmark, quantiles: np.ndarray, folder: Path) -> None:
    for (origin,), windows in bench.window_table.with_row_index().group_by("origin"):
        table = submission_table(windows["series_id"], origin, quantiles[windows["index"].to_numpy()])
        write_table(table, folder / f"{origin}.parquet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suite", type=Path, help="a folder in MandiBench's layout")
    parser.add_argument("--env", type=Path, required=True, help="the peers' virtual environment; created if absent")
    parser.add_argument("--plot", type=Path, default=Path("peers.png"))
    parser.add_argument("--origins", type=int, default=3, help="how many of the suite's, evenly spaced")
    parser.add_argument("--series", type=int, help="a sample of this many, for a trial")
    options = parser.parse_args()
    python = peers_python(options.env)
    started = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        bench = narrowed(Benchmark(options.suite), folder / "suite", options.origins, options.series)
        write_tables(bench, folder / "tables")
        write_fev_tasks(bench, bench.root)
        models = [
            measured("peers_entrants.py", name, folder, python) | scores_of(bench, forecasts_of(name, folder))
            for name in MODELS
        ]
        write_submission(bench, forecasts_of("analog", folder), folder / "submission")
        scorers = [measured("peers_scorers.py", name, folder, python) for name in ("kalbhav", "fev")]
    origins = ", ".join(map(str, bench.splits.origins))
    title = f"{'SIMULATED ' * bench.splits.simulated}{options.suite.resolve().name}, {models[0]['windows']:,} windows"
    run = f"The whole run took {time.perf_counter() - started:.0f} s on {os.cpu_count()} cores."
    print(f"{title} from {origins}. {run}", model_table(models), scorer_table(scorers), sep="\n\n")
    plot(models, title, options.plot)


if __name__ == "__main__":
    main()

"""A benchmark's stored leaderboard: checking it, and adding a model to it."""

import json
import re
import shutil
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.bench.benchmark import FORECASTS_FOLDER, Benchmark
from kalbhav.bench.metrics import KEYS, METRICS
from kalbhav.outlook import submission_table
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.stored import DRAFT_PREFIX, replacing
from kalbhav.tables.writing import write_table

TOLERANCE = 1e-6
_TABLE_FILE, _JSON_FILE = "leaderboard.parquet", "leaderboard.json"
_VALUES = (*METRICS, "n_windows")


def stored_leaderboard(bench: Benchmark) -> pl.DataFrame:
    path = bench.root / _TABLE_FILE
    if not bench.models or not path.is_file():
        raise KalbhavError(
            f"{bench.root} has no {_TABLE_FILE if bench.models else 'forecasts'}, so there is nothing to reproduce. "
            "Give a --submission, or add a model with `kalbhav bench run --publish`."
        )
    try:
        table = pl.read_parquet(path, glob=False)
        if "h" not in table and "horizon" in table:
            bench.assumptions.append(f"{_TABLE_FILE}: took 'horizon' for h.")
            table = table.rename({"horizon": "h"})
        types = {"model": pl.String, "h": pl.Int64, "slice": pl.String} | dict.fromkeys(_VALUES, pl.Float64)
        return table.select(pl.col(name).cast(dtype) for name, dtype in types.items()).fill_nan(None)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise KalbhavError(
            f"Cannot read {path}: {str(error).splitlines()[0]}. Download it again, or publish a model to rewrite it."
        ) from error


def differences(stored: pl.DataFrame, computed: pl.DataFrame) -> pl.DataFrame:
    """The cells that differ by more than the tolerance, or that only one of the two leaderboards has."""
    stored, computed = (
        table.unpivot(list(_VALUES), index=list(KEYS), variable_name="metric", value_name=name).drop_nulls(name)
        for name, table in (("stored", stored), ("computed", computed))
    )
    cells = stored.join(computed, on=[*KEYS, "metric"], how="full", coalesce=True)
    differs = (pl.col("stored") - pl.col("computed")).abs() > TOLERANCE
    return cells.filter(differs.fill_null(True)).sort(*KEYS, "metric")


def folder_name(name: str) -> str:
    """A model's name, made fit to be a folder's on any system."""
    return re.sub(r"[^\w.+=-]", "_", name).strip(".") or "_"


def publish(bench: Benchmark, quantiles: np.ndarray, name: str, baseline: str | None = None) -> pl.DataFrame:
    """Add or replace `forecasts/<name>/`, and rewrite both leaderboards. Returns the model's rows."""
    folder = bench.root / FORECASTS_FOLDER / folder_name(name)
    folder.parent.mkdir(exist_ok=True)
    drafts = Path(tempfile.mkdtemp(prefix=DRAFT_PREFIX, dir=folder.parent))
    try:
        _write_forecasts(bench, quantiles, drafts / "new")
        if folder.exists():
            folder.rename(drafts / "old")
        (drafts / "new").rename(folder)
        try:
            leaderboard = Benchmark(bench.root).leaderboard(baseline)
        except BaseException:
            # Leave the forecasts as the stored leaderboard has them.
            folder.rename(drafts / "new")
            if (drafts / "old").exists():
                (drafts / "old").rename(folder)
            raise
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
    write_table(leaderboard.drop("win_rate"), bench.root / _TABLE_FILE)
    with replacing(bench.root / _JSON_FILE) as draft:
        draft.write_text(json.dumps(leaderboard.to_dicts(), indent=1), encoding="utf-8")
    return leaderboard.filter(pl.col("model") == folder.name)


def _write_forecasts(bench: Benchmark, quantiles: np.ndarray, folder: Path) -> None:
    for (origin,), windows in bench.window_table.with_row_index().group_by("origin"):
        positions = windows["index"].to_numpy()
        rows = submission_table(windows["series_id"], origin, quantiles[positions]).with_columns(
            mean=quantiles[positions].mean(axis=2).ravel(),
            target=pl.Series(bench.actual[positions].ravel(), nan_to_null=True),
        )
        write_table(rows, folder / f"{origin}.parquet")

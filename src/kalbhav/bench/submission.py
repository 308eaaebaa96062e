"""Matching a submission's rows to a benchmark's windows, and refusing one that does not cover them exactly once."""

from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.bench.forecast_files import COLUMNS, MAX_FILES, MAX_ROWS, forecast_files, read_forecast_file
from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import QUANTILE_COLUMNS, QUANTILES
from kalbhav.runtime.progress import note

_EXAMPLES = 3


def read_submission(path: Path, windows: pl.DataFrame) -> np.ndarray:
    """(windows, 30, 9). Rows for other windows are left out, with a warning."""
    quantiles = np.full((len(windows) * SCORED_DAYS, len(QUANTILES)), np.nan)
    times_given = np.zeros(len(quantiles), dtype=np.int64)
    index = windows.select(pl.col("series_id").cast(pl.Categorical), "origin").with_row_index("window")
    rows_read, strays, stray_example = 0, 0, ""
    for file in _files(path):
        rows = read_forecast_file(file, COLUMNS)
        rows_read += len(rows)
        if rows_read > len(quantiles) + MAX_ROWS:
            raise KalbhavError(f"{path} has over {MAX_ROWS:,} rows too many. Keep only the benchmark's windows in it.")
        rows = rows.join(index, on=["series_id", "origin"], how="left")
        if stray := rows["window"].null_count():
            series_id, origin = rows.filter(pl.col("window").is_null()).select("series_id", "origin").row(0)
            strays, stray_example = strays + stray, stray_example or f"{series_id!r} at {origin}"
            rows = rows.drop_nulls("window")
        cells = rows["window"].to_numpy().astype(np.int64) * SCORED_DAYS + rows["h"].to_numpy() - 1
        quantiles[cells] = rows.select(QUANTILE_COLUMNS).to_numpy()
        np.add.at(times_given, cells, 1)

    stray_notes = [f"{_rows(strays)} for no window of the benchmark, such as {stray_example}."] if strays else []
    faults = [
        *_fault(times_given == 0, "missing", windows),
        *_fault(times_given > 1, "repeated", windows),
        *_fault((times_given == 1) & ~np.isfinite(quantiles).all(axis=1), "non-finite or empty", windows),
    ]
    if faults:
        remedy = f"Give one row of finite numbers for each window and each h from 1 to {SCORED_DAYS}"
        lines = [f"Cannot score {path}:", *faults, *stray_notes, f"{remedy}; --write-windows lists the windows."]
        raise KalbhavError("\n".join(lines))
    for message in stray_notes:
        note(f"Warning: {path}: {message} They are not scored.")
    _warn_of_crossing(quantiles, str(path))
    return quantiles.reshape(len(windows), SCORED_DAYS, len(QUANTILES))


def check_array(quantiles: np.ndarray, windows: pl.DataFrame) -> None:
    """The same checks for forecasts that are handed over as an array."""
    expected = (len(windows), SCORED_DAYS, len(QUANTILES))
    if np.shape(quantiles) != expected:
        raise KalbhavError(
            f"The forecasts have shape {np.shape(quantiles)}. It must be {expected}: windows, days, quantiles."
        )
    rows = np.asarray(quantiles, dtype=np.float64).reshape(-1, len(QUANTILES))
    if faults := _fault(np.logical_not(np.isfinite(rows).all(axis=1)), "non-finite", windows):
        raise KalbhavError("\n".join(["Cannot score the forecasts:", *faults, "Give every day of every window."]))
    _warn_of_crossing(rows, "the forecasts")


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise KalbhavError(f"There is no submission at {path}. Give a Parquet or CSV file, or a folder of them.")
    files = forecast_files(path) if path.is_dir() else [path]
    if not files:
        raise KalbhavError(f"{path} holds no .parquet or .csv file. Give the folder that holds the forecasts.")
    if len(files) > MAX_FILES:
        raise KalbhavError(f"{path} holds {len(files):,} files, past the limit of {MAX_FILES:,}. Join them into fewer.")
    return files


def _rows(count: int) -> str:
    return "1 row is" if count == 1 else f"{count:,} rows are"


def _fault(faulty: np.ndarray, fault: str, windows: pl.DataFrame) -> list[str]:
    """Lines that count the faulty (window, day) cells and name the first few; none if there is no such cell."""
    cells = np.flatnonzero(faulty)
    examples = (divmod(int(cell), SCORED_DAYS) for cell in cells[:_EXAMPLES])
    lines = [f"  {windows['series_id'][row]}, origin {windows['origin'][row]}, h {day + 1}" for row, day in examples]
    return [f"{_rows(len(cells))} {fault}, such as", *lines] if lines else []


def _warn_of_crossing(rows: np.ndarray, label: str) -> None:
    if crossing := np.count_nonzero((rows[:, 1:] < rows[:, :-1]).any(axis=1)):
        note(f"Warning: {label}: crossing quantiles in {crossing:,} of {len(rows):,} rows. They are scored as given.")

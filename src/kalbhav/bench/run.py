"""Running a model on every origin of a benchmark, under its protocol."""

import shutil
import time
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import polars as pl

from kalbhav.bench.benchmark import FORECASTS_FOLDER, Benchmark
from kalbhav.bench.forecast_files import COLUMNS, forecast_files, read_forecast_file
from kalbhav.bench.run_record import RECORD_FILE, RunRecord, fingerprint, now
from kalbhav.bench.series_files import ARRIVALS_FILE, PRICES_FILE
from kalbhav.history import Covariates
from kalbhav.models import Model, create_model
from kalbhav.models.base import full_settings, overrides
from kalbhav.models.checked import Prediction, checked_predict
from kalbhav.outlook import submission_table
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.parallel import current_cluster, map_jobs
from kalbhav.runtime.progress import note, track
from kalbhav.runtime.stored import Format
from kalbhav.tables.writing import write_table

_MODEL_FOLDER = "model"
_FITTED = Format("fitted model", 1, "Add --restart to train it again.")


def run_model(
    bench: Benchmark,
    model_name: str,
    out: Path,
    settings: dict[str, Any] | None = None,
    *,
    name: str | None = None,
    covariates_folder: Path | None = None,
    parallel: bool = False,
    restart: bool = False,
) -> RunRecord:
    """Write `<origin>.parquet` into `out` for each origin that it lacks.

    `parallel` forecasts several origins at once, as a cluster always does.
    """
    model = create_model(model_name, settings)
    if cluster := current_cluster():
        cluster.connect()  # so that a wrong address fails before the training
        parallel = True
    covariates = _load_covariates(covariates_folder)
    wanted = RunRecord(
        name=name or model_name,
        model=model_name,
        settings=full_settings(model, settings),
        training_cutoff=str(bench.splits.origins[0] - timedelta(days=1)),
        heldout_states=list(bench.splits.heldout_states),
        data_fingerprint=_data_fingerprint(bench),
        covariates_fingerprint=fingerprint(_files_under(covariates_folder)) if covariates_folder else None,
    )
    record = _open_run(bench, out, wanted, restart)
    origins = bench.window_table["origin"].unique(maintain_order=True).to_list()
    pending = [origin for origin in origins if not (str(origin) in record.origins and _is_whole(_file(out, origin)))]
    if len(pending) < len(origins):
        note(f"Resuming in {out}: {len(origins) - len(pending)} of {len(origins)} origins are done.")
    if pending:
        _fit_or_load(model, bench, covariates, record, out)
        _forecast(_OriginJob(bench, model, covariates), pending, record, out, parallel)
        record.finished = now()
    record.write(out)
    return record


@dataclass(frozen=True)
class _OriginJob:
    """It pickles, and a worker opens the benchmark again by its path."""

    bench: Benchmark
    model: Model
    covariates: Covariates | None

    def series(self, origin: date) -> pl.Series:
        return self.bench.window_table.filter(pl.col("origin") == origin)["series_id"]

    def __call__(self, origin: date) -> Prediction:
        return checked_predict(self.model, self.bench.history(origin, self.covariates), self.series(origin).to_list())


def _forecast(job: _OriginJob, origins: list[date], record: RunRecord, out: Path, parallel: bool) -> None:
    """The time is what passes while waiting for a forecast, so writing the files is not counted."""
    description = f"Forecasting with {record.name}"
    clock = time.perf_counter()
    predictions = map_jobs(job, origins, description) if parallel else map(job, track(origins, description))
    for origin, (quantiles, fallback) in zip(origins, predictions, strict=True):
        record.prediction_seconds += time.perf_counter() - clock
        written_from = time.perf_counter()
        write_table(submission_table(job.series(origin), origin, quantiles), _file(out, origin))
        record.origins[str(origin)] = {"windows": len(fallback), "fallback_windows": int(fallback.sum())}
        record.write(out)
        note(f"{origin}: {len(fallback):,} windows")
        # Jobs that run at once go on during the writing, so then it counts.
        clock = written_from if parallel else time.perf_counter()


def _fit_or_load(model: Model, bench: Benchmark, covariates: Covariates | None, record: RunRecord, out: Path) -> None:
    history = bench.training_history(covariates)  # reads the prices, so that no clock counts that
    folder = out / _MODEL_FOLDER
    if folder.exists() and _FITTED.read(folder)["loadable"]:
        model.load(folder)
        return
    note(f"Training {record.name} on {len(history.series):,} series, up to {record.training_cutoff}.")
    clock = time.perf_counter()
    model.fit(history)
    record.training_seconds = time.perf_counter() - clock
    record.write(out)
    if not folder.exists():
        details: dict[str, Any] = {}
        with _FITTED.writing(folder, details) as draft:
            model.save(draft)
            # A model that saves nothing, or cannot load it, is trained again when a run resumes.
            details["loadable"] = any(draft.iterdir()) and overrides(model, "load")


def _open_run(bench: Benchmark, out: Path, wanted: RunRecord, restart: bool) -> RunRecord:
    if any(out.resolve().is_relative_to(bench.root.resolve() / part) for part in (FORECASTS_FOLDER, "series")):
        raise KalbhavError(f"{out} is part of the benchmark. Give another --out, and add --publish to add the model.")
    if not (out / RECORD_FILE).exists():
        if forecast_files(out) or (out / _MODEL_FOLDER).exists():
            raise KalbhavError(f"{out} holds files that are not from a run of kalbhav. Give an empty or new --out.")
    elif restart:
        for path in out.glob("????-??-??.parquet"):
            path.unlink()
        shutil.rmtree(out / _MODEL_FOLDER, ignore_errors=True)
    else:
        record = RunRecord.read(out)
        # A run that failed before it made anything leaves nothing to mix up.
        if record.origins or (out / _MODEL_FOLDER).exists():
            record.check_same_run(wanted, out)
            record.name = wanted.name
            return record
    wanted.write(out)
    return wanted


def _file(out: Path, origin: date) -> Path:
    return out / f"{origin}.parquet"


def _is_whole(file: Path) -> bool:
    try:
        read_forecast_file(file, COLUMNS)
    except (KalbhavError, FileNotFoundError):
        return False
    return True


def _data_fingerprint(bench: Benchmark) -> str:
    files = [bench.root / name for name in (PRICES_FILE, ARRIVALS_FILE) if (bench.root / name).exists()]
    return fingerprint(files, bench.splits.to_json() + bench.window_table.select("series_id", "origin").write_csv())


def _files_under(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("[!.]*") if path.is_file())


def _load_covariates(folder: Path | None) -> Covariates | None:
    if folder is None:
        return None
    from kalbhav.covariates import load_covariates

    return load_covariates(folder)

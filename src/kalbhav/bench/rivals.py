"""Scores against a baseline, which may be a published model, a submission, or a model that is run for the purpose."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.bench import bootstrap, metrics
from kalbhav.bench.benchmark import DEFAULT_BASELINE, FORECASTS_FOLDER, Benchmark
from kalbhav.bench.run_record import submission_name
from kalbhav.models import create_model
from kalbhav.models.checked import checked_predict
from kalbhav.models.registry import CALIBRATED_SUFFIX, MODELS
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note

# Resampling fewer origins than this gives intervals that are much too narrow.
_ENOUGH_ORIGINS = 8
_RIVAL = "\0"  # a label that no model has


class Rival(NamedTuple):
    name: str
    scores: metrics.WindowScores


class Scored(NamedTuple):
    leaderboard: pl.DataFrame
    intervals: pl.DataFrame | None  # `bootstrap.against` the baseline, if there is one


def find_rival(bench: Benchmark, baseline: str | None) -> Rival | None:
    if baseline is None and DEFAULT_BASELINE not in bench.models:
        return None
    baseline = baseline or DEFAULT_BASELINE
    if baseline in bench.models:
        return Rival(baseline, bench.scores_of(baseline))
    if (path := Path(baseline)).exists():
        return Rival(submission_name(path), bench.window_scores(bench.read(path)))
    if baseline.removesuffix(CALIBRATED_SUFFIX).lower() in MODELS or ":" in baseline:
        return Rival(baseline, bench.window_scores(_forecasts(bench, baseline)))
    raise KalbhavError(
        f"{bench.root / FORECASTS_FOLDER} has no model {baseline!r}. It has: {', '.join(bench.models) or 'none'}. "
        f"A baseline may also be a submission's path, or a model to run: {', '.join(MODELS)}."
    )


def score_against(windows: pl.DataFrame, scores: Mapping[str, metrics.WindowScores], rival: Rival | None) -> Scored:
    """The baseline has no interval against itself."""
    tables = [metrics.by_origin(name, windows, each, rival.scores if rival else None) for name, each in scores.items()]
    leaderboard = metrics.over_origins(pl.concat(tables))
    others = [table for table, each in zip(tables, scores.values(), strict=True) if rival and each is not rival.scores]
    if rival is None or not others:
        return Scored(leaderboard, None)
    if 1 < (origins := windows["origin"].n_unique()) < _ENOUGH_ORIGINS:
        note(f"With only {origins} origins the intervals are too narrow. Take them as the spread between origins.")
    paired = pl.concat([*others, metrics.by_origin(_RIVAL, windows, rival.scores)])
    return Scored(leaderboard, bootstrap.against(paired, _RIVAL))


def _forecasts(bench: Benchmark, name: str) -> np.ndarray:
    """Under the protocol of `bench run`, but kept nowhere."""
    model = create_model(name)
    note(f"Running {name} as the baseline.")
    model.fit(bench.training_history())
    origins = bench.window_table.group_by("origin", maintain_order=True).agg("series_id").rows()
    return np.concatenate([checked_predict(model, bench.history(day), series).quantiles for day, series in origins])

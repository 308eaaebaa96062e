"""Several models side by side on one benchmark. Their forecasts are read one at a time, and only their scores kept."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.bench import bootstrap, metrics
from kalbhav.bench.benchmark import DEFAULT_BASELINE, FORECASTS_FOLDER, Benchmark
from kalbhav.bench.run_record import submission_name
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import track

BASELINES = (DEFAULT_BASELINE, "seasonal_naive", "last_value")


@dataclass(frozen=True)
class Comparison:
    baseline: str
    paths: Mapping[str, Path]
    window_scores: Mapping[str, metrics.WindowScores]
    coverage: Mapping[str, dict[float, float]]  # by each band's nominal level
    origins: pl.DataFrame  # `metrics.by_origin` for every model
    leaderboard: pl.DataFrame
    intervals: pl.DataFrame  # `bootstrap.against` the baseline

    @property
    def models(self) -> list[str]:
        """Best first, by WQL over all series at the longest horizon."""
        rows = self.leaderboard.filter(pl.col("slice") == "all", pl.col("h") == pl.col("h").max())
        return rows.sort("wql", "model")["model"].to_list()


def named_submissions(bench: Benchmark, paths: Sequence[Path], names: Sequence[str] = ()) -> dict[str, Path]:
    """A name for each submission that no other model has."""
    if names and len(names) != len(paths):
        raise KalbhavError(f"There are {len(paths)} submissions and {len(names)} names. Name each of them, or none.")
    named: dict[str, Path] = {}
    for wanted, path in zip(names or map(submission_name, paths), paths, strict=True):
        named[unused_name(wanted, [*named, *bench.models])] = path
    return named


def unused_name(wanted: str, taken: Container[str]) -> str:
    name, copy = wanted, 1
    while name in taken:
        copy += 1
        name = f"{wanted} ({copy})"
    return name


def compare(bench: Benchmark, submissions: Mapping[str, Path], baseline: str | None = None) -> Comparison:
    """The folder's models and the submissions; a submission with the name of one of the former takes its place."""
    paths = {model: bench.root / FORECASTS_FOLDER / model for model in bench.models} | dict(submissions)
    if not paths:
        raise KalbhavError(f"{bench.root} has no forecasts. Give a --submission, or publish a model to it first.")
    baseline = baseline or next(name for name in (*BASELINES, *paths) if name in paths)
    if baseline not in paths:
        raise KalbhavError(f"There is no model {baseline!r} to be the baseline. Choose from {', '.join(paths)}.")
    scores, coverage = {}, {}
    for name, path in track(paths.items(), "Scoring"):
        quantiles = bench.read(path)
        scores[name], coverage[name] = bench.window_scores(quantiles), metrics.band_coverage(quantiles, bench.actual)
    origins = pl.concat(metrics.by_origin(name, bench.window_table, scores[name], scores[baseline]) for name in paths)
    leaderboard, intervals = metrics.over_origins(origins), bootstrap.against(origins, baseline)
    return Comparison(baseline, paths, scores, coverage, origins, leaderboard, intervals)


def extreme_windows(bench: Benchmark, scores: metrics.WindowScores, count: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The best and the worst windows by their own `wql`, one a series, each with its `window` position.

    Windows that traded often come first, and among the best those whose price moved, since a flat one is no test.
    """
    moves = np.abs(metrics.ratio(bench.actual, bench.last[:, None]) - 1)
    windows = (
        bench.window_table.with_row_index("window")
        .with_columns(
            wql=metrics.ratio(scores.loss[:, -1], scores.price[:, -1]),
            traded_often=scores.observed[:, -1] >= scores.horizons[-1] / 3,
            moved=np.nansum(moves - 0.1, axis=1) >= 0,
        )
        .drop_nans("wql")
    )
    best = windows.sort("traded_often", "moved", "wql", descending=[True, True, False], maintain_order=True)
    worst = windows.sort("traded_often", "wql", descending=True, maintain_order=True)
    first_best, first_worst = (
        ranked.unique("series_id", keep="first", maintain_order=True).head(count) for ranked in (best, worst)
    )
    return first_best, first_worst

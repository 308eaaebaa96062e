"""One HTML page that compares the models of a benchmark."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl
from markupsafe import Markup

from kalbhav.bench import charts
from kalbhav.bench.benchmark import Benchmark
from kalbhav.bench.bootstrap import RESAMPLES
from kalbhav.bench.comparison import Comparison, compare, extreme_windows
from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.reports.charts import COLOURS, chart
from kalbhav.reports.page import write_report
from kalbhav.runtime.stored import check_writable

_SLICE_TITLES = {"all": "All series", "heldout": "Held-out states", "indist": "States seen in training"}
_CLASS_TITLES = {"top": "Tomato, onion and potato", "dairy_meat_fish": "Dairy, meat and fish"}
_FANS = 2 * charts.FANS_A_ROW


def write_benchmark_report(
    bench: Benchmark, out: Path, submissions: Mapping[str, Path], baseline: str | None = None
) -> None:
    check_writable(out)
    comparison = compare(bench, submissions, baseline)
    models, windows = comparison.models, bench.window_table
    # The fans are those of the models that the reader brought, or else of the leader.
    featured = [model for model in models if model in submissions] or models[:1]
    write_report(
        out,
        "kalbhav.bench",
        "benchmark.html",
        title=f"Benchmark report: {bench.root.resolve().name}",
        splits=bench.splits,
        assumptions=bench.assumptions,
        windows=len(windows),
        series=windows["series_id"].n_unique(),
        origins=windows["origin"].unique().sort().to_list(),
        models=models,
        baseline=comparison.baseline,
        resamples=RESAMPLES,
        slices=[_slice(comparison, name) for name in _slice_names(comparison)],
        coverage=comparison.coverage,
        by_origin=_wql_by_origin(comparison),
        interval_chart=chart(
            partial(charts.draw_intervals, comparison),
            "Each model's skill and win rate with their intervals",
            height=0.7 + 0.32 * len(models),
        ),
        coverage_chart=chart(partial(charts.draw_coverage, comparison), "Each band's coverage against its level"),
        origin_chart=chart(partial(charts.draw_origins, comparison), "Each model's WQL and coverage at each origin"),
        fans={model: _fans(bench, comparison, model) for model in featured},
    )


def _slice_names(comparison: Comparison) -> list[str]:
    return comparison.leaderboard["slice"].unique(maintain_order=True).to_list()


def _slice(comparison: Comparison, name: str) -> dict[str, Any]:
    """A slice's rows as `cells[model][h]`, best model first, and as `best[metric][h]` the best value of each."""
    rows = comparison.leaderboard.filter(pl.col("slice") == name).join(
        comparison.intervals.drop("win_rate"), on=["model", "h", "slice"], how="left"
    )
    cells: dict[str, dict[int, dict[str, Any]]] = {}
    for row in rows.sort("h", "wql", "model", descending=[True, False, False]).iter_rows(named=True):
        cells.setdefault(row["model"], {})[row["h"]] = row
    best = rows.group_by("h").agg(
        pl.col("wql", "mase").min(),
        pl.col("dir_acc_7d", "n_windows").max(),
        pl.col("cov_80").sort_by((pl.col("cov_80") - 0.8).abs()).first(),
    )
    commodities = name.removeprefix("cclass=")
    title = _SLICE_TITLES.get(name) or _CLASS_TITLES.get(commodities) or f"Class: {commodities}"
    return {"name": name, "title": title, "cells": cells, "best": best.rows_by_key("h", named=True, unique=True)}


def _wql_by_origin(comparison: Comparison) -> dict[str, list[float | None]]:
    rows = comparison.origins.filter(pl.col("slice") == "all", pl.col("h") == pl.col("h").max())
    return {model: rows.filter(pl.col("model") == model)["wql"].to_list() for model in comparison.models}


def _fans(bench: Benchmark, comparison: Comparison, model: str) -> dict[str, Markup]:
    quantiles, prices = bench.read(comparison.paths[model]), bench.prices(-charts.FAN_DAYS_BEFORE, SCORED_DAYS)
    colour = COLOURS[comparison.models.index(model) % len(COLOURS)]
    labels = bench.series.select("series_id", "market", "commodity")
    fans = {}
    extremes = extreme_windows(bench, comparison.window_scores[model], _FANS)
    for kind, windows in zip(("best", "worst"), extremes, strict=True):
        named, rows = windows.join(labels, on="series_id", maintain_order="left"), windows["window"].to_numpy()
        draw = partial(charts.draw_fans, named, prices[rows], quantiles[rows], colour)
        fans[kind] = chart(draw, f"Fan charts of the {kind} windows of {model}", height=4.6)
    return fans

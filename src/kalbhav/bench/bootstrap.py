"""Skill and win rate with 95% intervals. Whole origins are resampled, since an origin's windows share their shocks."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.bench.metrics import KEYS, ratio

RESAMPLES = 2000
_SEED = 123
_RATIO_BOUNDS = (0.01, 100)


class Interval(NamedTuple):
    value: float
    low: float
    high: float


def bootstrap(statistic: Callable[..., np.ndarray], *by_origin: np.ndarray) -> Interval:
    """`statistic` reduces the last axis of its arrays. The same number of origins always gets the same draws."""
    origins = len(by_origin[0])
    if not origins:
        return Interval(np.nan, np.nan, np.nan)
    value = float(statistic(*by_origin))
    if origins == 1:
        return Interval(value, np.nan, np.nan)
    draws = np.random.default_rng(_SEED).integers(origins, size=(RESAMPLES, origins))
    low, high = np.percentile(statistic(*(values[draws] for values in by_origin)), [2.5, 97.5])
    return Interval(value, float(low), float(high))


def skill(errors: np.ndarray, baseline_errors: np.ndarray) -> Interval:
    """As in fev: 1 less the geometric mean of each origin's ratio to the baseline. 0.1 is a tenth less error."""
    with np.errstate(divide="ignore", invalid="ignore"):
        ratios = np.where(errors == baseline_errors, 1, errors / baseline_errors)
    logs = np.log(np.clip(ratios[~np.isnan(ratios)], *_RATIO_BOUNDS))
    return bootstrap(lambda drawn: 1 - np.exp(drawn.mean(axis=-1)), logs)


def win_rate(wins: np.ndarray, windows: np.ndarray) -> Interval:
    """The share of all windows won, from each origin's counts."""
    scored = windows > 0
    return bootstrap(lambda won, tried: ratio(won.sum(axis=-1), tried.sum(axis=-1)), wins[scored], windows[scored])


def against(origins: pl.DataFrame, baseline: str) -> pl.DataFrame:
    """WQL `skill` and `win_rate`, each with `_low` and `_high`, for every model, horizon and slice but the baseline.

    `origins` holds `metrics.by_origin` for the baseline and the other models, with wins counted against it.
    """
    is_baseline = pl.col("model") == baseline
    rival = origins.filter(is_baseline).select("h", "slice", "origin", rival_wql="wql")
    paired = origins.filter(~is_baseline).join(rival, on=["h", "slice", "origin"], maintain_order="left")
    rows = [
        (
            *key,
            *skill(part["wql"].to_numpy(), part["rival_wql"].to_numpy()),
            *win_rate(part["wins"].to_numpy(), part["n_windows"].to_numpy()),
        )
        for key, part in paired.group_by(KEYS, maintain_order=True)
    ]
    figures = [f"{name}{end}" for name in ("skill", "win_rate") for end in ("", "_low", "_high")]
    schema = dict(origins.select(KEYS).schema) | dict.fromkeys(figures, pl.Float64)
    return pl.DataFrame(rows, schema=schema, orient="row").fill_nan(None)

"""MandiBench's metrics: first for each window, then for each origin, then averaged over origins."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from kalbhav.models.losses import quantile_loss, ratio
from kalbhav.models.losses import weighted_quantile_loss as weighted_quantile_loss
from kalbhav.runtime.horizon import MEDIAN, QUANTILES

METRICS = ("wql", "mase", "cov_80", "dir_acc_7d")
KEYS = ("model", "h", "slice")
_DIRECTION_DAYS = 7


@dataclass(frozen=True)
class WindowScores:
    """Sums over each window's observed days, as (windows, horizons) unless noted. NaN is "not defined"."""

    horizons: Sequence[int]
    loss: np.ndarray  # twice the pinball loss, averaged over the levels
    price: np.ndarray
    observed: np.ndarray
    covered: np.ndarray
    mase: np.ndarray
    right_direction: np.ndarray  # (windows,) 1 or 0


def mase_scale(context: np.ndarray, season_length: int) -> np.ndarray:
    """(windows,): the mean absolute change over a season, or over a day if no such pair was seen. NaN if that is 0."""
    scale = _mean_change(context, season_length)
    unpaired = np.isnan(scale)
    scale[unpaired] = _mean_change(context[unpaired], 1)
    return np.where(scale > 0, scale, np.nan)


def _mean_change(context: np.ndarray, lag: int) -> np.ndarray:
    change = np.abs(context[:, lag:] - context[:, :-lag])
    seen = ~np.isnan(change)
    return ratio(change.sum(axis=1, where=seen), seen.sum(axis=1))


def score_windows(
    quantiles: np.ndarray, actual: np.ndarray, last: np.ndarray, scale: np.ndarray, horizons: Sequence[int]
) -> WindowScores:
    """From (windows, 30, 9) quantiles, (windows, 30) prices with NaN for no trade, and each window's last and scale."""
    window, day = np.nonzero(~np.isnan(actual))
    forecast, price = quantiles[window, day], actual[window, day]  # (observed days, 9) and (observed days,)

    def total(values: np.ndarray) -> np.ndarray:
        sums = [np.bincount(window, np.where(day < horizon, values, 0), len(actual)) for horizon in horizons]
        return np.stack(sums, axis=1)

    observed = total(np.ones(len(price)))
    return WindowScores(
        horizons,
        loss=total(quantile_loss(forecast, price)),
        price=total(np.abs(price)),
        observed=observed,
        covered=total((forecast[:, 0] <= price) & (price <= forecast[:, -1])),
        mase=ratio(total(np.abs(price - forecast[:, MEDIAN])), observed) / scale[:, None],
        right_direction=_right_direction(quantiles[:, :, MEDIAN], actual, last),
    )


def _right_direction(median: np.ndarray, actual: np.ndarray, last: np.ndarray) -> np.ndarray:
    rows = np.arange(len(actual))
    day = _DIRECTION_DAYS - 1 - np.argmax(~np.isnan(actual[:, _DIRECTION_DAYS - 1 :: -1]), axis=1)
    move = np.sign(actual[rows, day] - last)
    return np.where(np.abs(move) == 1, np.sign(median[rows, day] - last) == move, np.nan)


def band_coverage(quantiles: np.ndarray, actual: np.ndarray) -> dict[float, float]:
    """For each central band's nominal level, the share of all observed days inside it, bounds included."""
    seen = ~np.isnan(actual)
    forecast, price = quantiles[seen], actual[seen]
    return {
        round(1 - 2 * level, 1): float(np.mean((forecast[:, index] <= price) & (price <= forecast[:, -1 - index])))
        for index, level in enumerate(QUANTILES[:MEDIAN])
    }


def by_origin(
    name: str, windows: pl.DataFrame, scores: WindowScores, baseline: WindowScores | None = None
) -> pl.DataFrame:
    """One row for each horizon, slice and origin that has windows: the metrics, `n_windows` and `wins`."""
    labels = windows.select("origin", "heldout", "cclass")
    sums = pl.concat(
        labels.with_columns(
            h=pl.lit(horizon, pl.Int64),
            loss=scores.loss[:, index],
            price=scores.price[:, index],
            observed=scores.observed[:, index],
            covered=scores.covered[:, index],
            mase=scores.mase[:, index],
            right_direction=scores.right_direction,
            won=scores.mase[:, index] < baseline.mase[:, index] if baseline else pl.lit(None, pl.Boolean),
        )
        for index, horizon in enumerate(scores.horizons)
    ).fill_nan(None)
    slices = (
        pl.lit("all"),
        pl.when("heldout").then(pl.lit("heldout")).otherwise(pl.lit("indist")),
        "cclass=" + pl.col("cclass"),
    )
    table = pl.concat(
        sums.with_columns(slice=label)
        .group_by("h", "slice", "origin")
        .agg(
            wql=pl.col("loss").sum() / pl.col("price").sum(),
            mase=pl.col("mase").mean(),
            cov_80=pl.col("covered").sum() / pl.col("observed").sum(),
            dir_acc_7d=pl.col("right_direction").mean(),
            n_windows=pl.col("mase").count().cast(pl.Int64),
            wins=pl.col("won").sum().cast(pl.Int64) if baseline else pl.lit(None, pl.Int64),
        )
        for label in slices
    )
    is_class = pl.col("slice").str.starts_with("cclass=")
    ordered = table.drop_nulls("slice").fill_nan(None).sort("h", is_class, "slice", "origin")
    return ordered.select(pl.lit(name).alias("model"), pl.all())


def over_origins(origins: pl.DataFrame) -> pl.DataFrame:
    """The leaderboard's rows, from those of `by_origin`."""
    return (
        origins.group_by(KEYS, maintain_order=True)
        .agg(
            pl.col(METRICS).mean(),
            pl.col("n_windows").sum(),
            win_rate=pl.col("wins").mean() / pl.col("n_windows").mean(),
        )
        .fill_nan(None)
    )

"""The replayed lots as figures with intervals."""

import numpy as np
import polars as pl

ALL_CROPS = "All"
KEYS = ("year", "cost_scale", "travel", "strategy", "commodity")
# Lots of one Monday move together and holds overlap for a month, so whole runs of Mondays are resampled.
_BLOCK_DAYS = 28
_RESAMPLES = 2000

_ACTED, _PROMISED = pl.col("acted"), pl.col("promised_gain").is_not_null()
_BELIEVED = pl.col("as_reported_acted")
# Each figure is one sum over another.
_FIGURES = {
    "mean_gain": (pl.col("gain"), pl.lit(1)),
    "gain_share": (pl.col("gain"), pl.col("value")),
    "acted": (_ACTED, pl.lit(1)),
    "lost": (pl.col("gain") < 0, _ACTED),
    "gain_if_acted": (pl.col("gain"), _ACTED),
    "promised_gain": (pl.col("promised_gain"), _PROMISED),
    "promised_lost": (pl.col("promised_chance_worse"), _PROMISED),
    "below_bad_case": (pl.col("gain") < pl.col("promised_bad_case"), _PROMISED),
    "as_reported_gain": (pl.col("as_reported_gain"), _BELIEVED.is_not_null()),
    "as_reported_acted": (_BELIEVED, _BELIEVED.is_not_null()),
    "as_reported_lost": (pl.col("as_reported_gain") < 0, _BELIEVED),
}


def summarise(lots: pl.DataFrame) -> pl.DataFrame:
    """A row for each of KEYS, with `lots` and each figure beside its 95% interval, `_low` to `_high`."""
    terms = {
        f"{name}_{side}": expression.cast(pl.Float64)
        for name, pair in _FIGURES.items()
        for side, expression in zip(("over", "under"), pair, strict=True)
    }
    weekly = lots.select(*KEYS, "monday", **terms).group_by(*KEYS, "monday").sum()
    weekly = pl.concat([weekly, weekly.with_columns(commodity=pl.lit(ALL_CROPS)).group_by(*KEYS, "monday").sum()])
    rows = [
        dict(zip(KEYS, key, strict=True)) | _figures(group)
        for key, group in weekly.sort(*KEYS, "monday").group_by(KEYS, maintain_order=True)
    ]
    return pl.DataFrame(rows, infer_schema_length=None).with_columns(pl.col(pl.Float64).fill_nan(None))


def _figures(weekly: pl.DataFrame) -> dict[str, float]:
    draws = _resampled_weeks(weekly["monday"].to_physical().to_numpy())
    figures: dict[str, float] = {"lots": int(weekly["mean_gain_under"].sum())}
    for name in _FIGURES:
        over, under = (weekly[f"{name}_{side}"].to_numpy() for side in ("over", "under"))
        tops, bottoms = over[draws].sum(axis=1), under[draws].sum(axis=1)
        ratios = tops[bottoms > 0] / bottoms[bottoms > 0]
        low, high = np.quantile(ratios, [0.025, 0.975]) if len(ratios) and len(over) > 1 else (np.nan, np.nan)
        figures |= {name: over.sum() / under.sum() if under.sum() else np.nan, f"{name}_low": low, f"{name}_high": high}
    return figures


def _resampled_weeks(days: np.ndarray) -> np.ndarray:
    """(resamples, weeks) positions, drawn in runs that wrap round the year."""
    weeks = len(days)
    run = int(np.clip((days < days[0] + _BLOCK_DAYS).sum(), 1, max(weeks // 2, 1)))
    starts = np.random.default_rng(0).integers(weeks, size=(_RESAMPLES, -(-weeks // run), 1))
    return ((starts + np.arange(run)) % weeks).reshape(_RESAMPLES, -1)[:, :weeks]

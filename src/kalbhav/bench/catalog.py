"""`series/catalog.parquet`: every candidate series with its coverage, and MandiBench's rule for keeping it."""

from dataclasses import dataclass
from datetime import date

import polars as pl

from kalbhav.bench.series_files import ID_PARTS

_COUNTS = ("n_obs_pre", "n_obs_post", "n_mkt_days", "n_obs_recent", "mkt_days_recent")
CATALOG_COLUMNS = (
    *(*ID_PARTS, "cclass", "first_ts", "last_ts", "n_obs_pre", "first_pre", "n_obs_post", "n_mkt_days"),
    *("n_obs_recent", "mkt_days_recent", "obs_ratio", "series_id", "kept"),
)
MIN_OBS_RATIO = 0.5


@dataclass(frozen=True)
class Inclusion:
    """The defaults are MandiBench's. The rule sees nothing from the first origin on."""

    history_months: int = 24
    min_recent_days: int = 1


def months_after(day: date, months: int) -> date:
    return pl.select(pl.lit(day).dt.offset_by(f"{months}mo")).item()


def make_catalog(days: pl.DataFrame, labels: pl.DataFrame, origin: date, rule: Inclusion) -> pl.DataFrame:
    """From each `series_id` and trading day `ts`, and each series' names, `cclass` and `market_key`."""
    day = pl.col("ts")
    is_pre, is_recent = day < origin, day.is_between(months_after(origin, -24), origin, closed="left")
    labels = labels.cast({"series_id": days.schema["series_id"], "market_key": pl.Categorical})
    series = (
        days.lazy()
        .group_by("series_id")
        .agg(
            first_ts=day.min(),
            last_ts=day.max(),
            n_obs_pre=is_pre.sum(),
            first_pre=pl.when(is_pre).then(day).min(),
            n_obs_post=(~is_pre).sum(),
            n_obs_recent=is_recent.sum(),
        )
    )
    market_days = (
        days.lazy()
        .filter(is_pre)
        .join(labels.lazy().select("series_id", "market_key"), on="series_id")
        .select("market_key", "ts")
        .unique()
        .collect(engine="streaming")
    )
    days_from = market_days.select("market_key", first_pre=day, n_mkt_days=day.rank(descending=True).over("market_key"))
    return (
        series.collect(engine="streaming")
        .join(labels, on="series_id")
        .join(days_from, on=["market_key", "first_pre"], how="left")
        .join(market_days.group_by("market_key").agg(mkt_days_recent=is_recent.sum()), on="market_key", how="left")
        .with_columns(pl.col(_COUNTS).fill_null(0).cast(pl.Int64), pl.col("series_id").cast(pl.String))
        .with_columns(obs_ratio=(pl.col("n_obs_recent") / pl.col("mkt_days_recent")).fill_nan(None))
        .with_columns(
            kept=pl.all_horizontal(
                pl.col("first_pre") <= months_after(origin, -rule.history_months),
                pl.col("obs_ratio") >= MIN_OBS_RATIO,
                pl.col("n_obs_recent") >= rule.min_recent_days,
            ).fill_null(False)
        )
        .select(CATALOG_COLUMNS)
        .sort("series_id")
    )

"""Keeping published forecasts, and scoring them against the prices as the archive has them now."""

from collections.abc import Mapping
from datetime import timedelta

import numpy as np
import polars as pl

from kalbhav.history import History
from kalbhav.outlook import Outlook
from kalbhav.release.ledger import (
    LEDGER_SCHEMA,
    TRACKED_DAYS,
    ledger_folder,
    month_path,
    month_paths,
    read_month,
    write_month,
)
from kalbhav.runtime.home import Home
from kalbhav.runtime.horizon import MEDIAN
from kalbhav.runtime.stored import sweep_drafts
from kalbhav.state import schema
from kalbhav.state.database import Database

_LEVELS = {"low": 0, "median": MEDIAN, "high": -1}
_KEY = ["series_id", "origin"]


def keep_forecasts(home: Home, outlook: Outlook) -> None:
    """The first forecast published for a series and origin is the one that counts. A later one cannot rewrite it."""
    path = month_path(home, outlook.origin)
    kept = read_month(path)
    figures = {
        f"{figure}_{days}": _as_shown(outlook.quantiles[:, days - 1, level])
        for days in TRACKED_DAYS
        for figure, level in _LEVELS.items()
    }
    rows = outlook.series.select("series_id", "last_price", origin=pl.lit(outlook.origin), **figures)
    new = rows.join(kept.filter(origin=outlook.origin), on="series_id", how="anti")
    if len(new):
        write_month(path, pl.concat([kept, new], how="diagonal_relaxed").cast(LEDGER_SCHEMA))


def _as_shown(prices: np.ndarray) -> pl.Series:
    """To the rupee, or to the paisa below Rs 100. That halves the files."""
    return pl.Series(np.where(prices < 100, np.round(prices, 2), np.round(prices)), dtype=pl.Float32)


def score_forecasts(home: Home, history: History, redirects: Mapping[str, str], months_kept: int) -> int:
    """Score every kept forecast afresh, so that late and corrected quotes count. Returns how many have a price.

    The history must be the archive's whole one. Months beyond `months_kept` leave only their sums behind.
    """
    sweep_drafts(ledger_folder(home))
    paths = month_paths(home)
    scored = 0
    for path in paths:
        kept = read_month(path)
        rows = _with_prices(_redirected(kept, redirects), history)
        if not rows.equals(kept):
            write_month(path, rows)
        scored += _store_sums(Database(home), rows)
    for path in paths[:-months_kept]:
        path.unlink()
    return scored


def _redirected(rows: pl.DataFrame, redirects: Mapping[str, str]) -> pl.DataFrame:
    """Where two series were merged and both had a forecast, the survivor's own stays."""
    moved = pl.col("series_id").is_in(list(redirects))
    if not rows.select(moved.any()).item():
        return rows
    renamed = rows.filter(moved).with_columns(pl.col("series_id").replace(dict(redirects)))
    return pl.concat([rows.filter(~moved), renamed]).unique(_KEY, keep="first")


def _with_prices(rows: pl.DataFrame, history: History) -> pl.DataFrame:
    first, last = rows.select(first=pl.col("origin").min(), last=pl.col("origin").max()).row(0)
    window = history.before(min(history.origin, last + timedelta(days=max(TRACKED_DAYS))))
    ids, length = window.series["series_id"], max((window.origin - first).days, 1)
    prices = np.round(window.prices(ids.to_list(), length), 2)  # (series, length)
    row = rows["series_id"].cast(pl.Enum(ids), strict=False).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
    start = (rows["origin"] - window.origin).dt.total_days().to_numpy() + length
    for days in TRACKED_DAYS:
        day = start + days - 1
        known = (row >= 0) & (day < length)
        came = np.full(len(rows), np.nan, np.float32)
        came[known] = prices[row[known], day[known]]
        rows = rows.with_columns(pl.Series(f"price_{days}", came, nan_to_null=True))
    return rows


def _store_sums(database: Database, rows: pl.DataFrame) -> int:
    sums = pl.concat(_sums(rows, days) for days in TRACKED_DAYS)
    with database.writing() as connection:
        connection.execute(schema.scores.delete().where(schema.scores.c.origin.in_(rows["origin"].unique().to_list())))
        if len(sums):
            connection.execute(schema.scores.insert(), sums.to_dicts())
    return int(sums["scored"].sum())


def _sums(rows: pl.DataFrame, days: int) -> pl.DataFrame:
    low, median, high, price = (pl.col(f"{name}_{days}").cast(pl.Float64) for name in (*_LEVELS, "price"))
    return (
        rows.lazy()
        .filter(price.is_not_null())
        .group_by("origin")
        .agg(
            days_ahead=pl.lit(days),
            scored=pl.len(),
            hits=price.is_between(low, high).sum(),
            price=price.sum(),
            error=(median - price).abs().sum(),
            last_price_error=(pl.col("last_price") - price).abs().sum(),
        )
        .collect()
    )

"""One dated table: reading it, and looking up what had been published by a day."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.covariates.description import DESCRIPTION_FILE, Description
from kalbhav.covariates.matching import KEY_COLUMNS, NO_MATCH, Matcher, first_spellings
from kalbhav.covariates.periods import PERIODS, guess_period, month_dates, refuse_swapped_months
from kalbhav.errors import KalbhavError
from kalbhav.sources.containers.opening import naming
from kalbhav.sources.user_table import Column, read_table

_ROLES = (
    Column("date", ("day", "ts", "time", "week"), "date", required=False),
    Column("month", ("period", "month year"), required=False),
    Column("year", required=False),
    Column("state", ("state ut",), required=False),
    Column("district", required=False),
    Column("market", ("mandi",), required=False),
    Column("commodity", ("item", "crop", "group"), required=False),
    Column("latitude", ("lat",), "number", required=False),
    Column("longitude", ("lon", "long", "lng"), "number", required=False),
)
# Columns that tables commonly carry and that measure nothing.
_LABELS = ("code", "weight", "sector", "id", "s no", "sl no", "sr no", "unit", "source", "station", "notes", "remarks")


class Values(NamedTuple):
    """One column's figures, in order of key and then of day."""

    starts: np.ndarray  # (keys + 1,) where each key's run starts
    published: np.ndarray  # days since 1970
    figures: np.ndarray


@dataclass(frozen=True, eq=False)
class DatedTable:
    values: dict[str, Values]  # by covariate name
    matcher: Matcher
    stale_days: int
    summary: str  # how it is read, in a sentence
    assumed: bool  # whether its lag was assumed

    def known(self, name: str, series: pl.DataFrame, first_day: date, days: int) -> np.ndarray:
        starts, published, figures = self.values[name]
        wanted = np.datetime64(first_day, "D").astype(np.int64) + np.arange(days)
        keys, key_of_series = np.unique(self.matcher.keys_of(series), return_inverse=True)
        known = np.full((len(keys), days), np.nan, dtype=np.float32)
        for row, key in enumerate(keys):
            if key != NO_MATCH and starts[key] < starts[key + 1]:
                newest = starts[key] - 1 + np.searchsorted(published[starts[key] : starts[key + 1]], wanted, "right")
                fresh = (newest >= starts[key]) & (wanted - published[newest] <= self.stale_days)
                known[row, fresh] = figures[newest[fresh]]
        return known[key_of_series]


def read_dated_table(path: Path, description: Description) -> DatedTable | None:
    """None for a table without dates."""
    rows, value_columns = _read_rows(path, description)
    if not {"date", "month", "year"} & set(rows.columns):
        return None
    with naming(path):
        if rows.is_empty() or not value_columns:
            raise KalbhavError(
                f"It has no figures{' that meet its `where`' if description.where else ''}. Add some, or remove it."
            )
        dates = _dates(rows)
        monthly = "date" not in rows and "month" in rows
        refuse_swapped_months(dates, monthly=monthly or description.period == "month")

    by_heading = (
        "month" if monthly and dates.n_unique() == 1 else "year" if {"date", "month"}.isdisjoint(rows.columns) else None
    )
    period_name = description.period or by_heading or guess_period(dates)
    period = PERIODS[period_name]
    lag_days = period.lag_days if description.lag_days is None else description.lag_days
    stale_days = period.stale_days if description.stale_days is None else description.stale_days

    given = [name for name in KEY_COLUMNS if name in rows]
    keys, rows = _keyed(rows.with_columns(date=dates), given)
    rows = rows.select("key", *value_columns, published=period.last_day.cast(pl.Int32) + lag_days).sort(
        "key", "published"
    )
    repeats = rows.select(((pl.col("key").diff() == 0) & (pl.col("published").diff() == 0)).any()).item()
    if repeats:
        rows = rows.group_by("key", "published", maintain_order=True).mean()

    prefix = description.name or path.stem
    values = {f"{prefix}.{column}": _values(rows, column, len(keys)) for column in value_columns}
    summary = (
        f"{path.name}: {', '.join(values)}, by {', '.join(given) or 'nation'}. A {period_name}'s value counts from "
        f"{lag_days} days after its end{' (assumed)' if description.lag_days is None else ''}, and then for "
        f"{stale_days} days.{f' Rows that share all of those and the {period_name} are averaged.' if repeats else ''}"
    )
    matcher = Matcher(keys, description.within_km, description.commodities)
    return DatedTable(values, matcher, stale_days, summary, description.lag_days is None)


def _read_rows(path: Path, description: Description) -> tuple[pl.DataFrame, list[str]]:
    """The rows that meet `where`, and the names of their columns of figures."""
    headings = {str(role): heading for role, heading in description.columns.items()}
    listed = description.values or []
    taken = {heading.casefold() for heading in (*headings.values(), *listed, *description.where)}
    columns = [
        Column(role.name, (headings[role.name],), role.kind, blanks=True)
        if role.name in headings
        else Column(role.name, [name for name in role.spellings if name not in taken], role.kind, required=False)
        for role in _ROLES
        if role.name in headings or role.name not in taken
    ]
    columns += [Column(name, kind="number", blanks=True) for name in listed]
    columns += [Column(name, blanks=True) for name in description.where if name not in headings]
    columns += [Column(name, required=False) for name in _LABELS if not listed and name not in taken]
    try:
        rows = read_table(path, columns, None if listed else "number")
    except KalbhavError as error:
        if not listed and "is not a plain number" in str(error):
            raise KalbhavError(
                f"{error} If that column holds no figures, list those that do as `values` in {DESCRIPTION_FILE}."
            ) from error
        raise
    for name, wanted in description.where.items():
        rows = rows.filter(pl.col(name).str.to_lowercase() == wanted.lower())
    known = {"line", *(column.name for column in columns)}
    empty = [
        name
        for name in rows.columns
        if name in known and name not in listed and rows[name].null_count() == len(rows) > 0
    ]
    figures = listed or [name for name in rows.columns if name not in known and rows[name].null_count() < len(rows)]
    return rows.drop(empty), figures


def _dates(rows: pl.DataFrame) -> pl.Series:
    if "date" not in rows:
        # A year alone starts with its January, and a financial year such as 2019-20 with its April.
        year = pl.col("year").str.replace(r"^(\d{4})[-/]\d{2,4}$", "${1}-04").str.replace(r"^(\d{4})$", "${1}-01")
        return month_dates(rows if "month" in rows else rows.select("line", month=year))
    if rows["date"].has_nulls():
        line = rows.filter(pl.col("date").is_null())["line"][0]
        raise KalbhavError(f"At line {line}, the date is missing. Fill it in, or delete the row.")
    return rows["date"]


def _keyed(rows: pl.DataFrame, given: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The distinct places and commodities with all KEY_COLUMNS, and the rows with the `key` of theirs."""
    rows = rows.with_columns(
        pl.lit(None, pl.Float64 if name.endswith("itude") else pl.String).alias(name)
        for name in KEY_COLUMNS
        if name not in given
    )
    if not given:
        return rows.select(KEY_COLUMNS).head(1), rows.with_columns(key=0)
    keys = rows.unique(given).select(KEY_COLUMNS).sort(given)
    numbered = keys.select(given).with_columns(key=pl.Series(first_spellings(keys), dtype=pl.Int32))
    return keys, rows.join(numbered, on=given, nulls_equal=True)


def _values(rows: pl.DataFrame, column: str, keys: int) -> Values:
    known = rows.select("key", "published", figure=pl.col(column).cast(pl.Float32)).filter(pl.col("figure").is_finite())
    starts = np.searchsorted(known["key"].to_numpy(), np.arange(keys + 1))
    return Values(starts, known["published"].to_numpy(), known["figure"].to_numpy())

"""One dated table, arranged for looking up what had been published by a day."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.covariates.description import Description
from kalbhav.covariates.matching import KEY_COLUMNS, NO_MATCH, Matcher, first_spellings
from kalbhav.covariates.periods import PERIODS
from kalbhav.covariates.reading import read_dated_rows

# Working columns, named so that no heading of a user clashes with them.
_KEY, _PUBLISHED = " key", " published"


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
    if not (dated := read_dated_rows(path, description)):
        return None
    period, assumed = PERIODS[dated.period], description.lag_days is None
    lag_days = period.lag_days if description.lag_days is None else description.lag_days
    stale_days = period.stale_days if description.stale_days is None else description.stale_days

    given = [name for name in KEY_COLUMNS if name in dated.rows]
    keys, rows = _keyed(dated.rows, given)
    rows = rows.select(_KEY, *dated.figures, (period.last_day.cast(pl.Int32) + lag_days).alias(_PUBLISHED)).sort(
        _KEY, _PUBLISHED
    )
    repeats = rows.select(((pl.col(_KEY).diff() == 0) & (pl.col(_PUBLISHED).diff() == 0)).any()).item()
    if repeats:
        rows = rows.group_by(_KEY, _PUBLISHED, maintain_order=True).mean()

    names = [f"{description.name or path.stem}.{name}" for name in dated.figures]
    values = {name: _values(rows, column, len(keys)) for name, column in zip(names, dated.figures, strict=True)}
    summary = (
        f"{path.name}: {', '.join(names)}, by {', '.join(given) or 'nation'}. A {dated.period}'s value counts from "
        f"{lag_days} days after its end{' (assumed)' if assumed else ''}, and then for {stale_days} days."
    )
    if repeats:
        summary += f" Rows of the same place, commodity and {dated.period} are averaged."
    matcher = Matcher(keys, description.within_km, description.commodities)
    return DatedTable(values, matcher, stale_days, summary, assumed)


def _keyed(rows: pl.DataFrame, given: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The distinct places and commodities with all KEY_COLUMNS, and the rows with the number of theirs."""
    rows = rows.with_columns(
        pl.lit(None, pl.Float64 if name.endswith("itude") else pl.String).alias(name)
        for name in KEY_COLUMNS
        if name not in given
    )
    if not given:
        return rows.select(KEY_COLUMNS).head(1), rows.with_columns(pl.lit(0).alias(_KEY))
    keys = rows.unique(given).select(KEY_COLUMNS).sort(given)
    numbered = keys.select(given).with_columns(pl.Series(_KEY, first_spellings(keys), pl.Int32))
    return keys, rows.join(numbered, on=given, nulls_equal=True)


def _values(rows: pl.DataFrame, column: str, keys: int) -> Values:
    known = rows.select(_KEY, _PUBLISHED, figure=pl.col(column).cast(pl.Float32)).filter(pl.col("figure").is_finite())
    starts = np.searchsorted(known[_KEY].to_numpy(), np.arange(keys + 1))
    return Values(starts, known[_PUBLISHED].to_numpy(), known["figure"].to_numpy())

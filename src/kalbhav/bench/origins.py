"""Monthly origins that fit the prices at hand, however few months they cover and whatever gaps they have."""

from datetime import date, timedelta
from typing import NamedTuple

import polars as pl

from kalbhav.bench.catalog import Inclusion, months_after
from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.bench.splits import MANDIBENCH_ORIGINS
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note

# A month with less than this share of the series of the busiest recent one holds only strays.
_LEAST_SHARE = 0.1


class Fit(NamedTuple):
    origins: tuple[date, ...]
    history_months: int  # that can be asked of a series at the first origin


def fit_origins(days: pl.DataFrame, end: date, wanted: int | None = None) -> Fit:
    """The latest unbroken run of month starts with trade on both sides, from each `series_id` and trading day `ts`.

    `end` is the day after the last price. Unless a number is `wanted`, they are MandiBench's eleven, or as many as
    leave half of the usual series' months to learn from.
    """
    ages = _ages(days).filter(pl.col("origin") <= end - timedelta(days=SCORED_DAYS))
    if ages.is_empty():
        raise KalbhavError(
            f"No month's first day has prices in the month before it and {SCORED_DAYS} days of them to score; they "
            f"end on {end - timedelta(days=1)}. Add more prices, or choose the origins yourself."
        )
    busiest = pl.col("series").tail(MANDIBENCH_ORIGINS).max()
    age_at = dict(ages.filter(pl.col("series") >= _LEAST_SHARE * busiest).select("origin", "age").rows())
    origins = [max(age_at)]
    count = wanted or min(MANDIBENCH_ORIGINS, age_at[origins[0]] // 2 + 1)
    while len(origins) < count and (earlier := months_after(origins[0], -1)) in age_at:
        origins.insert(0, earlier)
    if len(origins) < (asked := wanted or MANDIBENCH_ORIGINS):
        note(f"The prices allow only {len(origins)} of the {asked} monthly origins.")
    age, usual = age_at[origins[0]], Inclusion.history_months
    return Fit(tuple(origins), usual if age >= usual else age // 2)


def _ages(days: pl.DataFrame) -> pl.DataFrame:
    """For each month's start, the `series` that traded in that month and the one before, and their median `age`."""
    month = pl.col("ts").dt.month_start()
    months = days.lazy().select("series_id", origin=month).unique().collect(engine="streaming")
    number = 12 * pl.col("origin").dt.year() + pl.col("origin").dt.month()
    return (
        months.sort("series_id", "origin")
        .with_columns(age=(number - number.first()).over("series_id"), gap=number.diff().over("series_id"))
        .filter(gap=1)
        .group_by("origin")
        .agg(series=pl.len(), age=pl.col("age").median().cast(pl.Int64))
        .sort("origin")
    )

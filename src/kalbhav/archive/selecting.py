"""The part of an exported table that is of one place, crop or stretch of days."""

from datetime import date

import polars as pl

from kalbhav.archive.store import Archive
from kalbhav.names.choices import Typed, find_all
from kalbhav.runtime.errors import KalbhavError

_PUBLISHED_NAMES = ["state", "district", "market", "commodity"]


def of_names(table: pl.LazyFrame, archive: Archive, market: Typed, commodity: Typed, state: Typed) -> pl.LazyFrame:
    """Quotes are kept under every name that their market and crop were published with."""
    if market is None and commodity is None and state is None:
        return table
    found = find_all(archive.history().series, market, commodity, state, None, archive.spellings())
    if "ts" in table.collect_schema():
        return table.filter(pl.col("series_id").is_in(found["series_id"].implode()))
    names = archive.identities().join(found, on=["market_key", "commodity_key"], how="semi").select(_PUBLISHED_NAMES)
    return table.join(names.lazy(), on=_PUBLISHED_NAMES, how="semi", nulls_equal=True, maintain_order="left")


def of_days(table: pl.LazyFrame, first_day: date | None, last_day: date | None) -> pl.LazyFrame:
    """Both days are included."""
    if first_day and last_day and first_day > last_day:
        raise KalbhavError(f"--from {first_day} is after --to {last_day}. Swap them.")
    day = pl.col("ts" if "ts" in table.collect_schema() else "date")
    return table.filter(day.is_between(first_day or date.min, last_day or date.max))

"""The default origin: the day after the newest unflagged official quote, strays aside."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS

_FEW = 5  # quotes; or a hundredth of a usual day's, if that is more
_YEAR = 365


def quotes_by_day(tally: pl.DataFrame) -> pl.DataFrame:
    """The unflagged official `rows` of each `date`, in order. Other sources count only if there is no official one."""
    kept = tally.filter(fate="kept").filter(pl.col("official") == pl.col("official").any())
    return kept.group_by("date").agg(pl.col("rows").sum()).sort("date")


def up_to_today(days: pl.DataFrame) -> pl.DataFrame:
    return days.filter(pl.col("date") <= clock.today())


def default_origin(days: pl.DataFrame) -> date:
    """Quotes dated after today, however many, and a few long after all the rest, are taken for slips of the date."""
    if days.is_empty():
        raise KalbhavError(
            "No quote has a usable price per quintal, so there is nothing to forecast. "
            "Import prices with `kalbhav import FILE`; `kalbhav export flagged` lists those that were set aside."
        )
    if (days := up_to_today(days)).is_empty():
        raise KalbhavError(
            f"Every price is dated after today, {clock.today()} in India. Check the dates and this machine's clock."
        )
    dates, rows = days["date"].to_list(), days["rows"].to_numpy()
    newest = len(dates) - 1
    for first_stray in range(newest, 0, -1):
        strays, usual = rows[first_stray:].sum(), np.median(rows[max(first_stray - ACTIVE_DAYS, 0) : first_stray])
        if strays > max(_FEW, usual / 100) or strays >= rows[:first_stray].sum():
            break
        gap = (dates[first_stray] - dates[first_stray - 1]).days
        if gap > _YEAR or (gap > ACTIVE_DAYS and strays < usual):
            newest = first_stray - 1
    return dates[newest] + timedelta(days=1)

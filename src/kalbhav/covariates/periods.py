"""The stretch of time that a value stands for. It cannot be known before that stretch has ended."""

from typing import NamedTuple

import polars as pl

from kalbhav.covariates.description import PeriodName
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.cells import quoted
from kalbhav.tables.dates import MONTH_ONLY, DateParser


class Period(NamedTuple):
    widest_gap: int  # between dates, in days
    last_day: pl.Expr
    lag_days: int  # assumed, and on the late side: too short a lag leaks, too long a one only blunts
    stale_days: int


_DATE = pl.col("date")
PERIODS: dict[PeriodName, Period] = {
    "day": Period(2, _DATE, 7, 14),
    "week": Period(10, _DATE.dt.offset_by("6d"), 14, 28),
    "month": Period(45, _DATE.dt.month_end(), 45, 75),
    "quarter": Period(120, _DATE.dt.offset_by("2mo").dt.month_end(), 90, 190),
    "year": Period(10**7, _DATE.dt.offset_by("11mo").dt.month_end(), 180, 550),
}


def guess_period(dates: pl.Series) -> PeriodName:
    """By the usual gap between the dates."""
    days = dates.unique().sort()
    if len(days) == 1:
        return "month" if days[0].day == 1 else "day"
    gaps = days.diff().drop_nulls().dt.total_days().sort()
    return next(name for name, period in PERIODS.items() if gaps[len(gaps) // 2] <= period.widest_gap)


def refuse_swapped_months(dates: pl.Series, *, monthly: bool) -> None:
    """Months written as 04/01/2019 read as days of January, and would then be seen up to a year early."""
    days = dates.unique()
    years = days.dt.year().n_unique()
    if (days.dt.ordinal_day() <= 12).all() and len(days) > years and (monthly or years > 1):
        raise KalbhavError(
            "All its dates fall on the first 12 days of January, so day and month seem swapped. "
            "Write the dates as YYYY-MM-DD."
        )


def month_dates(rows: pl.DataFrame) -> pl.Series:
    """A day of each row's month, from `2019-06`, `Jun 2019`, a whole date, or a month beside a year."""
    month = pl.col("month")
    if "year" in rows:
        alone = month.str.contains(r"^(\d\d?|\D+)$")
        month = pl.when(alone).then(pl.concat_str("year", month, separator="-")).otherwise(month)
    with_day = (
        pl.when(~month.str.contains(MONTH_ONLY))
        .then(month)
        .when(month.str.contains(r"^\d{4}"))
        .then(month.str.replace(r"(?i)^(\d{4})m(\d)", "${1}-${2}") + "-01")
        .otherwise("01-" + month)
    )
    dates, _ = DateParser(has_option=False).parse(
        rows.select(with_day).to_series(), lambda row: f"line {rows['line'][row]}"
    )
    if dates.has_nulls():
        faulty = rows.row(dates.is_null().arg_true()[0], named=True)
        raise KalbhavError(
            f"At line {faulty['line']}, {quoted(faulty['month'] or '')} is not a month. Write it as YYYY-MM."
        )
    return dates

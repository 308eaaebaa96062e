"""How the published forecasts fared, overall and for one series."""

from dataclasses import dataclass
from datetime import date, timedelta

from sqlalchemy import func, select

from kalbhav.release.ledger import FIGURES, TRACKED_DAYS, month_paths, read_month
from kalbhav.runtime.home import Home
from kalbhav.state import schema
from kalbhav.state.database import Database

__all__ = ["TRACKED_DAYS", "PastForecast", "Score", "overall_record", "series_record"]


@dataclass(frozen=True)
class PastForecast:
    """One day of a published forecast, in Rs per quintal. `low` to `high` is the 80% range."""

    origin: date
    days_ahead: int  # 1 is the origin itself
    day: date
    last_price: float
    low: float
    median: float
    high: float
    price: float | None  # None while the day has not come, and if it brought no trade

    @property
    def hit(self) -> bool | None:
        return None if self.price is None else self.low <= self.price <= self.high


@dataclass(frozen=True)
class Score:
    """The forecasts made this many days ahead whose day brought a price."""

    days_ahead: int
    scored: int
    hits: int
    coverage: float  # the share of prices inside the 80% range
    error: float  # the median's summed absolute error over the summed price
    last_price_error: float  # the same, had the last price been the forecast
    first_origin: date
    last_origin: date


def series_record(home: Home, series_id: str, months: int = 4) -> list[PastForecast]:
    """The series' forecasts from the newest months of origins, oldest first."""
    return [
        PastForecast(
            row["origin"],
            days,
            row["origin"] + timedelta(days=days - 1),
            round(row["last_price"], 2),
            *(row[f"{figure}_{days}"] and round(row[f"{figure}_{days}"], 2) for figure in FIGURES),
        )
        for path in month_paths(home)[-months:]
        for row in read_month(path, series_id).iter_rows(named=True)
        for days in TRACKED_DAYS
    ]


def overall_record(home: Home, since: date = date.min) -> list[Score]:
    """A score for each of TRACKED_DAYS that has any, over the origins from a day on."""
    columns = schema.scores.c
    query = select(
        columns.days_ahead,
        *(func.sum(columns[name]).label(name) for name in ("scored", "hits", "price", "error", "last_price_error")),
        func.min(columns.origin).label("first_origin"),
        func.max(columns.origin).label("last_origin"),
    )
    sums = Database(home).read(query.where(columns.origin >= since).group_by("days_ahead").order_by("days_ahead"))
    return [
        Score(
            row["days_ahead"],
            row["scored"],
            row["hits"],
            row["hits"] / row["scored"],
            row["error"] / row["price"],
            row["last_price_error"] / row["price"],
            row["first_origin"],
            row["last_origin"],
        )
        for row in sums
    ]

"""The geometry of the charts of months and years."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import groupby

from kalbhav.answers.catalog import Listing
from kalbhav.answers.season import MonthAhead
from kalbhav.web.charts import Frame, Mark

_BOX = 58, 12, 326, 170
_MOST_LABELS = 5


@dataclass(frozen=True, slots=True)
class MonthsChart:
    last: Mark
    band: str
    likely: str
    floor_y: int | None
    gridlines: list[Mark]
    ticks: list[tuple[int, date]]


def months_chart(listing: Listing, months: Sequence[MonthAhead], floor: float | None) -> MonthsChart:
    """The fan from the last price through the table's months. Day 0 is that of the last price."""
    start = 0, listing.last_price
    low, likely, high = (
        [((month.day - listing.last_day).days, getattr(month, name)) for month in months]
        for name in ("low", "likely", "high")
    )
    prices = [price for _, price in (start, *low, *high)]
    frame = Frame((0, low[-1][0]), [*prices, floor or prices[0]], _BOX)
    ticks = [(frame.x(day), month.day) for (day, _), month in zip(low, months, strict=True)][::2]
    band, line = frame.points([start, *high, *reversed(low)]), frame.points([start, *likely])
    return MonthsChart(frame.mark(*start), band, line, frame.y(floor) if floor else None, frame.gridlines(), ticks)


@dataclass(frozen=True, slots=True)
class YearsChart:
    path: str  # broken where a month had no quote
    gridlines: list[Mark]
    ticks: list[tuple[int, date]]
    in_years: bool  # whether the ticks are years, or else months


def years_chart(monthly: Sequence[tuple[date, float]]) -> YearsChart:
    points = [(12 * month.year + month.month - 1, price) for month, price in monthly]
    first, last = points[0][0], points[-1][0]
    frame = Frame((first, last), [price for _, price in points], _BOX)
    runs = [[point for _, point in run] for _, run in groupby(enumerate(points), lambda each: each[1][0] - each[0])]
    path = "".join(f"M{frame.points(run)}h0" for run in runs)  # the step of no length shows a lone month as a dot
    in_years = last - first >= 24
    marks = [month for month in range(first, last + 1) if month % 12 == 0 or not in_years]
    ticks = [
        (frame.x(month), date(month // 12, month % 12 + 1, 1)) for month in marks[:: -(-len(marks) // _MOST_LABELS)]
    ]
    return YearsChart(path, frame.gridlines(), ticks, in_years)

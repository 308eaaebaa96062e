"""The geometry of the charts. The templates draw it as SVG, with words in the reader's language."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from kalbhav.answers.catalog import Listing
from kalbhav.answers.facts import DayAhead
from kalbhav.answers.why import Move
from kalbhav.evidence import LEAD_UP_DAYS, Case
from kalbhav.names.price_units import Unit, unit_of
from kalbhav.names.spelling import is_retail, plain
from kalbhav.outlook import Outlook
from kalbhav.release import PastForecast
from kalbhav.runtime.horizon import ACTIVE_DAYS, MEDIAN

_LEAST_SPAN = 0.2  # of the price, so that a wobble of a few rupees does not look like a crash
_LABEL_HEIGHT = 19
_INNER = 2  # the darker band runs from the 30% to the 70% quantile


@dataclass(frozen=True, slots=True)
class Mark:
    x: int
    y: int
    price: float


class Frame:
    """Maps days and prices to whole units of the drawing, which keeps the page small."""

    def __init__(self, days: tuple[int, int], prices: Sequence[float], box: tuple[int, int, int, int]) -> None:
        left, self._top, right, bottom = box
        low, high = min(prices), max(prices)
        margin = max(_LEAST_SPAN * high - (high - low), 0) / 2
        self._low, self._high = low - margin, high + margin
        self._per_day = (right - left) / max(days[1] - days[0], 1)
        self._day_zero = left - days[0] * self._per_day
        self._per_rupee = (bottom - self._top) / (self._high - self._low)

    def x(self, day: float) -> int:
        return round(self._day_zero + day * self._per_day)

    def y(self, price: float) -> int:
        return round(self._top + (self._high - price) * self._per_rupee)

    def mark(self, day: float, price: float) -> Mark:
        return Mark(self.x(day), self.y(price), price)

    def points(self, pairs: Iterable[tuple[int, float]]) -> str:
        return " ".join([f"{self.x(day)},{self.y(price)}" for day, price in pairs])

    def gridlines(self) -> list[Mark]:
        """Two to four round prices."""
        rough = (self._high - self._low) / 4
        power = 10 ** math.floor(math.log10(rough))
        step = next(power * factor for factor in (1, 2, 2.5, 5, 10) if power * factor >= rough)
        first, last = math.ceil(self._low / step), math.floor(self._high / step)
        return [Mark(0, self.y(count * step), count * step) for count in range(first, last + 1)]


def _quoted(prices: np.ndarray, first_day: int) -> list[tuple[int, float]]:
    return [(day, price) for day, price in enumerate(prices.tolist(), first_day) if not math.isnan(price)]


@dataclass(frozen=True, slots=True)
class FanChart:
    first_day: date
    past: str
    last: Mark
    outer: str
    inner: str
    likely: str
    end: Mark
    labels: tuple[Mark, Mark, Mark]  # the last day's high, likely and low prices, moved apart to be read


def fan_chart(outlook: Outlook, listing: Listing, rows: Sequence[DayAhead]) -> FanChart:
    """A month of prices, then the forecast opening from the last of them. Day 0 is the origin.

    The fan runs through the table's days only. Day-to-day jitter in the quantiles would read as a message.
    """
    past = _quoted(outlook.recent_prices[listing.row, -ACTIVE_DAYS:], -ACTIVE_DAYS)
    last, until = ((listing.last_day - outlook.origin).days, listing.last_price), rows[-1]
    steps = [row.step for row in rows]
    levels = outlook.quantiles[listing.row, steps].T.tolist()  # (9, rows)
    prices = [last[1], *levels[0], *levels[-1], *(price for _, price in past)]
    frame = Frame((min(-ACTIVE_DAYS, last[0]), until.step), prices, (6, 38, 262, 200))
    lines = [list(zip(steps, level, strict=True)) for level in levels]

    def band(level: int) -> str:
        return frame.points([last, *lines[-1 - level], *reversed(lines[level])])

    end = frame.mark(until.step, until.likely)
    high = Mark(end.x, min(frame.y(until.high), end.y - _LABEL_HEIGHT), until.high)
    low = Mark(end.x, max(frame.y(until.low), end.y + _LABEL_HEIGHT), until.low)
    return FanChart(
        outlook.origin - timedelta(days=ACTIVE_DAYS),
        frame.points(past),
        frame.mark(*last),
        band(0),
        band(_INNER),
        frame.points([last, *lines[MEDIAN]]),
        end,
        (high, end, low),
    )


@dataclass(frozen=True, slots=True)
class CasePicture:
    case: Case
    unit: Unit
    retail: bool
    start_day: date
    move: Move
    here: str
    before: str
    after: str
    start: Mark
    end: Mark


def case_picture(case: Case, start_day: date, move: Move, recent_ratios: np.ndarray) -> CasePicture:
    """Two weeks before the case and two after. Today's last two weeks lie beside it, scaled to the same last price."""
    start, end = ((start_day - case.origin).days, case.last_price), ((move.day - case.origin).days, move.price)
    before = [*_quoted(case.prices_before, -LEAD_UP_DAYS)[:-1], start]
    after = [start, *_quoted(case.prices_after[:LEAD_UP_DAYS], 0)]
    here = _quoted(recent_ratios[-LEAD_UP_DAYS:] * case.last_price, -LEAD_UP_DAYS)
    prices = [price for _, price in (*here, *before, *after)]
    frame = Frame((-LEAD_UP_DAYS, LEAD_UP_DAYS - 1), prices, (8, 10, 292, 74))
    kind = unit_of(case.commodity, case.last_price), is_retail(plain(case.market))
    # A lone price is doubled, so that its line shows as a dot.
    lines = frame.points(here * 2 if len(here) == 1 else here), frame.points(before), frame.points(after)
    return CasePicture(case, *kind, start_day, move, *lines, frame.mark(*start), frame.mark(*end))


@dataclass(frozen=True, slots=True)
class RecordBar:
    x: int
    top: int
    bottom: int
    price_y: int
    hit: bool


def record_chart(scored: Sequence[PastForecast]) -> tuple[list[RecordBar], list[Mark]]:
    """A bar for each forecast range, a mark for the price that came, and the gridlines."""
    rows = [(past.high, past.low, past.price or 0) for past in scored]
    frame = Frame((-1, len(rows)), [price for row in rows for price in row], (54, 22, 330, 150))
    bars = [
        RecordBar(frame.x(position), frame.y(high), frame.y(low), frame.y(price), low <= price <= high)
        for position, (high, low, price) in enumerate(rows)
    ]
    return bars, frame.gridlines()

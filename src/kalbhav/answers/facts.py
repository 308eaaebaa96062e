"""What the pages and the API say about one series, in numbers. The words are the templates' business."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import numpy as np

from kalbhav.answers.catalog import Listing
from kalbhav.history.trading_days import TRADING_DAY_CHANCE, opening_chances
from kalbhav.outlook import RECENT_DAYS, Outlook
from kalbhav.release import TRACKED_DAYS
from kalbhav.runtime.horizon import A_WEEK as A_WEEK
from kalbhav.runtime.horizon import HORIZON, MEDIAN

Direction = Literal["up", "steady", "down"]

# Days count from the eve of the origin, the day of the newest prices, whenever a forecast is read. So a page, its saved
# copy, a message and the track record all speak of the same dates.
DAYS_AHEAD = TRACKED_DAYS
# Ratios to the last price. The extra millionth keeps a move of exactly 2% steady in single precision too.
STEADY_LOW, STEADY_HIGH = 0.979999, 1.020001
# A forecast is fresh for as long as it reaches four weeks from today.
FRESH_DAYS = HORIZON - 1 - DAYS_AHEAD[-1]
_LEAST_QUOTES_FOR_A_HABIT = 12


@dataclass(frozen=True, slots=True)
class DayAhead:
    """`low` to `high` is the 80% range."""

    days_ahead: int
    step: int  # days from the origin
    day: date
    days_from_today: int
    low: float
    likely: float
    high: float
    direction: Direction


@dataclass(frozen=True, slots=True)
class ForecastDay:
    """The record that both shapes of JSON are written from."""

    h: int  # 1 is the origin
    day: date
    quantiles: list[float]
    chance_of_rise: float
    direction: Direction


@dataclass(frozen=True, slots=True)
class Arrivals:
    day: date
    tonnes: float
    usual_tonnes: float


def last_fresh_day(outlook: Outlook) -> date:
    return outlook.origin + timedelta(days=FRESH_DAYS)


def is_stale(outlook: Outlook, today: date) -> bool:
    return today > last_fresh_day(outlook)


def direction(price: float, last_price: float) -> Direction:
    ratio = price / last_price
    return "up" if ratio > STEADY_HIGH else "down" if ratio < STEADY_LOW else "steady"


def forecast_days(outlook: Outlook, row: int) -> list[ForecastDay]:
    last_price = outlook.series["last_price"][row]
    days = zip(outlook.quantiles[row].tolist(), outlook.chance_of_rise[row].tolist(), strict=True)
    return [
        ForecastDay(step + 1, outlook.origin + timedelta(step), prices, chance, direction(prices[MEDIAN], last_price))
        for step, (prices, chance) in enumerate(days)
    ]


def day_ahead(outlook: Outlook, listing: Listing, today: date, days_ahead: int) -> DayAhead:
    """A day that has passed, as the first has after a missed night, gives way to today while the forecast is fresh."""
    step = max(days_ahead - 1, 0 if is_stale(outlook, today) else (today - outlook.origin).days)
    day = outlook.origin + timedelta(days=step)
    prices = outlook.quantiles[listing.row, step].tolist()
    low, likely, high = prices[0], prices[MEDIAN], prices[-1]
    return DayAhead(days_ahead, step, day, (day - today).days, low, likely, high, direction(likely, listing.last_price))


def recent_day(outlook: Outlook, position: int) -> date:
    """The date of a column of the outlook's recent prices."""
    return outlook.origin - timedelta(days=RECENT_DAYS - position)


def trading_days(outlook: Outlook, listing: Listing) -> list[int] | None:
    """The weekdays, from 0 for Monday, on which the market usually trades. None where no habit shows."""
    if listing.recent_quotes < _LEAST_QUOTES_FOR_A_HABIT:
        return None
    chances = opening_chances(outlook.recent_prices[[listing.row]], 7)[0].tolist()
    first = outlook.origin.weekday()
    return sorted((first + day) % 7 for day, chance in enumerate(chances) if chance >= TRADING_DAY_CHANCE) or None


def arrivals(outlook: Outlook, listing: Listing) -> Arrivals | None:
    """The newest known arrivals, and the median of the recent ones."""
    tonnes = outlook.recent_arrivals[listing.row]
    known = np.flatnonzero(tonnes > 0)
    if not len(known):
        return None
    ordered = np.sort(tonnes[known])
    usual = (ordered[len(known) // 2] + ordered[(len(known) - 1) // 2]) / 2
    return Arrivals(recent_day(outlook, int(known[-1])), float(tonnes[known[-1]]), float(usual))

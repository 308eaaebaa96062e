"""What the pages and the API say about one series, in numbers. The words are the templates' business."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import numpy as np

from kalbhav.advice.room import pooling
from kalbhav.answers.catalog import Listing
from kalbhav.evidence import Case, Evidence
from kalbhav.history.trading_days import TRADING_DAY_CHANCE, opening_chances
from kalbhav.outlook import RECENT_DAYS, Outlook
from kalbhav.runtime.horizon import HORIZON, MEDIAN

Direction = Literal["up", "steady", "down"]

DAYS_AHEAD = (1, 7, 14, 28)
STEADY_BAND = 0.02
# A forecast is fresh for as long as it reaches four weeks from today.
FRESH_DAYS = HORIZON - 1 - DAYS_AHEAD[-1]
_LEAST_QUOTES_FOR_A_HABIT = 12
_MOVES: dict[Direction, int] = {"up": 1, "steady": 0, "down": -1}


@dataclass(frozen=True, slots=True)
class DayAhead:
    """Rs per quintal. `low` to `high` is the 80% range."""

    days_ahead: int
    step: int  # days from the origin
    day: date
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


def counted_from(outlook: Outlook, today: date) -> date:
    """The day that "in a week" counts from: today, or for a stale forecast the eve of its origin."""
    eve = outlook.origin - timedelta(days=1)
    return eve if is_stale(outlook, today) else max(today, eve)


def direction(price: float, last_price: float, band: float = STEADY_BAND) -> Direction:
    change = price / last_price - 1
    return "up" if change > band else "down" if change < -band else "steady"


def forecast_days(outlook: Outlook, row: int) -> list[ForecastDay]:
    last_price = outlook.series["last_price"][row]
    days = zip(outlook.quantiles[row].tolist(), outlook.chance_of_rise[row].tolist(), strict=True)
    return [
        ForecastDay(step + 1, outlook.origin + timedelta(step), prices, chance, direction(prices[MEDIAN], last_price))
        for step, (prices, chance) in enumerate(days)
    ]


def day_ahead(outlook: Outlook, listing: Listing, today: date, days_ahead: int) -> DayAhead:
    day = counted_from(outlook, today) + timedelta(days=days_ahead)
    step = (day - outlook.origin).days
    prices = outlook.quantiles[listing.row, step].tolist()
    likely = prices[MEDIAN]
    return DayAhead(days_ahead, step, day, prices[0], likely, prices[-1], direction(likely, listing.last_price))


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


def outcome_shares(evidence: Evidence, step: int) -> dict[Direction, float]:
    """The share of the cases' weight in which the price had risen, not moved and fallen by a day."""
    up, down = float(evidence.chance_above()[step]), float(evidence.chance_below()[step])
    return {"up": up, "steady": max(1 - up - down, 0), "down": down}


def apportion(shares: dict[Direction, float], total: int) -> dict[Direction, int]:
    return dict(zip(shares, pooling.apportion(total, list(shares.values())), strict=True))


def telling_cases(evidence: Evidence, step: int, wanted: dict[Direction, int]) -> list[Case]:
    """The heaviest cases that rose, stayed and fell, so many of each. Three rises would misstate a forecast that is
    split. A series gives one case where it can, since its next day tells the same story."""
    by_weight = np.argsort(-evidence.weights, kind="stable")
    moves = np.sign(evidence.outcomes[by_weight, evidence.source_days[step]] - 1)
    cases = []
    for name, move in _MOVES.items():
        indices = evidence.cases[by_weight[moves == move]]
        firsts = np.sort(np.unique(evidence.table.series[indices], return_index=True)[1])
        cases += list(dict.fromkeys([*indices[firsts].tolist(), *indices.tolist()]))[: wanted[name]]
    return [evidence.table[index] for index in cases]

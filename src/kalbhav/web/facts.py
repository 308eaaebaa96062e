"""What the pages and the API say about one series, in numbers. The words are the templates' business."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Literal

import numpy as np

from kalbhav.evidence import Case, Evidence
from kalbhav.horizon import HORIZON, MEDIAN
from kalbhav.outlook import RECENT_DAYS, Outlook
from kalbhav.web.catalog import Listing

Direction = Literal["up", "steady", "down"]

DAYS_AHEAD = (1, 7, 14, 28)
STEADY_BAND = 0.02
# A forecast is fresh for as long as it reaches four weeks from today.
FRESH_DAYS = HORIZON - 1 - DAYS_AHEAD[-1]
_WEEKS = RECENT_DAYS // 7
_LEAST_QUOTES_FOR_A_HABIT = 12
_CASES_CONSIDERED = 40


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
    """The weekdays, from 0 for Monday, quoted at least half as often as the busiest. None with too few quotes."""
    weekly = (~np.isnan(outlook.recent_prices[listing.row, -7 * _WEEKS :])).reshape(_WEEKS, 7).sum(axis=0).tolist()
    if sum(weekly) < _LEAST_QUOTES_FOR_A_HABIT:
        return None
    first = outlook.origin.weekday()
    return sorted((first + day) % 7 for day, quotes in enumerate(weekly) if 2 * quotes >= max(weekly))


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


def in_tenths(shares: dict[Direction, float]) -> dict[Direction, int]:
    """Whole tenths that add up to ten, by the largest remainders."""
    tenths = {name: int(10 * share) for name, share in shares.items()}
    for name in sorted(shares, key=lambda name: tenths[name] - 10 * shares[name])[: 10 - sum(tenths.values())]:
        tenths[name] += 1
    return tenths


def telling_cases(evidence: Evidence, step: int, count: int) -> list[Case]:
    """The heaviest cases, preferring those with a price on the day and one to a series: its next day tells the same."""
    heaviest = [case for case, _ in evidence.heaviest(_CASES_CONSIDERED)]
    traded = [case for case in heaviest if not np.isnan(case.prices_after[step])]
    firsts: dict[str, Case] = {}
    for case in traded:
        firsts.setdefault(case.series_id, case)
    return list(dict.fromkeys([*firsts.values(), *traded, *heaviest]))[:count]

"""What a crop's price is doing across a state or India, in numbers and in words."""

import math
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np

from kalbhav.answers.catalog import Catalog, Crop, Place
from kalbhav.answers.facts import A_WEEK, DAYS_AHEAD, DayAhead, Direction, direction
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.language.numbers import grouped, signed
from kalbhav.regional import RegionalPrices
from kalbhav.runtime.horizon import MEDIAN, QUANTILE_COLUMNS

BROAD_MARKETS = 5
LISTED_MOVE = 0.05
_LABELS = ("commodity_key", "commodity", "state", "markets", "states", "last_day")


@dataclass(frozen=True, slots=True)
class Move:
    days: int
    change: float
    direction: Direction
    markets_compared: int  # that had a price both then and now
    markets_agreeing: int  # of those, that moved the same way by over 2%
    markets_opposing: int

    @property
    def is_broad(self) -> bool:
        """Most markets made it, and they outnumber those that went the other way by two standard errors of chance."""
        agreeing, opposing = self.markets_agreeing, self.markets_opposing
        is_most = self.markets_compared >= BROAD_MARKETS and 2 * agreeing > self.markets_compared
        return is_most and agreeing - opposing >= 2 * math.sqrt(agreeing + opposing)


@dataclass(frozen=True, eq=False, slots=True)
class Regional:
    """One crop in a state or, with no state, in India."""

    origin: date
    commodity_key: str
    commodity: str
    state: str | None
    markets: int
    states: int
    last_day: date
    price: float
    week: Move | None
    fortnight: Move | None
    past: np.ndarray
    quantiles: np.ndarray

    def history(self, days: int) -> list[tuple[date, float]]:
        prices = self.past[max(len(self.past) - days, 0) :].tolist()
        dated = ((self.origin + timedelta(days=day), price) for day, price in enumerate(prices, -len(prices)))
        return [(day, price) for day, price in dated if not math.isnan(price)]

    def ahead(self, days_ahead: int, today: date) -> DayAhead:
        day, prices = self.origin + timedelta(days=days_ahead - 1), self.quantiles[days_ahead - 1].tolist()
        low, likely, high = prices[0], prices[MEDIAN], prices[-1]
        return DayAhead(
            days_ahead, days_ahead - 1, day, (day - today).days, low, likely, high, direction(likely, self.price)
        )

    def weeks_ahead(self, today: date) -> list[DayAhead]:
        return [self.ahead(days, today) for days in DAYS_AHEAD if days >= A_WEEK]


def regional(prices: RegionalPrices | None, commodity_key: str, state: str | None) -> Regional | None:
    """None with too few markets, and from a release that holds no such prices."""
    row = prices.row(commodity_key, state) if prices else None
    return None if prices is None or row is None else _regional(prices, row)


def all_regional(
    prices: RegionalPrices | None, commodity_keys: Collection[str] = (), states: Collection[str | None] = ()
) -> list[Regional]:
    """Of the given crops and states, or of all. India is the state None."""
    if prices is None:
        return []
    return [
        _regional(prices, row)
        for row, (key, state) in enumerate(prices.table.select("commodity_key", "state").iter_rows())
        if (key in commodity_keys or not commodity_keys) and (state in states or not states)
    ]


def crop_price(catalog: Catalog, crop: Crop, state: Place | None) -> Regional | None:
    return regional(catalog.release.regional, crop.key, state.name if state else None)


def crop_prices(catalog: Catalog, state: Place | None) -> dict[Crop, Regional]:
    """Of the crops that have one, the most widely traded first."""
    crops = {each.crop for market in state.markets for each in market.listings} if state else catalog.crops.values()
    found = [(crop, one) for crop in crops if (one := crop_price(catalog, crop, state))]
    return dict(sorted(found, key=lambda pair: (-pair[1].markets, pair[0].name)))


def is_moving(one: Regional) -> bool:
    """Whether it belongs on the list of what is rising and falling."""
    return one.week is not None and one.week.is_broad and abs(one.week.change) >= LISTED_MOVE


def movers(among: list[Regional]) -> dict[Direction, list[Regional]]:
    """The week's broad rises and falls, the largest first."""
    moving = [(one.week, one) for one in among if one.week and is_moving(one)]
    moving.sort(key=lambda pair: -abs(math.log1p(pair[0].change)))
    ways: tuple[Direction, ...] = ("up", "down")
    return {way: [one for week, one in moving if week.direction == way] for way in ways}


def is_india(typed: str) -> bool:
    return typed.strip().casefold() in ("india", "all india")


def place_name(language: Language, state: str | None) -> str:
    return language.places.local(state) if state else language.say("All India")


def signed_percent(change: float) -> str:
    return signed(100 * change, grouped) + "%"


def breadth_words(language: Language, move: Move) -> str:
    counts = {"count": grouped(move.markets_agreeing), "total": grouped(move.markets_compared)}
    if move.change > 0:
        return language.say("It rose in {count} of {total} markets.", **counts)
    return language.say("It fell in {count} of {total} markets.", **counts)


def method_words(language: Language) -> str:
    return language.say(
        "This is the wholesale price of a middling market. Each market is compared with its own usual price, and the "
        "highest and lowest are left out, so a new market or one odd price does not move it."
    )


def lack_words(language: Language) -> str:
    return language.say("There is no such price yet. It needs three markets with a price in the past week.")


def overview_document(chosen: list[Regional], history_days: int) -> dict[str, Any]:
    listed = {
        way: [
            {"commodity": one.commodity, "state": one.state, **_move_document(one.week)} for one in moving if one.week
        ]
        for way, moving in movers(chosen).items()
    }
    prices = [regional_document(one, history_days) for one in chosen]
    return {"rising": listed["up"], "falling": listed["down"], "prices": prices}


def _move_document(move: Move) -> dict[str, Any]:
    return {
        "change": round(move.change, 4),
        "direction": move.direction,
        "markets_compared": move.markets_compared,
        "markets_agreeing": move.markets_agreeing,
        "markets_opposing": move.markets_opposing,
        "broad": move.is_broad,
    }


def regional_document(one: Regional, history_days: int = 0) -> dict[str, Any]:
    days = [
        {"h": step + 1, "day": one.origin + timedelta(step), "quantiles": dict(zip(QUANTILE_COLUMNS, row, strict=True))}
        for step, row in enumerate(one.quantiles.astype(float).round(2).tolist())
    ]
    return {name: getattr(one, name) for name in _LABELS} | {
        "price": round(one.price, 2),
        "week": one.week and _move_document(one.week),
        "fortnight": one.fortnight and _move_document(one.fortnight),
        "moving": is_moving(one),
        "forecast": days,
        "history": [{"day": day, "price": round(price, 2)} for day, price in one.history(history_days)],
    }


def _regional(prices: RegionalPrices, row: int) -> Regional:
    about, past = prices.table.row(row, named=True), prices.past[row]
    price = float(past[-1])

    def move(days: int) -> Move | None:
        if math.isnan(before := float(past[-1 - days])):
            return None
        ways = ("rose", "fell") if price > before else ("fell", "rose")
        counts = (about[f"{count}_{days}"] for count in ("compared", *ways))
        return Move(days, price / before - 1, direction(price, before), *counts)

    labels = {name: about[name] for name in _LABELS}
    arrays = {"past": past, "quantiles": prices.quantiles[row]}
    return Regional(prices.origin, price=price, week=move(7), fortnight=move(14), **labels | arrays)

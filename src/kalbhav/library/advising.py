"""Advice for one lot, asked with the options of `kalbhav advise` as keywords."""

from collections.abc import Iterable, Mapping
from dataclasses import fields
from enum import StrEnum
from typing import Any, TypeVar

import polars as pl

from kalbhav.advice import Advice, Lot, Storage
from kalbhav.advice.quantity import Unit, size_and_offer
from kalbhav.advice.season import Holding
from kalbhav.answers.whole_advice import advise_with_season
from kalbhav.forecasting.season import make_season
from kalbhav.library.fitted import Fitted
from kalbhav.library.outlooks import LotOutlooks
from kalbhav.library.prices import as_date
from kalbhav.runtime import clock
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.support_prices import SupportPrices, load_support_prices

Member = TypeVar("Member", bound=StrEnum)

# Each keyword that is not named as its field of a `Lot` or a `Holding` is.
_RENAMED = {
    "temperature": "room_temperature",
    "age": "age_days",
    "keeps": "keeps_days",
    "loss": "loss_percent",
    "distance": "market_km",
    "radius": "radius_km",
    "commission": "commission_percent",
    "risk": "risk_percent",
    "interest": "interest_percent",
    "monthly_loss": "monthly_loss_percent",
}
_HOLDING = {each.name for each in fields(Holding)}
_FIELDS = {each.name for each in fields(Lot)} - {"markets"} | _HOLDING
KEYWORDS = sorted(_FIELDS - {*_RENAMED.values()} | {*_RENAMED, "kg_each", "offer_per", "candidates", "today"})


def advise_lot(fitted: Fitted, own: pl.DataFrame, keywords: dict[str, Any]) -> Advice:
    """`own` holds the series of the lot's market and commodity."""
    if unknown := keywords.keys() - KEYWORDS:
        raise TypeError(f"Unknown keyword {min(unknown)!r}. Choose from {', '.join(KEYWORDS)}.")
    given = {_RENAMED.get(keyword, keyword): value for keyword, value in keywords.items() if value is not None}
    holding = Holding(**{name: given.pop(name) for name in _HOLDING & given.keys()})
    today = as_date(given.pop("today", None), "today") or clock.today()
    candidates = _with_distances(given.pop("candidates", {}))
    lot = _lot(given, own["state"][0])
    outlook, row, lot = LotOutlooks(fitted).for_lot(own, lot, candidates)
    season = make_season(fitted.history, [outlook.series["series_id"][row]], outlook)
    home = fitted.prices.home
    support_prices = load_support_prices(home.support_prices) if home else SupportPrices()
    return advise_with_season(outlook, season, support_prices, row, lot, holding, today, clock.now())


def _lot(given: dict[str, Any], state: str) -> Lot:
    quintals, quantity, offer, kg_each = (
        given.pop(name, None) for name in ("quintals", "quantity", "offer", "kg_each")
    )
    if isinstance(quintals, str) and quantity is None:
        quintals, quantity = None, quintals
    offer_per = _member(Unit, "offer_per", given.pop("offer_per", Unit.QUINTAL))
    if "storage" in given:
        given["storage"] = _member(Storage, "storage", given["storage"])
    given["cash_by"] = as_date(given.get("cash_by"), "cash_by")
    size = size_and_offer(quintals, None if quantity is None else str(quantity), offer, offer_per, state, kg_each)
    return Lot(**size, **given)


def _member(kind: type[Member], keyword: str, value: Any) -> Member:
    try:
        return kind(str(value).lower())
    except ValueError:
        raise KalbhavError(f"{keyword}= is one of {', '.join(kind)}, and not {value!r}.") from None


def _with_distances(markets: str | Iterable[str] | Mapping[str, float | None]) -> Mapping[str, float | None]:
    if isinstance(markets, Mapping):
        return markets
    return dict.fromkeys([markets] if isinstance(markets, str) else markets)

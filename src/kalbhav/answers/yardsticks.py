"""What a price is measured against: the minimum support price, last year's, and the years before."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np

from kalbhav.answers.catalog import Catalog, Listing
from kalbhav.answers.facts import Direction, direction
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.language.numbers import rupees
from kalbhav.release.past import a_year_before, month_starts
from kalbhav.sources.support_prices import SupportPrices


@dataclass(frozen=True, slots=True)
class Floor:
    """The minimum support price in force, in Rs per quintal."""

    price: float
    since: date
    grade: str | None  # None for the ordinary one
    market_is_below: bool


@dataclass(frozen=True, slots=True)
class LastYear:
    """The median of the fortnight around `day`, in Rs per quintal."""

    day: date
    price: float
    direction: Direction  # of the last price from it


def support_price(catalog: Catalog, listing: Listing) -> Floor | None:
    """None for a crop that has none, a year that is not known, and a retail market."""
    series = {"commodity": listing.crop.name, "variety": listing.variety, "retail": listing.market.retail}
    return floor_of(catalog.release.support_prices, series | {"last_price": listing.last_price}, catalog.outlook.origin)


def floor_of(support_prices: SupportPrices, series: Mapping[str, Any], origin: date) -> Floor | None:
    """The same for a row of an outlook's series."""
    found = support_prices.in_force(series["commodity"], series["variety"], origin)
    if not found or series["retail"]:
        return None
    return Floor(found.rupees, found.first_day, found.grade or None, round(series["last_price"]) < found.rupees)


def support_price_words(language: Language, floor: Floor) -> str:
    return support_sentences(language, floor.price, floor.market_is_below)


def support_sentences(language: Language, support_price: float, market_is_below: bool) -> str:
    _, price = language.say, rupees(support_price)
    if market_is_below:
        said = _("The market is below the minimum support price of {price} a quintal.", price=price)
    else:
        said = _("The minimum support price is {price} a quintal.", price=price)
    return f"{said} {support_caution(language)}"


def support_caution(language: Language) -> str:
    return language.say("The government may not buy your crop at it: ask at a procurement centre.")


def last_year(catalog: Catalog, listing: Listing) -> LastYear | None:
    """None if the series had no quote then, or the release holds no past prices."""
    past = catalog.release.past
    if past is None or math.isnan(price := float(past.year_ago[listing.row])):
        return None
    return LastYear(a_year_before(catalog.outlook.origin), price, direction(listing.last_price, price))


def months_quoted(catalog: Catalog, listing: Listing) -> int:
    past = catalog.release.past
    return int(np.count_nonzero(past.monthly[listing.row] > 0)) if past else 0


def monthly_prices(catalog: Catalog, listing: Listing) -> list[tuple[date, float]]:
    """The first day and median price of each month with a quote, for up to ten years."""
    if (past := catalog.release.past) is None:
        return []
    prices = past.monthly[listing.row].tolist()
    months = zip(month_starts(catalog.outlook.origin, len(prices)), prices, strict=True)
    return [(month, price) for month, price in months if not math.isnan(price)]

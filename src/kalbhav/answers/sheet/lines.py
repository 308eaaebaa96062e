"""The sheet in numbers."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from kalbhav.advice.markets import variety_key
from kalbhav.advice.premium import is_frozen, usual_premium
from kalbhav.answers import facts
from kalbhav.answers.addresses import joined
from kalbhav.answers.alerts import Alert, Limits, alerts
from kalbhav.answers.catalog import Catalog, Crop, Listing
from kalbhav.answers.yardsticks import Floor, LastYear, last_year, support_price
from kalbhav.outlook import RECENT_DAYS, Outlook
from kalbhav.state.watchlist import Watched

COMPARED_DAYS = 3  # a price this close to the origin is compared, so that Friday's still is on Monday
_A_WEEK_BEFORE = (7, 6, 8, 5, 9)  # days, in order of preference


@dataclass(frozen=True, slots=True)
class Best:
    """The listed market whose last price of a line's variety is highest. It may be the line's own."""

    listing: Listing
    lead: int  # rupees over the line's last price
    usual_lead: int | None  # what it pays more as a rule; None if the two were seldom quoted together


@dataclass(frozen=True, slots=True)
class Line:
    listing: Listing
    week_change: int | None
    week: facts.DayAhead
    month: facts.DayAhead
    last_year: LastYear | None
    floor: Floor | None
    best: Best | None


@dataclass(frozen=True)
class Sheet:
    outlook: Outlook
    today: date
    crops: dict[Crop, list[Line]]
    absent: list[Watched]  # those with no forecast now
    alerts: list[Alert]  # all that hold today. An old forecast gives none

    @property
    def lines(self) -> list[Line]:
        return [line for lines in self.crops.values() for line in lines]

    @property
    def is_old(self) -> bool:
        return facts.is_stale(self.outlook, self.today)


def listing_of(catalog: Catalog, watched: Watched) -> Listing | None:
    if watched.series_id:
        return catalog.series(watched.series_id)
    return catalog.listing(joined(watched.market_key, watched.commodity_key))


def by_crop(catalog: Catalog, watchlist: Sequence[Watched]) -> dict[Crop, list[Listing]]:
    """Those with a forecast, in the watchlist's order, and each once even if two lines have come to mean it."""
    crops = defaultdict(list)
    for listing in dict.fromkeys(listing_of(catalog, watched) for watched in watchlist):
        if listing:
            crops[listing.crop].append(listing)
    return dict(crops)


def make_sheet(catalog: Catalog, watchlist: Sequence[Watched], today: date) -> Sheet:
    crops = {crop: list(_lines(catalog, listings, today)) for crop, listings in by_crop(catalog, watchlist).items()}
    absent = [each for each in watchlist if not listing_of(catalog, each)]
    watched = [(one, Limits(each.above, each.below)) for each in watchlist if (one := listing_of(catalog, each))]
    holding = [] if facts.is_stale(catalog.outlook, today) else alerts(catalog, watched)
    return Sheet(catalog.outlook, today, crops, absent, holding)


def _lines(catalog: Catalog, listings: list[Listing], today: date) -> Iterator[Line]:
    outlook = catalog.outlook
    comparable = [listing for listing in listings if _is_comparable(outlook, listing)]
    for listing in listings:
        yield Line(
            listing,
            _week_change(outlook, listing),
            facts.day_ahead(outlook, listing, today, facts.A_WEEK),
            facts.day_ahead(outlook, listing, today, facts.DAYS_AHEAD[-1]),
            last_year(catalog, listing),
            support_price(catalog, listing),
            _best(outlook, listing, comparable) if listing in comparable else None,
        )


def _week_change(outlook: Outlook, listing: Listing) -> int | None:
    """From the quote nearest to a week before the last. That of an old price would be some other week's."""
    if {"old_price", "estimate"} & set(listing.caveats):
        return None
    last = RECENT_DAYS - (outlook.origin - listing.last_day).days
    earlier = outlook.recent_prices[listing.row, last - np.array(_A_WEEK_BEFORE)]
    quoted = earlier[~np.isnan(earlier)].tolist()
    return round(listing.last_price) - round(quoted[0]) if quoted else None


def _is_comparable(outlook: Outlook, listing: Listing) -> bool:
    """A wholesale price that was really paid, and lately."""
    return (
        not {"retail", "estimate", "few_prices", "odd_price"} & set(listing.caveats)
        and (outlook.origin - listing.last_day).days <= COMPARED_DAYS
        and not is_frozen(outlook, np.array([listing.row]))[0]
    )


def _best(outlook: Outlook, own: Listing, comparable: list[Listing]) -> Best | None:
    def kind(listing: Listing) -> tuple[str, str]:
        return variety_key(listing.variety, listing.crop.name), listing.unit

    others = [other for other in comparable if other.market is not own.market and kind(other) == kind(own)]
    if not others:
        return None
    best = max([own, *others], key=lambda listing: round(listing.last_price))
    premium = usual_premium(outlook, own.row, np.array([best.row])).item()
    # The part of its price that the advice, too, does not credit to a lot from here.
    usual = None if np.isnan(premium) else round(best.last_price * (1 - 1 / premium))
    return Best(best, round(best.last_price) - round(own.last_price), usual)

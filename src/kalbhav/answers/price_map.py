"""A crop's markets sorted into three kinds for a map: by price, or by the move expected in a week."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from kalbhav.answers import facts
from kalbhav.answers.catalog import Listing
from kalbhav.answers.facts import Direction
from kalbhav.outlook import Outlook

# A market within this share of the state's or India's price is about level with it.
_LEVEL = 0.1
_DOUBTFUL = {"old_price", "odd_price", "retail", "estimate"}


@dataclass(frozen=True, slots=True)
class Dot:
    listing: Listing
    latitude: float
    longitude: float
    price: Direction  # against the price of the whole
    move: Direction


def level_range(price: float) -> tuple[float, float]:
    """Rounded to three figures, so that the key can give them exactly."""
    digits = 2 - int(np.log10(price))
    return round(price * (1 - _LEVEL), digits), round(price * (1 + _LEVEL), digits)


def dots(outlook: Outlook, listings: Sequence[Listing], price: float, today: date) -> list[Dot]:
    """The wholesale markets with a sound, recent price. One whose town is not known stands at its district's centre."""
    low, high = level_range(price)
    return [
        Dot(
            listing,
            listing.market.latitude,
            listing.market.longitude,
            "up" if listing.last_price > high else "down" if listing.last_price < low else "steady",
            facts.day_ahead(outlook, listing, today, facts.A_WEEK).direction,
        )
        for listing in listings
        if listing.market.latitude is not None and listing.market.longitude is not None
        if _DOUBTFUL.isdisjoint(listing.caveats)
    ]

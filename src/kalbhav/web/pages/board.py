"""The board for a cold room's screen."""

from collections.abc import Sequence
from datetime import date

from kalbhav.answers import facts
from kalbhav.answers.addresses import SEPARATOR, slug
from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import N_
from kalbhav.answers.sheet.lines import listing_of
from kalbhav.state.watchlist import Watched
from kalbhav.web.pages.finding import found, most_traded_first, not_found
from kalbhav.web.rendering import Page, Refusal

MOST_SLIDES = 12  # that can be chosen in an address
_USUAL_SLIDES = 6


def board(
    catalog: Catalog, name: str, today: date, chosen: Sequence[str] = (), watchlist: Sequence[Watched] = ()
) -> Page:
    """The chosen forecasts, of any markets, or else the watched ones: all, or this market's. Else its most traded."""
    if len(chosen) > MOST_SLIDES:
        raise Refusal(400, N_("Choose at most {count} crops for the board."), count=MOST_SLIDES)
    market = catalog.market(name)
    if name and not market and not name.replace("-", "").isalnum():
        raise not_found()
    # Each one's crop, and its forecast if it has one.
    wanted = [(each.rpartition(SEPARATOR)[2], catalog.listing(each)) for each in dict.fromkeys(chosen)] or [
        (slug(each.commodity_key), listing_of(catalog, each))
        for each in watchlist
        if not name or (market and catalog.market(slug(each.market_key)) is market)
    ]
    listings = list(dict.fromkeys(listing for _, listing in wanted if listing))
    if not wanted:
        listings = most_traded_first(found(market).listings)[:_USUAL_SLIDES]
    slides = [
        (listing, [facts.day_ahead(catalog.outlook, listing, today, days) for days in facts.DAYS_AHEAD])
        for listing in listings
    ]
    # A crop that goes out of season neither takes the screen down nor gives way to another in silence.
    absent = [catalog.crop(crop) for crop, listing in wanted if not listing]
    values = {"market": market, "slides": slides, "absent": absent}
    return Page("board", f"board/{market.slug if market else name}.html" if name else "board.html", values)

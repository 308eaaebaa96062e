"""The board for a cold room's screen."""

from collections.abc import Sequence
from datetime import date

from kalbhav.answers import facts
from kalbhav.answers.addresses import SEPARATOR
from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import N_
from kalbhav.web.pages.finding import found, most_traded_first, not_found
from kalbhav.web.rendering import Page, Refusal

MOST_SLIDES = 12  # board.css has a rule for each count
_USUAL_SLIDES = 6


def board(catalog: Catalog, name: str, today: date, chosen: Sequence[str] = ()) -> Page:
    """The chosen forecasts, of any markets, or else this market's most traded crops."""
    if len(chosen) > MOST_SLIDES:
        raise Refusal(400, N_("Choose at most {count} crops for the board."), count=MOST_SLIDES)
    market = catalog.market(name)
    if not market and not name.replace("-", "").isalnum():
        raise not_found()
    wanted = {each: catalog.listing(each) for each in chosen}
    listings = list(dict.fromkeys(filter(None, wanted.values())))
    if not chosen:
        listings = most_traded_first(found(market).listings)[:_USUAL_SLIDES]
    slides = [
        (listing, [facts.day_ahead(catalog.outlook, listing, today, days) for days in facts.DAYS_AHEAD])
        for listing in listings
    ]
    # A crop that goes out of season neither takes the screen down nor gives way to another in silence.
    absent = [catalog.crop(each.rpartition(SEPARATOR)[2]) for each, listing in wanted.items() if not listing]
    values = {"market": market, "slides": slides, "absent": absent}
    return Page("board", f"board/{market.slug if market else name}.html", values)

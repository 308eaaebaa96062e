"""The board for a cold room's screen."""

from collections.abc import Sequence
from datetime import date

from kalbhav.answers import facts
from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import N_
from kalbhav.web.pages.finding import found, most_traded_first
from kalbhav.web.rendering import Page, Refusal

MOST_SLIDES = 12  # board.css has a rule for each count
_USUAL_SLIDES = 6


def board(catalog: Catalog, name: str, today: date, chosen: Sequence[str] = ()) -> Page:
    """The chosen forecasts, of any markets, or else this market's most traded crops."""
    if len(chosen) > MOST_SLIDES:
        raise Refusal(400, N_("Choose at most {count} crops for the board."), count=MOST_SLIDES)
    market = found(catalog.market(name))
    # A crop that goes out of season must not take the screen down with it.
    listings = [listing for listing in map(catalog.listing, dict.fromkeys(chosen)) if listing]
    slides = [
        (listing, [facts.day_ahead(catalog.outlook, listing, today, days) for days in facts.DAYS_AHEAD])
        for listing in listings or most_traded_first(market.listings)[:_USUAL_SLIDES]
    ]
    values = {"market": market, "slides": slides}
    return Page("board", f"board/{market.slug}.html", values)

"""One crop in one market over months and years: the season ahead, and its prices in the past."""

from typing import Any

from kalbhav.answers import season as outlooks
from kalbhav.answers import yardsticks
from kalbhav.answers.catalog import Catalog, Listing
from kalbhav.web import season_charts
from kalbhav.web.rendering import Page

_LEAST_MONTHS = 6  # for a chart of the past to add to the forecast's own


def has_page(catalog: Catalog, listing: Listing) -> bool:
    """Whether there is enough on it to link to."""
    return _season_row(catalog, listing) is not None or yardsticks.months_quoted(catalog, listing) >= _LEAST_MONTHS


def summary(catalog: Catalog, listing: Listing) -> dict[str, Any]:
    """What `yardsticks.html` shows, here and on the forecast's page."""
    return {
        "floor_words": yardsticks.support_price_words,
        "floor": yardsticks.support_price(catalog, listing),
        "last_year": yardsticks.last_year(catalog, listing),
        "has_outlook": _season_row(catalog, listing) is not None,
        "has_season_page": has_page(catalog, listing),
    }


def season(catalog: Catalog, listing: Listing) -> Page:
    outlook, row = catalog.release.season, _season_row(catalog, listing)
    monthly = yardsticks.monthly_prices(catalog, listing)
    values = summary(catalog, listing)
    values |= {"listing": listing, "months": None, "monthly": monthly, "words": outlooks}
    values["years_chart"] = season_charts.years_chart(monthly) if len(monthly) >= _LEAST_MONTHS else None
    if outlook and row is not None:
        months, floor = outlooks.months_ahead(outlook, row), values["floor"]
        values |= {"months": months, "past": outlook.past_years(row)}
        values["chart"] = season_charts.months_chart(listing, months, floor and floor.price)
    else:
        values["lack"] = outlooks.what_lacks(outlook, listing.crop.name)
    return Page("season", f"season/{listing.slug}.html", values)


def _season_row(catalog: Catalog, listing: Listing) -> int | None:
    outlook = catalog.release.season
    return outlook.row(listing.series_id) if outlook else None

"""The state of the market: each crop's price across a state or India, and what is rising and falling."""

from collections.abc import Callable, Iterator
from datetime import date
from functools import partial

from kalbhav.answers import price_map
from kalbhav.answers.addresses import SEPARATOR
from kalbhav.answers.catalog import Catalog, Crop, Place, by_state
from kalbhav.answers.regional import crop_price, crop_prices, movers
from kalbhav.regional import LEAST_MARKETS, PAST_DAYS
from kalbhav.web import regional_charts
from kalbhav.web.pages.finding import found
from kalbhav.web.rendering import Page

_RECENT_DAYS = 91
_LEAST_LONG_DAYS = 180  # for a chart of the years to add to that of the months


def overview(catalog: Catalog, name: str) -> Page:
    """Of a state or, with no name, of India."""
    state = found(catalog.states.get(name)) if name else None
    prices = crop_prices(catalog, state)
    states = [other for other in catalog.states.values() if not state and crop_prices(catalog, other)]
    if len(states) == 1 and not prices:  # there is nothing to choose
        state = states.pop()
        prices = crop_prices(catalog, state)
    crops = {one: crop for crop, one in prices.items()}
    values = {"state": state, "prices": prices, "crops": crops, "movers": movers(list(crops)), "states": states}
    return Page("overview", f"overview/{name}.html" if name else "overview.html", values)


def price(catalog: Catalog, name: str, today: date) -> Page:
    """Of a crop in India or, with a state's slug joined on, there."""
    crop_name, _, state_name = name.partition(SEPARATOR)
    crop = found(catalog.crop(crop_name))
    state = found(catalog.states.get(state_name)) if state_name else None
    prices, states = found(crop_price(catalog, crop, state)), by_state(crop)
    rows = prices.weeks_ahead(today)
    dots = price_map.dots(catalog.outlook, found(states.get(state)) if state else crop.listings, prices.price, today)
    is_long = len(prices.history(PAST_DAYS)) >= _LEAST_LONG_DAYS
    values = {
        "crop": crop,
        "state": state,
        "prices": prices,
        "rows": rows,
        "chart": regional_charts.price_chart(prices, _RECENT_DAYS, rows),
        "long_chart": regional_charts.price_chart(prices, PAST_DAYS, every=7) if is_long else None,
        "map": regional_charts.dot_map(dots, name_states=not state) if len(dots) >= LEAST_MARKETS else None,
        "dots": len(dots),
        "shape": regional_charts.shape,
        "level": price_map.level_range(prices.price),
        "by_state": {} if state else {other: one for other in states if (one := crop_price(catalog, crop, other))},
    }
    return Page("price", f"price/{_name(crop, state)}.html", values)


def named_pages(catalog: Catalog, today: date) -> Iterator[tuple[str, str, Callable[[], Page]]]:
    """For the static site: the kind and name of each, and how to make it."""
    for state in (None, *catalog.states.values()):
        if state and crop_prices(catalog, state):
            yield "overview", state.slug, partial(overview, catalog, state.slug)
        for name in (_name(crop, state) for crop in crop_prices(catalog, state)):
            yield "price", name, partial(price, catalog, name, today)


def _name(crop: Crop, state: Place | None) -> str:
    return crop.slug + SEPARATOR + state.slug if state else crop.slug

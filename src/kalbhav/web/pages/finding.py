"""The pages that lead to a forecast."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import TypeVar

from kalbhav.answers.addresses import SEPARATOR
from kalbhav.answers.catalog import Catalog, Listing, by_state
from kalbhav.answers.language.catalogs import N_
from kalbhav.answers.language.numbers import read_number
from kalbhav.answers.nearby import around
from kalbhav.answers.regional import crop_price, crop_prices
from kalbhav.answers.search import NEARBY_MARKETS, Search
from kalbhav.answers.sheet.lines import by_crop
from kalbhav.places.pin_codes import Spot
from kalbhav.state.watchlist import Watched
from kalbhav.web.rendering import Page, Refusal

Item = TypeVar("Item")

_COMMON_CROPS = 12
_RESULTS = 20


def not_found() -> Refusal:
    return Refusal(404, N_("There is no such page. A crop is listed only if it had a price in the last 30 days."))


def found(item: Item | None) -> Item:
    if item is None:
        raise not_found()
    return item


def most_traded_first(listings: list[Listing]) -> list[Listing]:
    return sorted(listings, key=lambda listing: (-listing.recent_quotes, -len(listing.crop.listings)))


def home(catalog: Catalog, watchlist: Sequence[Watched] = ()) -> Page:
    crops = sorted(catalog.crops.values(), key=lambda crop: -len(crop.listings))
    values = {"states": catalog.states.values(), "crops": crops[:_COMMON_CROPS], "more": len(crops) > _COMMON_CROPS}
    has_overview = bool(catalog.release.regional and len(catalog.release.regional.table))
    return Page("home", "index.html", values | {"watched": by_crop(catalog, watchlist), "has_overview": has_overview})


def crops(catalog: Catalog) -> Page:
    return Page("crops", "crops.html", {"crops": catalog.crops.values()})


def state(catalog: Catalog, name: str) -> Page:
    state = found(catalog.states.get(name))
    districts = list(dict.fromkeys(market.district for market in state.markets))
    values = {"state": state, "districts": districts, "has_overview": bool(crop_prices(catalog, state))}
    return Page("state", f"state/{name}.html", values)


def market(catalog: Catalog, name: str) -> Page:
    market = found(catalog.market(name))
    return Page("market", f"market/{market.slug}.html", {"market": market})


def crop(catalog: Catalog, name: str) -> Page:
    """The states that trade a crop or, with a state's slug joined on, its markets there."""
    crop_name, _, state_name = name.partition(SEPARATOR)
    crop = found(catalog.crop(crop_name))
    states = by_state(crop)
    path = f"crop/{crop.slug}{name.removeprefix(crop_name)}.html"
    if name == crop_name and len(states) > 1:
        return Page("crop", path, {"crop": crop, "states": states, "prices": crop_price(catalog, crop, None)})
    state = next(iter(states)) if name == crop_name else found(catalog.states.get(state_name))
    listings, districts = found(states.get(state)), defaultdict(list)
    for listing in listings if len(listings) > _RESULTS else ():
        districts[listing.market.district].append(listing)
    values = {"crop": crop, "state": state, "listings": listings, "districts": districts}
    return Page("crop_in_state", path, values | {"prices": crop_price(catalog, crop, state)})


def search(index: Search, text: str, code: str, query: Mapping[str, str]) -> Page:
    spot = _spot(query)
    values = {"text": text, "spot": spot, "found": index.find(text, code, spot), "most": _RESULTS}
    return Page("search", "search.html", values)


def near(catalog: Catalog, query: Mapping[str, str]) -> Page:
    if not (spot := _spot(query)):
        raise Refusal(400, N_("Your place could not be found. Choose your state instead."))
    nearby = around(spot, list(catalog.markets.values()), lambda market: market, NEARBY_MARKETS)
    return Page("near", "near.html", {"spot": spot, "nearby": nearby})


def _spot(query: Mapping[str, str]) -> Spot | None:
    latitude, longitude = (read_number(query.get(name, "")) for name in ("lat", "lon"))
    if latitude is None or longitude is None or abs(latitude) > 90 or abs(longitude) > 180:
        return None
    return Spot(latitude, longitude)

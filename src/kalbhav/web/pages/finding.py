"""The pages that lead to a forecast."""

from typing import TypeVar

from kalbhav.answers.addresses import SEPARATOR
from kalbhav.answers.catalog import Catalog, Listing, by_state
from kalbhav.answers.language.catalogs import N_
from kalbhav.answers.search import Search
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


def home(catalog: Catalog) -> Page:
    crops = sorted(catalog.crops.values(), key=lambda crop: -len(crop.listings))
    values = {"states": catalog.states.values(), "crops": crops[:_COMMON_CROPS], "more": len(crops) > _COMMON_CROPS}
    return Page("home", "index.html", values)


def crops(catalog: Catalog) -> Page:
    return Page("crops", "crops.html", {"crops": catalog.crops.values()})


def state(catalog: Catalog, name: str) -> Page:
    state = found(catalog.states.get(name))
    districts = list(dict.fromkeys(market.district for market in state.markets))
    return Page("state", f"state/{name}.html", {"state": state, "districts": districts})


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
        return Page("crop", path, {"crop": crop, "states": states})
    state = next(iter(states)) if name == crop_name else found(catalog.states.get(state_name))
    return Page("crop_in_state", path, {"crop": crop, "state": state, "listings": found(states.get(state))})


def search(index: Search, text: str) -> Page:
    matches = index.find(text)
    lists: dict[str, list] = {"listings": matches.listings, "markets": matches.markets, "crops": matches.crops}
    return Page("search", "search.html", {"text": text} | {name: items[:_RESULTS] for name, items in lists.items()})


def near(catalog: Catalog, latitude: float | None, longitude: float | None) -> Page:
    if latitude is None or longitude is None or abs(latitude) > 90 or abs(longitude) > 180:
        raise Refusal(400, N_("Your place could not be found. Choose your state instead."))
    return Page("near", "near.html", {"markets": catalog.markets_near(latitude, longitude, _RESULTS)})

"""The query parameters that several routes share."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, TypeVar

from fastapi import Depends, HTTPException, Query, Request

from kalbhav.answers.addresses import slug
from kalbhav.answers.catalog import Crop, Listing, Market, Place
from kalbhav.web.api.documents import release_info
from kalbhav.web.context import Context
from kalbhav.web.live import Served

Item = TypeVar("Item")
Keyed = TypeVar("Keyed", Market, Crop)

LARGEST_PAGE = 100


async def _context(request: Request) -> Context:
    return request.app.state.context


Shared = Annotated[Context, Depends(_context)]


async def _served(context: Shared) -> Served:
    return context.served()


Live = Annotated[Served, Depends(_served)]


def _key(description: str) -> Any:
    return Query(max_length=300, description=description)


@dataclass
class Paging:
    served: Live
    limit: Annotated[int, Query(ge=1, le=LARGEST_PAGE)] = 20
    offset: Annotated[int, Query(ge=0)] = 0

    def page(self, items: Sequence[Item], describe: Callable[[Item], Any]) -> dict[str, Any]:
        end = self.offset + self.limit
        return {
            "release": release_info(self.served.catalog),
            "total": len(items),
            "next_offset": end if end < len(items) else None,
            "items": [describe(item) for item in items[self.offset : end]],
        }


@dataclass
class Selection:
    served: Live
    series_id: Annotated[str | None, _key("One series.")] = None
    market: Annotated[str | None, _key("A market's key, from /markets, or its whole name in any language.")] = None
    commodity: Annotated[str | None, _key("A commodity's key, from /commodities, or its whole name.")] = None
    state: Annotated[str | None, _key("A state's name.")] = None
    variety: Annotated[str | None, _key("A variety's name.")] = None

    @property
    def is_empty(self) -> bool:
        return not (self.series_id or self.market or self.commodity or self.state or self.variety)

    def listings(self) -> list[Listing]:
        catalog = self.served.catalog
        listings = catalog.listings
        if self.series_id:
            listings = [_known(catalog.series(self.series_id), "series", self.series_id, "forecasts")]
        states = self.served.search.states.whole(self.state) if self.state else None
        if self.market:
            market = market_named(self.served, self.market, states)
            listings = [listing for listing in listings if listing.market is market]
        if self.commodity:
            crop = crop_named(self.served, self.commodity)
            listings = [listing for listing in listings if listing.crop is crop]
        if states is not None:
            listings = [listing for listing in listings if listing.market.state in states]
        if self.variety:
            listings = [listing for listing in listings if (listing.variety or "").lower() == self.variety.lower()]
        return listings

    def one(self) -> Listing:
        """The most traded variety, unless another is named."""
        if not (self.series_id or (self.market and self.commodity)):
            raise HTTPException(400, "Give series_id, or both market and commodity.")
        if not (listings := self.listings()):
            raise HTTPException(404, "No series matches all of these. /api/v1/forecasts?market=KEY lists a market's.")
        return min(listings, key=lambda listing: listing.varieties.index(listing))


def market_named(served: Served, text: str, states: Collection[Place] | None = None) -> Market:
    """By its key, or by a name that it alone has in the states."""
    if market := served.catalog.market(slug(text)):
        return market
    named = [market for market in served.search.markets.whole(text) if not states or market.state in states]
    return _only(named, "market", text, "markets")


def crop_named(served: Served, text: str) -> Crop:
    return served.catalog.crop(slug(text)) or _only(served.search.crops.whole(text), "commodity", text, "commodities")


def _only(named: Sequence[Keyed], kind: str, text: str, route: str) -> Keyed:
    """An answer has no place for a doubt, so nothing less than a whole name is taken."""
    if len(named) > 1:
        raise HTTPException(400, f"The {kind} {text!r} could be {', '.join(each.key for each in named)}. Give the key.")
    return _known(named[0] if named else None, kind, text, route)


def _known(item: Item | None, kind: str, key: str, route: str) -> Item:
    if item is None:
        raise HTTPException(404, f"There is no {kind} {key!r} with a recent price. /api/v1/{route} lists them.")
    return item

"""A release indexed by place and crop, so that a request looks things up and scans nothing."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from datetime import date
from difflib import get_close_matches
from math import inf

import polars as pl

from kalbhav.answers.addresses import SEPARATOR, joined, slug
from kalbhav.answers.caveats import Caveat, caveats_of
from kalbhav.answers.language.catalogs import Language
from kalbhav.names.local import Locality
from kalbhav.names.price_units import Unit, unit_of
from kalbhav.names.spelling import plain
from kalbhav.places import native_names
from kalbhav.places.distances import Points
from kalbhav.places.nearness import town_of
from kalbhav.release import Release
from kalbhav.runtime.errors import KalbhavError


@dataclass(eq=False, slots=True)
class Place:
    """A state or a district."""

    name: str
    spellings: Locality = field(default_factory=Locality)
    markets: list["Market"] = field(default_factory=list)

    @property
    def slug(self) -> str:
        return slug(self.name.lower().replace(" ", "-"))


@dataclass(eq=False, slots=True)
class Market:
    key: str
    slug: str
    name: str
    spellings: Locality
    state: Place
    district: Place
    latitude: float | None
    longitude: float | None
    rough_point: bool
    retail: bool
    official: bool
    listings: list["Listing"] = field(default_factory=list)  # the leading variety of each crop

    @property
    def point(self) -> tuple[float, float] | None:
        """Where it is known to lie."""
        if self.rough_point or self.latitude is None or self.longitude is None:
            return None
        return self.latitude, self.longitude

    @property
    def town(self) -> tuple[str | None, ...]:
        return town_of(self.state.name, self.district.name, self.name)


@dataclass(eq=False, slots=True)
class Crop:
    key: str
    slug: str
    name: str
    listings: list["Listing"] = field(default_factory=list)  # the leading variety in each market


@dataclass(eq=False, slots=True)
class Listing:
    """One series. The most traded variety has the address of its market and crop, which outlives any one variety."""

    row: int
    series_id: str
    slug: str
    market: Market
    crop: Crop
    variety: str | None
    last_price: float
    last_day: date
    recent_quotes: int
    method: str
    similar_series: tuple[str, ...]
    varieties: list["Listing"]  # of this crop in this market, the most traded first
    unit: Unit
    caveats: tuple[Caveat, ...]


class Catalog:
    def __init__(self, release: Release, states: Collection[str] = (), commodities: Collection[str] = ()) -> None:
        """Of the whole release, or only of the named states and commodities."""
        self.release, self.outlook = release, release.outlook
        self.states: dict[str, Place] = {}
        self.markets: dict[str, Market] = {}
        self.crops: dict[str, Crop] = {}
        self._districts: dict[tuple[str, str], Place] = {}
        self._by_slug: dict[str, Listing] = {}

        series = self.outlook.series.with_row_index("row").with_columns(pl.col("state", "district").fill_null(""))
        series = _only(_only(series, "state", states), "commodity", commodities)
        ranked = series.sort("recent_quotes", "last_day", "series_id", descending=[True, True, False])
        self.listings = sorted(map(self._add, ranked.iter_rows(named=True)), key=lambda listing: listing.row)
        self._by_id = {listing.series_id: listing for listing in self.listings}

        self.spellings = {market.name: market.spellings for market in self.markets.values()}
        self._moved = {slug(old): slug(new) for old, new in release.redirects.items()}
        self._former: dict[str, list[str]] = {}
        for old, new in self._moved.items():
            self._former.setdefault(new, []).append(old)
        self._crop_points = {crop: _points([each.market for each in crop.listings]) for crop in self.crops.values()}

    def listing(self, name: str) -> Listing | None:
        """By the slug of its market and crop, or of its series."""
        return self._by_slug.get(name) or self._by_slug.get(self._renamed(name))

    def market(self, name: str) -> Market | None:
        return self.markets.get(name) or self.markets.get(self._renamed(name))

    def crop(self, name: str) -> Crop | None:
        return self.crops.get(name) or self.crops.get(self._renamed(name))

    def series(self, series_id: str) -> Listing | None:
        return self._by_id.get(series_id) or self._by_id.get(self.release.redirects.get(series_id, ""))

    def _renamed(self, name: str) -> str:
        """The name under which a page is found since its market, crop or series was merged into another."""
        return SEPARATOR.join(self._moved.get(part, part) for part in name.split(SEPARATOR))

    def former_names(self, name: str) -> Iterator[str]:
        """The names that lead to this one by one merge."""
        parts = name.split(SEPARATOR)
        for new in parts:
            for old in self._former.get(new, ()):
                yield SEPARATOR.join(old if part == new else part for part in parts)

    def neighbours(self, listing: Listing, count: int, within_km: float) -> list[tuple[Listing, float | None]]:
        """The nearest other markets that trade the same crop, and then its district's, whose distance is not known."""
        market, crop = listing.market, listing.crop
        nearest = self._crop_points[crop].nearest(*market.point, count + 1) if market.point else []
        found: dict[Listing, float | None] = {crop.listings[at]: km for at, km in nearest if km <= within_km}
        for other in market.district.markets:
            if not (market.point and other.point) and (traded := self._by_slug.get(joined(other.key, crop.key))):
                if other.town == market.town:
                    found[traded] = 0
                elif market.district.name:
                    found[traded] = None
        others = [(other, km) for other, km in found.items() if other.market is not market]
        return sorted(others, key=lambda pair: inf if pair[1] is None else pair[1])[:count]

    def _add(self, row: dict) -> Listing:
        market = self.markets.get(slug(row["market_key"])) or self._add_market(row)
        crop_slug = slug(row["commodity_key"])
        crop = self.crops.get(crop_slug) or Crop(row["commodity_key"], crop_slug, row["commodity"])
        self.crops[crop_slug] = crop

        pair, own = joined(market.key, crop.key), slug(row["series_id"])
        leading = self._by_slug.get(pair)
        listing = Listing(
            row["row"],
            row["series_id"],
            own if leading else pair,
            market,
            crop,
            row["variety"],
            row["last_price"],
            row["last_day"],
            row["recent_quotes"],
            row["method"],
            tuple(row["similar_series"] or ()),
            leading.varieties if leading else [],
            unit_of(row["commodity"], row["last_price"]),
            caveats_of(self.outlook, row["row"], row),
        )
        listing.varieties.append(listing)
        self._by_slug[own] = listing
        if not leading:
            self._by_slug[pair] = listing
            market.listings.append(listing)
            crop.listings.append(listing)
        return listing

    def _add_market(self, row: dict) -> Market:
        names = row["state"], row["district"]
        state = Place(row["state"])
        state = self.states.setdefault(state.slug, state)
        if names not in self._districts:
            self._districts[names] = Place(row["district"], locality(*names, row["district"]))
        district = self._districts[names]
        market = Market(
            row["market_key"],
            slug(row["market_key"]),
            row["market"],
            locality(*names, row["market"]),
            state,
            district,
            row["latitude"],
            row["longitude"],
            bool(row["rough_point"]),
            row["retail"],
            row["official"],
        )
        state.markets.append(market)
        district.markets.append(market)
        self.markets[market.slug] = market
        return market


def local_name(language: Language, named: Crop | Market | Place) -> str:
    if isinstance(named, Crop):
        return language.crops.local(named.name)
    return language.places.local(named.name, named.spellings)


def by_state(crop: Crop) -> dict[Place, list[Listing]]:
    listings = defaultdict(list)
    for listing in crop.listings:
        listings[listing.market.state].append(listing)
    return dict(listings)


def _only(series: pl.DataFrame, column: str, names: Collection[str]) -> pl.DataFrame:
    labels = {plain(label): label for label in series[column].unique().sort()}
    for name in names:
        if plain(name) not in labels:
            closest = ", ".join(labels[key] for key in get_close_matches(plain(name), labels, cutoff=0))
            raise KalbhavError(f"There is no forecast for the {column} {name!r}. The closest names are: {closest}.")
    return series.filter(pl.col(column).is_in([labels[plain(name)] for name in names])) if names else series


def locality(state: str, district: str, name: str) -> Locality:
    return Locality(state, native_names(state, district, name))


def _points(markets: list[Market]) -> Points:
    return Points(market.point or (None, None) for market in markets)

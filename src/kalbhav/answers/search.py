"""Markets and crops for what a person typed, the likeliest first. `names.matching` says what the words fit."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from math import exp, isnan
from typing import TypeVar

from kalbhav.answers.catalog import Catalog, Crop, Listing, Market, Place
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.nearby import Nearby, around, km_from, spot_of
from kalbhav.names import vocabulary
from kalbhav.names.matching import MOST_WORDS, Fit, Match, NameIndex, covering
from kalbhav.names.place_names import speaks
from kalbhav.names.typed import is_filler, words_of
from kalbhav.places.pin_codes import PIN_CODE, Spot, pin_spot

Item = TypeVar("Item")

# A district spelt as typed ranks below a market spelt so, and above any that only sounds so.
_DISTRICT_WEIGHT, _STATE_WEIGHT = 0.92, 0.9
# Together they reorder names that fit about equally well, and no others.
_LANGUAGE_BONUS, _NEAR_BONUS, _SIZE_BONUS = 0.02, 0.03, 0.01
_NEAR_KM = 200
_BUSY_QUOTES = 300
_MOST_BEHIND = 0.13  # of the best score; what is further behind is left out
_GOOD_SCORE = 0.7
_LONGEST_CROP = 4  # in words
_MOST_NAMING = 6  # words that are no fillers; the ways of parting them grow fast
NEARBY_MARKETS, _NEARBY_PRICES = 15, 8


@dataclass(frozen=True)
class Found:
    """Each the best match first."""

    listings: list[Listing] = field(default_factory=list)  # where the words name both a market and a crop
    markets: list[Market] = field(default_factory=list)
    crops: list[Crop] = field(default_factory=list)
    crops_lead: bool = False  # the words fit a crop better than a market
    untraded: bool = False  # they name a market and a crop that it has no price of
    score: float = 0
    markets_nearby: Nearby[Market] | None = None  # of a PIN code
    listings_nearby: Nearby[Listing] | None = None  # the first crop around the reader, or the market that lacks it
    unknown_pin: bool = False


class Search:
    def __init__(self, catalog: Catalog, languages: Collection[Language]) -> None:
        crops, places = [each.crops for each in languages], [each.places for each in languages]
        markets = self._all = list(catalog.markets.values())
        self.crops = NameIndex(
            (crop, name) for crop in catalog.crops.values() for name in vocabulary.crop_names(crop.name, crops)
        )
        self.markets = NameIndex(
            (each, name) for each in markets for name in vocabulary.market_names(each.state.name, each.name, places)
        )
        self.districts = NameIndex(
            (district, name)
            for district, state in {market.district: market.state for market in markets}.items()
            for name in vocabulary.district_names(state.name, district.name, places)
        )
        self.states = NameIndex(
            (state, name) for state in catalog.states.values() for name in vocabulary.state_names(state.name, places)
        )
        self._quotes = {market: sum(each.recent_quotes for each in market.listings) for market in markets}

    def find(self, text: str, code: str = "", spot: Spot | None = None) -> Found:
        """For a reader of the language `code`. A PIN code among the words takes the place of their `spot`."""
        if pin := PIN_CODE.search(text):
            spot, text = pin_spot(int(pin[1] + pin[2])), PIN_CODE.sub(" ", text)
        words = words_of(text)[:MOST_WORDS]
        while sum(not is_filler(word) for word in words) > _MOST_NAMING:
            words.pop()
        if pin and all(map(is_filler, words)):
            markets = around(spot, self._all, lambda market: market, NEARBY_MARKETS) if spot else None
            return Found(markets_nearby=markets, unknown_pin=not spot)
        found = replace(self._named(words, code, spot), unknown_pin=bool(pin and not spot))
        centre = spot_of(found.markets[0]) if found.untraded else spot
        if centre and found.crops and (found.crops_lead or found.untraded) and not found.listings:
            listings = around(centre, found.crops[0].listings, lambda listing: listing.market, _NEARBY_PRICES)
            return replace(found, listings_nearby=listings)
        return found

    def _named(self, words: list[str], code: str, spot: Spot | None) -> Found:
        place, produce = cache(self._place), cache(self.crops.phrase)
        km = dict(zip(self._all, km_from(spot, self._all).tolist(), strict=True)) if spot else {}

        def bonus(market: Market) -> float:
            size = self._quotes[market] / (self._quotes[market] + _BUSY_QUOTES) / (1 + market.retail)
            nearness = 0 if not km or isnan(km[market]) else exp(-km[market] / _NEAR_KM)
            return _LANGUAGE_BONUS * speaks(market.state.name, code) + _NEAR_BONUS * nearness + _SIZE_BONUS * size

        found = _read(words, place, produce, bonus)
        named = [position for position, word in enumerate(words) if not is_filler(word)]
        if not found.score and len(named) > 1:
            # One word that names nothing here, such as a village or a variety, need not spoil the rest.
            fewer = (_read(words[:at] + words[at + 1 :], place, produce, bonus) for at in named)
            found = max((each for each in fewer if each.score >= _GOOD_SCORE), key=_worth, default=found)
        return found

    def _place(self, words: tuple[str, ...]) -> dict[Market, Match]:
        found = self.markets.phrase(words)
        areas: Iterable[tuple[NameIndex[Place], float]] = (
            (self.districts, _DISTRICT_WEIGHT),
            (self.states, _STATE_WEIGHT),
        )
        for index, weight in areas:
            for area, (score, fit) in index.phrase(words).items():
                # "Pradesh" or "North" alone is no place.
                match = Match(score * weight * (0.9 if fit == Fit.WORD else 1), fit)
                found |= {market: max(match, found.get(market, match)) for market in area.markets}
        return found


def _read(
    words: Sequence[str],
    place: Callable[[tuple[str, ...]], Mapping[Market, Match]],
    produce: Callable[[tuple[str, ...]], Mapping[Crop, Match]],
    bonus: Callable[[Market], float],
) -> Found:
    """The words as a place, as a crop, and as a crop before, after or amid a place."""
    markets = {market: match.score for market, match in covering(words, place).items()}
    crops = {crop: match.score for crop, match in covering(words, produce).items()}
    listings: dict[Listing, float] = {}
    apart = Found()
    named = [position for position, word in enumerate(words) if not is_filler(word)]
    for first, last in ((first, last) for first in named for last in named if 0 <= last - first < _LONGEST_CROP):
        rest = [*words[:first], *words[last + 1 :]]
        if all(map(is_filler, rest)) or not (wanted := covering(words[first : last + 1], produce)):
            continue
        wanted_scores = {crop: match.score for crop, match in wanted.items()}
        there = {market: match.score for market, match in covering(rest, place).items()}
        # A poor match of either is not made good by the other.
        both = min(max(wanted_scores.values()), max(there.values(), default=0))
        likely, likely_crops = _best(there, bonus), _best(wanted_scores, _crop_bonus, _MOST_BEHIND / 4)
        if both > apart.score:
            apart = Found([], likely, likely_crops, untraded=True, score=both)
        for market in likely:
            for listing in (each for each in market.listings if each.crop in likely_crops):
                score = there[market] * wanted_scores[listing.crop]
                listings[listing] = max(score, listings.get(listing, 0))

    best = [max(scores.values(), default=0) for scores in (listings, markets, crops)]
    if apart.score >= _GOOD_SCORE and apart.score**2 - _MOST_BEHIND > max(best):
        return apart
    least = max(best) - _MOST_BEHIND
    return Found(
        _best(listings, lambda each: bonus(each.market) + _crop_bonus(each.crop) / 10) if best[0] >= least else [],
        _best(markets, bonus) if best[1] >= least else [],
        _best(crops, _crop_bonus) if best[2] >= least else [],
        crops_lead=best[2] >= best[1],
        score=max(best),
    )


def _worth(found: Found) -> tuple[bool, bool, float]:
    return bool(found.listings), bool(found.markets), found.score


def _crop_bonus(crop: Crop) -> float:
    return _SIZE_BONUS * len(crop.listings) / (len(crop.listings) + _BUSY_QUOTES)


def _best(scores: Mapping[Item, float], bonus: Callable[[Item], float], behind: float = _MOST_BEHIND) -> list[Item]:
    least = max(scores.values(), default=0) - behind
    return sorted((item for item in scores if scores[item] >= least), key=lambda item: -scores[item] - bonus(item))

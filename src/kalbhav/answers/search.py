"""Finding markets and crops by what a person typed, in any of the scripts."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from typing import Generic, TypeVar

from kalbhav.answers.catalog import Catalog, Crop, Listing, Market, local_name
from kalbhav.answers.language.catalogs import Language
from kalbhav.names.sounds import likeness, skeleton, spoken_words

Item = TypeVar("Item")

MOST_WORDS = 5
_LEAST_SCORE = 0.45
_MOST_COMPARISONS = 300  # for one typed word
_PREFIX_WEIGHT = 0.85
_AREA_WEIGHT = 0.8  # a market's own name counts for more than its district's or state's

_spoken = lru_cache(maxsize=1 << 15)(spoken_words)


class _Index(Generic[Item]):
    def __init__(self, names: Iterable[tuple[Item, str, float]]) -> None:
        words: dict[str, dict[Item, float]] = defaultdict(dict)
        for item, name, weight in names:
            spoken = _spoken(name)
            # Of two names with the typed word in them, the shorter is the likelier.
            weight -= 0.01 * len(spoken)
            for word in spoken:
                words[word][item] = max(weight, words[word].get(item, 0))
        self._items = dict(words)
        self._words = sorted((skeleton(word), word) for word in words)

    def scores(self, typed: str) -> dict[Item, float]:
        scores: dict[Item, float] = {}
        for word, score in islice(self._alike(typed), _MOST_COMPARISONS):
            if score >= _LEAST_SCORE:
                for item, weight in self._items[word].items():
                    scores[item] = max(score * weight, scores.get(item, 0))
        return scores

    def _alike(self, typed: str) -> Iterator[tuple[str, float]]:
        """The words that sound like this one, or that start so."""
        outline = skeleton(typed)
        for position in range(bisect_left(self._words, (outline,)), len(self._words)):
            other, word = self._words[position]
            if other == outline:
                yield word, 1.1 if word == typed else likeness(typed, word)
            elif not outline or not other.startswith(outline):
                return
            elif word.startswith(typed):
                yield word, _PREFIX_WEIGHT
            elif len(outline) > 2:
                yield word, _PREFIX_WEIGHT * likeness(typed, word)


@dataclass(frozen=True)
class Found:
    """Each the best match first."""

    listings: list[Listing]  # where the words name both a market and a crop
    markets: list[Market]
    crops: list[Crop]


class Search:
    def __init__(self, catalog: Catalog, languages: Collection[Language]) -> None:
        self._crops = _Index(
            (crop, local_name(language, crop), 1.0) for crop in catalog.crops.values() for language in languages
        )
        self._markets = _Index(
            (market, name, 1.0 if named is market else _AREA_WEIGHT)
            for market in catalog.markets.values()
            for named in (market, market.district, market.state)
            for name in {local_name(language, named) for language in languages}
        )

    def find(self, text: str) -> Found:
        words = spoken_words(text)[:MOST_WORDS]
        markets, crops = list(map(self._markets.scores, words)), list(map(self._crops.scores, words))
        listings: dict[Listing, float] = {}
        for split in range(1, len(words)):
            for place, produce in ((markets[:split], crops[split:]), (markets[split:], crops[:split])):
                wanted = _in_all(produce)
                for market, score in _in_all(place).items() if wanted else ():
                    for listing in (each for each in market.listings if each.crop in wanted):
                        listings[listing] = max(score + wanted[listing.crop], listings.get(listing, 0))
        return Found(_best(listings), _best(_in_all(markets)), _best(_in_all(crops)))


def _in_all(scores: list[dict[Item, float]]) -> dict[Item, float]:
    """The items that every word matches."""
    shortest = min(scores, key=len, default={})
    return {item: sum(each[item] for each in scores) for item in shortest if all(item in each for each in scores)}


def _best(scores: dict[Item, float]) -> list[Item]:
    """The best matches, without the far poorer ones that only share their consonants."""
    least = 0.62 * max(scores.values(), default=0)
    return sorted((item for item in scores if scores[item] >= least), key=scores.__getitem__, reverse=True)

"""One state's towns, from GeoNames (CC BY 4.0), and its post offices, from India Post, each looked up by name."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import SequenceMatcher
from functools import cache
from importlib.resources import files
from math import cos, hypot, radians
from typing import NamedTuple

import polars as pl

from kalbhav.names.spelling import state_label
from kalbhav.names.towns import name_parts, name_words, outline, plain, sound

KM_PER_DEGREE = 111.2
SHORTEST_OUTLINE = 3

# Districts are redrawn, so a town's office may be listed in the next one.
_NEXT_DISTRICT_KM = 120
_SEAT_KM = 150  # from the middle of its district
_LEAST_LIKENESS = 0.85
_DOUBT = 0.05  # of one word, and of a village: a district has hundreds, so a like name is soon found

# Where the sources depart from Agmarknet.
_OTHER_STATE_NAMES = {
    "pondicherry": "puducherry",
    "nctofdelhi": "delhi",
    "newdelhi": "delhi",
    "dadraandnagarhaveli": "dadraandnagarhavelianddamananddiu",
    "damananddiu": "dadraandnagarhavelianddamananddiu",
}


class Town(NamedTuple):
    """Or a post office, whose `population` is 1 in a town and 0 in a village."""

    name: str
    latitude: float
    longitude: float
    population: int = 0
    native_names: tuple[str, ...] = ()  # in Indian scripts
    district: str = ""  # of an office, as India Post names it

    def km_to(self, other: "Town") -> float:
        east = (self.longitude - other.longitude) * cos(radians(self.latitude))
        return KM_PER_DEGREE * hypot(self.latitude - other.latitude, east)


class Area(NamedTuple):
    """What is known of a market's district."""

    seat: Town | None  # or else its middle
    postal_name: str | None


class TownIndex:
    """Each key's towns, in the order given."""

    def __init__(self, towns: Iterable[tuple[Town, Iterable[str]]]) -> None:
        self._indexes = [defaultdict[str, list[Town]](list) for _ in range(4)]
        self.all: list[Town] = []
        for town, spellings in towns:
            self.all.append(town)
            keys = {plain(text) for text in (town.name, *spellings) if text}
            sounds = set(map(sound, keys))
            all_keys = ({plain(town.name)}, keys, sounds, set(map(outline, sounds)))
            for index, index_keys in zip(self._indexes, all_keys, strict=True):
                for key in index_keys:
                    index[key].append(town)

    def named(self, key: str) -> list[list[Town]]:
        """Those called so, also spelt so, sounding so, and with only its consonants."""
        loose = outline(sound(key))
        keys = key, key, sound(key), loose if len(loose) >= SHORTEST_OUTLINE else None
        return [index.get(each, []) if each else [] for index, each in zip(self._indexes, keys, strict=True)]


class Gazetteer:
    def __init__(
        self, towns: pl.DataFrame, seats: pl.DataFrame, offices: pl.DataFrame, districts: pl.DataFrame
    ) -> None:
        largest_first = towns.sort("population", descending=True, maintain_order=True)
        self.towns = TownIndex(
            (Town(name, north, east, population, tuple(native.split("|")) if native else ()), (others or "").split("|"))
            for _, name, north, east, population, others, native in largest_first.iter_rows()
        )
        listed = [
            Town(name, north, east, is_town, district=district)
            for _, district, name, is_town, north, east in offices.iter_rows()
        ]
        self._offices = TownIndex((office, ()) for office in listed)
        # By district and first letter: each name that an office may go by, and what is taken off a match with it.
        self._spelt = defaultdict[tuple[str, str], list[tuple[Town, str, float]]](list)
        for office in listed:
            words = [(word, _DOUBT) for word in name_words(office.name)] if office.population else []
            for name, doubt in ((plain(office.name), 0 if office.population else _DOUBT), *words):
                self._spelt[office.district, name[:1]].append((office, _heard(name), doubt))
        self._towns_spelt = defaultdict[str, list[tuple[Town, str, float]]](list)
        for town in self.towns.all:
            self._towns_spelt[plain(town.name)[:1]].append((town, _heard(plain(town.name)), 0))
        self._middles = [Town(name, north, east) for _, name, north, east in districts.iter_rows()]
        self._districts = TownIndex((middle, ()) for middle in self._middles)
        self._seats = {sound(plain(district)): plain(seat) for _, district, seat in seats.iter_rows()}
        self.area = cache(self._area)

    def listed_seat(self, district: str) -> Town | None:
        for key in (plain(district), *name_parts(district)):
            if seat := self._seats.get(sound(key)):
                return self.towns.named(seat)[2][0]
        return None

    def offices_named(self, key: str, area: Area) -> list[list[Town]]:
        """As `TownIndex.named`, of the district's offices and of the town offices near it. With no district, of all
        town offices."""

        def serves(office: Town) -> bool:
            is_near = area.seat is None or office.km_to(area.seat) <= _NEXT_DISTRICT_KM
            return office.district == area.postal_name or (is_near and bool(office.population))

        return [list(filter(serves, offices)) for offices in self._offices.named(key)]

    def offices_like(self, key: str, area: Area) -> list[Town]:
        """The district's offices that are spelt most nearly so, or its town offices with that as one of their words."""
        return _most_like(key, self._spelt.get((area.postal_name or "", key[:1]), ()))

    def towns_like(self, key: str, seat: Town, reach_km: float) -> list[Town]:
        return _most_like(key, (each for each in self._towns_spelt[key[:1]] if each[0].km_to(seat) <= reach_km))

    def _area(self, district: str) -> Area:
        middle = next(_likeliest(self._districts, district), None)
        towns = (town for town in _likeliest(self.towns, district) if not middle or town.km_to(middle) <= _SEAT_KM)
        seat = self.listed_seat(district) or next(towns, middle)
        if seat and not middle:
            middle = min(self._middles, key=seat.km_to, default=None)
        return Area(seat, middle.name if middle else None)


def _likeliest(index: TownIndex, district: str) -> Iterator[Town]:
    for key in (*name_parts(district), *name_words(district)):
        yield from (towns[0] for towns in index.named(key)[1:] if towns)


def _most_like(key: str, spelt: Iterable[tuple[Town, str, float]]) -> list[Town]:
    matcher, scores = SequenceMatcher(None, b=_heard(key)), []
    for town, name, doubt in spelt:
        matcher.set_seq1(name)
        if matcher.real_quick_ratio() >= _LEAST_LIKENESS and matcher.quick_ratio() >= _LEAST_LIKENESS:
            scores.append((town, matcher.ratio() - doubt))
    best = max([_LEAST_LIKENESS, *(score for _, score in scores)])
    return [town for town, score in scores if score >= best]


def _heard(key: str) -> str:
    """One Hindi letter is written now as d and now as r, and its long vowels now with one letter and now with two."""
    return re.sub("a[uo]|ava?(?=[^aeiou])", "o", sound(key).replace("d", "r").replace("ai", "e"))


def state_key(state: str) -> str:
    key = plain(state_label(state).replace("&", "and"))
    return _OTHER_STATE_NAMES.get(key, key)


@cache
def table(name: str) -> pl.DataFrame:
    rows = pl.read_csv((files("kalbhav.places") / "data" / name).read_bytes())
    return rows.with_columns(pl.col("state").replace({state: state_key(state) for state in rows["state"].unique()}))


@cache
def gazetteer_of(state: str) -> Gazetteer:
    """By the state's key."""
    names = "towns.csv", "district_seats.csv", "post_offices.csv", "post_districts.csv"
    return Gazetteer(*(table(name).filter(pl.col("state") == state) for name in names))

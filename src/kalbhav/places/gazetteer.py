"""India's towns, from GeoNames (CC BY 4.0), and the search for one by name within a state."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from math import cos, hypot, radians
from typing import NamedTuple

import polars as pl

from kalbhav.names.spelling import state_label
from kalbhav.names.towns import name_parts, name_words, outline, plain, sound

BY_TOWN = "town"
BY_DISTRICT = "district"

# A town of the right name further than this from the district's seat is a namesake. Looser matches must be nearer.
_SAME_NAME_KM = 160
_ALIKE_NAME_KM = 90
_SHORTEST_OUTLINE = 3
_SHORTEST_LONE_OUTLINE = 5  # with no district to confirm it
KM_PER_DEGREE = 111.2

# Where GeoNames departs from Agmarknet.
_OTHER_STATE_NAMES = {
    "pondicherry": "puducherry",
    "nctofdelhi": "delhi",
    "newdelhi": "delhi",
    "dadraandnagarhaveli": "dadraandnagarhavelianddamananddiu",
    "damananddiu": "dadraandnagarhavelianddamananddiu",
}


class Town(NamedTuple):
    name: str
    latitude: float
    longitude: float
    population: int
    native_names: tuple[str, ...]  # in Indian scripts

    def km_to(self, other: "Town") -> float:
        east = (self.longitude - other.longitude) * cos(radians(self.latitude))
        return KM_PER_DEGREE * hypot(self.latitude - other.latitude, east)


class Match(NamedTuple):
    town: Town
    located_by: str


def state_key(state: str) -> str:
    key = plain(state_label(state).replace("&", "and"))
    return _OTHER_STATE_NAMES.get(key, key)


def find_market(state: str | None, district: str | None, market: str | None) -> Match | None:
    """The market's town, or else the seat of its district. Only towns of the given state are considered."""
    towns = _towns_of(state_key(state or ""))
    seat = towns.seat(district or "")
    if town := towns.town(market or "", seat):
        return Match(town, BY_TOWN)
    # Many markets bear their district's name, and a city territory is as small as a district.
    seat = seat or towns.listed_seat(market or "") or towns.listed_seat(state_key(state or ""))
    return Match(seat, BY_DISTRICT) if seat else None


class _StateTowns:
    def __init__(self, towns: pl.DataFrame, seats: pl.DataFrame) -> None:
        # Each index lists the towns under a key, the largest first.
        self._by_name, self._by_spelling, self._by_sound, self._by_outline = indexes = [
            defaultdict[str, list[Town]](list) for _ in range(4)
        ]
        for _, name, latitude, longitude, population, spellings, native in towns.iter_rows():
            town = Town(name, latitude, longitude, population, tuple(native.split("|")) if native else ())
            keys = {plain(text) for text in (name, *(spellings or "").split("|")) if text}
            sounds = set(map(sound, keys))
            for index, index_keys in zip(
                indexes, ({plain(name)}, keys, sounds, set(map(outline, sounds))), strict=True
            ):
                for key in index_keys:
                    index[key].append(town)
        self._seats = {sound(plain(district)): sound(plain(seat)) for _, district, seat in seats.iter_rows()}
        self._seat_of: dict[str, Town | None] = {}

    def listed_seat(self, district: str) -> Town | None:
        for key in (plain(district), *name_parts(district)):
            if seat := self._seats.get(sound(key)):
                return self._by_sound[seat][0]
        return None

    def seat(self, district: str) -> Town | None:
        if district not in self._seat_of:
            found = (max(towns, key=lambda town: town.population) for towns in self._seat_candidates(district) if towns)
            self._seat_of[district] = self.listed_seat(district) or next(found, None)
        return self._seat_of[district]

    def town(self, market: str, seat: Town | None) -> Town | None:
        for towns, reach_km in self._candidates(market, confirmed=seat is not None):
            if towns and seat is None:
                return towns[0]
            if towns and seat is not None and (nearest := min(towns, key=seat.km_to)).km_to(seat) <= reach_km:
                return nearest
        return None

    def _seat_candidates(self, district: str) -> Iterator[list[Town]]:
        for key in (*name_parts(district), *name_words(district)):
            yield self._by_spelling.get(key, [])
            yield self._by_sound.get(sound(key), [])
            if len(loose := outline(sound(key))) >= _SHORTEST_OUTLINE:
                yield self._by_outline.get(loose, [])

    def _candidates(self, market: str, confirmed: bool) -> Iterator[tuple[list[Town], float]]:
        """Towns that the label may mean, the likeliest first, with how far from the seat each may lie."""
        for key in name_parts(market):
            yield self._by_name.get(key, []), _SAME_NAME_KM
            yield self._by_spelling.get(key, []), _SAME_NAME_KM
            yield self._by_sound.get(sound(key), []), _SAME_NAME_KM
            loose = outline(sound(key))
            alike = self._by_outline.get(loose, [])
            if len(loose) >= (_SHORTEST_OUTLINE if confirmed else _SHORTEST_LONE_OUTLINE):
                yield alike if confirmed or len(alike) == 1 else [], _ALIKE_NAME_KM
        for word in name_words(market):
            yield self._by_sound.get(sound(word), []) if confirmed else self._by_spelling.get(word, []), _ALIKE_NAME_KM


@cache
def _table(name: str) -> pl.DataFrame:
    table = pl.read_csv((files("kalbhav.places") / "data" / name).read_bytes())
    keys = {state: state_key(state) for state in table["state"].unique()}
    return table.with_columns(pl.col("state").replace(keys))


@cache
def _towns_of(state: str) -> _StateTowns:
    towns, seats = (_table(name).filter(pl.col("state") == state) for name in ("towns.csv", "district_seats.csv"))
    return _StateTowns(towns.sort("population", descending=True, maintain_order=True), seats)

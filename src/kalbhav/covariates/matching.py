"""Which of a table's places and commodities speaks for a series."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator

import numpy as np
import polars as pl

from kalbhav.names.classes import commodity_class
from kalbhav.names.towns import plain, sound
from kalbhav.places import distances_km, locate
from kalbhav.places.gazetteer import state_key

KEY_COLUMNS = ("state", "district", "market", "commodity", "latitude", "longitude")
NO_MATCH = -1

# How price indices name each class of commodities.
_CLASS_NAMES = {
    "top": ("vegetables",),
    "vegetable": ("vegetables",),
    "fruit": ("fruits",),
    "cereal": ("cereals", "cereals and products"),
    "pulse": ("pulses", "pulses and products"),
    "oilseed": ("oilseeds", "oil seeds", "oils and fats"),
    "spice": ("spices", "condiments and spices"),
    "sugar": ("sugar", "sugar and confectionery"),
}
_NUMBERING = re.compile(r"^\(?[a-z]\d?\)?\.\s+")
_KIND_OF_PLACE = re.compile(r"(?i)\b(apmc|district)\b")
_WHOLE_COUNTRY = ("india", "allindia")
_BLANK = ("na", "all")


def _commodity_key(name: str | None) -> str:
    """The same for `Chillies (Dry)` and `Dry Chillies`, or `a2. PULSES` and `Pulses`."""
    words = re.findall(r"\w+", _NUMBERING.sub("", unicodedata.normalize("NFKC", name or "").casefold()))
    return " ".join(sorted(word for word in words if word != "and"))


def _place_key(name: str | None) -> str:
    if not name or plain(name) in _BLANK:
        return ""
    name = unicodedata.normalize("NFKC", name)
    # Numbers and other scripts have no sound key, but still tell places apart.
    return " ".join([sound(plain(_KIND_OF_PLACE.sub("", name))), *re.findall(r"\d+|[^\x00-\u024f]+", name)]).strip()


def _place(state: str | None, district: str | None, market: str | None) -> tuple[str, str, str]:
    in_state = state_key(state or "") or (state or "")
    return "" if in_state in _WHOLE_COUNTRY + _BLANK else in_state, _place_key(district), _place_key(market)


def first_spellings(keys: pl.DataFrame) -> list[int]:
    """For each row of KEY_COLUMNS, the first row that means the same, so that Orissa's values run on as Odisha's."""
    first: dict[tuple[object, ...], int] = {}
    return [
        first.setdefault((_place(state, district, market), _commodity_key(commodity), *point), row)
        for row, (state, district, market, commodity, *point) in enumerate(keys.iter_rows())
    ]


class Matcher:
    """`keys` has KEY_COLUMNS. A series gets the number of one of its rows, the first of those that mean the same."""

    def __init__(self, keys: pl.DataFrame, within_km: float, commodities: dict[str, str]) -> None:
        self._within_km = within_km
        self._renamed = {_commodity_key(name): _commodity_key(item) for name, item in commodities.items()}
        self._named: dict[str, dict[tuple[str, str, str], int]] = defaultdict(dict)
        self._points: dict[str, list[tuple[int, str, float, float]]] = defaultdict(list)
        for key, (state, district, market, commodity, latitude, longitude) in enumerate(_with_seats(keys).iter_rows()):
            place, item = _place(state, district, market), _commodity_key(commodity)
            is_point = latitude is not None and longitude is not None
            if is_point:
                self._points[item].append((key, place[0], latitude, longitude))
            if not is_point or any(place[1:]):
                self._named[item].setdefault(place, key)
        self._markets_anywhere = {item: _unambiguous_markets(named) for item, named in self._named.items()}
        self._found: dict[tuple[object, ...], int] = {}

    def keys_of(self, series: pl.DataFrame) -> np.ndarray:
        """Each series' key, or NO_MATCH."""
        labels = series.select(KEY_COLUMNS).rows()
        for row in set(labels) - self._found.keys():
            state, district, market, commodity, latitude, longitude = row
            place = _place(state, district, market)
            keys = (self._key(item, place, latitude, longitude) for item in self._items(commodity))
            self._found[row] = next((key for key in keys if key is not None), NO_MATCH)
        return np.array([self._found[row] for row in labels], dtype=np.int64)

    def _items(self, commodity: str) -> Iterator[str]:
        """From the commodity's own name to its class, and last the rows that name no commodity."""
        own = _commodity_key(commodity)
        yield self._renamed.get(own, own)
        yield from filter(None, map(_commodity_key, re.split(r"[()/]", commodity)))
        yield from map(_commodity_key, _CLASS_NAMES.get(commodity_class(commodity) or "", ()))
        yield ""

    def _key(
        self, item: str, place: tuple[str, str, str], latitude: float | None, longitude: float | None
    ) -> int | None:
        """The narrowest place that holds the market: itself, its district, the nearest point, its state, or India."""
        state, district, market = place
        named = self._named.get(item, {})
        narrow = [(state, district, market), (state, "", market), ("", district, market), ("", "", market)]
        by_market = [named.get(key) for key in narrow if market]
        by_market.append(self._markets_anywhere.get(item, {}).get((state, market)))
        by_district = [named.get((in_state, district, "")) for in_state in (state, "") if district]
        for key in by_market + by_district:
            if key is not None:
                return key
        points = [point for point in self._points.get(item, ()) if point[1] in (state, "")]
        if points and latitude is not None and longitude is not None:
            keys, _, latitudes, longitudes = zip(*points, strict=True)
            distances = distances_km([latitude], [longitude], latitudes, longitudes)[0]
            if distances.min() <= self._within_km:
                return keys[distances.argmin()]
        return named.get((state, "", ""), named.get(("", "", "")))


def _unambiguous_markets(named: dict[tuple[str, str, str], int]) -> dict[tuple[str, str], int]:
    """Markets by state and name alone, for series whose district is unknown or has been redrawn."""
    found = defaultdict(list)
    for (state, _, market), key in named.items():
        if market:
            found[state, market].append(key)
    return {place: keys[0] for place, keys in found.items() if len(keys) == 1}


def _with_seats(keys: pl.DataFrame) -> pl.DataFrame:
    """A district without coordinates lies at its seat, so that a market whose district is unknown can find it."""
    is_district = keys["district"].is_not_null() & keys["market"].is_null() & keys["latitude"].is_null()
    if not is_district.any():
        return keys
    seats = locate(keys.select("state", "district", "market"))
    return keys.with_columns(seats[axis].zip_with(is_district, keys[axis]) for axis in ("latitude", "longitude"))

"""The operator's own points for markets, which win over the gazetteer's."""

from pathlib import Path
from typing import NamedTuple

from kalbhav.names.towns import market_key, plain, sound
from kalbhav.places.gazetteer import state_key
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.user_table import Column, read_table

_COLUMNS = (
    Column("state", ("state name",)),
    Column("district", ("district name",), required=False),
    Column("market", ("market name", "mandi")),
    Column("latitude", ("lat",), "number", blanks=True),
    Column("longitude", ("lon", "long", "lng"), "number", blanks=True),
)


class Correction(NamedTuple):
    line: int
    market: str
    latitude: float
    longitude: float


class Corrections:
    """A row without a district serves each market of that name in its state. A file that is absent corrects nothing."""

    def __init__(self, path: Path | None) -> None:
        self._by_market: dict[tuple[str, str], dict[str, Correction]] = {}
        if path is None or not path.exists():
            return
        rows = read_table(path, _COLUMNS).select("line", *(column.name for column in _COLUMNS))
        for line, state, district, market, latitude, longitude in rows.iter_rows():
            # A listing of places may be filled in bit by bit.
            if latitude is None and longitude is None:
                continue
            _check_point(path, line, latitude, longitude)
            by_district = self._by_market.setdefault((state_key(state), market_key(market)), {})
            first = by_district.setdefault(_district_key(district), Correction(line, market, latitude, longitude))
            if (first.latitude, first.longitude) != (latitude, longitude):
                raise KalbhavError(f"{path}: lines {first.line} and {line} give {market} different points. Keep one.")

    @property
    def rows(self) -> list[Correction]:
        return [row for by_district in self._by_market.values() for row in by_district.values()]

    def find(self, state: str | None, district: str | None, market: str | None) -> Correction | None:
        by_district = self._by_market.get((state_key(state or ""), market_key(market or "")), {})
        key = _district_key(district)
        if not key and len(by_district) == 1:
            return next(iter(by_district.values()))
        return by_district.get(key) or by_district.get("")


def _district_key(district: str | None) -> str:
    key = plain(district or "")
    return "" if key == "na" else sound(key)


def _check_point(path: Path, line: int, latitude: float | None, longitude: float | None) -> None:
    if latitude is None or longitude is None:
        raise KalbhavError(f"{path}, line {line}: half of the point is missing. Give both latitude and longitude.")
    if not _in_india(latitude, longitude):
        way_out = "Swap the two." if _in_india(longitude, latitude) else "Give degrees north and east, as 13.14, 78.13."
        raise KalbhavError(
            f"{path}, line {line}: latitude {latitude:g} and longitude {longitude:g} lie outside India. {way_out}"
        )


def _in_india(latitude: float, longitude: float) -> bool:
    return 6 <= latitude <= 38 and 68 <= longitude <= 98

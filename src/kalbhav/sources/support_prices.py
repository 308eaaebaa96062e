"""Minimum support prices: the table that ships with kalbhav, and the years that an operator adds."""

import re
from collections.abc import Iterable
from datetime import date
from functools import cache
from pathlib import Path
from typing import NamedTuple

import polars as pl

from kalbhav.names.spelling import plain
from kalbhav.names.staples import staple_of
from kalbhav.runtime.errors import KalbhavError

SHIPPED = Path(__file__).parent / "data" / "support_prices.csv"

# The month in which a crop's marketing year starts: April for rabi crops, October for the rest.
_FIRST_MONTHS = dict.fromkeys(("wheat", "barley", "gram", "lentil", "mustard", "safflower"), 4)
_FIRST_MONTHS |= {"copra": 1, "jute": 7}
_YEAR = re.compile(r"(?:[a-z]+\s*)?(20\d\d)(?:\s*[-–/]\s*(?:20)?(\d\d))?")
_LARGEST_STEP = 2  # a new price beyond this multiple of the nearest year's is in another unit, or mistyped


class SupportPrice(NamedTuple):
    crop: str  # a staple's name
    grade: str  # empty for the ordinary one
    year: int  # in which the marketing year starts
    rupees: float  # a quintal

    @property
    def first_day(self) -> date:
        return date(self.year, _FIRST_MONTHS.get(self.crop, 10), 1)


class SupportPrices:
    def __init__(self, added: Iterable[SupportPrice] = ()) -> None:
        self.added = list(added)
        self._prices = {price[:3]: price for price in (*_shipped(), *self.added)}

    def in_force(self, commodity: str, variety: str | None, day: date) -> SupportPrice | None:
        """A higher grade's price if the variety names that grade. None once the last known year has ended."""
        if not (staple := staple_of(commodity)):
            return None
        year = day.year - (day.month < _FIRST_MONTHS.get(staple.name, 10))
        named = [grade for grade in _grades().get(staple.name, ()) if grade and plain(grade) in plain(variety or "")]
        return next(filter(None, (self._prices.get((staple.name, grade, year)) for grade in (*named, ""))), None)


def load_support_prices(path: Path) -> SupportPrices:
    """The shipped table, extended and corrected by the operator's if there is one."""
    if not path.exists():
        return SupportPrices()
    from kalbhav.tables.user_table import Column, read_table

    columns = [
        Column("crop", ("commodity",)),
        Column("grade", ("variety",), required=False),
        Column("marketing_year", ("marketing season", "year")),
        Column("price", ("msp", "support price", "rupees"), "number"),
    ]
    added: dict[tuple, SupportPrice] = {}
    for line, *row in read_table(path, columns).select("line", *(column.name for column in columns)).iter_rows():
        try:
            price = _checked(*row)
            if added.setdefault(price[:3], price) != price:
                raise ValueError("an earlier row gives this crop and year another price. Delete one of them.")
        except ValueError as error:
            raise KalbhavError(f"{path}, line {line}: {error}") from error
    return SupportPrices(added.values())


def _checked(crop: str, grade: str | None, year: str, rupees: float) -> SupportPrice:
    staple = staple_of(crop)
    if not staple or staple.name not in _grades():
        raise ValueError(f"{crop!r} has no support price. These have: {', '.join(_grades())}.")
    grades = {plain(known): known for known in _grades()[staple.name]}
    if plain(grade or "") not in grades:
        others = "".join(f", or write {known!r}" for known in grades.values() if known)
        raise ValueError(f"{staple.name} has no grade {grade!r}. Leave it empty for the ordinary grade{others}.")
    years = _YEAR.fullmatch(year.lower())
    if not years or (years[2] and int(years[2]) != (int(years[1]) + 1) % 100):
        raise ValueError(f"{year!r} is not a marketing year. Write it like 2027-28.")
    price = SupportPrice(staple.name, grades[plain(grade or "")], int(years[1]), rupees)
    nearest = min((known for known in _shipped() if known[:2] == price[:2]), key=lambda old: abs(old.year - price.year))
    if not 1 / _LARGEST_STEP < rupees / nearest.rupees < _LARGEST_STEP * 1.1 ** abs(nearest.year - price.year):
        raise ValueError(f"{rupees:g} is far from the {nearest.rupees:g} of {nearest.year}. Give rupees a quintal.")
    return price


@cache
def _shipped() -> list[SupportPrice]:
    return [SupportPrice(*row) for row in pl.read_csv(SHIPPED, comment_prefix="#").fill_null("").iter_rows()]


@cache
def _grades() -> dict[str, list[str]]:
    grades: dict[str, list[str]] = {}
    for crop, grade in sorted({price[:2] for price in _shipped()}):
        grades.setdefault(crop, []).append(grade)
    return grades

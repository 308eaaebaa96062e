"""What a name carries in its brackets: a market its state, as `Devgaon(MS)`, and a crop its unit, as `Egg (dozen)`."""

import re
from collections.abc import Callable

import polars as pl

from kalbhav.sources.known_names import state_named
from kalbhav.sources.units import is_a_unit
from kalbhav.tables.cells import matching, no_text, spread
from kalbhav.tables.columns import plain
from kalbhav.tables.words import PER

_BRACKETED = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]\W*")
_AFTER_A_SIGN = re.compile(r"(.*\S)\s*[,-]\s*([^,-]+)")
_PER_UNIT = re.compile(r"(?i)(.*?[^\s,-])[\s,-]+((?:per\s|\d).*)")


def states_in(markets: pl.Series) -> tuple[pl.Series, pl.Series, pl.Series]:
    """The markets without their states, the states, and which of the others end in an unknown code."""

    def split(name: str) -> tuple[str, str] | None:
        found = _BRACKETED.fullmatch(name) or _AFTER_A_SIGN.fullmatch(name)
        return (found[1], state) if found and (state := state_named(found[2].strip(), codes=True)) else None

    names, states = _split(markets, split)
    return names, states, matching(names, r"\([A-Z.]{2,5}\)$") & states.is_null() & (states.count() > 0)


def units_in(names: pl.Series, is_variety: bool) -> tuple[pl.Series, pl.Series]:
    """The commodities or varieties without their units, and the units."""

    def split(name: str) -> tuple[str, str] | None:
        if not (found := _BRACKETED.fullmatch(name) or _PER_UNIT.fullmatch(name)):
            return None
        if is_variety and not re.match(PER, plain(found[2])):  # a goat of 20 kg, or apples in 10 kg boxes
            return None
        if re.fullmatch(rf"{PER}\s*10+", plain(found[2])):  # what is not weighed is counted
            return found[1], f"{found[2]} pieces"
        # "Groundnut (Bunch)" is a kind, and "Gur (Bag)" may be only its packing.
        is_plain = re.search(rf"\d|{PER}|/|kg|doz|q", plain(found[2])) or not found[2].isascii()
        return (found[1], found[2]) if is_plain and is_a_unit(found[2]) else None

    return _split(names, split)


def _split(names: pl.Series, split: Callable[[str], tuple[str, str] | None]) -> tuple[pl.Series, pl.Series]:
    spellings = names.drop_nulls().unique()
    parts = [split(name) or (name, None) for name in spellings]
    if not any(part for _, part in parts):
        return names, no_text(len(names))
    bare, found = (spread(names, spellings, pl.Series(column, dtype=pl.String)) for column in zip(*parts, strict=True))
    return bare, found

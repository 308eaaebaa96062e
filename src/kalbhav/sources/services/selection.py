"""Which states and commodities to fetch, and what a day's fetch brought."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import polars as pl


def parts_of(name: str) -> list[str]:
    """The name, and the names within it: Arhar (Tur/Red Gram) is also Arhar, Tur and Red Gram."""
    return [name, *filter(None, map(str.strip, re.split(r"[()/,]", name)))]


@dataclass(frozen=True)
class Names:
    """Some states or commodities, by every spelling they are known under. With no spellings, all of them."""

    spellings: tuple[str, ...] = ()
    key: Callable[[str], str] = str.casefold  # the same for all spellings of a name
    typed: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # the spellings of each name that was given
    archived: tuple[str, ...] = ()  # further spellings to ask for. They select nothing more

    @property
    def keys(self) -> set[str]:
        return set(map(self.key, self.spellings))

    def taken(self, names: Iterable[str]) -> list[str]:
        """Those of these names that are selected, whole or by a part."""
        keys = self.keys
        return [name for name in names if not keys or keys.intersection(map(self.key, parts_of(name)))]

    def among(self, names: pl.Series) -> pl.Series:
        return names.is_in(self.taken(names.drop_nulls().unique()))

    def unmatched(self, names: list[str]) -> list[str]:
        """The given names that select none of these."""
        return [typed for typed, spellings in self.typed.items() if not Names(spellings, self.key).taken(names)]


@dataclass(frozen=True)
class Selection:
    states: Names = field(default_factory=Names)
    commodities: Names = field(default_factory=Names)

    def apply(self, quotes: pl.DataFrame) -> pl.DataFrame:
        """The services ignore a filter that they do not understand, so every row is checked."""
        return quotes.filter(self.states.among(quotes["state"]) & self.commodities.among(quotes["commodity"]))


@dataclass(frozen=True, eq=False)
class DayOfQuotes:
    quotes: pl.DataFrame
    unreadable: int = 0  # rows left out for want of a name, a date, a known unit or any figure
    shortfall: str | None = None  # why rows may be missing, if they may
    unknown: Counter[str] = field(default_factory=Counter)  # rows that lost a figure to each unknown word
    provisional: bool = False  # the service will publish the day again

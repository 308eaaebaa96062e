"""Which states and commodities to fetch, and what a day's fetch brought."""

from collections.abc import Callable
from dataclasses import dataclass, field

import polars as pl


@dataclass(frozen=True)
class Names:
    """Some states or commodities, by every spelling they are known under. With no spellings, all of them."""

    spellings: tuple[str, ...] = ()
    key: Callable[[str], str] = str.casefold  # the same for all spellings of a name

    @property
    def keys(self) -> set[str]:
        return set(map(self.key, self.spellings))

    def among(self, names: pl.Series) -> pl.Series:
        """Which of these names are selected."""
        keys = self.keys
        return names.is_in([name for name in names.drop_nulls().unique() if not keys or self.key(name) in keys])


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

"""Changing the watchlist by the names that a person types."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from math import inf

import polars as pl

from kalbhav.archive import Archive
from kalbhav.names.choices import find_all
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.horizon import ACTIVE_DAYS
from kalbhav.runtime.progress import note
from kalbhav.state.watchlist import Watched, read_watchlist, write_watchlist

_NAMES = ("market_key", "commodity_key", "state", "district", "market", "commodity")


@dataclass(frozen=True)
class Named:
    markets: Sequence[str]
    commodities: Sequence[str]
    states: Sequence[str]
    variety: str | None

    def among(self, series: pl.DataFrame, spellings: pl.DataFrame | None = None) -> pl.DataFrame:
        if not (self.markets or self.commodities):
            raise KalbhavError("Name at least one --market or --commodity.")
        return find_all(series, self.markets, self.commodities, self.states, self.variety, spellings)


def watch(home: Home, named: Named, above: float | None = None, below: float | None = None) -> list[Watched]:
    """Returns the lines that were named. One that is on the list keeps its place, and a price of 0 clears its own."""
    if not all(0 <= price < inf for price in (above, below) if price is not None):
        raise KalbhavError("--above and --below take a price in rupees, or 0 for none.")
    lines = {line.key: line for line in read_watchlist(home)}
    found = _in_the_archive(home, named)
    if (above or below) and len({line.commodity_key for line in found}) > 1:
        raise KalbhavError("A price to be warned at is for one crop. Give --above or --below with one --commodity.")
    prices = {name: price or None for name, price in (("above", above), ("below", below)) if price is not None}
    for line in found:
        line = lines[line.key] = replace(lines.get(line.key, line), **prices)  # type: ignore[arg-type]
        if line.above and line.below and line.below >= line.above:
            raise KalbhavError(f"--below {line.below:g} is not under --above {line.above:g}. Nothing was changed.")
    write_watchlist(home, lines.values())
    return [lines[line.key] for line in found]


def unwatch(home: Home, named: Named) -> list[Watched]:
    """Returns the lines that were removed."""
    lines = read_watchlist(home)
    if not lines:
        raise KalbhavError("The watchlist is empty.")
    removed = on_the_list(lines, named)
    write_watchlist(home, (line for line in lines if line not in removed))
    return removed


def on_the_list(lines: Sequence[Watched], named: Named) -> list[Watched]:
    """Names are sought in the list itself, which may outlive its prices."""
    listed = pl.DataFrame([asdict(line) | {"series_id": line.key} for line in lines])
    try:
        keys = set(named.among(listed.select(pl.col(*_NAMES, "series_id", "variety").cast(pl.String)))["series_id"])
    except KalbhavError as error:
        raise KalbhavError(f"That picks no line of the watchlist. {error}") from None
    return [line for line in lines if line.key in keys]


def _in_the_archive(home: Home, named: Named) -> list[Watched]:
    """A crop that is out of season is taken only where both it and its market are named."""
    archive = Archive(home)
    if archive.is_empty:
        raise KalbhavError("There are no prices to find those names in. Run `kalbhav fetch` or `kalbhav import` first.")
    history = archive.history()
    rows = named.among(history.series, archive.spellings())
    columns = (*_NAMES, "series_id", "variety") if named.variety else _NAMES

    def lines(rows: pl.DataFrame) -> dict[str, Watched]:
        return {line.key: line for line in (Watched(**row) for row in rows.select(columns).to_dicts())}

    found = lines(rows)
    traded = lines(rows.filter(pl.col("series_id").is_in(history.active(rows["series_id"].to_list()))))
    if not (named.markets and named.commodities):
        if not traded:
            raise KalbhavError(f"None of those has a price in the last {ACTIVE_DAYS} days. Name both market and crop.")
        return list(traded.values())
    for line in found.values():
        if line.key not in traded:
            note(f"{line.market} has no recent price of {line.commodity}. It will be on the sheet when it has one.")
    return list(found.values())

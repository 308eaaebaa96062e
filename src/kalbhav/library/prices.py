"""Whatever holds a caller's prices, as a cleaned history whose series can be found by name."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from kalbhav.archive import Archive, history_from_quotes
from kalbhav.archive.identity import identify, names_in
from kalbhav.forecasting.choosing import chosen_series
from kalbhav.history import History
from kalbhav.names.aliases import shipped_aliases
from kalbhav.quotes import UNNAMED
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.sources.files import read_quotes
from kalbhav.sources.frames import quotes_from_frame, understood_columns
from kalbhav.tables.dates import INDIA

Names = str | Iterable[str] | None

_SERIES_NAMED = 3


@dataclass(frozen=True, eq=False)
class Prices:
    history: History
    spellings: pl.DataFrame  # every name that a market or a commodity has had, with its key
    in_polars: bool = False  # the caller's frames are, and else in pandas
    home: Home | None = None  # that has their covariates and support prices

    def find(
        self, market: Names = None, commodity: Names = None, state: Names = None, variety: str | None = None
    ) -> pl.DataFrame:
        """The rows of `history.series` for the named commodities at the named markets."""
        if not isinstance(variety, str | None):
            raise KalbhavError(f"variety= takes one name, and not {variety!r}.")
        names = _listed("market", market), _listed("commodity", commodity), _listed("state", state)
        return chosen_series(self.history, *names, variety, self.spellings)

    def as_given(self, table: pl.DataFrame) -> Any:
        """In the caller's library."""
        return table if self.in_polars else table.to_pandas()


def read_prices(
    data: Any, origin: date | str | None, state: Names, market: Names, commodity: Names, **reading: Any
) -> Prices:
    """From a frame, a pandas Series, a price file or a home folder. A single name stands in for a missing column."""
    given = {"state": state, "market": market, "commodity": commodity}
    names: dict[str, Any] = {role: name for role, name in given.items() if isinstance(name, str)}
    if isinstance(data, Home):
        data = data.root
    if not isinstance(data, str | PathLike):
        quotes = quotes_in(data, **names, **reading)
    elif (path := Path(data).expanduser()).is_dir():
        return _home_prices(Home.at(path), as_date(origin), reading)
    elif path.exists():
        quotes = read_quotes(path, **{"unnamed": UNNAMED, **names, **reading})
    else:
        raise KalbhavError(f"There is no {path}. Give a frame, a price file or a home folder.")
    history = history_from_quotes(quotes, as_date(origin), on_flagged=_warn_of_lost_series)
    return Prices(history, _spellings(quotes), isinstance(data, pl.DataFrame | pl.LazyFrame))


def quotes_in(
    frame: Any, state: str | None = None, market: str | None = None, commodity: str | None = None, **reading: Any
) -> pl.DataFrame:
    """The names stand in for columns that the frame lacks, and a name that nothing gives is UNNAMED."""
    names = {"state": state, "market": market, "commodity": commodity}
    lacking: Any = {name: names[name] for name in names.keys() - understood_columns(frame, **reading)}
    return quotes_from_frame(frame, **{"unnamed": UNNAMED, **lacking, **reading})


def as_date(day: date | str | None, keyword: str = "origin") -> date | None:
    """From a date, a timestamp of any library, or ISO text. One with a zone gives its day in India."""
    if day is None:
        return None
    try:
        moment = datetime.fromisoformat(str(day))
        return (moment.astimezone(INDIA) if moment.tzinfo else moment).date()
    except ValueError as error:
        raise KalbhavError(f"The {keyword} {day!r} is not a date. Write it as YYYY-MM-DD.") from error


def _home_prices(home: Home, origin: date | None, reading: dict[str, Any]) -> Prices:
    if not home.archive.is_dir():
        raise KalbhavError(f"{home.root} is not a home folder: it has no archive. `kalbhav import` makes one.")
    if unused := [keyword for keyword, value in reading.items() if value]:
        raise KalbhavError(f"{unused[0]}= says how to read a frame or a file. Leave it out for a home folder.")
    archive = Archive(home)
    return Prices(archive.history(origin), archive.spellings(), home=home)


def _listed(keyword: str, names: Names) -> str | list[str] | None:
    if names is None or isinstance(names, str):
        return names
    listed = list(names) if isinstance(names, Iterable) else []
    if not listed or not all(isinstance(name, str) for name in listed):
        raise KalbhavError(f"{keyword}= takes a name or a list of names, as text, and not {names!r}.")
    return list(map(str, listed))


def _warn_of_lost_series(flagged: pl.DataFrame, kept: pl.DataFrame) -> None:
    """A few outliers are usual. A series that loses most of its prices is probably in another unit."""
    counts = flagged.group_by("series_id", "market", "commodity").len()
    counts = counts.join(kept.group_by("series_id").len("kept"), on="series_id", how="left")
    lost = counts.filter(pl.col("len") > pl.col("kept").fill_null(0)).sort("series_id")
    if len(lost):
        names = "; ".join(f"{crop} at {market}" for market, crop in lost["market", "commodity"].rows()[:_SERIES_NAMED])
        message = (
            f"Most prices of {len(lost):,} series were flagged and set aside, as not per quintal: {names}. "
            'If the frame is per kg, add unit="kg".'
        )
        warnings.warn(message, stacklevel=6)
    if kept.is_empty() and len(lost):
        raise KalbhavError(message)


def _spellings(quotes: pl.DataFrame) -> pl.DataFrame:
    names = identify(names_in(quotes), shipped_aliases())
    kinds = (names.select(kind=pl.lit(kind), key=f"{kind}_key", name=kind) for kind in ("market", "commodity"))
    return pl.concat(kinds).unique(maintain_order=True)

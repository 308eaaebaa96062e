"""A history straight from quotes, with no home folder."""

from collections.abc import Callable, Collection
from datetime import date

import polars as pl

from kalbhav.archive.cleaning import clean
from kalbhav.archive.identity import identify, names_in
from kalbhav.archive.labels import Labels
from kalbhav.archive.origin import default_origin, quotes_by_day
from kalbhav.history import FrameSource, History
from kalbhav.names.aliases import Aliases, shipped_aliases
from kalbhav.quotes import FILE, SIMULATED, as_quotes
from kalbhav.runtime.errors import KalbhavError

_REQUIRED = ("state", "market", "commodity", "date", "unit", "weighted", "source")


def history_from_quotes(
    quotes: pl.DataFrame,
    origin: date | None = None,
    aliases: Aliases | None = None,
    *,
    on_flagged: Callable[[pl.DataFrame, pl.DataFrame], None] | None = None,
) -> History:
    """The series that an archive of these quotes would give. `on_flagged` sees the quotes set aside, and the rest."""
    from kalbhav.places import locate

    quotes = checked_quotes(quotes)
    simulated = is_simulated(quotes["source"].unique().to_list())
    identities = identify(names_in(quotes), aliases or shipped_aliases())
    cleaned = clean(quotes.lazy().with_columns(batch=0), identities)
    if on_flagged:
        on_flagged(cleaned.flagged, cleaned.prices)
    origin = origin or default_origin(quotes_by_day(cleaned.tally))
    first_days = cleaned.prices.group_by("series_id").agg(first_day=pl.col("date").min())
    labels = Labels.of(identities, first_days).before(origin)
    rows = cleaned.prices.join(labels.commodities, on="commodity_key", maintain_order="left").rename({"date": "ts"})
    return History(origin, locate(labels.table()), FrameSource(rows), simulated=simulated)


def checked_quotes(quotes: pl.DataFrame) -> pl.DataFrame:
    quotes = as_quotes(quotes, FILE).fill_nan(None)
    for column in _REQUIRED:
        if missing := quotes[column].null_count():
            raise KalbhavError(f"{missing:,} quotes have no {column}. Fill it in, or leave those rows out.")
    return quotes


def is_simulated(sources: Collection[str]) -> bool:
    if SIMULATED in sources and len(set(sources)) > 1:
        raise KalbhavError(
            "Simulated and real quotes cannot be mixed. Keep them in two home folders: kalbhav --home DIR ..."
        )
    return SIMULATED in sources

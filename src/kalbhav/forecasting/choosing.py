"""Which series were asked for, and what to say of those that cannot be forecast."""

from datetime import date

import polars as pl

from kalbhav.history import History
from kalbhav.names.choices import Typed, find_all
from kalbhav.outlook import why_skipped
from kalbhav.runtime.errors import KalbhavError


def chosen_series(
    history: History,
    market: Typed,
    commodity: Typed,
    state: Typed,
    variety: str | None,
    spellings: pl.DataFrame | None,
) -> pl.DataFrame:
    if history.series.is_empty():
        raise KalbhavError(f"There are no prices before {history.origin}. Import older ones, or give a later --origin.")
    return find_all(history.series, market, commodity, state, variety, spellings)


def nothing_to_forecast(origin: date) -> KalbhavError:
    return KalbhavError(
        f"Nothing to forecast: the chosen series have {why_skipped(origin)}. "
        "Import newer prices, or give an earlier --origin."
    )

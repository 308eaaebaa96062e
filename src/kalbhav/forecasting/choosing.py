"""Which series were asked for, and what to say of those that cannot be forecast."""

from datetime import date

import polars as pl

from kalbhav.errors import KalbhavError
from kalbhav.history import History
from kalbhav.horizon import ACTIVE_DAYS
from kalbhav.lookup import find_series


def chosen_series(
    history: History,
    market: str | None,
    commodity: str | None,
    state: str | None,
    variety: str | None,
    spellings: pl.DataFrame | None,
) -> pl.DataFrame:
    if history.series.is_empty():
        raise KalbhavError(f"There are no prices before {history.origin}. Import older ones, or give a later --origin.")
    return find_series(history.series, market, commodity, state, variety, spellings)


def why_skipped(origin: date) -> str:
    return f"no quote in the {ACTIVE_DAYS} days before {origin}"


def nothing_to_forecast(origin: date) -> KalbhavError:
    return KalbhavError(
        f"Nothing to forecast: the chosen series have {why_skipped(origin)}. "
        "Import newer prices, or give an earlier --origin."
    )

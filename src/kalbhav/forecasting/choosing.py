"""Which series were asked for, and whether any of them can be forecast. Both are known before any training."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from kalbhav.archive.spelling import state_label
from kalbhav.errors import KalbhavError
from kalbhav.forecasting.estimates import find_estimates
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
    return find_series(history.series, market, commodity, state and state_label(state), variety, spellings)


def can_forecast(history: History, series: Sequence[str]) -> bool:
    is_quoted = any(len(rows) for _, _, rows in history.panels(series, ACTIVE_DAYS))
    return is_quoted or bool(find_estimates(history, series))


def why_skipped(origin: date) -> str:
    return f"no quote in the {ACTIVE_DAYS} days before {origin}"


def nothing_to_forecast(origin: date) -> KalbhavError:
    return KalbhavError(
        f"Nothing to forecast: the chosen series have {why_skipped(origin)}. "
        "Import newer prices, or give an earlier --origin."
    )

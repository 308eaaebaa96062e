"""Forecasts from a frame of quotes, with no home folder."""

from datetime import date, datetime
from typing import Any

import polars as pl

from kalbhav.archive import history_from_quotes
from kalbhav.errors import KalbhavError
from kalbhav.forecasting.outlooks import make_outlook
from kalbhav.forecasting.trained import train
from kalbhav.lookup import find_series
from kalbhav.models import DEFAULT_MODEL
from kalbhav.sources.frames import quotes_from_frame


def forecast(
    frame: Any,
    *,
    origin: date | str | None = None,
    model: str = DEFAULT_MODEL,
    settings: dict[str, Any] | None = None,
    market: str | None = None,
    commodity: str | None = None,
    state: str | None = None,
    variety: str | None = None,
) -> Any:
    """Clean the quotes in a pandas or Polars frame, train on them and forecast each recently quoted series.

    The result is a frame of the same library with the columns of `kalbhav forecast --out`. The names choose which
    series are forecast; all of them are learnt from.
    """
    history = history_from_quotes(quotes_from_frame(frame), _as_date(origin))
    wanted = find_series(history.series, market, commodity, state, variety)["series_id"].to_list()
    table = make_outlook(model, train(model, history, settings).model, history, wanted).table()
    return table if isinstance(frame, pl.DataFrame | pl.LazyFrame) else table.to_pandas()


def _as_date(origin: date | str | None) -> date | None:
    if isinstance(origin, str):
        try:
            return date.fromisoformat(origin)
        except ValueError as error:
            raise KalbhavError(f"The origin {origin!r} is not a date. Write it as YYYY-MM-DD.") from error
    return origin.date() if isinstance(origin, datetime) else origin

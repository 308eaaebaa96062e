"""Forecasts from a frame of quotes, with no home folder."""

from datetime import date, datetime
from typing import Any

import polars as pl

from kalbhav.archive import history_from_quotes
from kalbhav.archive.identity import identify, names_in
from kalbhav.forecasting.choosing import chosen_series, nothing_to_forecast
from kalbhav.forecasting.outlooks import can_forecast, make_outlook
from kalbhav.forecasting.trained import train
from kalbhav.models import DEFAULT_MODEL
from kalbhav.names.aliases import shipped_aliases
from kalbhav.outlook import why_skipped
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note
from kalbhav.sources.frames import quotes_from_frame, understood_columns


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
    series are forecast, and all of them are learnt from; a name also stands in for a column that the frame lacks.
    """
    names = {"state": state, "market": market, "commodity": commodity}
    lacking: Any = {name: names[name] for name in names.keys() - understood_columns(frame)}
    quotes = quotes_from_frame(frame, **lacking)
    history = history_from_quotes(quotes, _as_date(origin))
    spellings = _spellings(quotes) if market or commodity else None
    wanted = chosen_series(history, market, commodity, state, variety, spellings)["series_id"].to_list()
    if not can_forecast(history, wanted):
        raise nothing_to_forecast(history.origin)
    outlook = make_outlook(model, train(model, history, settings).model, history, wanted)
    if skipped := len(wanted) - len(outlook.series):
        note(f"Skipped {skipped:,} series: {why_skipped(history.origin)}.")
    return outlook.table() if isinstance(frame, pl.DataFrame | pl.LazyFrame) else outlook.table().to_pandas()


def _spellings(quotes: pl.DataFrame) -> pl.DataFrame:
    """Every name that a market or a commodity has in the quotes, with its key."""
    names = identify(names_in(quotes), shipped_aliases())
    return pl.concat(names.select(kind=pl.lit(kind), key=f"{kind}_key", name=kind) for kind in ("market", "commodity"))


def _as_date(origin: date | str | None) -> date | None:
    """From a date, a timestamp of any library, or ISO text."""
    try:
        return None if origin is None else datetime.fromisoformat(str(origin)).date()
    except ValueError as error:
        raise KalbhavError(f"The origin {origin!r} is not a date. Write it as YYYY-MM-DD.") from error

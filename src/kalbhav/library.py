"""Forecasts from a frame of quotes, with no home folder."""

import warnings
from collections.abc import Mapping, Sequence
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
from kalbhav.sources.options import speaking_python
from kalbhav.tables.dates import INDIA

UNNAMED = "Unnamed"  # the state, market or commodity of a frame that gives none
_SERIES_NAMED = 3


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
    unit: str | None = None,
    columns: Mapping[str, str] | None = None,
    ignore: Sequence[str] | None = None,
    date_order: str | None = None,
    trust_prices: bool = False,
    **reading: Any,
) -> Any:
    """Clean the quotes in a frame or a pandas Series, train on them and forecast each recently quoted series.

    The result is a frame of the same library with the columns of `kalbhav forecast --out`. The names choose which
    series are forecast, and all of them are learnt from; a name also stands in for a column that the frame lacks.
    The other keywords are those of `read_quotes`.
    """
    reading |= {"unit": unit, "columns": columns, "ignore": ignore, "date_order": date_order}
    quotes = quotes_in(frame, state, market, commodity, trust_prices=trust_prices, **reading)
    with speaking_python():
        history = history_from_quotes(quotes, _as_date(origin), on_flagged=_warn_of_lost_series)
        spellings = _spellings(quotes) if market or commodity else None
        wanted = chosen_series(history, market, commodity, state, variety, spellings)["series_id"].to_list()
        if not can_forecast(history, wanted):
            raise nothing_to_forecast(history.origin)
    outlook = make_outlook(model, train(model, history, settings).model, history, wanted)
    if skipped := len(wanted) - len(outlook.series):
        note(f"Skipped {skipped:,} series: {why_skipped(history.origin)}.")
    return outlook.table() if isinstance(frame, pl.DataFrame | pl.LazyFrame) else outlook.table().to_pandas()


def quotes_in(
    frame: Any, state: str | None = None, market: str | None = None, commodity: str | None = None, **reading: Any
) -> pl.DataFrame:
    """The names stand in for columns that the frame lacks, and a name that nothing gives is UNNAMED."""
    names = {"state": state, "market": market, "commodity": commodity}
    lacking: Any = {name: names[name] for name in names.keys() - understood_columns(frame, **reading)}
    return quotes_from_frame(frame, **{"unnamed": UNNAMED, **lacking, **reading})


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
        warnings.warn(message, stacklevel=4)
    if kept.is_empty() and len(lost):
        raise KalbhavError(message)


def _spellings(quotes: pl.DataFrame) -> pl.DataFrame:
    """Every name that a market or a commodity has in the quotes, with its key."""
    names = identify(names_in(quotes), shipped_aliases())
    return pl.concat(names.select(kind=pl.lit(kind), key=f"{kind}_key", name=kind) for kind in ("market", "commodity"))


def _as_date(origin: date | str | None) -> date | None:
    """From a date, a timestamp of any library, or ISO text. One with a zone gives its day in India."""
    if origin is None:
        return None
    try:
        moment = datetime.fromisoformat(str(origin))
        return (moment.astimezone(INDIA) if moment.tzinfo else moment).date()
    except ValueError as error:
        raise KalbhavError(f"The origin {origin!r} is not a date. Write it as YYYY-MM-DD.") from error

"""Section 6.1's open question: hide real markets, leave a few of their quotes, and forecast them by estimate."""

from dataclasses import dataclass
from datetime import date, timedelta
from itertools import product

import numpy as np
import polars as pl

from kalbhav.bench.metrics import quantile_loss
from kalbhav.forecasting import estimates
from kalbhav.history import FrameSource, History, last_quotes
from kalbhav.models import CaseModel, Model
from kalbhav.models.case_quantiles import summarise
from kalbhav.models.checked import checked_predict
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, MEDIAN, QUANTILES
from kalbhav.study.design import Design, Periods

ESTIMATE = "estimate"
LAST_GATHERED = "last gathered price"
NOT_HIDDEN = "not hidden"

# Sums over a window's traded days. `quotes` and `silence` are null for NOT_HIDDEN.
ERROR_SCHEMA = pl.Schema(
    {
        "series_id": pl.String(),
        "quotes": pl.Int64(),
        "silence": pl.Int64(),
        "method": pl.String(),
        "origin": pl.Date(),
        "days": pl.Int64(),
        "price": pl.Float64(),
        "missed": pl.Float64(),
        "loss": pl.Float64(),
        "covered": pl.Int64(),
    }
)


def hidden_origins(design: Design, periods: Periods) -> list[date]:
    """Spread evenly over the test, each with 30 days of it still to come."""
    room = (periods.end - periods.test_from).days - HORIZON
    offsets = np.unique(np.linspace(0, room, design.hidden_origins if room >= 0 else 0).astype(int))
    return [periods.test_from + timedelta(days=int(offset)) for offset in offsets]


def without_markets(history: History, hidden: pl.DataFrame) -> History:
    """Without any variety that the markets of these series quote for their commodities."""
    return history.where(
        ~pl.struct("market_key", "commodity").is_in(hidden.select("market_key", "commodity").to_struct().implode())
    )


@dataclass(frozen=True, eq=False)
class HiddenTrial:
    model: Model  # trained without the hidden markets
    history: History  # official, and running at least 30 days past the origin
    hidden: pl.DataFrame  # of one commodity
    origin: date
    design: Design


def run_hidden_trial(trial: HiddenTrial) -> pl.DataFrame:
    """Errors in ERROR_SCHEMA. A market counts only if it has an estimate for every count of quotes and silence."""
    past, ids = trial.history.before(trial.origin), trial.hidden["series_id"].to_list()
    actual = trial.history.before(trial.origin + timedelta(days=HORIZON)).prices(ids, HORIZON)
    cells, gathered, surveyed = _surveys(trial, past.prices(ids, estimates.LOOK_BACK_DAYS), actual)
    found = estimates.find_estimates(surveyed) if len(cells) else []
    if not found:
        return pl.DataFrame(schema=ERROR_SCHEMA)
    estimated = np.full((len(cells), HORIZON, len(QUANTILES)), np.nan)
    positions = list(map(cells["copy_id"].to_list().index, (estimate.series_id for estimate in found)))
    estimated[positions] = _forecast(trial.model, without_markets(past, trial.hidden), found)

    whole = cells.select(pl.lit(pl.Series(np.isfinite(estimated).all(axis=(1, 2)))).all().over("row")).to_series()
    cells, estimated, gathered = cells.filter(whole), estimated[whole], gathered[whole]
    markets = cells.unique("row", maintain_order=True).with_columns(quotes=None, silence=None)
    forecasts = (
        (ESTIMATE, cells, estimated),
        (LAST_GATHERED, cells, np.broadcast_to(last_quotes(gathered)[0][:, None, None], estimated.shape)),
        (NOT_HIDDEN, markets, checked_predict(trial.model, past, markets["series_id"].to_list()).quantiles),
    )
    return pl.concat(
        windows.with_columns(method=pl.lit(method), origin=trial.origin, **_errors(quantiles, actual[windows["row"]]))
        .select(ERROR_SCHEMA.names())
        .cast(ERROR_SCHEMA)
        for method, windows, quantiles in forecasts
    )


def _surveys(trial: HiddenTrial, prices: np.ndarray, actual: np.ndarray) -> tuple[pl.DataFrame, np.ndarray, History]:
    """Copies of each hidden market as a surveyor would have left it, their prices, and a history that holds them."""
    design, days = trial.design, prices.shape[1]
    copies, gathered = [], []
    for row, series_id in enumerate(trial.hidden["series_id"]):
        traded = np.flatnonzero(~np.isnan(prices[row]))
        enough = np.sum(traded < days - max(design.hidden_silences)) >= max(design.hidden_quotes)
        if enough and traded[-1] >= days - ACTIVE_DAYS and not np.isnan(actual[row]).all():
            for quotes, silence in product(design.hidden_quotes, design.hidden_silences):
                copies.append((f"{series_id} {quotes} {silence}", series_id, row, quotes, silence))
                kept = traded[traded < days - silence][-quotes:]
                gathered.append(np.where(np.isin(np.arange(days), kept), prices[row], np.nan))
    schema = {"copy_id": pl.String, "series_id": pl.String, "row": pl.Int64, "quotes": pl.Int64, "silence": pl.Int64}
    cells = pl.DataFrame(copies, schema=schema, orient="row")
    outside = trial.hidden[cells["row"]].with_columns(series_id=cells["copy_id"], official=False)

    panel = without_markets(trial.history.before(trial.origin), trial.hidden).panel(trial.hidden["commodity"][0], days)
    series, values = pl.concat([panel.series, outside]), np.vstack([panel.price, *gathered])
    position, day = np.nonzero(~np.isnan(values))
    rows = series[position].with_columns(ts=np.datetime64(panel.first_day, "D") + day, target=values[position, day])
    return cells, values[len(panel.series) :], History(trial.origin, series, FrameSource(rows))


def _forecast(model: Model, history: History, found: list[estimates.Estimate]) -> np.ndarray:
    similar = estimates.similar_series(found)
    if isinstance(model, CaseModel):
        return summarise(estimates.estimated_support(found, model.support(history, similar), similar)).quantiles
    last_price, _ = last_quotes(history.prices(similar, ACTIVE_DAYS))
    return estimates.estimated_quantiles(found, checked_predict(model, history, similar).quantiles, last_price, similar)


def _errors(quantiles: np.ndarray, actual: np.ndarray) -> dict[str, np.ndarray]:
    return {
        "days": np.sum(~np.isnan(actual), axis=1),
        "price": np.nansum(actual, axis=1),
        "missed": np.nansum(np.abs(quantiles[:, :, MEDIAN] - actual), axis=1),
        "loss": np.nansum(quantile_loss(quantiles, actual), axis=1),
        "covered": np.sum((quantiles[:, :, 0] <= actual) & (actual <= quantiles[:, :, -1]), axis=1),
    }


def hidden_summary(errors: pl.DataFrame) -> pl.DataFrame:
    """For each method, count of quotes and silence: the median's error and WQL as shares of price, and coverage."""
    return errors.group_by("method", "quotes", "silence", maintain_order=True).agg(
        error=pl.col("missed").sum() / pl.col("price").sum(),
        wql=pl.col("loss").sum() / pl.col("price").sum(),
        coverage=pl.col("covered").sum() / pl.col("days").sum(),
        windows=pl.len(),
        markets=pl.col("series_id").n_unique(),
    )

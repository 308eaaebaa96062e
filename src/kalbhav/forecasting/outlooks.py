"""Asks a fitted model about a history, and gathers all that goes with its answer."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from kalbhav.evidence import Support
from kalbhav.evidence.weighted import nominal_levels
from kalbhav.forecasting.estimates import (
    Estimate,
    estimated_quantiles,
    estimated_support,
    find_estimates,
    similar_series,
)
from kalbhav.history import History, last_quotes
from kalbhav.history.gaps import weekly_medians
from kalbhav.models import DEFAULT_MODEL, CaseModel, Model
from kalbhav.models.case_quantiles import summarise
from kalbhav.models.checked import check_quantiles, check_shape
from kalbhav.outlook import BY_ESTIMATE, BY_FALLBACK, BY_MODEL, EARLIER_WEEKS, RECENT_DAYS, Outlook
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, QUANTILES


def make_outlook(
    name: str, model: Model, history: History, series: Sequence[str] | None = None, companion: CaseModel | None = None
) -> Outlook:
    """Forecast those of `series`, by default of all, that have a recent quote or can be estimated.

    `companion` is a fitted default model, whose cases the outlook carries if `model` has none to show.
    """
    estimates = find_estimates(history, series)
    estimated = [estimate.series_id for estimate in estimates]
    quoted = sorted(set(history.active(series)) - set(estimated))
    # The markets that estimates rest on are forecast too, after the wanted ones, and dropped again.
    asked = list(dict.fromkeys(quoted + similar_series(estimates)))
    ids = quoted + estimated

    prices, arrivals, earlier = _recent(history, asked + estimated)
    asked_price, age = last_quotes(prices[: len(asked)])
    last_price = np.concatenate([asked_price[: len(quoted)], [estimate.price for estimate in estimates]])
    last_day = [*(np.datetime64(history.origin) - age[: len(quoted)]).tolist(), *(e.last_day for e in estimates)]
    kept = np.r_[: len(quoted), len(asked) : len(prices)]

    explainer = case_model_of(model) or companion
    support = _support(explainer, history, asked, len(quoted), estimates) if explainer else None
    if support and explainer is model:
        raw, chances = summarise(support)
    else:
        raw = check_shape(
            model.predict(history, asked) if asked else np.empty((0, HORIZON, len(QUANTILES))), len(asked)
        )
        raw = np.concatenate([raw[: len(quoted)], estimated_quantiles(estimates, raw, asked_price, asked)])
        chances = np.full(raw.shape[:2], np.nan)
    quantiles, fallback = check_quantiles(raw, history, ids)
    unknown = np.isnan(chances).any(axis=1)
    chances[unknown] = _chance_from_quantiles(quantiles[unknown], last_price[unknown])

    method = np.where(fallback, BY_FALLBACK, [BY_MODEL] * len(quoted) + [BY_ESTIMATE] * len(estimates))
    table = history.labels(ids).with_columns(
        pl.Series("last_price", last_price, pl.Float64),
        pl.Series("last_day", last_day, pl.Date),
        pl.Series("recent_quotes", (~np.isnan(prices[kept])).sum(axis=1), pl.Int64),
        pl.Series("method", method.tolist(), pl.String),
        pl.Series("similar_series", [[]] * len(quoted) + [e.similar_series for e in estimates], pl.List(pl.String)),
    )
    evidence_model = None if explainer is None else name if explainer is model else DEFAULT_MODEL
    return Outlook(
        history.origin,
        name,
        history.simulated,
        table,
        quantiles,
        chances,
        prices[kept],
        arrivals[kept],
        support,
        evidence_model,
        model.case_share,
        starter=bool(explainer and explainer.uses_starter),
        earlier_prices=earlier[kept],
    )


def can_forecast(history: History, series: Sequence[str]) -> bool:
    """Known before any training."""
    is_quoted = any(len(rows) for _, _, rows in history.panels(series, ACTIVE_DAYS))
    return is_quoted or bool(find_estimates(history, series))


def case_model_of(model: Model) -> CaseModel | None:
    """The model itself if it has cases, or the member of a blend that has."""
    return model if isinstance(model, CaseModel) else model.case_model


def _support(model: CaseModel, history: History, asked: list[str], kept: int, estimates: list[Estimate]) -> Support:
    support = model.support(history, asked)
    if not estimates:
        return support
    extra = estimated_support(estimates, support, asked)
    rows = ("leaves", "levels", "last_price")
    return Support(
        support.table, *(np.concatenate([getattr(support, row)[:kept], getattr(extra, row)]) for row in rows)
    )


def _recent(history: History, series: list[str]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Daily prices and arrivals, and the weekly prices before them."""
    prices, arrivals = np.full((2, len(series), RECENT_DAYS), np.nan, dtype=np.float32)
    earlier = np.full((len(series), EARLIER_WEEKS), np.nan, dtype=np.float32)
    for panel, positions, rows in history.panels(series, 7 * EARLIER_WEEKS + RECENT_DAYS):
        prices[positions], arrivals[positions] = panel.price[rows, -RECENT_DAYS:], panel.arrivals[rows, -RECENT_DAYS:]
        earlier[positions] = weekly_medians(panel.price[rows, :-RECENT_DAYS])
    return prices, arrivals, earlier


def _chance_from_quantiles(quantiles: np.ndarray, last_price: np.ndarray) -> np.ndarray:
    """(series, 30): along the line through the quantiles, which runs on one step beyond the outer two."""
    low, high = 2 * quantiles[..., :1] - quantiles[..., 1:2], 2 * quantiles[..., -1:] - quantiles[..., -2:-1]
    width = np.maximum(high - low, 1e-6)
    # The nudge puts a quantile that equals the last price on the side of "no rise".
    share = (last_price[:, None] * (1 + 1e-6) - low[..., 0]) / width[..., 0]
    return np.clip(1 - nominal_levels(share, (quantiles - low) / width), 0.05, 0.95)

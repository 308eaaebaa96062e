"""State and national prices from a history, and their forecasts from those of their markets."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from kalbhav.forecasting.common_price import common_price, middle_mean
from kalbhav.history import History, last_quotes
from kalbhav.history.gaps import carried_for, log_of
from kalbhav.names.price_units import unit_of
from kalbhav.regional import LIVE_DAYS, PAST_DAYS, SPANS, TABLE_SCHEMA, RegionalPrices
from kalbhav.runtime.horizon import HORIZON, MEDIAN, QUANTILES

_WARM_UP_DAYS = 180  # after which the day on which the reckoning began no longer shows
_LEAST_STATES = 2  # for a price to be called India's
_A_MOVE = 0.02
_SWING_DAYS = 180
_SWING_SPANS = (1, 3, 7, 14, 30)
# Chosen on the years from June 2018 of top-2019 and June 2022 of karnataka-2023.
_WIDTH, _LEAST_SHARE = 0.92, 0.2


@dataclass(frozen=True, eq=False)
class Group:
    """One crop's wholesale series in a state, or in India."""

    state: str | None
    series: pl.DataFrame
    prices: np.ndarray  # (series, days) logarithms
    market: np.ndarray  # (series,) numbered from 0
    common: np.ndarray  # (days,)
    premium: np.ndarray  # (series,) NaN for one with no quote in the last LIVE_DAYS


def make_regional(history: History, series_ids: Sequence[str], quantiles: np.ndarray) -> RegionalPrices:
    """`quantiles` are the (series, 30, 9) forecasts from the history's origin."""
    row_of = {series_id: row for row, series_id in enumerate(series_ids)}
    rows, pasts, forecasts = [], [], []
    for group in groups(history):
        forecast_rows = np.array([row_of.get(series_id, -1) for series_id in group.series["series_id"]])
        counted = (forecast_rows >= 0) & ~np.isnan(group.premium)
        if np.isnan(group.common[-1]) or not counted.any():
            continue
        described = _described(group, history)
        if group.state or described["states"] >= _LEAST_STATES:
            rows.append(described)
            pasts.append(group.common[-PAST_DAYS:])
            forecasts.append(_forecast(group, counted, np.log(quantiles[forecast_rows[counted]], dtype=np.float64)))
    return RegionalPrices(
        history.origin,
        pl.DataFrame(rows, schema=TABLE_SCHEMA),
        np.exp(np.reshape(pasts, (-1, PAST_DAYS))),
        np.exp(np.reshape(forecasts, (-1, HORIZON, len(QUANTILES)))),
    )


def groups(history: History) -> Iterator[Group]:
    wholesale = history.where(pl.col("official") & ~pl.col("retail"))
    for commodity in wholesale.commodities:
        if unit_of(commodity, 0) != "quintal":
            continue
        panel = wholesale.panel(commodity, PAST_DAYS + _WARM_UP_DAYS)
        prices, series = log_of(panel.price), panel.series.with_row_index("row")
        by_state = series.filter(pl.col("state") != "").sort("state", "row").partition_by("state")
        for state, part in [(None, series), *((part["state"][0], part) for part in by_state)]:
            own = prices[part["row"].to_numpy()].astype(np.float64)
            market = part["market_key"].rank("dense").to_numpy().astype(np.int64) - 1
            yield Group(state, part, own, market, *common_price(own, market))


def _described(group: Group, history: History) -> dict[str, Any]:
    is_live = ~np.isnan(group.premium)
    live = group.series.filter(is_live)
    described = {
        "commodity_key": live["commodity_key"][0],
        "commodity": live["commodity"][0],
        "state": group.state,
        "markets": live["market_key"].n_unique(),
        "states": live["state"].n_unique(),
        "last_day": history.origin - timedelta(days=int(last_quotes(group.prices[is_live])[1].min())),
    }
    now = last_quotes(group.prices[:, -LIVE_DAYS:])[0]
    for days in SPANS:
        moves = now - last_quotes(group.prices[:, -days - LIVE_DAYS : -days])[0]
        known = ~np.isnan(moves)
        varieties = np.bincount(group.market[known])
        by_market = np.expm1(np.bincount(group.market[known], moves[known])[varieties > 0] / varieties[varieties > 0])
        described[f"compared_{days}"] = len(by_market)
        described[f"rose_{days}"] = int((by_market > _A_MOVE).sum())
        described[f"fell_{days}"] = int((by_market < -_A_MOVE).sum())
    return described


def _forecast(group: Group, counted: np.ndarray, quantiles: np.ndarray) -> np.ndarray:
    """(30, 9). The markets' medians are read as their prices are. Their ranges hold noise that the group's lacks."""
    market = np.unique(group.market[counted], return_inverse=True)[1]
    medians, every = quantiles[:, :, MEDIAN].T - group.premium[counted], np.ones(len(market), bool)
    centre = np.array([middle_mean(np.ascontiguousarray(day), market, every)[0] for day in medians])
    offsets = (quantiles - quantiles[:, :, [MEDIAN]]).mean(axis=0)
    return centre[:, None] + _WIDTH * _common_share(group, counted)[:, None] * offsets


def _common_share(group: Group, counted: np.ndarray) -> np.ndarray:
    """(30,): the group's recent swings over its markets', at each distance. It is 1 where there are none to go by."""
    own, common = carried_for(group.prices[counted, -_SWING_DAYS:], LIVE_DAYS - 1), group.common[-_SWING_DAYS:]
    shares = []
    for days in _SWING_SPANS:
        each, together = np.abs(own[:, days:] - own[:, :-days]), np.abs(common[days:] - common[:-days])
        both = ~np.isnan(each + together)
        apart = each[both].sum()
        shares.append((together * both)[both].sum() / apart if apart else 1.0)
    return np.clip(np.interp(np.arange(1, HORIZON + 1), _SWING_SPANS, shares), _LEAST_SHARE, 1)

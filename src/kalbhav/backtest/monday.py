"""One Monday's lots, each judged under every strategy."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from kalbhav.advice.adviser import Adviser
from kalbhav.advice.figures import keeping
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.markets import DEFAULT_RADIUS_KM, MarketMap
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import ADVICE_DAYS, Futures, Sales, next_open_day
from kalbhav.advice.terms import Remarks, Terms, settle_terms
from kalbhav.backtest.judge import STRATEGIES, Judge
from kalbhav.history.gaps import last_traded_day
from kalbhav.outlook import Outlook

QUINTALS = 10.0
RECENT_DAYS = 7

RESULT_SCHEMA = pl.Schema(
    {
        "row": pl.Int64(),
        "cost_scale": pl.Float64(),
        "travel": pl.Boolean(),
        "strategy": pl.Enum(STRATEGIES),
        "value": pl.Float64(),  # of selling now; the rest is a judge's Result
        "acted": pl.Boolean(),
        "gain": pl.Float64(),
        "km": pl.Float64(),
        "days_held": pl.Int64(),
        "days_late": pl.Int64(),
        "quintals": pl.Float64(),
        "promised_gain": pl.Float64(),
        "promised_bad_case": pl.Float64(),
        "promised_chance_worse": pl.Float64(),
        "as_reported_acted": pl.Boolean(),
        "as_reported_gain": pl.Float64(),
    }
)


def judge_monday(
    outlook: Outlook,
    prices: np.ndarray,
    cost_scales: Sequence[float],
    policy: Policy,
    quintals: float = QUINTALS,
    sample: int = 1,
) -> pl.DataFrame:
    """One row for each lot, cost scale, strategy and choice of travel. `prices` is (series, days from the origin).

    One lot in `sample` is judged, and others on another Monday. All markets can still be travelled to.
    """
    series = outlook.series
    futures, sales = Futures(outlook), real_sales(prices, series["last_price"].to_numpy())
    recent = futures.quote_ages <= RECENT_DAYS
    # Without a quote of its own in the next 30 days, a lot has no "selling now" to be compared with.
    lots = series.with_row_index().filter(recent & (sales.delay[0] < ADVICE_DAYS), ~pl.col("retail"))
    lots = lots.sample(fraction=1 / sample, seed=outlook.origin.toordinal()).sort("index")
    groups = lots.group_by("commodity_key", "commodity", "state").agg("index").sort("commodity_key", "state")
    maps = {key: MarketMap(series, key) for key in groups["commodity_key"].unique()}
    judges: dict[Terms, Judge] = {}  # states with the same charges share one, and so its valuations
    results: list[tuple] = []
    for key, commodity, state, rows in groups.iter_rows():
        reaches = [[maps[key].within(row, DEFAULT_RADIUS_KM, 0, every) for every in (False, True)] for row in rows]
        for scale in cost_scales:
            terms = lot_terms(commodity, futures, scale, state)
            judge = judges.setdefault(terms, Judge(Adviser(futures, terms), sales, recent, quintals, policy))
            judge.adviser.standings.learn(np.unique(np.hstack([rows, *(every.rows for _, every in reaches)])))
            for row, (like, every) in zip(rows, reaches, strict=True):
                for travel, strategy, result in judge.results(row, like, every):
                    results.append((row, scale, travel, strategy, judge.value(row), *result))
    table = pl.DataFrame(results, schema=RESULT_SCHEMA, orient="row")
    labels = series.select("series_id", "state", "market", "commodity")[table["row"]]
    return labels.hstack(table.drop("row")).with_columns(monday=outlook.origin)


def lot_terms(commodity: str, futures: Futures, cost_scale: float, state: str | None = None) -> Terms:
    """The defaults, scaled. A crop goes into a cold room only if it can, and would not outlast the forecast without."""
    ambient, cold = (keeping(commodity, storage) for storage in (Storage.AMBIENT, Storage.COLD))
    lot = Lot(QUINTALS, Storage.COLD if cold and not (ambient and ambient.days >= ADVICE_DAYS) else Storage.AMBIENT)
    terms = settle_terms(lot, commodity, futures.today, futures.days, Remarks(), state)
    costs = ("daily_fee", "flat_fee", "daily_loss", "waiting_loss", "commission", "handling", "cost_scale")
    return replace(terms, **{name: cost_scale * getattr(terms, name) for name in costs})


def real_sales(prices: np.ndarray, last_price: np.ndarray) -> Sales:
    """(30, series). Where no quote follows, the lot waits to the end of `prices` and gets the last one before."""
    known = np.vstack([last_price, prices.T])
    latest = last_traded_day(~np.isnan(known.T), never=0)[:, -1]
    sale_day = next_open_day(~np.isnan(prices.T))[:ADVICE_DAYS]
    price = np.take_along_axis(known, np.where(sale_day < prices.shape[1], sale_day + 1, latest), axis=0)
    return Sales(price, sale_day - np.arange(ADVICE_DAYS)[:, None])

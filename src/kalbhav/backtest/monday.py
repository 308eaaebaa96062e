"""One Monday's lots: what each strategy would have done with them, and what that really brought in."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from kalbhav.advice import proceeds
from kalbhav.advice.adviser import Adviser
from kalbhav.advice.figures import keeping
from kalbhav.advice.lot import Lot, Storage
from kalbhav.advice.markets import DEFAULT_RADIUS_KM, NOWHERE, MarketMap, Reach
from kalbhav.advice.policy import Policy
from kalbhav.advice.scenarios import ADVICE_DAYS, Futures, Sales, next_open_day
from kalbhav.advice.terms import Remarks, Terms, settle_terms
from kalbhav.history.gaps import last_traded_day
from kalbhav.outlook import Outlook

QUINTALS = 10.0
RECENT_DAYS = 7
ADVICE, ALWAYS_HOLD, CHASE, HINDSIGHT = STRATEGIES = ("advice", "always hold", "chase", "hindsight")

# Gains are rupees against selling now; `acted` is false for a lot that is simply sold now.
RESULT_SCHEMA = pl.Schema(
    {
        "row": pl.Int64(),
        "cost_scale": pl.Float64(),
        "travel": pl.Boolean(),
        "strategy": pl.Enum(STRATEGIES),
        "value": pl.Float64(),  # of selling now
        "acted": pl.Boolean(),
        "gain": pl.Float64(),
        "km": pl.Float64(),
        "days_held": pl.Int64(),
        "days_late": pl.Int64(),  # from the planned day to the next real quote
        "quintals": pl.Float64(),
        "promised_gain": pl.Float64(),
        "promised_bad_case": pl.Float64(),
        "promised_chance_worse": pl.Float64(),
    }
)
_NO_PROMISE = (None, None, None)


def judge_monday(outlook: Outlook, prices: np.ndarray, cost_scales: Sequence[float], policy: Policy) -> pl.DataFrame:
    """One row for each lot, cost scale, strategy and choice of travel. `prices` is (series, days from the origin)."""
    futures, sales = Futures(outlook), real_sales(prices, outlook.series["last_price"].to_numpy())
    recent = futures.quote_ages <= RECENT_DAYS
    # Without a quote of its own in the next 30 days, a lot has no "selling now" to be compared with.
    is_lot = recent & (sales.delay[0] < ADVICE_DAYS) & ~outlook.series["retail"].to_numpy()
    results: list[tuple] = []
    for key, name in outlook.series.select("commodity_key", "commodity").unique().sort("commodity_key").iter_rows():
        markets = MarketMap(outlook.series, key)
        rows = np.flatnonzero(is_lot & (outlook.series["commodity_key"] == key).to_numpy()).tolist()
        reaches = [markets.within(row, DEFAULT_RADIUS_KM) for row in rows]
        for scale in cost_scales:
            judge = _Judge(Adviser(futures, lot_terms(name, futures, scale)), sales, recent, policy)
            for row, reach in zip(rows, reaches, strict=True):
                results += ((row, scale, *result) for result in judge.results(row, reach))
    table = pl.DataFrame(results, schema=RESULT_SCHEMA, orient="row")
    labels = outlook.series.select("series_id", "state", "market", "commodity")[table["row"]]
    return labels.hstack(table.drop("row")).with_columns(monday=outlook.origin)


def lot_terms(commodity: str, futures: Futures, cost_scale: float) -> Terms:
    """The defaults, scaled. A crop that outlasts the forecast at ambient is kept so; others go into a cold room."""
    ambient = keeping(commodity, Storage.AMBIENT)
    lot = Lot(QUINTALS, Storage.AMBIENT if ambient and ambient.days >= ADVICE_DAYS else Storage.COLD)
    terms = settle_terms(lot, commodity, futures.today, futures.days, Remarks())
    costs = ("daily_fee", "flat_fee", "daily_loss", "waiting_loss", "commission", "freight")
    return replace(terms, **{name: cost_scale * getattr(terms, name) for name in costs})


def real_sales(prices: np.ndarray, last_price: np.ndarray) -> Sales:
    """(30, series). Where no quote follows, the lot waits to the end of `prices` and gets the last one before."""
    known = np.vstack([last_price, prices.T])
    latest = last_traded_day(~np.isnan(known.T), never=0)[:, -1]
    sale_day = next_open_day(~np.isnan(prices.T))[:ADVICE_DAYS]
    price = np.take_along_axis(known, np.where(sale_day < prices.shape[1], sale_day + 1, latest), axis=0)
    return Sales(price, sale_day - np.arange(ADVICE_DAYS)[:, None])


class _Judge:
    def __init__(self, adviser: Adviser, sales: Sales, recent: np.ndarray, policy: Policy) -> None:
        self._adviser, self._recent, self._policy = adviser, recent, policy
        self._terms = terms = adviser.terms
        days = np.arange(min(terms.last_day + 1, ADVICE_DAYS))[:, None]
        sales = sales.first(len(days))
        self._delay = sales.delay
        self._net = proceeds.takings(sales, days, terms) - proceeds.storage_fee(days, terms)  # (days, series)
        self._now = proceeds.selling_now(sales, terms)
        self._last_price = adviser.futures.outlook.series["last_price"].to_numpy()

    def results(self, row: int, reach: Reach) -> Iterator[tuple]:
        """Rows of RESULT_SCHEMA from `travel` on."""
        last_day = len(self._net) - 1
        for travel, within in ((False, NOWHERE), (True, reach)):
            if not travel or len(reach.rows):
                advised, best = self._advised(row, within), self._best_in_hindsight(row, within)
            yield travel, ADVICE, *advised
            yield travel, HINDSIGHT, *best, *_NO_PROMISE
        yield False, ALWAYS_HOLD, *self._sale(row, row, 0, last_day, QUINTALS if last_day else 0), *_NO_PROMISE
        yield True, CHASE, *self._chased(row, reach), *_NO_PROMISE

    def _advised(self, row: int, reach: Reach) -> tuple:
        comparison = self._adviser.compare(row, QUINTALS, self._policy, reach)
        if (choice := comparison.choose()) is None:
            return *self._sold_now(row), *_NO_PROMISE
        outlet = comparison.outlets[choice.outlet]
        sale = self._sale(row, outlet.row, outlet.km, choice.day, choice.quintals)
        return *sale, choice.expected_gain, choice.bad_case, choice.chance_worse

    def _chased(self, row: int, reach: Reach) -> tuple:
        """Go today to the best price of the past week, if it beats the own market's after freight."""
        lead = (self._last_price[reach.rows] - self._last_price[row]) * (1 - self._terms.commission) * QUINTALS
        lead = (lead - proceeds.freight(reach.km, QUINTALS, self._terms)) * self._recent[reach.rows]
        if lead.max(initial=0) <= 0:
            return self._sold_now(row)
        return self._sale(row, reach.rows[lead.argmax()], reach.km[lead.argmax()], 0, QUINTALS)

    def _best_in_hindsight(self, row: int, reach: Reach) -> tuple:
        rows, km = np.append(row, reach.rows), np.append(0.0, reach.km)
        # Hindsight sells only on days with a quote.
        net = np.where(self._delay[:, rows] == 0, self._net[:, rows], -np.inf)
        gains = QUINTALS * (net - self._now[row]) - proceeds.freight(km, QUINTALS, self._terms)
        day, market = divmod(int(gains.argmax()), len(rows))
        return (
            self._sale(row, rows[market], km[market], day, QUINTALS) if gains[day, market] > 0 else self._sold_now(row)
        )

    def _sold_now(self, row: int) -> tuple:
        return QUINTALS * self._now[row], False, 0.0, 0.0, 0, 0, 0.0

    def _sale(self, row: int, market: int, km: float, day: int, quintals: float) -> tuple:
        if not quintals:
            return self._sold_now(row)
        delay = self._delay[day, market]
        freight = proceeds.freight(km, quintals, self._terms) * proceeds.trips(delay, market != row)
        gain = quintals * (self._net[day, market] - self._now[row]) - freight
        return QUINTALS * self._now[row], True, float(gain), float(km), day, int(delay), quintals

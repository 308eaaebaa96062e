"""Outlooks whose cases are written by hand, so that the right advice can be worked out by hand."""

from dataclasses import dataclass, field
from datetime import date, timedelta

import numpy as np
import polars as pl

from kalbhav.evidence import LEAD_UP_DAYS, CaseTable, Support
from kalbhav.history import SERIES_SCHEMA
from kalbhav.outlook import RECENT_DAYS, Outlook
from kalbhav.runtime.horizon import HORIZON, QUANTILES

MONDAY = date(2024, 7, 1)
KM_PER_DEGREE = 111.195
DAYS = np.arange(HORIZON)


def day(index):
    return MONDAY + timedelta(days=index)


def drifting(*daily_rates):
    """A case for each rate, whose price moves by that share of the last price each day."""
    return 1 + np.outer(daily_rates, DAYS)


def wandering(seed, drift=0.01, spread=0.02, cases=50):
    steps = np.random.default_rng(seed).normal(drift, spread, (cases, HORIZON))
    return np.exp(steps.cumsum(axis=1))


@dataclass
class Market:
    name: str = "Home"
    price: float = 2000.0
    cases: np.ndarray | None = field(default_factory=lambda: drifting(0))  # None for a fallback
    commodity: str = "Onion"
    variety: str | None = "Local"
    km_north: float | None = 0.0
    shut_on: tuple = ()  # weekdays, 0 for Monday
    silent_days: int = 0
    retail: bool = False
    usual: float | None = None  # its price before the last quote, give or take a rupee; by default `price`, unmoving
    tonnes: float = np.nan  # a day
    state: str = "Karnataka"


def elsewhere(name="Far", price=2600.0, cases=None, **changes):
    """A large market that usually pays what the default one does, so that all of its lead counts."""
    cases = drifting(0) if cases is None else cases
    return Market(name, price, cases, **{"km_north": 50, "usual": 2000, "tonnes": 500} | changes)


def outlook_of(*markets, model="analog", simulated=False):
    blocks = [np.empty((0, HORIZON)) if market.cases is None else market.cases for market in markets]
    outcome = np.concatenate(blocks).astype(np.float32)
    count = len(outcome)
    table = CaseTable(
        labels=[["past", "Karnataka", "Past", "Onion", "Local"]],
        series=np.zeros(count, np.int32),
        origin=np.full(count, np.datetime64("2020-01-01")),
        last_price=np.ones(count, np.float32),
        lead_up=np.ones((count, LEAD_UP_DAYS), np.float16),
        outcome=outcome,
        leaf_starts=np.cumsum([0, *map(len, blocks)]),
        leaf_cases=np.arange(count, dtype=np.int32),
    )
    prices = np.array([market.price for market in markets])
    leaves = np.array([[-1 if market.cases is None else row] for row, market in enumerate(markets)], np.int32)
    support = Support(table, leaves, np.tile(QUANTILES, (len(markets), HORIZON, 1)), prices)
    plain = np.tile(np.linspace(0.9, 1.1, len(QUANTILES)), (HORIZON, 1))
    evidence = [support.evidence(row) for row in range(len(markets))]
    recent = np.array([_recent_prices(market) for market in markets])
    series = pl.DataFrame([_labels(market) for market in markets], schema=SERIES_SCHEMA).with_columns(
        last_price=prices,
        last_day=pl.Series([day(-1 - int(np.argmax(~np.isnan(row[::-1])))) for row in recent]),
        recent_quotes=(~np.isnan(recent)).sum(axis=1),
        method=pl.Series(["fallback" if market.cases is None else "model" for market in markets]),
        similar_series=pl.lit([], pl.List(pl.String)),
    )
    return Outlook(
        origin=MONDAY,
        model=model,
        simulated=simulated,
        series=series,
        quantiles=np.array(
            [one.quantiles() if one else price * plain for one, price in zip(evidence, prices, strict=True)]
        ),
        chance_of_rise=np.full((len(markets), HORIZON), 0.5),
        recent_prices=recent,
        recent_arrivals=np.where(np.isnan(recent), np.nan, [[market.tonnes] for market in markets]),
        support=support,
        evidence_model="analog",
    )


def _recent_prices(market):
    ago = np.arange(RECENT_DAYS, 0, -1)
    shut = np.isin(-ago % 7, market.shut_on) | (ago <= market.silent_days)
    prices = np.where(
        shut, np.nan, market.price if market.usual is None else market.usual + np.array([-1, 0, 0, 1])[ago % 4]
    )
    prices[np.flatnonzero(~shut)[-1:]] = market.price
    return prices


def _labels(market):
    placed = market.km_north is not None
    return {
        "series_id": f"{market.name}-{market.commodity}-{market.variety}".lower(),
        "market_key": market.name.lower(),
        "commodity_key": market.commodity.lower(),
        "state": market.state,
        "district": "Kolar",
        "market": market.name,
        "commodity": market.commodity,
        "variety": market.variety,
        "retail": market.retail,
        "official": True,
        "latitude": 13 + market.km_north / KM_PER_DEGREE if placed else None,
        "longitude": 78.0 if placed else None,
        "first_day": date(2020, 1, 1),
    }


def codes(notes):
    return {note.code for note in notes}


def values_of(notes, code):
    return next(note.values for note in notes if note.code is code)

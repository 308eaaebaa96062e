"""Invented crops with a season that can be known."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from kalbhav.history import History

ORIGIN = date(2026, 4, 20)


def seasonal_quotes(commodity="Onion", years=6.0, origin=ORIGIN, markets=3, swing=0.4, later_days=0):
    """Cheapest on 15 April and dearest six months on. Each market pays a tenth more than the one before."""
    days = np.datetime64(origin) + np.arange(-round(365.25 * years) | 1, later_days, 2)
    time = (days - np.datetime64("2026-04-15")).astype(int) / 365.25
    level = np.log(2000) + 0.05 * time - swing * np.cos(2 * np.pi * time)
    parts = [
        pl.DataFrame({"date": days, "modal_price": np.exp(level + 0.1 * market + noise).round()}).with_columns(
            state=pl.lit("Maharashtra"),
            district=pl.lit("Nashik"),
            market=pl.lit(f"Yard {'ABCDEFGH'[market]}"),
            commodity=pl.lit(commodity),
            variety=pl.lit("Local"),
        )
        for market in range(markets)
        for noise in [np.random.default_rng(market).normal(0, 0.02, len(days))]
    ]
    return pl.concat(parts)


def history_of(*quotes, origin=ORIGIN):
    rows = pl.concat(quotes).rename({"date": "ts", "modal_price": "target"})
    return History.from_frame(rows.with_columns(series_id=pl.concat_str("market", "commodity", separator="|")), origin)


def days_before(days):
    return ORIGIN - timedelta(days=days)

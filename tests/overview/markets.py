"""Invented markets that follow one path, each at its own level."""

from datetime import date, timedelta

import numpy as np
import polars as pl

from kalbhav.forecasting.outlooks import make_outlook
from kalbhav.forecasting.regional import make_regional
from kalbhav.history import History
from kalbhav.models import create_model
from kalbhav.release.folder import read_release, write_release

ORIGIN = date(2024, 3, 4)
DAYS = 200
LEVELS = (800, 900, 950, 1000, 1050, 1150, 2500)
FLAT = np.ones(DAYS)


def ending_in(ratio, days):
    """A flat path whose last days climb or fall to `ratio`."""
    return np.r_[np.ones(DAYS - days), np.geomspace(1, ratio, days + 1)[1:]]


def quotes(prices, market, state="Karnataka", commodity="Onion", variety="Local"):
    """`prices` end on the eve of ORIGIN, and NaN is a day with no trade."""
    days = [ORIGIN - timedelta(days=len(prices) - day) for day in range(len(prices))]
    names = {"state": state, "district": "Kolar", "market": market, "commodity": commodity, "variety": variety}
    keys = {"series_id": "-".join(names.values()).lower(), "market_key": f"{state}-{market}".lower()}
    labels = names | keys | {"commodity_key": commodity.lower()}
    rows = pl.DataFrame({"ts": days, "target": np.asarray(prices, float)}).drop_nans()
    return rows.with_columns(**{name: pl.lit(label) for name, label in labels.items()})


def markets(path=FLAT, levels=LEVELS, **names):
    return [
        quotes(level * path, f"Town{number}", **names).with_columns(
            latitude=13 + number / 3, longitude=76.0 + number % 3
        )
        for number, level in enumerate(levels)
    ]


def history_of(parts):
    return History.from_frame(pl.concat(parts, how="diagonal"), ORIGIN)


def forecast(parts):
    history = history_of(parts)
    outlook = make_outlook("last_value", create_model("last_value"), history)
    return outlook, make_regional(history, outlook.series["series_id"].to_list(), outlook.quantiles)


def release_of(home, parts):
    outlook, prices = forecast(parts)
    return read_release(home, write_release(home, outlook, {}, regional=prices))

"""Invented rows for the loopback server to serve."""

from datetime import date, timedelta
from itertools import product

import polars as pl

from kalbhav.quotes import DATA_GOV_IN, as_quotes
from kalbhav.sources.simulator import simulate
from tests.service.played_data_gov import NAMES, PRICES

DAY = date(2024, 6, 10)
NEXT_DAY = DAY + timedelta(days=1)
STATES = ("Karnataka", "Keralam", "Odisha")


def day_of_rows(day=DAY, states=STATES, markets=3):
    """Seven rows a market, with an exact duplicate and two prices under the same names, as the source has."""
    kinds = [("Onion", "FAQ", 0), ("Onion", "FAQ", 0), ("Onion", "Local", 5), ("Onion Green", "FAQ", 10)]
    kinds += [("Tomato", "FAQ", 20), ("Tomato", "FAQ", 30.5), ("Paddy(Common)", "FAQ", 40)]
    rows = [
        (state, ("Kolar", "Mandya")[market % 2], f"{state} Yard {market}", crop, "Other", grade, *figures)
        for state, market, (crop, grade, more) in product(states, range(markets), kinds)
        for figures in [(900.0, 1300.0, 1000.0 + 50 * market + more + day.day, day)]
    ]
    return as_quotes(pl.DataFrame(rows, schema=[*NAMES, *PRICES, "date"], orient="row"), DATA_GOV_IN)


def season(last_day=DAY, **sizes):
    """The simulator's markets as data.gov.in would publish them."""
    quotes = simulate(last_day=last_day, **{"markets": 6, "commodities": 2, "days": 120} | sizes)
    return as_quotes(quotes.drop("source", "arrivals_tonnes"), DATA_GOV_IN)


def same_rows(found, expected):
    columns = [*NAMES, "date", *PRICES]
    return found.lazy().select(columns).sort(columns).collect().equals(expected.select(columns).sort(columns))

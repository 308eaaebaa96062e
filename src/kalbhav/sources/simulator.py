"""Invented markets with seasons, shocks shared by neighbours, closed days and typing slips."""

from collections.abc import Iterator
from datetime import date, timedelta

import numpy as np
import polars as pl
from scipy.signal import lfilter

from kalbhav.quotes import SIMULATED, as_quotes

# Real towns, so that they have places on the map. Their prices here are invented.
_TOWNS = (
    ("Karnataka", "Kolar", "Kolar"),
    ("Maharashtra", "Nashik", "Lasalgaon"),
    ("Odisha", "Cuttack", "Banki"),
    ("Karnataka", "Chikkaballapur", "Chintamani"),
    ("Maharashtra", "Nashik", "Yeola"),
    ("Odisha", "Khordha", "Jatani"),
    ("Karnataka", "Kolar", "Malur"),
    ("Maharashtra", "Pune", "Junnar"),
    ("Odisha", "Dhenkanal", "Dhenkanal"),
    ("Karnataka", "Kolar", "Bangarapet"),
    ("Maharashtra", "Pune", "Pune"),
    ("Odisha", "Puri", "Puri"),
)
# Name, usual price in Rs per quintal, and how wild it is.
_CROPS = (("Tomato", 1500, 1.0), ("Onion", 1800, 0.7), ("Potato", 1200, 0.4))
_FOLLOW_DAYS = 4  # the slowest market follows its state this many days late
_SLIP_RATE = 0.002


def simulate(
    markets: int = 12, commodities: int = 3, days: int = 900, last_day: date = date(2024, 6, 30), seed: int = 0
) -> pl.DataFrame:
    """Quotes, with `simulated` as their source."""
    return pl.concat(simulate_each(markets, commodities, days, last_day, seed))


def simulate_each(markets: int, commodities: int, days: int, last_day: date, seed: int = 0) -> Iterator[pl.DataFrame]:
    """The same quotes a commodity at a time, for archives too large to hold."""
    towns = [_TOWNS[index % len(_TOWNS)] for index in range(markets)]
    places = pl.DataFrame(
        [
            (state, district, _numbered(town, index // len(_TOWNS)))
            for index, (state, district, town) in enumerate(towns)
        ],
        schema=["state", "district", "market"],
        orient="row",
    )
    dates = np.datetime64(last_day - timedelta(days=days - 1), "D") + np.arange(days)
    for index in range(commodities):
        name, usual_price, wildness = _CROPS[index % len(_CROPS)]
        random = np.random.default_rng([seed, index])
        quotes = _quotes(places, dates, usual_price, wildness, random)
        labels = {"commodity": _numbered(name, index // len(_CROPS)), "variety": "Local", "grade": "FAQ"}
        yield as_quotes(quotes.with_columns(pl.lit(value).alias(key) for key, value in labels.items()), SIMULATED)


def _numbered(name: str, round_number: int) -> str:
    return f"{name} {round_number + 1}" if round_number else name


def _wander(random: np.random.Generator, shape: tuple[int, ...], step: float, memory: float) -> np.ndarray:
    return lfilter([1], [1, -memory], random.normal(0, step, shape))


def _quotes(
    places: pl.DataFrame, dates: np.ndarray, usual_price: float, wildness: float, random: np.random.Generator
) -> pl.DataFrame:
    markets, days = len(places), len(dates)
    day_number = dates.astype(np.int64)
    state = places["state"].rank("dense").to_numpy() - 1

    season = 0.35 * np.sin(2 * np.pi * (day_number / 365.25 + random.random()))
    shared = _wander(random, (days + _FOLLOW_DAYS,), 0.025, 0.985)
    shared = shared + _wander(random, (state.max() + 1, days + _FOLLOW_DAYS), 0.02, 0.97)
    late = random.integers(0, _FOLLOW_DAYS + 1, markets)
    followed = shared[state[:, None], np.arange(days) + _FOLLOW_DAYS - late[:, None]]
    swing = wildness * (season + followed + _wander(random, (markets, days), 0.04, 0.6))  # (markets, days)
    price = np.round(usual_price * np.exp(random.normal(0, 0.12, (markets, 1)) + swing), -1)

    rest_day = np.arange(markets)[:, None] % 7
    is_open = (day_number % 7 != rest_day) & (random.random((markets, days)) < random.uniform(0.7, 1, (markets, 1)))
    market, day = np.nonzero(is_open)
    true_price = price[market, day]
    slip = np.where(random.random(len(day)) < _SLIP_RATE, random.choice([0.01, 0.1, 10], len(day)), 1)
    return places[market].with_columns(
        date=dates[day],
        min_price=np.round(true_price * random.uniform(0.75, 0.95, len(day)), -1),
        max_price=np.round(true_price * random.uniform(1.05, 1.2, len(day)), -1),
        modal_price=np.round(true_price * slip, 2),
        arrivals_tonnes=np.round(40 * np.exp(random.normal(-swing[market, day], 0.3)), 1),
    )

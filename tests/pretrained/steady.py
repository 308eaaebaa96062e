"""Prices whose right forecast is known, and a model that always gives the same one."""

from datetime import date, timedelta
from statistics import NormalDist

import numpy as np
import polars as pl

from kalbhav.models import Model
from kalbhav.runtime.horizon import QUANTILES

NOISE = 0.1
ORIGIN = date(2022, 1, 1)


def noisy_rows(days=240, series=60):
    """Prices of 1,000 with a known spread, so that the right quantiles are known."""
    grid = pl.DataFrame({"market": [f"m{number}" for number in range(series)]}).join(
        pl.DataFrame({"ts": pl.date_range(ORIGIN - timedelta(days=days), ORIGIN + timedelta(days=30), eager=True)}),
        how="cross",
    )
    prices = 1000 * np.exp(np.random.default_rng(0).normal(0, NOISE, len(grid)))
    return grid.with_columns(
        series_id="market", state=pl.lit("Goa"), district=pl.lit("Goa"), commodity=pl.lit("Onion"), target=prices
    )


class Steady(Model):
    def __init__(self, spread=NOISE, level=1000, silent=()):
        self.spread, self.level, self.silent = spread, level, silent

    def predict(self, history, series):
        quantiles = self.level * np.exp([NormalDist(0, self.spread).inv_cdf(level) for level in QUANTILES])
        return np.array([np.tile(quantiles, (30, 1)) * (np.nan if one in self.silent else 1) for one in series])

from collections.abc import Sequence
from statistics import NormalDist

import numpy as np

from kalbhav.history import History, last_quotes
from kalbhav.horizon import HORIZON, QUANTILES
from kalbhav.models.base import Model
from kalbhav.models.baselines.spreads import context_prices


class LastValue(Model):
    """MandiBench's toy forecaster: the last price, with a normal spread of 5% times the root of the days ahead."""

    def __init__(self, spread: float = 0.05) -> None:
        self.spread = spread

    def settings(self) -> dict[str, float]:
        return {"spread": self.spread}

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        last, _ = last_quotes(context_prices(history, series))
        normal = np.array([NormalDist().inv_cdf(level) for level in QUANTILES])
        ahead = np.arange(1, HORIZON + 1)[:, None]
        return last[:, None, None] * (1 + self.spread * np.sqrt(ahead) * normal)

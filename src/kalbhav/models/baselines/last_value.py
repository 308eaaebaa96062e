from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kalbhav.history import History, last_quotes
from kalbhav.models.baselines.spreads import context_prices
from kalbhav.models.baselines.tunable import Tunable
from kalbhav.runtime.horizon import HORIZON, NORMAL_QUANTILES


@dataclass(eq=False)
class LastValue(Tunable):
    """MandiBench's toy forecaster: the last price, with a normal spread of 5% times the root of the days ahead."""

    spread: float = 0.05

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        last, _ = last_quotes(context_prices(history, series))
        ahead = np.arange(1, HORIZON + 1)[:, None]
        return last[:, None, None] * (1 + self.spread * np.sqrt(ahead) * NORMAL_QUANTILES)

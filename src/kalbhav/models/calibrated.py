"""Any model, with its ranges widened or narrowed until they would have held at earlier origins."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kalbhav.history import History
from kalbhav.models.base import Model
from kalbhav.models.checked import PRICE_FLOOR, checked_predict
from kalbhav.models.replay import replays
from kalbhav.runtime.horizon import HORIZON, MEDIAN, QUANTILES

_ORIGINS = 6
_SERIES = 100  # at each origin
_NEARBY_DAYS = 3  # a forecast day learns from the days this close to it too
_LARGEST_STRETCH = 4.0
# With this many windows to go on, half of the measured correction is made.
_HALF_TRUST_WINDOWS = 20


class Calibrated(Model):
    """The median stays. It keeps no state, so a forecast depends only on the model and the history."""

    def __init__(self, model: Model) -> None:
        self.model = model

    def fit(self, history: History) -> None:
        self.model.fit(history)

    def settings(self) -> dict[str, Any]:
        return self.model.settings()

    def save(self, folder: Path) -> None:
        self.model.save(folder)

    def load(self, folder: Path) -> None:
        self.model.load(folder)

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        quantiles, fallback = checked_predict(self.model, history, series)
        median = quantiles[..., MEDIAN, None]
        stretched = median * (quantiles / median) ** self.stretches(history)
        return np.where(fallback[:, None, None], np.nan, stretched)

    def stretches(self, history: History) -> np.ndarray:
        """(30, 9): the factor on each quantile's distance from the median, in log price."""
        needed = [np.empty((0, HORIZON, MEDIAN))]
        for earlier, series, outcome in replays(history, _ORIGINS, _SERIES):
            quantiles, fallback = checked_predict(self.model, earlier, series)
            needed.append(_needed_stretches(quantiles[~fallback], outcome[~fallback]))
        by_band = _covering_stretches(np.concatenate(needed))
        return np.hstack([by_band, np.ones((HORIZON, 1)), by_band[:, ::-1]])


def _needed_stretches(quantiles: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """(windows, 30, 4): how far each central band, widest first, had to stretch to just reach the price."""
    median = quantiles[..., MEDIAN, None]
    miss = np.log(np.maximum(outcome[..., None], PRICE_FLOOR) / median)
    edge = np.log(np.where(miss < 0, quantiles[..., :MEDIAN], quantiles[..., :MEDIAN:-1]) / median)
    return np.abs(miss) / np.maximum(np.abs(edge), 1e-9)


def _covering_stretches(needed: np.ndarray) -> np.ndarray:
    """(30, 4): the stretch at which each band would have covered its nominal share of the traded days."""
    stretches = np.ones((HORIZON, MEDIAN))
    for day in range(HORIZON):
        nearby = needed[:, max(day - _NEARBY_DAYS, 0) : day + _NEARBY_DAYS + 1]
        traded = ~np.isnan(nearby[..., 0])
        if windows := traded.any(axis=1).sum():
            measured = [np.quantile(nearby[traded, band], 1 - 2 * QUANTILES[band]) for band in range(MEDIAN)]
            trust = windows / (windows + _HALF_TRUST_WINDOWS)
            stretches[day] = np.clip(measured, 1 / _LARGEST_STRETCH, _LARGEST_STRETCH) ** trust
    return stretches

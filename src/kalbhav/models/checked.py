"""The one place where a model's output is checked, sorted and floored, and where its gaps are filled."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from kalbhav.history import History, last_quotes
from kalbhav.models.base import Model
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import HORIZON, NORMAL_QUANTILES, QUANTILES

PRICE_FLOOR = 0.01
_FALLBACK_DAYS = 512
# The fallback's spread in log price grows like a random walk's, from this much on the first day.
_FALLBACK_SPREAD = 0.05


class Prediction(NamedTuple):
    quantiles: np.ndarray  # (series, 30, 9), finite, positive and in order
    fallback: np.ndarray  # (series,) true where the model gave no answer


def checked_predict(model: Model, history: History, series: Sequence[str]) -> Prediction:
    empty = np.empty((0, HORIZON, len(QUANTILES)))
    return check_quantiles(model.predict(history, series) if len(series) else empty, history, series)


def check_shape(raw: np.ndarray, series: int) -> np.ndarray:
    expected = (series, HORIZON, len(QUANTILES))
    try:
        quantiles = np.array(raw, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise KalbhavError(
            f"The model returned a {type(raw).__name__} that is no array of numbers. Return one of shape {expected}."
        ) from error
    if quantiles.shape != expected:
        raise KalbhavError(
            f"The model returned an array of shape {quantiles.shape}. It must be {expected}: series, days, quantiles."
        )
    return quantiles


def check_quantiles(raw: np.ndarray, history: History, series: Sequence[str]) -> Prediction:
    quantiles = check_shape(raw, len(series))
    fallback = ~np.isfinite(quantiles).all(axis=(1, 2))
    if fallback.any():
        quantiles[fallback] = _fallback_quantiles(history, [series[row] for row in np.flatnonzero(fallback).tolist()])
    return Prediction(np.maximum(np.sort(quantiles, axis=2), PRICE_FLOOR), fallback)


def _fallback_quantiles(history: History, series: Sequence[str]) -> np.ndarray:
    last_price, age = last_quotes(history.prices(series, _FALLBACK_DAYS))
    if np.isnan(last_price).any():
        silent = series[int(np.argmax(np.isnan(last_price)))]
        raise KalbhavError(f"{silent} has no price in the {_FALLBACK_DAYS} days before {history.origin}. Leave it out.")
    spread = _FALLBACK_SPREAD * np.sqrt(age[:, None] + np.arange(HORIZON))
    return last_price[:, None, None] * np.exp(spread[:, :, None] * NORMAL_QUANTILES)

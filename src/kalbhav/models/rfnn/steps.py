"""Time steps, labels and features: sections 3.2 and 3.3 of the paper."""

from dataclasses import dataclass, fields
from datetime import date

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kalbhav.models.rfnn.crops import Crop

DOWN, SAME, UP = -1, 0, 1
LOOK_BACK = 10  # the paper's τ
# Means of equal prices may differ by rounding.
_SAME_WITHIN = 1e-9


def step_means(daily: np.ndarray, step_days: int) -> np.ndarray:
    """(rows, steps): the mean of the known values in each whole block of days, NaN for a block with none."""
    steps = daily.shape[1] // step_days
    blocks = daily[:, : steps * step_days].reshape(len(daily), steps, step_days)
    counts = (~np.isnan(blocks)).sum(axis=2)
    return np.nansum(blocks, axis=2, dtype=np.float64) / np.where(counts, counts, np.nan)


def directions(price: np.ndarray, previous: np.ndarray) -> np.ndarray:
    """DOWN, SAME or UP as floats, NaN where either price is."""
    change = price / previous - 1
    return np.where(np.abs(change) <= _SAME_WITHIN, SAME, np.sign(change))


@dataclass(frozen=True, eq=False)
class Examples:
    """One row for each market and step: what was known before the step, and what the step brought."""

    market: np.ndarray  # the crop's row
    day: np.ndarray  # datetime64[D], the step's first
    features: np.ndarray  # (examples, τ or 2τ) float32: the last τ relative price changes, then the last τ volumes
    price: np.ndarray  # the step's mean price, filled cells included
    previous: np.ndarray  # the same for the step before
    real_price: np.ndarray  # the mean of the step's real quotes, NaN if it has none
    real_previous: np.ndarray

    def __len__(self) -> int:
        return len(self.market)

    def __getitem__(self, rows: np.ndarray) -> "Examples":
        return Examples(*(getattr(self, field.name)[rows] for field in fields(self)))

    @property
    def label(self) -> np.ndarray:
        return directions(self.price, self.previous).astype(np.int8)

    @property
    def real_label(self) -> np.ndarray:
        """The direction by real quotes alone, NaN unless this step and the one before both have some."""
        return directions(self.real_price, self.real_previous)


def make_examples(crop: Crop, step_days: int, anchor: date, look_back: int = LOOK_BACK) -> Examples:
    """The examples of a filled crop, on steps laid so that one starts on `anchor`. A step cut short is dropped."""
    skipped = crop.column(anchor) % step_days
    price, real = (step_means(daily[:, skipped:], step_days) for daily in (crop.price, crop.quoted))
    steps = np.arange(look_back, price.shape[1])
    return Examples(
        market=np.repeat(np.arange(len(price)), len(steps)),
        day=np.tile(np.datetime64(crop.first_day, "D") + skipped + steps * step_days, len(price)),
        features=np.concatenate(_windows(crop, step_days, skipped, look_back)[:, : len(steps)]),
        price=price[:, steps].ravel(),
        previous=price[:, steps - 1].ravel(),
        real_price=real[:, steps].ravel(),
        real_previous=real[:, steps - 1].ravel(),
    )


def next_features(crop: Crop, step_days: int, look_back: int = LOOK_BACK) -> np.ndarray:
    """(markets, features) for the step that starts after a filled crop's last day. It must span `look_back` steps."""
    return _windows(crop, step_days, crop.price.shape[1] % step_days, look_back)[:, -1]


def _windows(crop: Crop, step_days: int, skipped: int, look_back: int) -> np.ndarray:
    """(markets, windows, features): window w covers steps w to w + look_back - 1."""
    price = step_means(crop.price[:, skipped:], step_days)
    previous = np.hstack([price[:, :1], price[:, :-1]])
    parts = [price / previous - 1]
    if crop.volume is not None:
        parts.append(step_means(crop.volume[:, skipped:], step_days))
    if price.shape[1] < look_back:
        return np.empty((len(price), 0, look_back * len(parts)), np.float32)
    return np.concatenate([sliding_window_view(part, look_back, axis=1) for part in parts], axis=2, dtype=np.float32)

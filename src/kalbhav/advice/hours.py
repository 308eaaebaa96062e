"""The first day on which a lot can be at a market while it still trades. All three figures are assumptions."""

from datetime import date, datetime

import numpy as np
from numpy.typing import ArrayLike

LAST_SALE_HOUR = 15
KM_AN_HOUR = 35
MORNING = 6.0
_LOADING_HOURS = 1


def hour_on(day: date, now: datetime | None) -> float:
    """The hour at which advice for a day is asked for. For any day but the present one, that is its morning."""
    return now.hour + now.minute / 60 if now and now.date() == day else MORNING


def first_day(km: ArrayLike, hour: float) -> np.ndarray:
    """In days from today."""
    arrival = hour + np.divide(km, KM_AN_HOUR) + _LOADING_HOURS * np.greater(km, 0)
    return np.ceil((arrival - LAST_SALE_HOUR) / 24).astype(np.int64)

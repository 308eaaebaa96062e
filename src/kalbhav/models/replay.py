"""Earlier origins of a history, with what followed them: the only ground on which a model may check itself."""

import zlib
from collections.abc import Iterator
from datetime import timedelta
from typing import NamedTuple

import numpy as np

from kalbhav.history import History
from kalbhav.runtime.horizon import HORIZON


class Replay(NamedTuple):
    history: History
    series: list[str]
    outcome: np.ndarray  # (series, 30); NaN is "no trade"


def replays(history: History, origins: int, most_series: int) -> Iterator[Replay]:
    """Origins 30, 60... days back, each with a fixed sample of the series that traded before and after it."""
    for months in range(1, origins + 1):
        earlier = history.before(history.origin - timedelta(days=HORIZON * months))
        later = history.before(earlier.origin + timedelta(days=HORIZON))
        traded = set(earlier.active()) & set(later.active())
        series = sorted(traded, key=lambda series_id: (zlib.crc32(series_id.encode()), series_id))[:most_series]
        if series:
            yield Replay(earlier, series, later.prices(series, HORIZON))

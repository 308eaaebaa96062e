"""A year of nightly outlooks on a suite's prices, kept on disk so that the model runs once."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache
from pathlib import Path

import numpy as np

from kalbhav.bench import Benchmark
from kalbhav.history import History
from kalbhav.models.analog import Analog
from kalbhav.models.checked import checked_predict

WEEKS = 48
# A sixth of the default's cases and three of its eight networks. The starter has seen later prices.
LIGHT = {"cases": 50_000, "networks": 3, "starter": False}


def origins(year: int) -> list[date]:
    return [date(year, 6, 1) + timedelta(days=day) for day in range(7 * WEEKS)]


def whole_history(suite: Path, year: int) -> History:
    return Benchmark(suite).history(origins(year)[-1] + timedelta(days=30))


def nightly_forecasts(suite: Path, year: int, folder: Path) -> Iterator[tuple[date, list[str], np.ndarray]]:
    """Each origin with its series and their quantiles, from a model that was trained before the first."""
    benchmark = cache(lambda: Benchmark(suite))

    @cache
    def model() -> Analog:
        trained = Analog(**LIGHT)
        trained.fit(benchmark().training_history().before(date(year, 6, 1)))
        return trained

    folder.mkdir(parents=True, exist_ok=True)
    for origin in origins(year):
        path = folder / f"{suite.name}-{origin}.npz"
        if not path.exists():
            history = benchmark().history(origin)
            series = history.active()
            quantiles = checked_predict(model(), history, series).quantiles
            np.savez(path, series=series, quantiles=quantiles.astype(np.float32))
        with np.load(path) as kept:
            yield origin, kept["series"].tolist(), kept["quantiles"]

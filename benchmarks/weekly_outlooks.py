"""A year of Mondays' outlooks on a suite's prices, kept on disk so that the model runs once."""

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


def mondays(year: int) -> list[date]:
    june = date(year, 6, 1)
    return [june + timedelta(days=-june.weekday() % 7, weeks=week) for week in range(WEEKS)]


def whole_history(suite: Path, year: int) -> History:
    return Benchmark(suite).history(mondays(year)[-1] + timedelta(days=30))


def weekly_forecasts(suite: Path, year: int, folder: Path) -> Iterator[tuple[date, list[str], np.ndarray]]:
    """Each Monday with its series and their quantiles, from a model that was trained before the first."""
    benchmark = cache(lambda: Benchmark(suite))

    @cache
    def model() -> Analog:
        trained = Analog(**LIGHT)
        trained.fit(benchmark().training_history().before(date(year, 6, 1)))
        return trained

    folder.mkdir(parents=True, exist_ok=True)
    for monday in mondays(year):
        path = folder / f"{suite.name}-{monday}.npz"
        if not path.exists():
            history = benchmark().history(monday)
            series = history.active()
            quantiles = checked_predict(model(), history, series).quantiles
            np.savez(path, series=series, quantiles=quantiles.astype(np.float32))
        with np.load(path) as kept:
            yield monday, kept["series"].tolist(), kept["quantiles"]

"""One entrant of `peers.py`, timed in this process. Imports are local, as each has only its own environment.

Usage: python benchmarks/peers_entrants.py NAME FOLDER
"""

import json
import os
import re
import resource
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

HORIZON, SEASON = 30, 7
LEVELS = [20, 40, 60, 80]  # central intervals, whose ends are the deciles


class Kalbhav:
    """A model of kalbhav's, at its defaults."""

    def __init__(self, folder: Path, name: str) -> None:
        from kalbhav.bench import Benchmark
        from kalbhav.models import create_model

        self.bench, self.model = Benchmark(folder / "suite"), create_model(name)
        self.package = "kalbhav" if name == "analog" else "chronos-forecasting"
        self.training = self.bench.training_history()

    def fit(self) -> None:
        self.model.fit(self.training)

    def question(self, origin: str, most: int | None = None) -> Any:
        history = self.bench.history(origin)
        return history, self.bench.window_table.filter(origin=history.origin)["series_id"].to_list()[:most]

    def predict(self, question: Any) -> np.ndarray:
        return self.model.predict(*question)


class Nixtla:
    """Gets gapless log prices in a long table, in which the series are numbered in the order of the windows."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def table(self, name: str) -> Any:
        import pandas as pd

        return pd.read_parquet(self.folder / "tables" / f"{name}.parquet")

    def question(self, origin: str, most: int | None = None) -> Any:
        rows = self.table(origin)
        rows = rows.assign(y=rows["y"].bfill(), padded=rows["y"].isna())  # before a series' first price
        return rows[rows["unique_id"] < most] if most else rows

    def quantiles(self, forecast: Any, model: str) -> np.ndarray:
        lows, highs = [f"{model}-lo-{level}" for level in LEVELS[::-1]], [f"{model}-hi-{level}" for level in LEVELS]
        ordered = forecast.sort_values(["unique_id", "ds"])[[*lows, model, *highs]]
        return np.exp(ordered.to_numpy(np.float64)).reshape(-1, HORIZON, ordered.shape[1])


class Statsforecast(Nixtla):
    package = "statsforecast"

    def __init__(self, folder: Path) -> None:
        from statsforecast import StatsForecast
        from statsforecast.models import AutoETS

        super().__init__(folder)
        # On logarithms, additive errors and seasons already stand for multiplicative ones.
        self.engine = StatsForecast([AutoETS(season_length=SEASON, model="AZZ")], "D", n_jobs=-1)

    def fit(self) -> None:
        """It fits each window as it forecasts it."""

    def question(self, origin: str, most: int | None = None) -> Any:
        """Only a very young series keeps its padding, as ETS cannot be fitted to a few days."""
        rows = super().question(origin, most)
        recent = rows.groupby("unique_id").cumcount(ascending=False) < 4 * SEASON
        return rows.loc[recent | ~rows["padded"], ["unique_id", "ds", "y"]]

    def predict(self, question: Any) -> np.ndarray:
        return self.quantiles(self.engine.forecast(df=question, h=HORIZON, level=LEVELS), "AutoETS")


class Mlforecast(Nixtla):
    package = "mlforecast"

    def __init__(self, folder: Path) -> None:
        from lightgbm import LGBMRegressor
        from mlforecast import MLForecast
        from mlforecast.lag_transforms import RollingMean, RollingStd
        from mlforecast.target_transforms import Differences

        super().__init__(folder)
        self.training = self.table("training")
        self.engine = MLForecast(
            {"LightGBM": LGBMRegressor(verbosity=-1, random_state=0)},
            "D",
            lags=[*range(1, SEASON + 1), 2 * SEASON, 4 * SEASON],
            lag_transforms={1: [*map(RollingMean, (7, 14, 28, 91)), RollingStd(28)]},
            date_features=["dayofweek", "dayofyear"],
            target_transforms=[Differences([1])],
            num_threads=-1,
        )

    def fit(self) -> None:
        from mlforecast.utils import PredictionIntervals

        self.engine.fit(self.training, prediction_intervals=PredictionIntervals(h=HORIZON))

    def question(self, origin: str, most: int | None = None) -> Any:
        return super().question(origin, most).drop(columns="padded")

    def predict(self, question: Any) -> np.ndarray:
        from mlforecast.conformal_prediction import TransferConformal

        calibration = TransferConformal("recalibrate", step_size=HORIZON)
        forecast = self.engine.predict(HORIZON, new_df=question, level=LEVELS, transfer_conformal=calibration)
        return self.quantiles(forecast, "LightGBM")


def clocks() -> dict[str, float]:
    """CPU time includes that of the child processes that have ended, such as statsforecast's pool."""
    return {"wall": time.perf_counter(), "cpu": sum(os.times()[:4])}


class Meter:
    """Adds up the wall and CPU seconds of each stage, and saves them with the largest process's peak memory."""

    def __init__(self) -> None:
        self.figures: dict[str, Any] = {}

    @contextmanager
    def timing(self, stage: str) -> Iterator[None]:
        started = clocks()
        yield
        for clock, now in clocks().items():
            self.figures[f"{stage}_{clock}"] = self.figures.get(f"{stage}_{clock}", 0) + now - started[clock]

    def save(self, file: Path, package: str, **more: Any) -> None:
        # For this process, getrusage would count its parent's peak too.
        own = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text(encoding="utf-8"))[0]
        peak = max(int(own), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
        figures = self.figures | more | {"peak_gb": peak * 1024 / 1e9, "package": f"{package} {version(package)}"}
        file.write_text(json.dumps(figures), encoding="utf-8")


def main(name: str, folder: Path) -> None:
    peers = {"statsforecast": Statsforecast, "mlforecast": Mlforecast}
    entrant = peers[name](folder) if name in peers else Kalbhav(folder, name)
    origins = json.loads((folder / "suite" / "splits.json").read_bytes())["origins"]
    meter, quantiles = Meter(), []
    with meter.timing("training"):
        entrant.fit()
    entrant.predict(entrant.question(origins[0], most=2))  # loads weights and compiled code, off the clock
    for origin in origins:
        question = entrant.question(origin)
        with meter.timing("forecast"):
            quantiles.append(entrant.predict(question))
    np.save(folder / f"{name}.npy", np.concatenate(quantiles))
    meter.save(folder / f"{name}.json", entrant.package)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

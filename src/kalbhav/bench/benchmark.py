"""A folder in MandiBench's layout, with the interface of its `evaluate.py`."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property, reduce
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from kalbhav.bench import metrics
from kalbhav.bench.forecast_files import forecast_files, read_forecast_file
from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.bench.series_files import PRICES_FILE, RowSource, SeriesFiles
from kalbhav.bench.splits import SPLITS_FILE, read_splits
from kalbhav.bench.submission import check_array, read_submission
from kalbhav.history import Covariates, History, last_quotes
from kalbhav.models.baselines import CONTEXT_DAYS
from kalbhav.names.spelling import plain
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS
from kalbhav.runtime.stored import MANIFEST, Format

if TYPE_CHECKING:
    import pandas as pd

DEFAULT_BASELINE = "chronos2"
FORECASTS_FOLDER = "forecasts"
# Only a folder that kalbhav built has a manifest. Its checksums are not held against it, as people edit the splits.
BUILT = Format("benchmark", 1, "Build it again, or delete its manifest.json.")


class Benchmark:
    """Row `i` of every array is the window `windows.iloc[i]`. Files are read when they are first needed."""

    def __init__(self, root: str | Path) -> None:
        self.root = Path(root).absolute()
        for name in (SPLITS_FILE, PRICES_FILE):
            if not (self.root / name).is_file():
                raise KalbhavError(
                    f"{root} is not a benchmark: it has no {name}. Give MandiBench's folder, or make one with "
                    "`kalbhav bench build`."
                )
        if (self.root / MANIFEST).exists():
            BUILT.read(self.root, verify=False)
        self.splits, self.assumptions = read_splits(self.root / SPLITS_FILE)
        self._first_day = self.splits.origins[0] - timedelta(days=CONTEXT_DAYS)
        self._shipped_scores: dict[str, metrics.WindowScores] = {}

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return Benchmark, (self.root,)

    @cached_property
    def models(self) -> list[str]:
        """The models whose forecasts the folder holds."""
        folders = (self.root / FORECASTS_FOLDER).glob("[!.]*")
        return sorted(folder.name for folder in folders if folder.is_dir() and forecast_files(folder))

    @cached_property
    def window_table(self) -> pl.DataFrame:
        """`windows` in Polars, sorted by origin and series, with each series' `row` in `series`."""
        keys = self._shipped_windows() if self.models else self._traded_windows()
        labels = self.series.select("series_id", "state", "cclass", "heldout").with_row_index("row")
        windows = keys.filter(pl.col("origin").is_in(self.splits.origins)).join(labels, on="series_id")
        if windows.is_empty():
            raise KalbhavError(
                f"{self.root} has no window to score. Check that the origins in {SPLITS_FILE} lie within its prices, "
                f"and that each model in {FORECASTS_FOLDER}/ forecasts them."
            )
        return windows.sort("origin", "series_id")

    @cached_property
    def windows(self) -> "pd.DataFrame":
        """`series_id, origin, state, cclass, heldout`"""
        return self.window_table.drop("row").to_pandas()

    @cached_property
    def series(self) -> pl.DataFrame:
        """Each series' labels, with `cclass` and `heldout`."""
        labels = self._files.labels
        keys = {plain(state) for state in self.splits.heldout_states}
        states = [state for state in labels["state"].unique() if plain(state) in keys]
        return labels.with_columns(heldout=pl.col("state").is_in(states))

    @cached_property
    def context(self) -> np.ndarray:
        """(windows, 512): the prices of the days before the origin. NaN is "no trade"."""
        return self.prices(-CONTEXT_DAYS, 0)

    @cached_property
    def last(self) -> np.ndarray:
        """(windows,): the last price in the context."""
        return np.concatenate([last_quotes(context)[0] for context in self.prices_by_origin(-CONTEXT_DAYS, 0)])

    @cached_property
    def actual(self) -> np.ndarray:
        """(windows, 30): the answers, for scoring only. NaN is "no trade"."""
        return self.prices(0, SCORED_DAYS)

    def prices(self, start: int, stop: int) -> np.ndarray:
        """(windows, days) from `start` up to `stop`, which count days from the origin and lie in -512 to 30."""
        return np.concatenate(list(self.prices_by_origin(start, stop)))

    def prices_by_origin(self, start: int, stop: int) -> Iterator[np.ndarray]:
        """The same, an origin at a time."""
        for (origin,), windows in self.window_table.group_by("origin", maintain_order=True):
            yield self._grid[windows["row"].to_numpy(), self._column(origin) + start : self._column(origin) + stop]

    def history(self, origin: date | str, covariates: Covariates | None = None) -> History:
        """What a forecast may see: every state, and no row from the origin on."""
        origin = date.fromisoformat(str(origin)[:10])  # `windows` has pandas timestamps
        return History(origin, self._located, self._source.before(origin), covariates, self.splits.simulated)

    def training_history(self, covariates: Covariates | None = None) -> History:
        """What training may see: no row from the first origin on, and none from a held-out state."""
        origin = self.splits.origins[0]
        source = self._source.before(origin).without(self.series.filter("heldout")["series_id"].to_list())
        series = self._located.filter(~pl.col("heldout"))
        return History(origin, series, source, covariates, self.splits.simulated, tuple(self.splits.heldout_states))

    def read(self, submission: str | Path) -> np.ndarray:
        """(windows, 30, 9) from a submission's file or folder, which is checked."""
        return read_submission(Path(submission), self.window_table)

    def shipped(self, model: str) -> np.ndarray:
        """(windows, 30, 9): the forecasts of one of `models`."""
        if model not in self.models:
            raise KalbhavError(
                f"{self.root / FORECASTS_FOLDER} has no model {model!r}. It has: {', '.join(self.models) or 'none'}."
            )
        return self.read(self.root / FORECASTS_FOLDER / model)

    def score(self, quantiles: np.ndarray, name: str, baseline: str | None = None) -> "pd.DataFrame":
        """The leaderboard's rows for (windows, 30, 9) quantiles. `win_rate` is against `chronos2`, or `baseline`."""
        check_array(quantiles, self.window_table)
        return self.score_table(quantiles, name, baseline).to_pandas()

    def score_table(self, quantiles: np.ndarray, name: str, baseline: str | None = None) -> pl.DataFrame:
        """`score` in Polars, for quantiles that have been checked."""
        return self._leaderboard_rows(name, self.window_scores(quantiles), baseline)

    def leaderboard(self, baseline: str | None = None) -> pl.DataFrame:
        """The scores of all of `models`, computed afresh."""
        return pl.concat(self._leaderboard_rows(model, self.scores_of(model), baseline) for model in self.models)

    def window_scores(self, quantiles: np.ndarray) -> metrics.WindowScores:
        quantiles = np.asarray(quantiles, dtype=np.float64)
        return metrics.score_windows(quantiles, self.actual, self.last, self._scale, self.splits.horizons)

    def scores_of(self, model: str) -> metrics.WindowScores:
        """`window_scores` of one of `models`."""
        if model not in self._shipped_scores:
            self._shipped_scores[model] = self.window_scores(self.shipped(model))
        return self._shipped_scores[model]

    def _leaderboard_rows(self, name: str, scores: metrics.WindowScores, baseline: str | None) -> pl.DataFrame:
        if baseline is None and DEFAULT_BASELINE in self.models:
            baseline = DEFAULT_BASELINE
        rival = self.scores_of(baseline) if baseline else None
        return metrics.over_origins(metrics.by_origin(name, self.window_table, scores, rival))

    @cached_property
    def _files(self) -> SeriesFiles:
        return SeriesFiles(self.root)

    @cached_property
    def _source(self) -> RowSource:
        return self._files.source(self.splits.origins[0])

    @cached_property
    def _located(self) -> pl.DataFrame:
        from kalbhav.places import locate

        return locate(self.series.drop("latitude", "longitude"))

    @cached_property
    def _grid(self) -> np.ndarray:
        """(series, days) from the first context's first day to the last forecast's last."""
        return self._files.grid(self._first_day, self._column(self.splits.origins[-1]) + SCORED_DAYS)

    @cached_property
    def _scale(self) -> np.ndarray:
        contexts = self.prices_by_origin(-CONTEXT_DAYS, 0)
        return np.concatenate([metrics.mase_scale(context, self.splits.season_length) for context in contexts])

    def _column(self, day: date) -> int:
        return (day - self._first_day).days

    def _shipped_windows(self) -> pl.DataFrame:
        keys = ["series_id", "origin"]
        folders = (self.root / FORECASTS_FOLDER / model for model in self.models)
        by_model = [
            pl.concat(read_forecast_file(file, keys).unique() for file in forecast_files(folder)) for folder in folders
        ]
        common = reduce(lambda kept, other: kept.join(other, on=keys, how="semi"), by_model).unique()
        if partial := pl.concat(by_model).n_unique() - len(common):
            self.assumptions.append(f"Left out {partial:,} windows that only some models in {FORECASTS_FOLDER}/ have.")
        return common.cast({"series_id": pl.String})

    def _traded_windows(self) -> pl.DataFrame:
        traded = ~np.isnan(self._grid)
        windows = []
        for origin in self.splits.origins:
            day = self._column(origin)
            wanted = traded[:, day - ACTIVE_DAYS : day].any(axis=1) & traded[:, day : day + SCORED_DAYS].any(axis=1)
            windows.append(self.series.filter(wanted).select("series_id", origin=pl.lit(origin)))
        return pl.concat(windows)

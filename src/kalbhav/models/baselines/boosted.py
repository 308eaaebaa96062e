"""One LightGBM quantile regression over all series, on their own scaled lags, rolling statistics and the calendar."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import lightgbm
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from kalbhav.history import History, Panel, last_quotes
from kalbhav.history.gaps import carried_forward, log_of
from kalbhav.models.baselines import CONTEXT_DAYS
from kalbhav.models.baselines.spreads import LAPLACE, log_context, recent_mean
from kalbhav.models.baselines.tunable import Tunable
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, QUANTILES
from kalbhav.runtime.progress import track

# Other levels and days are interpolated between these, so prediction takes a ninth of the time.
_LEVELS = QUANTILES[::2]
_DAYS = np.array([0, 2, 6, 12, 20, 29])
_LAGS = np.array([2, 3, 5, 8, 15, 22, 31, 61, 91, 183, 366])
_YEAR = 365
_DAYS_A_CASE = 2
_BATCH = 10_000
_MIN_EXAMPLES = 100
_RECENCY_HALF_LIFE = 4 * _YEAR


@dataclass(eq=False)
class BoostedQuantiles(Tunable):
    cases: int = 100_000
    trees: int = 150
    leaves: int = 31
    rate: float = 0.07
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self._boosters: list[lightgbm.Booster] = []

    def fit(self, history: History) -> None:
        random = np.random.default_rng(self.seed)
        chances = {commodity: _case_chances(history.panel(commodity)).sum() for commodity in history.commodities}
        share = self.cases / max(sum(chances.values()), 1)
        batches = [batch for commodity in chances for batch in _examples(history.panel(commodity), share, random)]
        if sum(len(batch[1]) for batch in batches) < _MIN_EXAMPLES:
            raise KalbhavError(f"There are too few prices before {history.origin} to train lightgbm. Add older ones.")
        features, outcomes, weights = map(np.concatenate, zip(*batches, strict=True))
        parameters = {
            "objective": "quantile",
            "num_leaves": max(self.leaves, 2),
            "learning_rate": self.rate,
            "min_data_in_leaf": int(np.clip(len(outcomes) / 1000, 20, 200)),
            "feature_fraction": 0.5,
            "max_bin": 63,
            "seed": self.seed,
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }
        examples = lightgbm.Dataset(features, outcomes, weight=weights, params=parameters)
        self._boosters = [
            lightgbm.train(parameters | {"alpha": level}, examples, self.trees)
            for level in track(_LEVELS, "Training lightgbm")
        ]

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        if not self._boosters:
            raise KalbhavError("lightgbm has not been trained. Call fit or load first.")
        origins = np.full(len(series), np.datetime64(history.origin, "D"))
        days = np.broadcast_to(_DAYS, (len(series), len(_DAYS)))
        features, last, scale = _features(log_context(history, series), origins, days)
        flat = features.reshape(-1, features.shape[2])
        scaled = np.stack([np.asarray(booster.predict(flat)) for booster in self._boosters], axis=1)
        moves = np.sort(scaled.reshape(*days.shape, -1)) * scale[:, :, None]  # (series, some days, some levels)
        moves = _interpolation(np.arange(HORIZON), _DAYS) @ moves @ _interpolation(LAPLACE, LAPLACE[::2]).T
        return np.exp(last[:, None, None] + moves)

    def save(self, folder: Path) -> None:
        for level, booster in zip(_LEVELS, self._boosters, strict=True):
            (folder / f"q{level}.txt").write_bytes(booster.model_to_string().encode("utf-8"))

    def load(self, folder: Path) -> None:
        texts = ((folder / f"q{level}.txt").read_text(encoding="utf-8") for level in _LEVELS)
        self._boosters = [lightgbm.Booster(model_str=text) for text in texts]


def _interpolation(wanted: np.ndarray, known: np.ndarray) -> np.ndarray:
    """(wanted, known) weights of linear interpolation."""
    return np.stack([np.interp(wanted, known, unit) for unit in np.eye(len(known))], axis=1)


def _case_chances(panel: Panel) -> np.ndarray:
    """(series, days): how much each day is wanted as an origin. It needs quotes shortly before and after."""
    before = np.pad(np.cumsum(~np.isnan(panel.price), axis=1, dtype=np.int32), ((0, 0), (1, 0)))
    day = np.arange(panel.days)
    past = before[:, day] - before[:, np.maximum(day - ACTIVE_DAYS, 0)]
    future = before[:, np.minimum(day + HORIZON, panel.days)] - before[:, day]
    return (past > 0) * future / HORIZON * 0.5 ** (day[::-1] / _RECENCY_HALF_LIFE)


def _examples(panel: Panel, share: float, random: np.random.Generator) -> list[tuple[np.ndarray, ...]]:
    """Batches of features, scaled outcomes and weights, for a few traded days after each sampled origin."""
    rows, origins = np.nonzero(random.random(panel.price.shape) < share * _case_chances(panel))
    padded = np.pad(log_of(panel.price), ((0, 0), (CONTEXT_DAYS, HORIZON)), constant_values=np.nan)
    spans = sliding_window_view(padded, CONTEXT_DAYS + HORIZON, axis=1)
    batches: list[tuple[np.ndarray, ...]] = []
    for start in range(0, len(rows), _BATCH):
        row, origin = rows[start : start + _BATCH], origins[start : start + _BATCH]
        context, future = np.split(spans[row, origin], [CONTEXT_DAYS], axis=1)
        days = np.argsort(random.random(future.shape) + np.isnan(future), axis=1)[:, :_DAYS_A_CASE]
        features, last, scale = _features(context, np.datetime64(panel.first_day, "D") + origin, days)
        outcomes = (np.take_along_axis(future, days, axis=1) - last[:, None]) / scale
        # WQL counts rupees, so dear and restless series matter more.
        weights = np.sqrt(scale * np.exp(last)[:, None])
        known = ~np.isnan(outcomes)
        batches.append((features[known], outcomes[known], weights[known]))
    return batches


def _features(context: np.ndarray, origins: np.ndarray, days: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For (cases, days) forecast days: their features, each case's last log price, and each day's unit of change."""
    last, age = last_quotes(context)
    relative = context - last[:, None]
    carried = carried_forward(relative)
    daily = np.abs(relative[:, 1:] - carried[:, :-1])
    weekly = recent_mean(np.abs(relative[:, 7:] - carried[:, :-7]), (10, 45, 200))
    unit = np.nan_to_num(weekly[:, 1:2], nan=0.05) + 0.015
    month = carried[:, -ACTIVE_DAYS:]
    levels = [
        carried[:, -_LAGS],
        recent_mean(relative, (1.5, 4, 10, 30, 120)),
        *(np.median(carried[:, -span:], axis=1, keepdims=True) for span in (5, 14)),
        np.fmin.reduce(month, axis=1, keepdims=True),
        np.fmax.reduce(month, axis=1, keepdims=True),
        weekly[:, ::2],
        recent_mean(daily, (7, 45)),
    ]
    of_case = np.column_stack(
        [
            *(level / unit for level in levels),
            unit,
            age,
            recent_mean(np.where(np.isnan(daily), np.nan, daily == 0), (7, 45)),
            np.mean(~np.isnan(context[:, -90:]), axis=1),
            (origins.astype("datetime64[D]") - origins.astype("datetime64[Y]")).astype(np.int64) // 15,
        ]
    )
    a_year_ago = np.take_along_axis(carried, CONTEXT_DAYS - _YEAR + days, axis=1) - carried[:, -_YEAR - 1, None]
    of_day = np.stack([days, a_year_ago / unit], axis=2)
    features = np.concatenate([np.repeat(of_case[:, None], days.shape[1], axis=1), of_day], axis=2)
    return features.astype(np.float32), last, unit * ((age[:, None] + days + 3) / 10) ** 0.4

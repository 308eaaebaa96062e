"""The benchmark's protocol on a history, with no folder and no held-out state."""

from collections.abc import Sequence
from datetime import date, timedelta

import numpy as np
import polars as pl

from kalbhav.bench import metrics
from kalbhav.bench.protocol import SCORED_DAYS
from kalbhav.bench.splits import Splits
from kalbhav.history import History, last_quotes
from kalbhav.models import Model
from kalbhav.models.baselines import CONTEXT_DAYS
from kalbhav.models.checked import checked_predict
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS

_SCORED = timedelta(days=SCORED_DAYS)


class Rolling:
    """A window is one of `series` at an origin, with a price in the 30 days before it and one in the 30 from it."""

    def __init__(self, history: History, series: pl.DataFrame, origins: Sequence[date]) -> None:
        if max(origins) > history.origin - _SCORED:
            raise KalbhavError(
                f"The prices end on {history.origin - timedelta(days=1)}, so the origin {max(origins)} has no "
                f"{SCORED_DAYS} days to score. Give one no later than {history.origin - _SCORED}."
            )
        self._history = history
        windows, actual, last, scale = [], [], [], []
        for origin in origins:
            known = series.filter(pl.col("first_day") < origin).select("series_id", origin=pl.lit(origin))
            prices = history.before(origin + _SCORED).prices(known["series_id"].to_list(), CONTEXT_DAYS + SCORED_DAYS)
            context, after = np.split(prices.astype(np.float64), [CONTEXT_DAYS], axis=1)
            traded = np.logical_and(~np.isnan(context[:, -ACTIVE_DAYS:]).all(axis=1), ~np.isnan(after).all(axis=1))
            if not traded.any():
                raise KalbhavError(f"No series has a price both in the month before {origin} and in the month from it.")
            windows.append(known.filter(traded))
            actual.append(after[traded])
            last.append(last_quotes(context[traded])[0])
            scale.append(metrics.mase_scale(context[traded], Splits.season_length))
        self.windows = pl.concat(windows).with_columns(heldout=False, cclass=pl.lit(None, pl.String))
        self._actual, self._last, self._scale = map(np.concatenate, (actual, last, scale))

    def score(self, model: Model, refit: bool = False) -> tuple[metrics.WindowScores, int]:
        """With the count of windows that the fallback answered. The model learns before the first origin, or each."""
        predictions: list[tuple[np.ndarray, np.ndarray]] = []
        for origin, series in self.windows.group_by("origin", maintain_order=True).agg("series_id").rows():
            known = self._history.before(origin)
            if refit or not predictions:
                model.fit(known)
            predictions.append(checked_predict(model, known, series))
        quantiles, fallback = map(np.concatenate, zip(*predictions, strict=True))
        scores = metrics.score_windows(quantiles, self._actual, self._last, self._scale, Splits.horizons)
        return scores, int(fallback.sum())

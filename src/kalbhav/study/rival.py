"""One of kalbhav's models on the paper's task, so that it can stand in the strict tables."""

from datetime import date

import numpy as np
import polars as pl

from kalbhav.history import History
from kalbhav.models import Model
from kalbhav.models.checked import checked_predict
from kalbhav.models.rfnn.steps import DOWN, SAME, UP, directions
from kalbhav.runtime.horizon import HORIZON
from kalbhav.study.trials import NO_CHANGE, STRICT


def questions(predictions: pl.DataFrame) -> dict[date, pl.DataFrame]:
    """By origin, the strictly scored steps that fit in a forecast. Their `price` is that of the step before."""
    scored = predictions.filter(pl.col("step_days") <= HORIZON, reading=STRICT, method=NO_CHANGE).sort("day")
    return {day: steps for (day,), steps in scored.partition_by("day", as_dict=True).items()}


def answer(name: str, model: Model, history: History, steps: pl.DataFrame) -> pl.DataFrame:
    """The model's predictions for the steps of one origin.

    Each of its nine quantiles is averaged over the step's days. Their mean is its price, and the direction in which
    most of them lie is its label.
    """
    series = steps["series_id"].unique().sort().to_list()
    daily = dict(zip(series, checked_predict(model, history.before(steps["day"][0]), series).quantiles, strict=True))
    quantiles = np.array([daily[key][:days].mean(axis=0) for key, days in steps["series_id", "step_days"].iter_rows()])
    # In single precision, as prices are kept, a forecast of the last price is exactly that price.
    votes = directions(quantiles.astype(np.float32), steps["price"].to_numpy()[:, None])
    labels = np.array([SAME, UP, DOWN], dtype=np.int8)
    return steps.with_columns(
        pl.lit(None, steps[column].dtype).alias(column) for column in ("imputer", "nearest", "parameter")
    ).with_columns(
        method=pl.lit(name),
        label=labels[(votes[:, :, None] == labels).sum(axis=1).argmax(axis=1)],
        price=quantiles.mean(axis=1),
    )

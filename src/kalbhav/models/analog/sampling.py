"""Draws the cases that a model learns from and later shows."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from kalbhav.evidence import LEAD_UP_DAYS
from kalbhav.history import History
from kalbhav.horizon import ACTIVE_DAYS, HORIZON
from kalbhav.models.analog.features import compute_features
from kalbhav.models.analog.moments import Moments, lookup
from kalbhav.parallel import map_jobs

_MOST_DAYS = 16 * 365


@dataclass(frozen=True, eq=False)
class Sample:
    names: list[str]
    features: np.ndarray  # (cases, names)
    series_ids: np.ndarray
    origin: np.ndarray
    last_price: np.ndarray
    lead_up: np.ndarray
    outcome: np.ndarray


def draw_cases(history: History, count: int, families: Collection[str], seed: int) -> Sample | None:
    span = (pl.lit(history.origin) - pl.col("first_day")).dt.total_days().clip(upper_bound=_MOST_DAYS)
    spans = dict(history.series.group_by("commodity").agg(span.sum()).iter_rows())
    total = sum(spans.values())
    jobs = [(commodity, count * spans[commodity] // total + 1) for commodity in history.commodities]
    parts = [part for part in map_jobs(partial(_draw, history, families, seed), jobs, "Drawing cases") if part]
    if not parts:
        return None
    arrays = ("features", "series_ids", "origin", "last_price", "lead_up", "outcome")
    return Sample(parts[0].names, *(np.concatenate([getattr(part, name) for part in parts]) for name in arrays))


def _draw(history: History, families: Collection[str], seed: int, job: tuple[str, int]) -> Sample | None:
    commodity, count = job
    first_day = history.series.filter(pl.col("commodity") == commodity)["first_day"].to_list()
    panel = history.panel(commodity, min((history.origin - min(first_day)).days, _MOST_DAYS))
    before = np.pad(np.cumsum(~np.isnan(panel.price), axis=1, dtype=np.int16), ((0, 0), (1, 0)))
    day = np.arange(panel.days)
    now = before[:, :-1]
    usable = (now > before[:, np.maximum(day - ACTIVE_DAYS, 0)]) & (
        before[:, np.minimum(day + HORIZON, panel.days)] > now
    )
    cells = np.flatnonzero(usable)
    if not len(cells):
        return None
    random = np.random.default_rng([seed, zlib.crc32(commodity.encode())])
    rows, days = np.divmod(np.sort(random.choice(cells, min(count, len(cells)), replace=False)), panel.days)
    moments = Moments(panel, rows, days)
    features = compute_features(moments, families)
    last_price = moments.last_price
    prices = np.pad(panel.price, ((0, 0), (0, HORIZON)), constant_values=np.nan)
    ratios = lookup(prices, rows[:, None], days[:, None] + np.arange(-LEAD_UP_DAYS, HORIZON)) / last_price[:, None]
    return Sample(
        list(features),
        np.stack(list(features.values()), axis=1, dtype=np.float32),
        panel.series["series_id"].to_numpy()[rows],
        moments.dates,
        last_price,
        np.minimum(ratios[:, :LEAD_UP_DAYS], 1e4).astype(np.float16),
        ratios[:, LEAD_UP_DAYS:].copy(),
    )

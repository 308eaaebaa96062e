"""Draws the cases that a model learns from and later shows."""

import zlib
from collections.abc import Collection
from dataclasses import dataclass
from functools import partial

import numpy as np
import polars as pl

from kalbhav.evidence import LEAD_UP_DAYS
from kalbhav.evidence.cases import CASE_DAYS
from kalbhav.history import History
from kalbhav.models.analog.feature_set import FeatureSet, Trait
from kalbhav.models.analog.features import compute_features
from kalbhav.models.analog.moments import Moments, quoted_around
from kalbhav.runtime.parallel import map_jobs

_MOST_DAYS = 16 * 365
# A commodity with more series-days than this is learnt from a share of its series, which bounds memory.
_MOST_CELLS = 6_000_000


@dataclass(frozen=True, eq=False)
class Sample:
    traits: dict[str, Trait]  # of each column of `features`
    features: np.ndarray  # (cases, features)
    series_ids: np.ndarray
    origin: np.ndarray
    last_price: np.ndarray
    lead_up: np.ndarray
    outcome: np.ndarray  # (cases, 30); a recent case's last days are not known yet


def draw_cases(history: History, count: int, families: Collection[str], seed: int) -> Sample | None:
    """About `count` cases at most, shared among commodities by how long their series have run."""
    span = (pl.lit(history.origin) - pl.col("first_day")).dt.total_days().clip(upper_bound=_MOST_DAYS)
    spans = history.series.group_by("commodity").agg(total=span.sum(), longest=span.max()).sort("commodity")
    shares = spans.select("commodity", "longest", pl.col("total") * count // pl.col("total").sum() + 1).rows()
    parts = [part for part in map_jobs(partial(_draw, history, families, seed), shares, "Drawing cases") if part]
    if not parts:
        return None
    feature_sets, *arrays = zip(*parts, strict=True)
    traits = {name: trait for features in feature_sets for name, trait in features.traits.items()}
    matrix = np.concatenate([features.matrix(list(traits)) for features in feature_sets])
    return Sample(traits, matrix, *map(np.concatenate, arrays))


def _draw(
    history: History, families: Collection[str], seed: int, share: tuple[str, int, int]
) -> tuple[FeatureSet, *tuple[np.ndarray, ...]] | None:
    """One commodity's features, and its part of each of a Sample's other arrays."""
    commodity, days, count = share
    random = np.random.default_rng([seed, zlib.crc32(commodity.encode())])
    ids = history.series.filter(pl.col("commodity") == commodity)["series_id"]
    kept = ids.gather(random.permutation(len(ids))[: _MOST_CELLS // days])
    panel = history.where(pl.col("series_id").is_in(kept.implode())).panel(commodity, days)
    cells = np.flatnonzero(quoted_around(panel.price))
    if not len(cells):
        return None
    rows, origins = np.divmod(np.sort(random.choice(cells, min(count, len(cells)), replace=False)), panel.days)
    moments = Moments(history, panel, rows, origins)
    return (
        compute_features(moments, families),
        panel.series["series_id"].to_numpy()[rows],
        moments.dates,
        moments.last_price,
        np.minimum(moments.ratios(-LEAD_UP_DAYS, 0), np.finfo(np.float16).max).astype(np.float16),
        moments.ratios(0, CASE_DAYS),
    )

"""Draws the cases that a model learns from and later shows."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields, replace
from datetime import date
from functools import partial

import numpy as np
import polars as pl

from kalbhav.evidence.cases import CASE_DAYS
from kalbhav.history import History
from kalbhav.models.analog.feature_set import Trait
from kalbhav.models.analog.features import compute_features
from kalbhav.models.analog.moments import Moments, quoted_around
from kalbhav.runtime.parallel import map_jobs

_MOST_DAYS = 16 * 365
# A commodity with more series-days than this is learnt from a share of its series, which bounds memory.
_MOST_CELLS = 6_000_000
# However rare a commodity is, so many of its wholesale cases are drawn and so many retail, so that it has its own.
_FEWEST_OF_A_KIND = 1000


@dataclass(frozen=True, eq=False)
class Sample:
    traits: dict[str, Trait]  # of each column of `features`
    features: np.ndarray  # (cases, features)
    series_ids: np.ndarray
    origin: np.ndarray
    last_price: np.ndarray
    lead_up: np.ndarray
    outcome: np.ndarray  # (cases, 30); a recent case's last days are not known yet

    def __len__(self) -> int:
        return len(self.origin)

    def matrix(self, names: Sequence[str]) -> np.ndarray:
        """(cases, names), with NaN for a feature that is not here."""
        if list(names) == list(self.traits):
            return self.features
        column = {name: number for number, name in enumerate(self.traits)}
        matrix = self.features[:, [column.get(name, 0) for name in names]]
        matrix[:, [name not in column for name in names]] = np.nan
        return matrix

    def part(self, rows: np.ndarray) -> "Sample":
        return replace(self, **{name: getattr(self, name)[rows] for name in ("features", *_CASE_ARRAYS)})

    def before(self, day: date) -> "Sample":
        """The cases as they were known then."""
        later = self.origin[:, None] + np.arange(CASE_DAYS) >= np.datetime64(day)
        known = replace(self, outcome=np.where(later, np.float32(np.nan), self.outcome))
        return known.part(~np.isnan(known.outcome).all(axis=1))


_CASE_ARRAYS = [field.name for field in fields(Sample)][2:]


def pooled(samples: Sequence[Sample]) -> Sample:
    traits = {name: trait for sample in samples for name, trait in sample.traits.items()}
    arrays = (np.concatenate([getattr(sample, name) for sample in samples]) for name in _CASE_ARRAYS)
    return Sample(traits, np.concatenate([sample.matrix(list(traits)) for sample in samples]), *arrays)


def are_whole(outcome: np.ndarray) -> np.ndarray:
    """(cases,): whether each has a price in the horizon's last days."""
    return ~np.isnan(outcome[:, -3:]).all(axis=1)


def draw_cases(history: History, count: int, families: Collection[str], seed: int) -> Sample | None:
    """About `count` cases, shared among commodities by how long their series have run, and more for the rare ones."""
    span = (pl.lit(history.origin) - pl.col("first_day")).dt.total_days().clip(upper_bound=_MOST_DAYS)
    spans = history.series.group_by("commodity").agg(total=span.sum(), longest=span.max()).sort("commodity")
    shares = spans.select("commodity", "longest", pl.col("total") * count // pl.col("total").sum() + 1).rows()
    draw = partial(draw_commodity, history, families, seed, fewest=_FEWEST_OF_A_KIND)
    parts = [part for part in map_jobs(draw, shares, "Drawing cases") if part]
    return pooled(parts) if parts else None


def draw_commodity(
    history: History, families: Collection[str], seed: int, share: tuple[str, int, int], fewest: int = 0
) -> Sample | None:
    """`share` is the commodity, how many of its last days are known, and how many cases to draw from them."""
    commodity, days, count = share
    random = np.random.default_rng([seed, zlib.crc32(commodity.encode())])
    ids = history.series.filter(pl.col("commodity") == commodity)["series_id"]
    kept = ids.gather(random.permutation(len(ids))[: _MOST_CELLS // days])
    panel = history.where(pl.col("series_id").is_in(kept.implode())).panel(commodity, days)
    cells = np.flatnonzero(quoted_around(panel.price))
    if not len(cells):
        return None
    retail = panel.series["retail"].to_numpy()[cells // panel.days]
    drawn = [
        random.choice(kind, min(max(count * len(kind) // len(cells), fewest), len(kind)), replace=False)
        for kind in (cells[~retail], cells[retail])
    ]
    moments = Moments(history, panel, *np.divmod(np.sort(np.concatenate(drawn)), panel.days))
    features = compute_features(moments, families)
    return Sample(
        features.traits,
        features.matrix(list(features.traits)),
        panel.series["series_id"].to_numpy()[moments.rows],
        moments.dates,
        moments.last_price,
        moments.lead_up,
        moments.ratios(0, CASE_DAYS),
    )

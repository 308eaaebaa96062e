"""The paper's RFNN as a model: a forest for each market and crop, whose neighbours give the 30-day quantiles."""

from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from kalbhav.evidence import CaseTable, Support
from kalbhav.history import History, last_quotes
from kalbhav.models.base import CaseModel
from kalbhav.models.rfnn.crops import Crop
from kalbhav.models.rfnn.imputation import impute, imputer_named
from kalbhav.models.rfnn.steps import next_features
from kalbhav.models.rfnn.training import Forests, RfnnSettings, train_forests
from kalbhav.models.rfnn.trees import Trees
from kalbhav.places.nearness import nearest_markets
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, QUANTILES
from kalbhav.runtime.parallel import map_jobs
from kalbhav.runtime.stored import Format

_FORMAT = Format("rfnn model", 1, "Delete the model's folder and run `kalbhav train --model rfnn`.")
_TREE_ARRAYS = ("roots", "feature", "threshold", "children")
# A forecast's gaps are filled from this many days, or from as many as its features span.
_CONTEXT_DAYS = 365
_IMPUTED_SCHEMA = pl.Schema(
    {"series_id": pl.String(), "ts": pl.Date(), "target": pl.Float64(), "imputed": pl.Boolean()}
)


class Rfnn(CaseModel):
    def __init__(
        self,
        step_days: int = 1,
        look_back: int = 10,
        markets: int = 5,
        trees: int = 30,
        leaf_size: int = 10,
        steps: int = 730,
        imputer: str = "softimpute-10",
        seed: int = 0,
    ) -> None:
        self._settings = RfnnSettings(step_days, look_back, markets, trees, leaf_size, steps, imputer, seed)
        self._forests: Forests | None = None

    def settings(self) -> dict[str, Any]:
        return asdict(self._settings)

    def fit(self, history: History) -> None:
        self._forests = train_forests(history, self._settings)

    def support(self, history: History, series: Sequence[str]) -> Support:
        leaves = np.full((len(series), self._settings.trees), -1, dtype=np.int32)
        last_price = np.full(len(series), np.nan)
        for commodity, positions in history.by_commodity(series).items():
            ids = [series[position] for position in positions]
            leaves[positions], last_price[positions] = self._leaves(history, commodity, ids)
        levels = np.full((len(series), HORIZON, len(QUANTILES)), QUANTILES, dtype=np.float32)
        return Support(self._fitted().table, leaves, levels, last_price)

    def imputed_prices(self, history: History) -> pl.DataFrame:
        """The prices that stand in for the last 30 days' missing quotes, for each series quoted in that time."""
        job = partial(_imputed_prices, history, self._settings)
        return pl.concat([pl.DataFrame(schema=_IMPUTED_SCHEMA), *map_jobs(job, history.commodities, "Imputing")])

    def save(self, folder: Path) -> None:
        forests = self._fitted()
        forests.table.save(folder / "cases")
        with _FORMAT.writing(folder / "forests", {"leaves": forests.trees.leaf_count}) as draft:
            forests.markets.write_parquet(draft / "markets.parquet")
            for name in _TREE_ARRAYS:
                np.save(draft / f"{name}.npy", getattr(forests.trees, name), allow_pickle=False)

    def load(self, folder: Path) -> None:
        details = _FORMAT.read(folder / "forests")
        arrays = {name: np.load(folder / "forests" / f"{name}.npy") for name in _TREE_ARRAYS}
        markets = pl.read_parquet(folder / "forests" / "markets.parquet", glob=False)
        trees = Trees(**arrays, leaf_count=details["leaves"])
        self._forests = Forests(markets, trees, CaseTable.load(folder / "cases"))

    def _fitted(self) -> Forests:
        if self._forests is None:
            raise KalbhavError("The model rfnn has not been trained. Run `kalbhav train --model rfnn`, or call fit.")
        return self._forests

    def _leaves(self, history: History, commodity: str, series: list[str]) -> tuple[np.ndarray, np.ndarray]:
        """The leaves and last prices of one commodity's series; -1 for those that no forest can answer for."""
        forests, settings = self._fitted(), self._settings
        leaves, last_price = np.full((len(series), settings.trees), -1), np.full(len(series), np.nan)
        key = history.labels(series[:1])["commodity_key"][0]
        trained = np.flatnonzero((forests.markets["commodity_key"] == key).to_numpy())
        panel = history.panel(commodity, _context_days(settings))
        rows = panel.positions(series)
        known = rows >= 0
        if not len(trained) or not known.any():
            return leaves, last_price

        crop = Crop.from_panel(panel).filled(imputer_named(settings.imputer)).rows(rows[known])
        # Where the forests have volumes and these days have none, the splits on them follow their larger side.
        features = np.full((known.sum(), 2 * settings.look_back), np.nan, dtype=np.float32)
        found = next_features(crop, settings.step_days, settings.look_back)
        features[:, : found.shape[1]] = found

        # A market without a forest of its own takes its trees in turn from those of the nearest markets.
        nearest = trained[nearest_markets(crop.markets, forests.markets[trained], settings.markets)]
        own = forests.markets["market_key"].to_numpy()[nearest[:, 0]] == crop.markets["market_key"].to_numpy()
        trees = np.arange(settings.trees)
        lenders = np.where(own[:, None], nearest[:, :1], nearest[:, trees % nearest.shape[1]])
        leaves[known] = forests.trees.leaves(forests.trees.roots[lenders, trees], features)
        last_price[known] = last_quotes(crop.quoted)[0]
        return leaves, last_price


def _context_days(settings: RfnnSettings) -> int:
    return max(_CONTEXT_DAYS, (settings.look_back + 1) * settings.step_days)


def _imputed_prices(history: History, settings: RfnnSettings, commodity: str) -> pl.DataFrame:
    panel = history.panel(commodity, _context_days(settings))
    missing = np.isnan(panel.price[:, -ACTIVE_DAYS:])
    rows, days = np.nonzero(missing & ~missing.all(axis=1, keepdims=True))
    if not len(rows):
        return pl.DataFrame(schema=_IMPUTED_SCHEMA)
    prices = impute(panel.price, imputer_named(settings.imputer))[:, -ACTIVE_DAYS:]
    first_day = np.datetime64(history.origin, "D") - ACTIVE_DAYS
    columns = [panel.series["series_id"].gather(rows), first_day + days, prices[rows, days], np.ones(len(rows), bool)]
    return pl.DataFrame(dict(zip(_IMPUTED_SCHEMA, columns, strict=True)), schema=_IMPUTED_SCHEMA)

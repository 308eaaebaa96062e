"""The flagship: finds the past cases most like today, and forecasts what followed in them."""

import json
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from kalbhav.evidence import CaseTable, Support
from kalbhav.evidence.cases import LABEL_COLUMNS
from kalbhav.history import History, last_quotes
from kalbhav.horizon import ACTIVE_DAYS, HORIZON, QUANTILES
from kalbhav.models.analog.features import FAMILIES, compute_features
from kalbhav.models.analog.forest import Forest, grow_forest
from kalbhav.models.analog.learning import train_network
from kalbhav.models.analog.moments import MOVE, Moments
from kalbhav.models.analog.network import Network
from kalbhav.models.analog.sampling import draw_cases
from kalbhav.models.base import CaseModel

_TREES = 32


class Analog(CaseModel):
    def fit(self, history: History) -> None:
        sample = draw_cases(history, 300_000, FAMILIES, 0)
        if sample is None or (~np.isnan(sample.outcome[:, -3:])).any(axis=1).sum() < 30:
            nothing = np.empty((0, HORIZON), np.float32)
            self._table = CaseTable(
                [],
                np.empty(0, np.int32),
                np.empty(0, "M8[D]"),
                nothing[:, 0],
                nothing,
                nothing,
                np.zeros(1, np.int64),
                np.empty(0, np.int32),
            )
            self._arrays, self._names = {}, []
            return
        self._names = sample.names
        move = np.array([name.startswith(MOVE) for name in sample.names])
        x = np.where(move, np.arcsinh(sample.features / 0.3), sample.features)
        known = np.ma.masked_invalid(x[::3])
        self._arrays = {
            "move": move,
            "centre": np.where(move, 0, known.mean(0).filled(0)),
            "spread": known.std(0).filled(1e9) + 1e-2,
        }
        inputs = self._inputs(sample.features).astype(np.float32)
        macro = np.array(
            [bool(re.search("nation (mean|ago|vol|rep)|state (mean|rep)|season", n)) for n in sample.names], np.float32
        )
        odd = move | np.array(
            [bool(re.search("(state|nation) mean|agreement|level$|above last", n)) for n in sample.names]
        )
        network = train_network(inputs, np.log(sample.outcome) * 10, macro * 1.5, odd, 0)
        self._arrays |= {f"layer{k}": layer for k, layer in enumerate(network.layers)}
        forest, members = grow_forest(self._points(inputs), _TREES, 32, 0)
        self._arrays |= vars(forest)
        ids, series = np.unique(sample.series_ids.astype(str), return_inverse=True)
        labels = [list(row) for row in history.labels(ids.tolist()).select(LABEL_COLUMNS).iter_rows()]
        starts = np.arange(len(members) + 1) * members.shape[1]
        self._table = CaseTable(
            labels,
            series.astype(np.int32),
            sample.origin,
            sample.last_price,
            sample.lead_up,
            sample.outcome,
            starts,
            members.ravel(),
        )

    def _inputs(self, features: np.ndarray) -> np.ndarray:
        x = np.where(self._arrays["move"], np.arcsinh(features / 0.3), features)
        return np.nan_to_num(np.clip((x - self._arrays["centre"]) / self._arrays["spread"], -8, 8))

    def _points(self, inputs: np.ndarray) -> np.ndarray:
        out = Network([self._arrays[f"layer{k}"] for k in range(3)])(inputs)
        return np.arcsinh(out[:, ::2, ::2].reshape(len(inputs), -1))

    def support(self, history: History, series: Sequence[str]) -> Support:
        leaves = np.full((len(series), _TREES), -1, np.int32)
        last_price = np.full(len(series), np.nan)
        for commodity, positions in history.by_commodity(series).items() if len(self._table) else ():
            panel = history.panel(commodity, 6 * 366 + 60)
            rows = panel.positions([series[position] for position in positions])
            if not len(panel.series):
                continue
            last, age = last_quotes(panel.price[:, -ACTIVE_DAYS:])
            usable = (rows >= 0) & ~np.isnan(last[rows])
            rows, back = np.unique(rows[usable], return_inverse=True)
            if len(rows):
                features = compute_features(Moments(panel, rows, np.full(len(rows), panel.days)), FAMILIES)
                points = self._points(
                    self._inputs(np.stack(list(features.values()), 1, dtype=np.float32)).astype(float)
                )
                forest = Forest(*(self._arrays[name] for name in ("rotations", "axes", "thresholds")))
                leaves[positions[usable]] = forest.leaves(points)[back]
                last_price[positions[usable]] = last[rows][back]
        levels = np.tile(np.array(QUANTILES, np.float32), (len(series), HORIZON, 1))
        return Support(self._table, leaves, levels, last_price)

    def save(self, folder: Path) -> None:
        self._table.save(folder / "cases")
        np.savez(folder / "arrays.npz", **self._arrays)
        (folder / "names.json").write_text(json.dumps(self._names), encoding="utf-8")

    def load(self, folder: Path) -> None:
        self._table = CaseTable.load(folder / "cases", verify=False)
        with np.load(folder / "arrays.npz") as arrays:
            self._arrays = dict(arrays)

"""The ensemble's default member, which needs no torch.

It is `analog`'s kind of network made to err differently: it measures every move in units of the market's own recent
volatility, also reads the last two weeks day by day, and gives its quantiles directly.
"""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np

from kalbhav.evidence import LEAD_UP_DAYS
from kalbhav.history import History, last_quotes
from kalbhav.models.analog.committee import Committee, daily_quantiles, train_committee
from kalbhav.models.analog.feature_set import Trait
from kalbhav.models.analog.features import CONTEXT_DAYS, FAMILIES, compute_features
from kalbhav.models.analog.moments import Moments
from kalbhav.models.analog.network import Network
from kalbhav.models.analog.sampling import draw_cases
from kalbhav.models.base import Model
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, QUANTILES
from kalbhav.runtime.stored import Format

_FORMAT = Format("network", 1, "Delete the model's folder, then run `kalbhav train`.")
_FAMILIES = [family for family in FAMILIES if family != "festivals"]
_CASES = 300_000
_FEWEST_WHOLE_CASES = 30
_NETWORKS = 4
_SEED = 1  # not analog's, so that it draws other cases
_VOLATILITIES = ("volatility 20", "swing 7 20", "swing 28 120", "state volatility now")
_USUAL_VOLATILITY = 0.08
_LEAD_UP_TRAITS = {f"day {day}": Trait.SIGNED for day in range(-LEAD_UP_DAYS, 0)}


class ScaledNetwork(Model):
    def __init__(self) -> None:
        self._features: dict[str, bool] = {}  # whether each is a move, with a sign
        self._committee: Committee | None = None

    def fit(self, history: History) -> None:
        sample = draw_cases(history, _CASES, _FAMILIES, _SEED)
        if sample is None or (~np.isnan(sample.outcome[:, -1])).sum() < _FEWEST_WHOLE_CASES:
            self._committee = None
            return
        self._features = {name: Trait.SIGNED in traits for name, traits in sample.traits.items()}
        inputs, unit = self._inputs(sample.features, sample.lead_up)
        scaled = replace(
            sample,
            traits=sample.traits | _LEAD_UP_TRAITS,
            features=inputs,
            outcome=np.exp(np.clip(np.log(sample.outcome) / unit, -20, 20)),
        )
        self._committee = train_committee(scaled, history.origin, _NETWORKS, _SEED)

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        quantiles = np.full((len(series), HORIZON, len(QUANTILES)), np.nan)
        if self._committee is None:
            return quantiles
        for panel, positions, rows in history.panels(series, CONTEXT_DAYS):
            active = ~np.isnan(last_quotes(panel.price[rows, -ACTIVE_DAYS:])[0])
            distinct, which = np.unique(rows[active], return_inverse=True)
            if len(distinct):
                moments = Moments(history, panel, distinct, np.full(len(distinct), panel.days))
                features = compute_features(moments, _FAMILIES).matrix(list(self._features))
                inputs, unit = self._inputs(features, moments.ratios(-LEAD_UP_DAYS, 0))
                changes = daily_quantiles(self._committee(inputs, moments.dates)) * unit[..., None]
                quantiles[positions[active]] = (moments.last_price[:, None, None] * np.exp(changes))[which]
        return quantiles

    def save(self, folder: Path) -> None:
        if committee := self._committee:
            details = {
                "features": self._features,
                "origin": str(committee.trained_before),
                "block": committee.block_days,
            }
            with _FORMAT.writing(folder / "networks", details) as draft:
                np.save(draft / "scaling.npy", committee.scaling)
                for number, network in enumerate(committee.networks):
                    np.savez(draft / f"network-{number}.npz", *network.layers)

    def load(self, folder: Path) -> None:
        self._committee = None
        if any(folder.iterdir()):
            stored = folder / "networks"
            details = _FORMAT.read(stored)
            networks = [_read_network(path) for path in sorted(stored.glob("network-*.npz"))]
            origin, self._features = date.fromisoformat(details["origin"]), details["features"]
            self._committee = Committee(np.load(stored / "scaling.npy"), networks, origin, details["block"])

    def _inputs(self, features: np.ndarray, lead_up: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The network's inputs, and the (n, 1) unit in which their moves are measured."""
        names = list(self._features)
        sizes = np.exp(features[:, [names.index(name) for name in _VOLATILITIES]])
        volatility = np.nan_to_num(sizes, nan=_USUAL_VOLATILITY).mean(axis=1, keepdims=True) + 0.01
        unit = volatility / _USUAL_VOLATILITY
        inputs = np.hstack([features, np.log(np.clip(lead_up.astype(np.float32), 0.1, 10)) / 0.3])
        signed = [*self._features.values(), *[True] * LEAD_UP_DAYS]
        inputs[:, signed] = np.arcsinh(inputs[:, signed] / unit)
        return inputs, unit


def _read_network(path: Path) -> Network:
    with np.load(path) as layers:
        return Network(list(layers.values()))

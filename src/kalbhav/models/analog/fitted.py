"""What `analog` learns from a history, and how that is stored."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np

from kalbhav.evidence import CaseTable
from kalbhav.evidence.cases import LABEL_COLUMNS
from kalbhav.history import History
from kalbhav.models.analog.committee import Committee, train_committee
from kalbhav.models.analog.forest import Forest, grow_forest
from kalbhav.models.analog.network import Network
from kalbhav.models.analog.sampling import Sample, draw_cases
from kalbhav.runtime.stored import Format

TREES = 20
_LEAF_SIZE = 32
# With fewer cases that reach the horizon's last days, every series gets the fallback.
_FEWEST_WHOLE_CASES = 30
# Cases are told apart by differences in log price, ever less finely beyond this size.
_FINE_CHANGE = 0.1

_FORMAT = Format("analog model", 1, "Delete the model's folder, then run `kalbhav train`.")


@dataclass(frozen=True, eq=False)
class Fitted:
    feature_names: list[str]
    committee: Committee
    forest: Forest
    table: CaseTable

    def leaves(self, outputs: np.ndarray) -> np.ndarray:
        return self.forest.leaves(_points(outputs))

    def save(self, folder: Path) -> None:
        committee = self.committee
        details = {
            "features": self.feature_names,
            "trained_before": committee.trained_before.isoformat(),
            "block_days": committee.block_days,
        }
        layers = zip(*(network.layers for network in committee.networks), strict=True)
        with _FORMAT.writing(folder / "search", details) as draft:
            np.savez(draft / "layers.npz", *map(np.stack, layers))
            np.save(draft / "scaling.npy", committee.scaling)
            np.savez(draft / "forest.npz", **vars(self.forest))
        self.table.save(folder / "cases")

    @classmethod
    def load(cls, folder: Path) -> "Fitted":
        search = folder / "search"
        details = _FORMAT.read(search)
        with np.load(search / "layers.npz") as layers, np.load(search / "forest.npz") as trees:
            networks = [Network(list(own)) for own in zip(*layers.values(), strict=True)]
            forest = Forest(**trees)
        trained_before = date.fromisoformat(details["trained_before"])
        committee = Committee(np.load(search / "scaling.npy"), networks, trained_before, details["block_days"])
        return cls(details["features"], committee, forest, CaseTable.load(folder / "cases"))


def learn(history: History, families: Collection[str], cases: int, networks: int, seed: int) -> Fitted | None:
    """None if the history is too short."""
    sample = draw_cases(history, cases, families, seed)
    if sample is None or (~np.isnan(sample.outcome[:, -3:])).any(axis=1).sum() < _FEWEST_WHOLE_CASES:
        return None
    committee = train_committee(sample, history.origin, networks, seed)
    # Each case is placed by a network that never saw it, so its outcome is as surprising as a new one will be.
    points = _points(committee(sample.features, sample.origin, np.float32))
    forest, members = grow_forest(points, TREES, _LEAF_SIZE, seed)
    return Fitted(list(sample.traits), committee, forest, _case_table(history, sample, members))


def _points(outputs: np.ndarray) -> np.ndarray:
    """Cases are alike if their lowest, middle and highest quantiles are, early, midway and late in the month."""
    return np.arcsinh(outputs[:, ::2, ::2] / _FINE_CHANGE).reshape(len(outputs), -1)


def _case_table(history: History, sample: Sample, members: np.ndarray) -> CaseTable:
    starts = np.append(True, sample.series_ids[1:] != sample.series_ids[:-1])
    labels = history.labels(sample.series_ids[starts].tolist()).select(LABEL_COLUMNS)
    return CaseTable(
        [list(row) for row in labels.iter_rows()],
        np.cumsum(starts, dtype=np.int32) - 1,
        sample.origin,
        sample.last_price,
        sample.lead_up,
        sample.outcome,
        np.arange(len(members) + 1) * members.shape[1],
        members.ravel(),
    )

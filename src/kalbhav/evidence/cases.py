"""The past cases that a model draws on, and the leaves that group the alike ones."""

import hashlib
import json
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np

from kalbhav.runtime.stored import Format

LEAD_UP_DAYS = 14
CASE_DAYS = 30  # from a case's origin; stored case tables have this many
LABEL_COLUMNS = ("series_id", "state", "market", "commodity", "variety")

_FORMAT = Format("case table", 1, "Delete that folder, then run `kalbhav train` and `kalbhav daily --no-fetch`.")
_ARRAYS = ("series", "origin", "last_price", "lead_up", "outcome", "leaf_starts", "leaf_cases")


@dataclass(frozen=True, eq=False)
class Case:
    """A series on a past day, and the 30 days that followed. Prices are Rs per quintal; NaN is "no trade"."""

    series_id: str
    state: str
    market: str
    commodity: str
    variety: str | None
    origin: date
    last_price: float
    prices_before: np.ndarray  # (LEAD_UP_DAYS,) to three digits, for pictures
    outcomes: np.ndarray  # (30,) from the origin on, price over the last price

    @property
    def prices_after(self) -> np.ndarray:
        return self.last_price * self.outcomes


@dataclass(frozen=True, eq=False)
class CaseTable:
    labels: list[list[str]]  # LABEL_COLUMNS of each series that has a case
    series: np.ndarray  # (cases,) int32 index into `labels`
    origin: np.ndarray  # (cases,) datetime64[D]
    last_price: np.ndarray  # (cases,) float32
    lead_up: np.ndarray  # (cases, LEAD_UP_DAYS) float16, price over the last price
    outcome: np.ndarray  # (cases, 30) float32, price over the last price
    leaf_starts: np.ndarray  # (leaves + 1,) where each leaf's run in `leaf_cases` starts
    leaf_cases: np.ndarray  # int32; a case that stands twice in a leaf counts twice

    @classmethod
    def empty(cls) -> "CaseTable":
        none = np.empty(0, np.int32)
        paths = np.empty((0, LEAD_UP_DAYS), np.float16), np.empty((0, CASE_DAYS), np.float32)
        return cls([], none, none.astype("datetime64[D]"), none.astype(np.float32), *paths, np.zeros(1, np.int64), none)

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, index: int) -> Case:
        series_id, state, market, commodity, variety = self.labels[self.series[index]]
        price = float(self.last_price[index])
        before, after = price * self.lead_up[index].astype(np.float64), self.outcome[index].astype(np.float64)
        return Case(series_id, state, market, commodity, variety, self.origin[index].item(), price, before, after)

    def weights(self, leaves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The cases in these leaves and their weights: each leaf has an equal share, split evenly among its cases."""
        leaves = leaves[leaves >= 0]
        starts = self.leaf_starts[leaves]
        sizes = self.leaf_starts[leaves + 1] - starts
        slots = np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        cases, position = np.unique(self.leaf_cases[slots], return_inverse=True)
        return cases, np.bincount(position, np.repeat(1 / (sizes * len(leaves)), sizes))

    @cached_property
    def fingerprint(self) -> str:
        """A name for these contents, under which releases share one stored copy."""
        digest = hashlib.sha256(json.dumps(self.labels).encode())
        for name in _ARRAYS:
            digest.update(np.ascontiguousarray(getattr(self, name)).view(np.uint8).data)
        return digest.hexdigest()[:16]

    def save(self, folder: Path) -> None:
        with _FORMAT.writing(folder, {"cases": len(self)}) as draft:
            (draft / "labels.json").write_text(json.dumps(self.labels), encoding="utf-8")
            for name in _ARRAYS:
                np.save(draft / f"{name}.npy", getattr(self, name), allow_pickle=False)

    @classmethod
    def load(cls, folder: Path, *, verify: bool = True) -> "CaseTable":
        """Map the arrays from disk, so that only the cases in use take memory."""
        _FORMAT.read(folder, verify=verify)
        arrays = {name: np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in _ARRAYS}
        return cls(json.loads((folder / "labels.json").read_bytes()), **arrays)

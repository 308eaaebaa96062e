"""What `analog` has learnt, and how that is stored."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl

from kalbhav.evidence import CaseTable, Support
from kalbhav.models.analog.calibration import FORMAT_1_LEANING, LEANING, calibration
from kalbhav.models.analog.casebook import Casebook
from kalbhav.models.analog.committee import Committee, daily_quantiles
from kalbhav.models.analog.forest import Forest
from kalbhav.models.analog.likeness import places
from kalbhav.models.analog.network import Network
from kalbhav.models.case_quantiles import summarise
from kalbhav.runtime.horizon import HORIZON, QUANTILES
from kalbhav.runtime.stored import Format

_FORMAT = Format("analog model", 2, "Delete the model's folder, then run `kalbhav train`.")


class Question(NamedTuple):
    """The series to forecast, a row each."""

    labels: pl.DataFrame
    dates: np.ndarray  # of their origins
    last_price: np.ndarray
    lead_up: np.ndarray
    outputs: np.ndarray  # the networks'
    misses: np.ndarray  # (series, 30) of the whole commodity


@dataclass(frozen=True, eq=False)
class Fitted:
    feature_names: list[str]
    committee: Committee
    search: Casebook | Forest
    table: CaseTable
    starter: bool = False  # whether the networks are the starter's

    def answer(self, question: Question, calibrate: bool = True) -> tuple[Support, np.ndarray]:
        """Calibrating sorts the cases' outcomes, so the quantiles come with it at no cost."""
        if isinstance(self.search, Forest):
            leaves, leaning = self.search.leaves(question.outputs), FORMAT_1_LEANING
        else:
            where = places(question.outputs, question.lead_up, question.dates)
            leaves, leaning = self.search.leaves(question.labels, where), LEANING
        levels = np.tile(np.array(QUANTILES, np.float32), (len(leaves), HORIZON, 1))
        support = Support(self.table, leaves, levels, question.last_price.astype(np.float64))
        choose_levels = calibration(daily_quantiles(question.outputs), question.misses, leaning) if calibrate else None
        return support, summarise(support, choose_levels).quantiles

    def save(self, folder: Path) -> None:
        committee = self.committee
        details = {
            "features": self.feature_names,
            "trained_before": committee.trained_before.isoformat(),
            "block_days": committee.block_days,
            "starter": self.starter,
        }
        layers = zip(*(network.layers for network in committee.networks), strict=True)
        with _FORMAT.writing(folder / "search", details) as draft:
            np.savez(draft / "layers.npz", *map(np.stack, layers))
            np.save(draft / "scaling.npy", committee.scaling)
            if isinstance(self.search, Forest):
                np.savez(draft / "forest.npz", **vars(self.search))
            else:
                self.search.save(draft)
        self.table.save(folder / "cases")

    @classmethod
    def load(cls, folder: Path) -> "Fitted":
        stored = folder / "search"
        details = _FORMAT.read(stored)
        with np.load(stored / "layers.npz") as layers:
            networks = [Network(list(own)) for own in zip(*layers.values(), strict=True)]
        trained_before = date.fromisoformat(details["trained_before"])
        committee = Committee(np.load(stored / "scaling.npy"), networks, trained_before, details["block_days"])
        table = CaseTable.load(folder / "cases")
        if (stored / "forest.npz").exists():
            with np.load(stored / "forest.npz") as trees:
                return cls(details["features"], committee, Forest(**trees), table)
        return cls(details["features"], committee, Casebook.load(stored, table), table, details["starter"])

"""`analog` blended with a second model, in the proportion that would have done best at earlier origins."""

from collections.abc import Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

import numpy as np

from kalbhav.history import History, last_quotes
from kalbhav.models.analog import Analog
from kalbhav.models.base import CaseModel, Model
from kalbhav.models.checked import checked_predict
from kalbhav.models.ensemble.network import ScaledNetwork
from kalbhav.models.registry import create_model
from kalbhav.models.replay import replays
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, QUANTILES
from kalbhav.runtime.progress import note, track
from kalbhav.runtime.stored import Format

OWN_NETWORK = "network"

_FORMAT = Format("ensemble", 1, "Delete that model's folder, then run `kalbhav train --model ensemble`.")
_MOST_ORIGINS = 12
_SERIES = 300  # at each origin
_SPANS = (slice(0, 7), slice(7, 14), slice(14, HORIZON))  # days that share a weight
_CANDIDATES = np.linspace(0, 1, 21)
# Origins are few and their errors go together, so the measured weight is averaged with an even one that counts as
# this many origins.
_EVEN_ORIGINS = 4


class Ensemble(Model):
    """Each quantile is `case_weights` of the cases' quantile, and the rest of the member's."""

    case_model: CaseModel

    def __init__(self, member: str = OWN_NETWORK, member_settings: dict[str, Any] | None = None) -> None:
        if not isinstance(member_settings, dict | None):
            raise KalbhavError("""Give member_settings as JSON, as in --set 'member_settings={"minutes": 10}'.""")
        self.member = str(member)
        self._member_settings = member_settings or {}
        self.case_model, self._member_model = self._new_members()
        self.case_weights = np.full(HORIZON, 0.5)

    @property
    def case_share(self) -> float:  # type: ignore[override]
        """How much of the forecast the cases explain, over the 30 days."""
        return float(self.case_weights.mean())

    def settings(self) -> dict[str, Any]:
        return {"member": self.member, "member_settings": self._member_settings}

    def fit(self, history: History) -> None:
        self.case_weights = self._weigh(history)
        shares = ", ".join(
            f"{self.case_weights[span.start]:.2f} on days {span.start + 1}-{span.stop}" for span in _SPANS
        )
        note(f"analog's weight in the ensemble is {shares}. The rest is {self.member}'s.")
        self.case_model.fit(history)
        self._member_model.fit(history)

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        cases, cases_silent = checked_predict(self.case_model, history, series)
        member, member_silent = checked_predict(self._member_model, history, series)
        blend = member + self.case_weights[:, None] * (cases - member)
        blend[member_silent], blend[cases_silent] = cases[member_silent], member[cases_silent]
        blend[cases_silent & member_silent] = np.nan
        return blend

    def save(self, folder: Path) -> None:
        with _FORMAT.writing(folder / "weights", {"case_weights": self.case_weights.tolist()}):
            pass
        for name, model in self._parts():
            (folder / name).mkdir()
            model.save(folder / name)

    def load(self, folder: Path) -> None:
        self.case_weights = np.array(_FORMAT.read(folder / "weights")["case_weights"])
        for name, model in self._parts():
            model.load(folder / name)

    def _parts(self) -> list[tuple[str, Model]]:
        return [("analog", self.case_model), ("member", self._member_model)]

    def _new_members(self) -> tuple[Analog, Model]:
        if self.member != OWN_NETWORK:
            return Analog(), create_model(self.member, self._member_settings)
        if self._member_settings:
            raise KalbhavError(f"The member {OWN_NETWORK} has no settings. Name another with --set member=NAME.")
        return Analog(), ScaledNetwork()

    def _weigh(self, history: History) -> np.ndarray:
        """Both members are trained again on less, since one that has seen an outcome would be flattered by it."""
        first_day = min(history.series["first_day"].to_list(), default=history.origin)
        origins = min(_MOST_ORIGINS, (history.origin - first_day).days // (4 * HORIZON))
        losses = []
        if origins:
            members = self._new_members()
            for model in members:
                model.fit(history.before(history.origin - timedelta(days=HORIZON * origins)))
            for earlier, series, outcome in track(replays(history, origins, _SERIES), "Weighing the members", origins):
                cases, member = (checked_predict(model, earlier, series).quantiles for model in members)
                last_price, _ = last_quotes(earlier.prices(series, ACTIVE_DAYS))
                scale = last_price[:, None, None]
                losses.append(_blend_losses(cases / scale, member / scale, outcome[..., None] / scale))
        weights = np.full(HORIZON, 0.5)
        for span in _SPANS if losses else ():
            best = _CANDIDATES[np.mean(losses, axis=0)[:, span].sum(axis=1).argmin()]
            weights[span] += (best - 0.5) * len(losses) / (len(losses) + _EVEN_ORIGINS)
        return weights


def _blend_losses(cases: np.ndarray, member: np.ndarray, outcome: np.ndarray) -> np.ndarray:
    """(candidates, 30): the mean pinball loss of each weight on each day."""
    errors = (np.nan_to_num(outcome - member - weight * (cases - member)) for weight in _CANDIDATES)
    return np.array([(error * (np.array(QUANTILES) - (error < 0))).mean(axis=(0, 2)) for error in errors])

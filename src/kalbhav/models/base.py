"""What is asked of a model. Sorting, flooring and checking its quantiles is done outside it."""

import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from kalbhav.evidence import Support
from kalbhav.evidence.reasons import Influence
from kalbhav.history import History

# The one file saved by a model that has learnt nothing from its history, and answers with what it was shipped with.
UNTRAINED = "untrained"


class Model(ABC):
    """Only `predict` is required. The constructor takes the model's settings as keywords, all with defaults."""

    case_model: "CaseModel | None" = None  # the member of a blend that has cases to show
    case_share: float = 0.0  # how much of the forecast cases make

    @abstractmethod
    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        """(series, 30, 9) quantiles in Rs per quintal from `history.origin` on; NaN for a series with no answer."""

    def fit(self, history: History) -> None:  # noqa: B027
        """Learn from a history."""

    def start(self, history: History) -> bool:
        """Get ready to forecast a history with no training, in place of `fit`. False if that cannot be done."""
        return False

    def settings(self) -> dict[str, Any]:
        """The constructor's keywords that make this model again, as JSON values."""
        return {}

    def save(self, folder: Path) -> None:  # noqa: B027
        """Write what `fit` learnt into an empty folder, as data and never as a pickle."""

    def load(self, folder: Path) -> None:  # noqa: B027
        """Take up what `save` wrote, in place of `fit`."""

    def imputed_prices(self, history: History) -> pl.DataFrame | None:
        """The prices that stand in for missing quotes, from a model that fills them in."""
        return None


def overrides(model: Model, method: str) -> bool:
    """Whether a model has a `fit`, `save` or `load` of its own, in place of the one that does nothing."""
    return getattr(getattr(model, method), "__func__", None) is not getattr(Model, method)


def full_settings(model: Model, given: dict[str, Any] | None) -> dict[str, Any]:
    """The settings as the model spells them, and those given that it does not report, as they come back from JSON."""
    return json.loads(json.dumps((given or {}) | model.settings(), default=str))


class CaseModel(Model):
    """A model whose forecast is exactly the weighted quantiles of past cases, which it can show."""

    case_share = 1.0

    @property
    def uses_starter(self) -> bool:
        """Whether it rests on what was learnt from other prices, and shipped in the package."""
        return False

    @abstractmethod
    def support(self, history: History, series: Sequence[str]) -> Support: ...

    def influences(self, history: History, series: Sequence[str]) -> dict[Influence, np.ndarray] | None:
        """How far each kind of input moves each series' median, in log price. None from a model that cannot say."""
        return None

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        from kalbhav.models.case_quantiles import summarise

        return summarise(self.support(history, series)).quantiles

"""What is asked of a model. Sorting, flooring and checking its quantiles is done outside it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from kalbhav.evidence import Support
from kalbhav.history import History


class Model(ABC):
    """Only `predict` is required. The constructor takes the model's settings as keywords, all with defaults."""

    @abstractmethod
    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        """(series, 30, 9) quantiles in Rs per quintal from `history.origin` on; NaN for a series with no answer."""

    def fit(self, history: History) -> None:  # noqa: B027
        """Learn from a history."""

    def settings(self) -> dict[str, Any]:
        """The constructor's keywords that make this model again, as JSON values."""
        return {}

    def save(self, folder: Path) -> None:  # noqa: B027
        """Write what `fit` learnt into an empty folder, as data and never as a pickle."""

    def load(self, folder: Path) -> None:  # noqa: B027
        """Take up what `save` wrote, in place of `fit`."""


class CaseModel(Model):
    """A model whose forecast is exactly the weighted quantiles of past cases, which it can show."""

    @abstractmethod
    def support(self, history: History, series: Sequence[str]) -> Support: ...

    def predict(self, history: History, series: Sequence[str]) -> np.ndarray:
        from kalbhav.models.case_quantiles import summarise

        return summarise(self.support(history, series)).quantiles

"""A fitted model with the prices that it forecasts, held in memory."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, cast

import polars as pl

from kalbhav.forecasting.forecaster import Forecaster as HomeForecaster
from kalbhav.forecasting.outlooks import case_model_of, make_outlook
from kalbhav.history import History
from kalbhav.library.choices import Choice
from kalbhav.library.prices import Names, Prices
from kalbhav.models import DEFAULT_MODEL, CaseModel, Model, create_model
from kalbhav.outlook import Outlook
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note


@dataclass(frozen=True, eq=False)
class Fitted:
    """It answers as a home's forecaster does."""

    name: str
    model: Model
    learnt_before: date
    prices: Prices

    def __post_init__(self) -> None:
        if self.history.origin < self.learnt_before:
            raise KalbhavError(
                f"The model has learnt from the days before {self.learnt_before}, so it may not forecast from "
                f"{self.history.origin}. Give later prices, or fit again with that origin=."
            )

    @classmethod
    def of(cls, choice: Choice, settings: dict[str, Any] | None, prices: Prices) -> "Fitted":
        """A home gives the model that its commands would use."""
        model = _from_home(prices, choice.name, settings) if choice.is_named else None
        if model is None:
            choice.model.fit(prices.history)
        return cls(choice.name, model or choice.model, prices.history.origin, prices)

    @property
    def history(self) -> History:
        return self.prices.history

    def find(self, market: Names, commodity: Names, state: Names = None, variety: str | None = None) -> pl.DataFrame:
        return self.prices.find(market, commodity, state, variety)

    def outlook(self, series: Sequence[str] | None = None, *, with_cases: bool = False) -> Outlook:
        companion = self._companion if with_cases and not case_model_of(self.model) else None
        return make_outlook(self.name, self.model, self.history, series, companion)

    def current_release(self, *, any_model: bool = False) -> None:
        """Nothing is published from memory."""

    @cached_property
    def _companion(self) -> CaseModel:
        """The default model, whose cases advice needs where the chosen one has none."""
        stored = _from_home(self.prices, DEFAULT_MODEL, None)
        model = stored or create_model(DEFAULT_MODEL)
        if stored is None and not model.start(self.history):
            note(f"Training {DEFAULT_MODEL} for its cases, since {self.name} has none.")
            model.fit(self.history)
        return cast(CaseModel, model)


def _from_home(prices: Prices, name: str, settings: dict[str, Any] | None) -> Model | None:
    if prices.home is None or not prices.home.archive.is_dir():
        return None
    return HomeForecaster(prices.home, prices.history.origin, name, settings).model

"""Forecasts from a home folder, training first where no stored model will do."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, cast

import polars as pl

from kalbhav.archive import Archive
from kalbhav.forecasting.outlooks import case_model_of, make_outlook
from kalbhav.forecasting.trained import ModelStore, StoredModel, Trained, series_days, train
from kalbhav.history import History
from kalbhav.home import Home
from kalbhav.lookup import find_series
from kalbhav.models import DEFAULT_MODEL, CaseModel, Model, create_model
from kalbhav.outlook import Outlook
from kalbhav.progress import note

# A stored model is trained anew when the archive has grown this many times over, or after this many days.
_OUTGROWN = 1.5
_OLDEST_DAYS = 365


@dataclass(frozen=True, eq=False)
class Forecaster:
    home: Home
    origin: date | None = None
    name: str = DEFAULT_MODEL
    settings: dict[str, Any] | None = None

    @cached_property
    def history(self) -> History:
        return self._archive.history(self.origin)

    def find(
        self, market: str | None, commodity: str | None, state: str | None = None, variety: str | None = None
    ) -> pl.DataFrame:
        return find_series(self.history.series, market, commodity, state, variety, self._archive.spellings())

    @cached_property
    def model(self) -> Model:
        return self.ready(self.name, self.settings).model

    def outlook(self, series: Sequence[str] | None = None, *, with_cases: bool = False) -> Outlook:
        """`with_cases` adds the default model's cases if the chosen one has none to show."""
        lacks_cases = with_cases and not case_model_of(self.model)
        companion = cast(CaseModel, self.ready(DEFAULT_MODEL).model) if lacks_cases else None
        return make_outlook(self.name, self.model, self.history, series, companion)

    def ready(self, name: str, settings: dict[str, Any] | None = None) -> Trained:
        stored = self._store.find(name, self.history.origin, settings)
        if stored and self._will_do(stored):
            return stored.load()
        create_model(name, settings)  # so that a wrong name is the only message
        note(f"Training {name} first, on the prices before {self.history.origin}.")
        return self.train(name, settings)

    def train(self, name: str, settings: dict[str, Any] | None = None) -> Trained:
        trained = train(name, self.history, settings)
        self._store.save(trained)
        self._store.prune(name)
        return trained

    @cached_property
    def _archive(self) -> Archive:
        return Archive(self.home)

    @cached_property
    def _looks_back(self) -> bool:
        return self.origin is not None and self.origin < self._archive.default_origin()

    @cached_property
    def _store(self) -> ModelStore:
        # Models for past origins are kept apart, so that asking about the past never changes today's forecast.
        return ModelStore(self.home.cache / "past-models" if self._looks_back else self.home.models)

    def _will_do(self, stored: StoredModel) -> bool:
        if self._looks_back:
            return (stored.origin, stored.series_days) == (self.history.origin, series_days(self.history))
        young = (self.history.origin - stored.origin).days <= _OLDEST_DAYS
        return young and series_days(self.history) <= _OUTGROWN * stored.series_days

"""Forecasts from a home folder, training first where no stored model will do."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, cast

import polars as pl

from kalbhav.archive import Archive
from kalbhav.forecasting.choosing import chosen_series
from kalbhav.forecasting.released import provenance, released_outlook
from kalbhav.forecasting.trained import ModelStore, StoredModel, Trained, series_days, train
from kalbhav.history import History
from kalbhav.home import Home
from kalbhav.models import DEFAULT_MODEL, CaseModel, Model, create_model
from kalbhav.models.base import full_settings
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
        return chosen_series(self.history, market, commodity, state, variety, self._archive.spellings())

    @cached_property
    def model(self) -> Model:
        return self.ready(self.name, self.settings).model

    def outlook(self, series: Sequence[str] | None = None, *, with_cases: bool = False) -> Outlook:
        """`with_cases` adds the default model's cases if the chosen one has none to show."""
        if series is not None and (released := self._released(series)):
            return released
        # Only now, since loading Numba takes longer than reading a release.
        from kalbhav.forecasting.outlooks import can_forecast, case_model_of, make_outlook

        if series is not None and not can_forecast(self.history, series):
            return make_outlook(self.name, create_model("last_value"), self.history, [])
        lacks_cases = with_cases and not case_model_of(self.model)
        companion = cast(CaseModel, self.ready(DEFAULT_MODEL).model) if lacks_cases else None
        return make_outlook(self.name, self.model, self.history, series, companion)

    def ready(self, name: str, settings: dict[str, Any] | None = None) -> Trained:
        """The home's model. Another origin, or other settings than that one's, gets a side model in the cache."""
        origin = self.history.origin
        if self.origin is not None and origin != self._archive.default_origin():
            return self._side_model(name, settings)
        stored = self._store.find(name, origin, settings)
        if stored is None and settings and self._store.find(name, origin):
            return self._side_model(name, settings)
        if stored and self._will_do(stored):
            return stored.load(self.history)
        return self._train_first(self._store, name, stored.settings if stored else settings)

    def train(self, name: str, settings: dict[str, Any] | None = None) -> Trained:
        """Replace the home's model."""
        return self._store.keep(train(name, self.history, settings))

    @cached_property
    def _archive(self) -> Archive:
        return Archive(self.home)

    @cached_property
    def _store(self) -> ModelStore:
        return ModelStore(self.home.models)

    def _released(self, series: Sequence[str]) -> Outlook | None:
        if self.origin is not None or self.name != DEFAULT_MODEL:
            return None
        origin = self.history.origin
        stored = self._store.find(self.name, origin, self.settings)
        if stored is None or not self._will_do(stored):
            return None
        return released_outlook(self.home, provenance(self._archive.fingerprint(), origin, stored.folder), series)

    def _side_model(self, name: str, settings: dict[str, Any] | None) -> Trained:
        """Kept apart, so that a question about another day or setting never changes today's forecast."""
        store = ModelStore(self.home.cache / "side-models")
        wanted = (self.history.origin, series_days(self.history), full_settings(create_model(name, settings), settings))
        for stored in store.saved(name):
            if (stored.origin, stored.series_days, stored.settings) == wanted and self._will_do(stored):
                return stored.load(self.history)
        return self._train_first(store, name, settings)

    def _train_first(self, store: ModelStore, name: str, settings: dict[str, Any] | None) -> Trained:
        create_model(name, settings)  # so that a wrong name is the only message
        note(f"Training {name} first, on the prices before {self.history.origin}.")
        return store.keep(train(name, self.history, settings))

    def _will_do(self, stored: StoredModel) -> bool:
        # It found too few cases. Any import may mend that, and another try costs little.
        if stored.name == DEFAULT_MODEL and stored.is_blank:
            return False
        young = (self.history.origin - stored.origin).days <= _OLDEST_DAYS
        return young and series_days(self.history) <= _OUTGROWN * stored.series_days

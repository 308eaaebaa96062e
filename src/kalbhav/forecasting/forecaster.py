"""Forecasts from a home folder, with the starter or after training where no stored model will do."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import Any, cast

import polars as pl

from kalbhav.archive import Archive
from kalbhav.forecasting.choosing import chosen_series
from kalbhav.forecasting.released import part_of, provenance, released_outlook
from kalbhav.forecasting.trained import ModelStore, StoredModel, Trained, series_days, train
from kalbhav.history import History
from kalbhav.models import DEFAULT_MODEL, CaseModel, Model, create_model
from kalbhav.models.base import full_settings
from kalbhav.names.choices import Typed
from kalbhav.outlook import Outlook
from kalbhav.release.folder import release_folders
from kalbhav.runtime.home import Home
from kalbhav.runtime.progress import note
from kalbhav.runtime.settings import load_settings


@dataclass(frozen=True, eq=False)
class Forecaster:
    home: Home
    origin: date | None = None
    name: str = DEFAULT_MODEL
    settings: dict[str, Any] | None = None

    @cached_property
    def history(self) -> History:
        return self._archive.history(self.origin)

    def find(self, market: Typed, commodity: Typed, state: Typed = None, variety: str | None = None) -> pl.DataFrame:
        return chosen_series(self.history, market, commodity, state, variety, self._archive.spellings())

    @cached_property
    def model(self) -> Model:
        return self._at_hand(self.name, self.settings)

    def outlook(self, series: Sequence[str] | None = None, *, with_cases: bool = False) -> Outlook:
        """`with_cases` adds the default model's cases if the chosen one has none to show."""
        if series is not None and (released := self._released(series)):
            return released
        # Only now, since loading Numba takes longer than reading a release.
        from kalbhav.forecasting.outlooks import can_forecast, case_model_of, make_outlook

        if series is not None and not can_forecast(self.history, series):
            return make_outlook(self.name, create_model("last_value"), self.history, [])
        lacks_cases = with_cases and not case_model_of(self.model)
        companion = cast(CaseModel, self._at_hand(DEFAULT_MODEL)) if lacks_cases else None
        return make_outlook(self.name, self.model, self.history, series, companion)

    def explained(self, series: Sequence[str]) -> Outlook:
        """The outlook with its reasons, which cost about as much again."""
        if released := self._released(series):
            return released
        from kalbhav.forecasting.reasons import with_reasons

        outlook = self.outlook(series)
        return outlook if outlook.series.is_empty() else with_reasons(outlook, self.model, self.history)

    def ready(self, name: str, settings: dict[str, Any] | None = None) -> Trained:
        """The home's model, or else a side model in the cache. Only `train` and the night change what is published."""
        if stored := self._home_model(name, settings):
            return stored.load(self.history)
        stored = self._store.find(name, self.history.origin, settings)
        other_settings = stored is None and settings and self._store.find(name, self.history.origin)
        if not self._is_latest or other_settings or self._is_published(name):
            return self._side_model(name, settings)
        return self._train_first(self._store, name, stored.settings if stored else settings)

    def current_release(self, *, any_model: bool = False) -> Outlook | None:
        """The live release's outlook, unless the archive or the model has changed since it was made."""

        def is_current(name: str, made_from: str | None) -> bool:
            if name != self.name and not any_model:
                return False
            inputs = self._archive.fingerprint(), self.history.origin
            if made_from == provenance(*inputs):
                return not self.settings
            stored = self._home_model(name, self.settings) or self._stored_side_model(name, self.settings)
            return stored is not None and made_from == provenance(*inputs, stored.folder)

        return released_outlook(self.home, is_current)

    def train(self, name: str, settings: dict[str, Any] | None = None) -> Trained:
        """Replace the home's model."""
        return self._store.keep(train(name, self.history, settings))

    @cached_property
    def _archive(self) -> Archive:
        return Archive(self.home)

    @cached_property
    def _store(self) -> ModelStore:
        return ModelStore(self.home.models)

    @cached_property
    def _side_store(self) -> ModelStore:
        """Kept apart, so that a question about another day or setting never changes today's forecast."""
        return ModelStore(self.home.cache / "side-models")

    @cached_property
    def _is_latest(self) -> bool:
        return self.origin is None or self.origin == self._archive.default_origin()

    def _at_hand(self, name: str, settings: dict[str, Any] | None = None) -> Model:
        """A home that has learnt nothing yet does not wait for training, if the starter may be used."""
        if name == DEFAULT_MODEL and not settings:
            stored, model = self._store.find(name, date.max) or self._stored_side_model(name, None), create_model(name)
            if (stored is None or stored.learnt_nothing) and model.start(self.history):
                return model
        return self.ready(name, settings).model

    def _is_published(self, name: str) -> bool:
        """Whether this home's releases rest on that model, as their own or for their cases."""
        publishes = bool(release_folders(self.home))
        return publishes and name.lower() in (DEFAULT_MODEL, load_settings(self.home).model.lower())

    def _home_model(self, name: str, settings: dict[str, Any] | None) -> StoredModel | None:
        stored = self._store.find(name, self.history.origin, settings) if self._is_latest else None
        if stored is None or stored.learnt_nothing:
            return None
        return stored if not stored.is_outgrown(self.history) or self._is_published(name) else None

    def _released(self, series: Sequence[str]) -> Outlook | None:
        whole = self.current_release() if self.name == DEFAULT_MODEL else None
        return part_of(whole, series) if whole else None

    def _side_model(self, name: str, settings: dict[str, Any] | None) -> Trained:
        stored = self._stored_side_model(name, settings)
        return stored.load(self.history) if stored else self._train_first(self._side_store, name, settings)

    def _stored_side_model(self, name: str, settings: dict[str, Any] | None) -> StoredModel | None:
        wanted = (self.history.origin, series_days(self.history))
        for stored in self._side_store.saved(name):
            usable = (stored.origin, stored.series_days) == wanted and not stored.learnt_nothing
            if usable and stored.settings == full_settings(create_model(name, settings), settings):
                return stored
        return None

    def _train_first(self, store: ModelStore, name: str, settings: dict[str, Any] | None) -> Trained:
        create_model(name, settings)  # so that a wrong name is the only message
        note(f"Training {name} first, on the prices before {self.history.origin}.")
        return store.keep(train(name, self.history, settings))

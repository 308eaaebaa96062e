"""Fitted models, and the folder in which they are kept."""

import re
import time
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from kalbhav.history import History
from kalbhav.models import DEFAULT_MODEL, CaseModel, Model, create_model
from kalbhav.models.base import UNTRAINED, full_settings, overrides
from kalbhav.runtime.stored import Format

_FORMAT = Format("model", 1, "Delete that folder, then run `kalbhav train`.")
_FITTED = "fitted"
# A model is outgrown when the archive is this many times what it learnt from, or after this many days.
_OUTGROWN = 1.5
_OLDEST_DAYS = 365


@dataclass(frozen=True, eq=False)
class Trained:
    name: str
    model: Model
    origin: date  # it learnt from the days before this one
    series_days: int  # how much it had to learn from
    settings: dict[str, Any] = field(default_factory=dict)  # as given; the model may report more
    folder: Path | None = None  # where it is stored, if it is

    @property
    def is_starter(self) -> bool:
        return isinstance(self.model, CaseModel) and self.model.uses_starter


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    name: str
    settings: dict[str, Any]
    origin: date
    series_days: int

    @property
    def is_blank(self) -> bool:
        """It saved nothing."""
        return not any((self.folder / _FITTED).glob("*"))

    @property
    def learnt_nothing(self) -> bool:
        """The default model found too few cases. Any import may mend that, and another try costs little."""
        return self.name == DEFAULT_MODEL and (self.is_blank or (self.folder / _FITTED / UNTRAINED).exists())

    def is_outgrown(self, history: History) -> bool:
        return series_days(history) > _OUTGROWN * self.series_days or (history.origin - self.origin).days > _OLDEST_DAYS

    def load(self, history: History | None = None) -> Trained:
        """Given a history, a model that saved nothing, or has no `load`, learns again from the same days."""
        _FORMAT.read(self.folder)
        model = create_model(self.name, self.settings)
        if history and (self.is_blank or not overrides(model, "load")):
            model.fit(history.before(self.origin))
        else:
            model.load(self.folder / _FITTED)
        return Trained(self.name, model, self.origin, self.series_days, self.settings, self.folder)


def series_days(history: History) -> int:
    """The days since each series' first quote, added up: a measure of a history that needs none of its prices."""
    return history.series.select((pl.lit(history.origin) - pl.col("first_day")).dt.total_days().sum()).item()


def train(name: str, history: History, settings: dict[str, Any] | None = None) -> Trained:
    model = create_model(name, settings)
    model.fit(history)
    return Trained(name, model, history.origin, series_days(history), settings or {})


@dataclass(frozen=True)
class ModelStore:
    """Each model is an immutable folder, whose name sorts in the order of saving."""

    folder: Path

    def save(self, trained: Trained) -> StoredModel:
        folder = self.folder / f"{_slug(trained.name)}.{self._next_stamp(trained.name)}"
        details = {
            "name": trained.name,
            "settings": full_settings(trained.model, trained.settings),
            "origin": trained.origin.isoformat(),
            "series_days": trained.series_days,
        }
        with _FORMAT.writing(folder, details) as draft:
            (draft / _FITTED).mkdir()
            trained.model.save(draft / _FITTED)
        return _describe(folder)

    def keep(self, trained: Trained) -> Trained:
        """Save a model in place of the older ones of its name."""
        folder = self.save(trained).folder
        self.prune(trained.name)
        return replace(trained, folder=folder)

    def find(self, name: str, origin: date, settings: dict[str, Any] | None = None) -> StoredModel | None:
        """The model saved last among those that saw nothing from `origin` on and that have these settings."""
        spelt = full_settings(create_model(name, settings), settings) if settings else {}
        for stored in self.saved(name):
            if stored.origin <= origin and all(stored.settings.get(key) == spelt[key] for key in settings or {}):
                return stored
        return None

    def saved(self, name: str) -> Iterator[StoredModel]:
        """The last saved first, so that damage to an older one does not stand in the way."""
        described = map(_describe, reversed(self._folders(name)))
        return (stored for stored in described if stored.name.lower() == name.lower())

    def prune(self, name: str, keep: int = 2) -> None:
        """Delete all but the last few of a name. A folder that another process has open is left for next time."""
        for folder in self._folders(name)[:-keep]:
            _FORMAT.discard(folder)

    def _next_stamp(self, name: str) -> int:
        """The time, but after every earlier stamp: the clock may have been ahead when one of those was made."""
        return max([time.time_ns(), *(int(folder.suffix[1:]) + 1 for folder in self._folders(name))])

    def _folders(self, name: str) -> list[Path]:
        return sorted(folder for folder in self.folder.glob(f"{_slug(name)}.*") if folder.suffix[1:].isdigit())


def _slug(name: str) -> str:
    return re.sub(r"\W", "-", name.lower())


def _describe(folder: Path) -> StoredModel:
    details = _FORMAT.read(folder, verify=False)
    try:
        origin = date.fromisoformat(details["origin"])
        return StoredModel(folder, details["name"], details["settings"], origin, details["series_days"])
    except (KeyError, TypeError, ValueError) as error:
        raise _FORMAT.damaged(folder, "its description is incomplete") from error

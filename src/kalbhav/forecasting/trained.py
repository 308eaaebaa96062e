"""Fitted models, and the folder in which they are kept."""

import re
import shutil
import time
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import polars as pl

from kalbhav.history import History
from kalbhav.models import Model, create_model
from kalbhav.stored import DRAFT_PREFIX, Format

_FORMAT = Format("model", 1, "Delete that folder, then run `kalbhav train`.")


@dataclass(frozen=True, eq=False)
class Trained:
    name: str
    model: Model
    origin: date  # it learnt from the days before this one
    series_days: int  # how much it had to learn from


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    name: str
    settings: dict[str, Any]
    origin: date
    series_days: int

    def load(self) -> Trained:
        _FORMAT.read(self.folder)
        model = create_model(self.name, self.settings)
        model.load(self.folder / "fitted")
        return Trained(self.name, model, self.origin, self.series_days)


def series_days(history: History) -> int:
    """The days since each series' first quote, added up: a measure of a history that needs none of its prices."""
    return history.series.select((pl.lit(history.origin) - pl.col("first_day")).dt.total_days().sum()).item()


def train(name: str, history: History, settings: dict[str, Any] | None = None) -> Trained:
    model = create_model(name, settings)
    model.fit(history)
    return Trained(name, model, history.origin, series_days(history))


@dataclass(frozen=True)
class ModelStore:
    """Each model is an immutable folder, whose name sorts by when it was saved."""

    folder: Path

    def save(self, trained: Trained) -> StoredModel:
        folder = self.folder / f"{_slug(trained.name)}.{time.time_ns()}"
        details = {
            "name": trained.name,
            "settings": trained.model.settings(),
            "origin": trained.origin.isoformat(),
            "series_days": trained.series_days,
        }
        with _FORMAT.writing(folder, details) as draft:
            (draft / "fitted").mkdir()
            trained.model.save(draft / "fitted")
        return _describe(folder)

    def find(self, name: str, origin: date, settings: dict[str, Any] | None = None) -> StoredModel | None:
        """The model saved last among those that saw nothing from `origin` on and that have these settings."""
        for stored in map(_describe, reversed(self._folders(name))):
            suits = all(stored.settings.get(key) == value for key, value in (settings or {}).items())
            if stored.name == name and stored.origin <= origin and suits:
                return stored
        return None

    def prune(self, name: str, keep: int = 2) -> None:
        """Delete all but the last few of a name. A folder that another process has open is left for next time."""
        for folder in self._folders(name)[:-keep]:
            doomed = folder.with_name(DRAFT_PREFIX + folder.name)
            try:
                folder.rename(doomed)
            except PermissionError:
                continue
            shutil.rmtree(doomed, ignore_errors=True)

    def _folders(self, name: str) -> list[Path]:
        return sorted(self.folder.glob(f"{_slug(name)}.*"))


def _slug(name: str) -> str:
    return re.sub(r"\W", "-", name.lower())


def _describe(folder: Path) -> StoredModel:
    details = _FORMAT.read(folder, verify=False)
    try:
        origin = date.fromisoformat(details["origin"])
        return StoredModel(folder, details["name"], details["settings"], origin, details["series_days"])
    except (KeyError, TypeError, ValueError) as error:
        raise _FORMAT.damaged(folder, "its description is incomplete") from error

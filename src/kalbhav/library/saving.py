"""A fitted forecaster as a folder of data: JSON, Parquet, and whatever its model writes."""

import shutil
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import polars as pl

from kalbhav.archive.lazy_covariates import LazyCovariates
from kalbhav.history import FrameSource, History
from kalbhav.library.choices import Choice, choose
from kalbhav.library.fitted import Fitted
from kalbhav.library.prices import Prices
from kalbhav.models.base import UNTRAINED, full_settings, overrides
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.stored import DRAFT_PREFIX, MANIFEST, Format, explaining_unwritable

_FORMAT = Format("forecaster", 1, "Fit it and save it again.")
_MODEL, _SERIES, _PRICES, _SPELLINGS = "model", "series.parquet", "prices.parquet", "spellings.parquet"


def save(fitted: Fitted, choice: Choice, settings: dict[str, Any] | None, folder: Path) -> None:
    """It takes the place of an earlier one only when it is whole."""
    _check_replaceable(folder)
    history = fitted.history
    details = {
        "model": fitted.name,
        "is_own": not choice.is_named or ":" in choice.name,
        "settings": full_settings(fitted.model, settings),
        "learnt_before": fitted.learnt_before.isoformat(),
        "origin": history.origin.isoformat(),
        "simulated": history.simulated,
        "in_polars": fitted.prices.in_polars,
    }
    with explaining_unwritable(folder):
        folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(prefix=DRAFT_PREFIX, dir=folder.parent, ignore_cleanup_errors=True) as aside:
            with _FORMAT.writing(Path(aside, "new"), details) as draft:
                _write(fitted, draft)
            if folder.exists():
                folder.rename(Path(aside, "old"))
            Path(aside, "new").rename(folder)


def load(folder: Path, model: Any) -> tuple[Choice, dict[str, Any], Fitted]:
    """A caller's own model is never imported by a name that a file gives."""
    if not (folder / _SERIES).exists() and not (folder / MANIFEST).exists():
        raise KalbhavError(f"{folder} holds no saved forecaster. Give the folder that save wrote.")
    details = _FORMAT.read(folder)
    if "is_own" not in details:
        raise KalbhavError(f"{folder} holds no saved forecaster, but other data of kalbhav's.")
    if details["is_own"] == (model is None):
        way_out = "Give it again, as model=." if model is None else "Leave model= out."
        raise KalbhavError(f"{folder} was saved with the model {details['model']}. {way_out}")
    model = details["model"] if model is None else model
    settings = details["settings"] if isinstance(model, str | type) else {}
    choice, prices = choose(model, settings), _read_prices(folder, details)
    learnt_before = date.fromisoformat(details["learnt_before"])
    if any((folder / _MODEL).glob("*")) and overrides(choice.model, "load"):
        choice.model.load(folder / _MODEL)
        if (folder / _MODEL / UNTRAINED).exists():
            choice.model.start(prices.history)
    else:
        choice.model.fit(prices.history.before(learnt_before))
    return choice, settings, Fitted(choice.name, choice.model, learnt_before, prices)


def _check_replaceable(folder: Path) -> None:
    extras = Home(folder)
    ours = {_MODEL, _SERIES, _PRICES, _SPELLINGS, MANIFEST, extras.covariates.name, extras.support_prices.name}
    found = {path.name for path in folder.glob("[!.]*")}
    if folder.is_file() or (any(folder.glob("*")) and not {MANIFEST, _SPELLINGS} <= found <= ours):
        raise KalbhavError(f"{folder} holds something besides a saved forecaster. Give a new folder.")
    if found:
        _FORMAT.read(folder, verify=False)  # one from a newer kalbhav stays


def _write(fitted: Fitted, folder: Path) -> None:
    (folder / _MODEL).mkdir()
    fitted.model.save(folder / _MODEL)
    fitted.history.series.write_parquet(folder / _SERIES)
    fitted.history.rows().write_parquet(folder / _PRICES)
    fitted.prices.spellings.write_parquet(folder / _SPELLINGS)
    home, copy = fitted.prices.home, Home(folder)
    if home and home.covariates.is_dir():
        shutil.copytree(home.covariates, copy.covariates)
    if home and home.support_prices.exists():
        shutil.copyfile(home.support_prices, copy.support_prices)


def _read_prices(folder: Path, details: dict[str, Any]) -> Prices:
    series, rows, spellings = (pl.read_parquet(folder / name, glob=False) for name in (_SERIES, _PRICES, _SPELLINGS))
    source = FrameSource(rows.join(series.select("series_id", "commodity"), on="series_id", maintain_order="left"))
    home = Home(folder)
    covariates = LazyCovariates(home.covariates) if home.covariates.is_dir() else None
    history = History(date.fromisoformat(details["origin"]), series, source, covariates, details["simulated"])
    return Prices(history, spellings, details["in_polars"], home)

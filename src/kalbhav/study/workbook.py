"""Where a study keeps each unit of work as it finishes, so that it can resume."""

import hashlib
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from kalbhav.history import History
from kalbhav.models import Model, create_model
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.parallel import map_jobs
from kalbhav.runtime.progress import note
from kalbhav.runtime.stored import Format

Item = TypeVar("Item")

_FORMAT = Format("study's work", 1, "Delete that folder to have it worked out again, or pass --restart.")
_STAMP, _PARTS, _MODEL = "study-stamp", "study-parts", "study-model"


class Workbook:
    """A folder that belongs to one `stamp`: the settings, the data and the version that its results came from."""

    def __init__(self, folder: Path, stamp: dict[str, Any], restart: bool = False) -> None:
        self._folder = folder
        if restart or not (folder / _STAMP).exists():
            for name in (_STAMP, _PARTS, _MODEL):
                if (folder / name).exists():
                    shutil.rmtree(folder / name)
            with _FORMAT.writing(folder / _STAMP, stamp):
                return
        earlier = _FORMAT.read(folder / _STAMP)
        if changed := [name for name in stamp if earlier.get(name) != stamp[name]]:
            raise KalbhavError(
                f"{folder} holds a study that differs from this one in: {', '.join(changed)}. "
                "Pass --restart to discard it, or name another folder with --work."
            )

    def results(
        self,
        title: str,
        keys: Sequence[str],
        job: Callable[[Item], pl.DataFrame],
        item: Callable[[int], Item],
    ) -> list[pl.DataFrame]:
        """A table for each key. `item` is asked only for the positions whose tables have not been saved yet."""
        names = (hashlib.sha256(f"{title}\n{key}".encode()).hexdigest()[:20] for key in keys)
        folders = [self._folder / _PARTS / name for name in names]
        missing = [position for position, folder in enumerate(folders) if not folder.exists()]
        if keys:
            note(f"{title}: {len(missing)} of {len(keys)} to do")
        for position, table in zip(missing, map_jobs(job, list(map(item, missing)), title), strict=True):
            with _FORMAT.writing(folders[position], {"title": title, "key": keys[position]}) as draft:
                table.write_parquet(draft / "table.parquet")
        for folder in folders:
            _FORMAT.read(folder)
        return [pl.read_parquet(folder / "table.parquet", glob=False) for folder in folders]

    def model(self, name: str, history: History) -> Model:
        """The model fitted on a history, or as it was saved when this study first did that."""
        model, folder = create_model(name), self._folder / _MODEL
        if folder.exists():
            _FORMAT.read(folder)
            # A user's model may learn and yet save nothing.
            if any((folder / "model").glob("*")):
                model.load(folder / "model")
                return model
            shutil.rmtree(folder)
        note(f"Training {name}")
        model.fit(history)
        with _FORMAT.writing(folder, {"model": name}) as draft:
            (draft / "model").mkdir()
            model.save(draft / "model")
        return model

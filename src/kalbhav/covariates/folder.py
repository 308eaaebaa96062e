"""A folder of dated tables, as the covariates of a history."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.covariates.description import DESCRIPTION_FILE, Description, read_descriptions
from kalbhav.covariates.table import DatedTable, read_dated_table
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.progress import note

_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")
_HIDDEN = (".", "~$")  # drafts, and Excel's lock files


class DatedTables:
    """A `history.Covariates`. A covariate's name is its table's, a dot, and its column's."""

    def __init__(self, tables: Sequence[DatedTable]) -> None:
        self._table_of: dict[str, DatedTable] = {}
        for table in tables:
            for name in table.values:
                if self._table_of.setdefault(name, table) is not table:
                    raise KalbhavError(
                        f"Two tables give the covariate {name}. Rename one, or give it a `name` in {DESCRIPTION_FILE}."
                    )

    @property
    def names(self) -> list[str]:
        return sorted(self._table_of)

    def known(self, name: str, series: pl.DataFrame, first_day: date, days: int) -> np.ndarray:
        """(series, days): the newest value that had been published by each day. NaN is "not known"."""
        return self._table_of[name].known(name, series, first_day, days)


def load_covariates(folder: Path) -> DatedTables:
    """The tables of a folder that must hold some. It says how it read each."""
    if covariates := find_covariates(folder):
        return covariates
    raise KalbhavError(f"{folder} is not a folder with a dated table in it. Give one that holds CSV or Parquet files.")


def find_covariates(folder: Path) -> DatedTables | None:
    """The same for a folder that may be absent or empty, such as a home's."""
    if not folder.is_dir():
        return None
    described = read_descriptions(folder)
    named = {(folder / description.file).resolve() for description in described}
    others = [
        Description(file=path.name)
        for path in sorted(folder.iterdir())
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith(_HIDDEN) and path.resolve() not in named
    ]
    tables = []
    for description in described + others:
        if description.skip:
            continue
        if table := read_dated_table(folder / description.file, description):
            tables.append(table)
            note(f"Covariates from {table.summary}")
        elif description in others:
            note(f"{description.file} is not used as covariates: it has no date, month or year column.")
        else:
            raise KalbhavError(
                f"{folder / description.file} has no date, month or year column. "
                f'Name it in {DESCRIPTION_FILE}, as in columns = {{ date = "observed_on" }}.'
            )
    if any(table.assumed for table in tables):
        note(f"To replace an assumed lag with the true one, set `lag_days` in {folder / DESCRIPTION_FILE}.")
    return DatedTables(tables) if tables else None

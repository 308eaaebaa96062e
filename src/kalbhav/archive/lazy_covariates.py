"""A home's covariates, read only when a model asks for them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from pathlib import Path

import numpy as np
import polars as pl

from kalbhav.history import Covariates
from kalbhav.runtime.errors import KalbhavError


@dataclass(frozen=True)
class LazyCovariates:
    folder: Path

    @property
    def names(self) -> Sequence[str]:
        return self._found.names if self._found else ()

    def known(self, name: str, series: pl.DataFrame, first_day: date, days: int) -> np.ndarray:
        if self._found is None:
            raise KalbhavError(f"There is no covariate {name!r}: {self.folder} holds no dated table.")
        return self._found.known(name, series, first_day, days)

    @cached_property
    def _found(self) -> Covariates | None:
        from kalbhav.covariates import find_covariates

        return find_covariates(self.folder)

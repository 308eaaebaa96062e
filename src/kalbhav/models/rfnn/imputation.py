"""Filling the gaps in a (markets, days) matrix of prices or volumes."""

import re
from typing import Protocol

import numpy as np

from kalbhav.history.gaps import carried_forward
from kalbhav.models.rfnn.blind_regression import BlindRegression
from kalbhav.models.rfnn.soft_impute import SoftImpute
from kalbhav.runtime.errors import KalbhavError


class Imputer(Protocol):
    def __call__(self, matrix: np.ndarray, learn_days: int) -> np.ndarray:
        """An estimate of every cell, NaN where it has none.

        It learns from the first `learn_days` columns. A later column adds only its own cells to that.
        """


def imputer_named(name: str) -> Imputer:
    if name == "blind":
        return BlindRegression()
    if match := re.fullmatch(r"softimpute-([1-9]\d{0,2})", name):
        return SoftImpute(rank=int(match[1]))
    raise KalbhavError(f"There is no imputer {name!r}. Choose blind, or softimpute-RANK such as softimpute-10.")


def impute(values: np.ndarray, imputer: Imputer, learn_days: int | None = None) -> np.ndarray:
    """Fill the NaN among positive values, working on their logarithms. Known cells stay exactly as they are.

    From day `learn_days` on, nothing reaches a cell from a later day. By default the whole matrix is learnt from.
    Where the imputer has no answer, as on a day without any quote, the day before is repeated.
    """
    learn_days = values.shape[1] if learn_days is None else learn_days
    logs = np.log(values, dtype=np.float64)
    if np.isnan(logs[:, :learn_days]).all():
        raise KalbhavError("There is no value to learn from. Give at least one before the days to fill.")
    filled = np.where(np.isnan(values), np.exp(imputer(logs, learn_days)), values)

    # A market's days before its first answer take that answer, or failing one, the usual value of all markets.
    learnt = filled[:, :learn_days]
    first = learnt[np.arange(len(values)), np.argmax(~np.isnan(learnt), axis=1)]
    filled[:, 0] = np.where(np.isnan(first), np.exp(np.nanmean(logs[:, :learn_days])), first)
    return carried_forward(filled)

"""How well the imputers restore real quotes that were hidden from them."""

import numpy as np
import polars as pl

from kalbhav.history.gaps import carried_forward
from kalbhav.models.rfnn.crops import Crop
from kalbhav.models.rfnn.imputation import impute, imputer_named

CARRY = "last price carried forward"
SINGLE, MONTH = "single cells", "month-long gaps"
_HIDDEN_SHARE = 0.05
_GAP_DAYS = 30


def imputer_errors(imputers: list[str], seed: int, crop: Crop) -> pl.DataFrame:
    """Hide 5% of the quotes singly and 5% in 30-day gaps. For each method and kind: `cells`, `missed` and `price`.

    The last two are sums in rupees, over the hidden cells that have an earlier price to carry forward.
    """
    random = np.random.default_rng(seed)
    markets, days = crop.quoted.shape
    month = (random.random((markets, days // _GAP_DAYS + 1)) < _HIDDEN_SHARE).repeat(_GAP_DAYS, axis=1)[:, :days]
    single = (random.random((markets, days)) < _HIDDEN_SHARE) & ~month
    shown = np.where(month | single, np.nan, crop.quoted)
    fills = {CARRY: carried_forward(shown)} | {name: impute(shown, imputer_named(name)) for name in imputers}
    scored = ~np.isnan(crop.quoted + fills[CARRY])
    return pl.DataFrame(
        {
            "commodity": crop.commodity,
            "method": method,
            "hidden": kind,
            "cells": int(cells.sum()),
            "missed": float(np.abs(filled - crop.quoted)[cells].sum(dtype=np.float64)),
            "price": float(crop.quoted[cells].sum(dtype=np.float64)),
        }
        for method, filled in fills.items()
        for kind, cells in ((SINGLE, single & scored), (MONTH, month & scored))
    )

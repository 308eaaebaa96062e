"""Outlooks with invented cases, made without training a model."""

from datetime import timedelta

import numpy as np
import polars as pl

from kalbhav.evidence import LEAD_UP_DAYS, CaseTable, Support
from kalbhav.history import last_quotes
from kalbhav.models.case_quantiles import summarise
from kalbhav.outlook import BY_MODEL, RECENT_DAYS, Outlook
from kalbhav.runtime.horizon import HORIZON, QUANTILES

_CASES, _LEAVES = 200, 10


def invented_table(seed=0):
    random = np.random.default_rng(seed)
    return CaseTable(
        labels=[["odisha-banki", "Odisha", "Banki", "Onion", "Local"]],
        series=np.zeros(_CASES, np.int32),
        origin=np.full(_CASES, np.datetime64("2020-01-01")),
        last_price=np.full(_CASES, 1000, np.float32),
        lead_up=np.ones((_CASES, LEAD_UP_DAYS), np.float16),
        outcome=np.exp(random.normal(0, 0.06, (_CASES, HORIZON))).astype(np.float32),
        leaf_starts=np.arange(0, _CASES + 1, _CASES // _LEAVES),
        leaf_cases=np.arange(_CASES, dtype=np.int32),
    )


def invented_outlook(history, days_back=0, seed=0):
    history = history.before(history.origin - timedelta(days=days_back))
    ids = history.active()
    recent = history.prices(ids, RECENT_DAYS)
    last_price, age = last_quotes(recent)
    levels = np.tile(np.float32(QUANTILES), (len(ids), HORIZON, 1))
    levels[::3] *= np.float32(0.97)
    leaves = np.random.default_rng(0).integers(0, _LEAVES, (len(ids), 4), np.int32)
    support = Support(invented_table(seed), leaves, levels, last_price)
    series = history.labels(ids).with_columns(
        last_price=last_price.astype(float), last_day=np.datetime64(history.origin) - age, method=pl.lit(BY_MODEL)
    )
    return Outlook(history.origin, "analog", True, series, *summarise(support), recent, recent, support, "analog")


def snapshot(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}

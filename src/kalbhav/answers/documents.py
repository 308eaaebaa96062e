"""A forecast and its evidence as JSON-ready documents."""

from typing import Any

import numpy as np
import polars as pl

from kalbhav.answers.credit import credit
from kalbhav.answers.facts import forecast_days
from kalbhav.evidence import Evidence
from kalbhav.outlook import Outlook, why_skipped
from kalbhav.runtime.horizon import QUANTILES

LABELS = ("series_id", "state", "district", "market", "commodity", "variety")


def skipped_series(outlook: Outlook, wanted: pl.DataFrame) -> list[dict[str, Any]]:
    """The wanted series that have no forecast, and why."""
    left_out = wanted.join(outlook.series, on="series_id", how="anti", maintain_order="left").select(LABELS)
    return left_out.with_columns(reason=pl.lit(why_skipped(outlook.origin))).to_dicts()


def forecast_document(outlook: Outlook, wanted: pl.DataFrame) -> dict[str, Any]:
    forecasts = [_series(outlook, row) for row in range(len(outlook.series))]
    return _heading(outlook) | {"forecasts": forecasts, "skipped": skipped_series(outlook, wanted)}


def explanation_document(outlook: Outlook, row: int) -> dict[str, Any]:
    """All that is needed to rebuild the quantiles; `case_share` is how much of the forecast the cases make."""
    document: dict[str, Any] = _heading(outlook) | _series(outlook, row) | {"evidence_model": outlook.evidence_model}
    evidence = outlook.evidence(row)
    if evidence is None:
        return document | {"case_share": 0.0, "cases": []}
    for day, levels, source in zip(
        document["days"], evidence.levels.tolist(), evidence.source_days.tolist(), strict=True
    ):
        day |= {"levels_used": levels, "outcomes_of_h": source + 1}
    return document | {"case_share": outlook.case_share, "cases": _cases(evidence)}


def _heading(outlook: Outlook) -> dict[str, Any]:
    return {
        "origin": outlook.origin,
        "model": outlook.model,
        "simulated": outlook.simulated,
        "credit": credit(outlook.simulated),
        "unit": "Rs per quintal",
        "quantile_levels": QUANTILES,
    }


def _series(outlook: Outlook, row: int) -> dict[str, Any]:
    series = outlook.series.row(row, named=True)
    days = [
        {"h": day.h, "ts": day.day, "quantiles": day.quantiles, "chance_of_rise": day.chance_of_rise}
        for day in forecast_days(outlook, row)
    ]
    return {name: series[name] for name in (*LABELS, "last_price", "last_day", "method", "similar_series")} | {
        "days": days
    }


def _cases(evidence: Evidence) -> list[dict[str, Any]]:
    return [
        {
            "series_id": case.series_id,
            "state": case.state,
            "market": case.market,
            "commodity": case.commodity,
            "variety": case.variety,
            "origin": case.origin,
            "weight": weight,
            "last_price": case.last_price,
            "outcomes": [None if np.isnan(ratio) else ratio for ratio in case.outcomes.tolist()],
        }
        for case, weight in evidence.heaviest(len(evidence.cases))
    ]

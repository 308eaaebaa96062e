"""A forecast and its evidence as JSON-ready documents."""

from dataclasses import asdict
from typing import Any

import numpy as np
import polars as pl

from kalbhav.answers import why
from kalbhav.answers.caveats import caveats_of
from kalbhav.answers.credit import credit
from kalbhav.answers.facts import A_WEEK, forecast_days
from kalbhav.answers.language.catalogs import SOURCE_LANGUAGE, Language
from kalbhav.answers.reasons import reason_sentence, reasons_of
from kalbhav.evidence import Case, Evidence
from kalbhav.names.price_units import unit_of
from kalbhav.outlook import Outlook, why_skipped
from kalbhav.quotes import UNNAMED
from kalbhav.runtime.horizon import QUANTILES

LABELS = ("series_id", "state", "district", "market", "commodity", "variety")


def series_title(series: dict[str, Any]) -> str:
    variety = f" ({series['variety']})" if series["variety"] else ""
    place = ", ".join(name for name in (series["market"], series["state"]) if name != UNNAMED)
    return f"{series['commodity']}{variety}" + (f" at {place}" if place else "")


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
    document["reasons"] = reason_documents(outlook, row, Language(SOURCE_LANGUAGE))
    evidence = outlook.evidence(row)
    if evidence is None:
        return document | {"case_share": 0.0, "cases": []}
    for day, levels, source in zip(
        document["days"], evidence.levels.tolist(), evidence.source_days.tolist(), strict=True
    ):
        day |= {"levels_used": levels, "outcomes_of_h": source + 1}
    summary = cases_summary(evidence, document["commodity"], A_WEEK)
    return document | summary | {"case_share": outlook.case_share, "cases": _cases(evidence)}


def reason_documents(outlook: Outlook, row: int, language: Language) -> list[dict[str, Any]]:
    state = outlook.series["state"][row] or ""
    return [asdict(reason) | {"text": reason_sentence(language, reason, state)} for reason in reasons_of(outlook, row)]


def cases_summary(evidence: Evidence, commodity: str, h: int) -> dict[str, Any]:
    return asdict(why.outcomes(evidence, h)) | {"crops": why.crop_shares(evidence, commodity)}


def case_facts(case: Case, h: int) -> dict[str, Any]:
    move = why.move_by(case, h)
    unit = unit_of(case.commodity, case.last_price)
    return {"price_per": unit, "last_day": why.last_quote_day(case), "move": move and asdict(move)}


def shared_unit(outlook: Outlook) -> str:
    """The unit of all its series if they have one, and else the usual one."""
    units = {unit_of(*row) for row in outlook.series.select("commodity", "last_price").iter_rows()}
    return units.pop() if len(units) == 1 else "quintal"


def _heading(outlook: Outlook) -> dict[str, Any]:
    return {
        "origin": outlook.origin,
        "model": outlook.model,
        "simulated": outlook.simulated,
        "starter": outlook.starter,
        "credit": credit(outlook.simulated),
        "unit": f"Rs per {shared_unit(outlook)}",
        "quantile_levels": QUANTILES,
    }


def _series(outlook: Outlook, row: int) -> dict[str, Any]:
    series = outlook.series.row(row, named=True)
    days = [
        {
            "h": day.h,
            "ts": day.day,
            "quantiles": day.quantiles,
            "chance_of_rise": day.chance_of_rise,
            "direction": day.direction,
        }
        for day in forecast_days(outlook, row)
    ]
    return {name: series[name] for name in (*LABELS, "last_price", "last_day", "method", "similar_series")} | {
        "price_per": unit_of(series["commodity"], series["last_price"]),
        "caveats": caveats_of(outlook, row, series),
        "days": days,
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
        | case_facts(case, A_WEEK)
        for case, weight in evidence.heaviest(len(evidence.cases))
    ]

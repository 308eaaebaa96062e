"""From a release to the API's documents."""

import math
from typing import Any

import numpy as np

from kalbhav.answers import facts, why
from kalbhav.answers.catalog import Catalog, Listing, Market
from kalbhav.answers.credit import credit
from kalbhav.answers.documents import case_facts, cases_summary
from kalbhav.evidence import Evidence
from kalbhav.evidence.cases import LABEL_COLUMNS, Case
from kalbhav.outlook import Outlook
from kalbhav.runtime import clock
from kalbhav.runtime.horizon import QUANTILE_COLUMNS
from kalbhav.web.api import models


def release_info(catalog: Catalog) -> models.ReleaseInfo:
    outlook = catalog.outlook
    return models.ReleaseInfo(
        id=catalog.release.id,
        origin=outlook.origin,
        model=outlook.model,
        evidence_model=outlook.evidence_model,
        case_share=outlook.case_share,
        starter=outlook.starter,
        simulated=outlook.simulated,
        stale=facts.is_stale(outlook, clock.today()),
        credit=credit(outlook.simulated),
    )


def market_info(market: Market) -> dict[str, Any]:
    plain = {name: getattr(market, name) for name in ("key", "name", "latitude", "longitude", "retail", "official")}
    crops = sorted(listing.crop.key for listing in market.listings)
    return plain | {"state": market.state.name, "district": market.district.name or None, "commodities": crops}


def series_info(listing: Listing) -> dict[str, Any]:
    plain = {name: getattr(listing, name) for name in ("series_id", "variety", "method", "similar_series", "last_day")}
    return plain | {
        "market_key": listing.market.key,
        "commodity_key": listing.crop.key,
        "state": listing.market.state.name,
        "market": listing.market.name,
        "commodity": listing.crop.name,
        "most_traded": listing.varieties[0] is listing,
        "retail": listing.market.retail,
        "price_per": listing.unit,
        "caveats": listing.caveats,
        "last_price": round(listing.last_price, 2),
    }


def series_prices(outlook: Outlook, listing: Listing) -> dict[str, Any]:
    days = zip(
        _rounded(outlook.recent_prices[listing.row]), _rounded(outlook.recent_arrivals[listing.row]), strict=True
    )
    prices = [
        {"day": facts.recent_day(outlook, position), "price": price, "arrivals_tonnes": tonnes}
        for position, (price, tonnes) in enumerate(days)
        if price is not None
    ]
    return series_info(listing) | {"prices": prices}


def series_forecast(outlook: Outlook, listing: Listing) -> dict[str, Any]:
    days = [
        {
            "h": day.h,
            "day": day.day,
            "quantiles": {name: round(price, 2) for name, price in zip(QUANTILE_COLUMNS, day.quantiles, strict=True)},
            "chance_of_rise": round(day.chance_of_rise, 4),
            "direction": day.direction,
        }
        for day in facts.forecast_days(outlook, listing.row)
    ]
    return series_info(listing) | {"days": days}


def evidence_info(evidence: Evidence, listing: Listing, h: int) -> dict[str, Any]:
    day = {"shares": why.sign_shares(evidence, h), "levels": evidence.levels[h - 1].tolist()}
    return day | cases_summary(evidence, listing.crop.name, h)


def case_info(case: Case, weight: float, h: int) -> dict[str, Any]:
    prices = {"prices_before": _rounded(case.prices_before), "prices_after": _rounded(case.prices_after)}
    labels = {name: getattr(case, name) for name in (*LABEL_COLUMNS, "origin")}
    return labels | prices | case_facts(case, h) | {"weight": weight, "last_price": round(case.last_price, 2)}


def _rounded(values: np.ndarray) -> list[float | None]:
    return [None if math.isnan(value) else round(value, 2) for value in values.tolist()]

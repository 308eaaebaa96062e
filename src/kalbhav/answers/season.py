"""What the pages, the API and the command line say of a season's outlook."""

from collections.abc import Collection
from dataclasses import asdict, dataclass
from datetime import date
from typing import Any, Literal

import numpy as np
import polars as pl

from kalbhav.advice.season.records import SeasonAdvice
from kalbhav.answers.credit import credit
from kalbhav.answers.facts import STEADY_HIGH
from kalbhav.answers.language.catalogs import N_, SOURCE_LANGUAGE, Language
from kalbhav.answers.yardsticks import floor_of
from kalbhav.names.staples import staple_of
from kalbhav.runtime.horizon import MEDIAN, QUANTILES
from kalbhav.season_outlook import MONTH_WEEKS, NAMES, PastYears, SeasonOutlook, middle_of, week_start
from kalbhav.sources.support_prices import SupportPrices

Lack = Literal["not_storable", "not_published", "no_recent_quote", "too_few_years"]

_LACKS: dict[str, str] = {
    "not_storable": N_("This crop is not stored for months, so it has no outlook for the season."),
    "not_published": N_("No outlook for the season has been published yet."),
    "no_recent_quote": N_("We cannot judge the coming months: this market has no recent price."),
    "too_few_years": N_("We cannot judge the coming months: that takes three years of this crop's prices."),
}
_NEAR_USUAL = 0.05


@dataclass(frozen=True, slots=True)
class MonthAhead:
    """Rs per quintal. `low` to `high` is the 80% range."""

    week: int
    day: date  # the middle of that week
    low: float
    likely: float
    high: float
    years_higher: int  # the past years in which the crop's price was up by then


def months_ahead(season: SeasonOutlook, row: int) -> list[MonthAhead]:
    higher = np.count_nonzero(season.past_years(row).paths > STEADY_HIGH, axis=0).tolist()
    low, likely, high = season.quantiles[row].T[[0, MEDIAN, -1]].tolist()
    return [
        MonthAhead(
            week, middle_of(season.origin, week), low[week - 1], likely[week - 1], high[week - 1], higher[week - 1]
        )
        for week in MONTH_WEEKS
    ]


def what_lacks(season: SeasonOutlook | None, commodity: str, is_quoted: bool = True) -> Lack:
    """Why a series has no outlook."""
    if not staple_of(commodity):
        return "not_storable"
    if season is None:
        return "not_published"
    return "too_few_years" if is_quoted and commodity not in season.crops else "no_recent_quote"


def lack_words(language: Language, lack: str) -> str:
    return language.say(_LACKS[lack])


def evidence_words(language: Language, past: PastYears | SeasonAdvice) -> list[str]:
    """What the outlook rests on, and how today's price compares."""
    _, years = language.say, {"count": len(past.years), "first": past.years[0], "last": past.years[-1]}
    if past.level is None:
        return [
            _("We have under three years of this crop's prices."),
            _("So this rests on kalbhav's record of other markets in {count} years, {first} to {last}.", **years),
            _("That record cannot tell whether today's price is high or low."),
        ]
    share = f"{abs(past.level - 1):.0%}"
    if abs(past.level - 1) < _NEAR_USUAL:
        level = _("Allowing for inflation, its price is about usual for this time of year.")
    elif past.level > 1:
        level = _("Allowing for inflation, its price is {share} above the usual for this time of year.", share=share)
    else:
        level = _("Allowing for inflation, its price is {share} below the usual for this time of year.", share=share)
    return [_("This rests on the crop's prices in all markets in {count} years, {first} to {last}.", **years), level]


def weeks_document(season: SeasonOutlook, row: int) -> list[dict[str, Any]]:
    return [
        {"week": week, "ts": week_start(season.origin, week), "quantiles": [round(price, 2) for price in prices]}
        for week, prices in enumerate(season.quantiles[row].tolist(), 1)
    ]


def years_document(past: PastYears) -> dict[str, Any]:
    """A path is each week's price as a multiple of that just before its start."""
    paths = [{"year": year, "path": path} for year, path in zip(past.years, past.paths.round(4).tolist(), strict=True)]
    return {"from_record": past.from_record, "level_to_usual": past.level and round(past.level, 4), "years": paths}


def unjudged_series(season: SeasonOutlook, wanted: pl.DataFrame, quoted: Collection[str]) -> list[dict[str, Any]]:
    """The wanted series that have no outlook, and why. `quoted` has the ids with a recent quote."""
    english, quoted = Language(SOURCE_LANGUAGE), set(quoted)
    left_out = wanted.join(season.series, on="series_id", how="anti", maintain_order="left").select("series_id", *NAMES)
    lacks = ((one, what_lacks(season, one["commodity"], one["series_id"] in quoted)) for one in left_out.to_dicts())
    return [one | {"code": lack, "reason": lack_words(english, lack)} for one, lack in lacks]


def season_document(
    season: SeasonOutlook, unjudged: list[dict[str, Any]], support_prices: SupportPrices
) -> dict[str, Any]:
    def described(row: int, series: dict[str, Any]) -> dict[str, Any]:
        floor = floor_of(support_prices, series, season.origin)
        labels = {name: series[name] for name in ("series_id", *NAMES, "last_price", "last_day")}
        return labels | {"support_price": floor and asdict(floor), "weeks": weeks_document(season, row)}

    return {
        "origin": season.origin,
        "simulated": season.simulated,
        "unit": "Rs per quintal",
        "quantile_levels": QUANTILES,
        "credit": credit(season.simulated),
        "forecasts": [described(row, series) for row, series in enumerate(season.series.iter_rows(named=True))],
        "past_years": {name: years_document(season.crops[name]) for name in season.series["commodity"].unique().sort()},
        "skipped": unjudged,
    }

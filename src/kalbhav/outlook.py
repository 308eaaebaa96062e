"""One origin's forecasts with their evidence: what commands print, releases store, and pages and advice read."""

from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
import polars as pl

from kalbhav.evidence import Evidence, Support
from kalbhav.history.odd_quotes import odd_jumps
from kalbhav.names.price_units import unit_of
from kalbhav.runtime.horizon import A_WEEK, ACTIVE_DAYS, HORIZON, MEDIAN, QUANTILE_COLUMNS

RECENT_DAYS = 91
EARLIER_WEEKS = 39  # which with those days make a year

# How a series was answered, in the `method` column.
BY_MODEL = "model"
BY_FALLBACK = "fallback"  # the last price with a plain spread, because the model had no answer
BY_ESTIMATE = "estimate"  # a market outside Agmarknet, forecast from the official markets most like it


@dataclass(frozen=True, eq=False)
class Outlook:
    """Row i of every array is row i of `series`. Prices are Rs per quintal."""

    origin: date
    model: str
    simulated: bool
    # SERIES_SCHEMA, then: last_price, last_day, recent_quotes (in RECENT_DAYS), method, and similar_series (the ids
    # that an estimate rests on, else empty). A night's outlook and `explain`'s may have `reasons` too.
    series: pl.DataFrame
    quantiles: np.ndarray  # (series, 30, 9)
    chance_of_rise: np.ndarray  # (series, 30) of a price above the last one
    recent_prices: np.ndarray  # (series, RECENT_DAYS) up to the day before the origin; NaN is "no trade"
    recent_arrivals: np.ndarray  # the same in tonnes; NaN is "not known"
    support: Support | None
    evidence_model: str | None  # whose cases `support` holds; it differs from `model` when that has none to show
    case_share: float = 1.0  # how much of the forecast those cases make: less than 1 for a blend, 0 if only carried
    starter: bool = field(default=False, kw_only=True)  # by the shipped model, which learnt from other prices
    # (series, EARLIER_WEEKS) each week's median price, up to where `recent_prices` starts; an old release has none
    earlier_prices: np.ndarray | None = None

    def row(self, series_id: str) -> int | None:
        return self._rows.get(series_id)

    def evidence(self, row: int) -> Evidence | None:
        return self.support.evidence(row) if self.support else None

    def table(self) -> pl.DataFrame:
        """One row for each series and day: MandiBench's submission columns, then the chance of a rise and labels."""
        rows = np.repeat(np.arange(len(self.series)), HORIZON)
        labels = self.series.select("state", "district", "market", "commodity", "variety", "last_price", "last_day")
        return submission_table(self.series["series_id"], self.origin, self.quantiles).with_columns(
            pl.Series("chance_of_rise", self.chance_of_rise.ravel(), pl.Float64),
            *labels[rows],
            model=pl.lit(self.model),
            method=self.series["method"].gather(rows),
            simulated=pl.lit(self.simulated),
            price_per=pl.Series(
                map(unit_of, self.series["commodity"], self.series["last_price"]), dtype=pl.String
            ).gather(rows),
            starter=pl.lit(self.starter),
            retail=self.series["retail"].gather(rows),
        )

    @cached_property
    def odd_jumps(self) -> np.ndarray:
        """(series,): how far off the last quote is, where the week's forecast is mostly its return. Else NaN."""
        quoted = (self.series["method"] != BY_ESTIMATE).to_numpy()
        return np.where(quoted, odd_jumps(self.recent_prices, self.quantiles[:, A_WEEK - 1, MEDIAN]), np.nan)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {series_id: row for row, series_id in enumerate(self.series["series_id"].to_list())}


def why_skipped(origin: date) -> str:
    return f"no quote in the {ACTIVE_DAYS} days before {origin}"


def submission_table(series_ids: pl.Series, origin: date, quantiles: np.ndarray) -> pl.DataFrame:
    """(series, 30, 9) quantiles as `series_id, origin, h, ts, q0.1 ... q0.9`."""
    steps = np.tile(np.arange(HORIZON), len(series_ids))
    keys = pl.DataFrame(
        {
            "series_id": series_ids.cast(pl.String).gather(np.repeat(np.arange(len(series_ids)), HORIZON)),
            "origin": np.full(len(steps), np.datetime64(origin, "D")),
            "h": steps + 1,
            "ts": np.datetime64(origin, "D") + steps,
        }
    )
    values = quantiles.reshape(-1, len(QUANTILE_COLUMNS)).astype(np.float64, copy=False)
    return keys.hstack(pl.DataFrame(values, schema=QUANTILE_COLUMNS, orient="row"))

"""One origin's weekly forecasts for the crops that are stored for months, with the past years behind them."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import polars as pl

from kalbhav.runtime.horizon import QUANTILE_COLUMNS

WEEKS = 26
MONTH_WEEKS = (5, 9, 13, 18, 22, 26)  # those that are one to six months away
LEAST_YEARS = 3  # of past paths, below which there is no outlook
NAMES = ("state", "district", "market", "commodity", "variety")


@dataclass(frozen=True, eq=False)
class PastYears:
    """How a crop's price moved, over all its markets, from this time of each earlier year."""

    years: tuple[int, ...]  # in which each path starts, the oldest first
    paths: np.ndarray  # (years, 26) each week's price as a multiple of that in the week before the start
    from_record: bool  # they come from the shipped record, because the history is too short
    level: float | None  # today's price as a multiple of the usual one at this time of year; None with the record


@dataclass(frozen=True, eq=False)
class SeasonOutlook:
    """Row i of `quantiles` is row i of `series`. Week 1 is the seven days from the origin, priced by their median."""

    origin: date
    simulated: bool
    series: pl.DataFrame  # SERIES_SCHEMA, then last_price and last_day; only those that could be judged
    quantiles: np.ndarray  # (series, 26, 9) Rs per quintal
    crops: dict[str, PastYears]  # by the commodity's label

    def row(self, series_id: str) -> int | None:
        return self._rows.get(series_id)

    def past_years(self, row: int) -> PastYears:
        return self.crops[self.series["commodity"][row]]

    def table(self) -> pl.DataFrame:
        """One row for each series and week: `series_id, origin, week, ts, q0.1 ... q0.9`, then labels."""
        rows, weeks = np.divmod(np.arange(len(self.series) * WEEKS), WEEKS)
        origin, labels = np.datetime64(self.origin, "D"), self.series[rows]
        keys = {"origin": np.full(len(rows), origin), "week": weeks + 1, "ts": origin + 7 * weeks}
        prices = dict(
            zip(QUANTILE_COLUMNS, self.quantiles.reshape(-1, len(QUANTILE_COLUMNS)).T.astype(float), strict=True)
        )
        crop, crops = pl.col("commodity"), self.crops.items()
        return (
            pl.DataFrame({"series_id": labels["series_id"], **keys, **prices})
            .with_columns(*labels.select(*NAMES, "last_price", "last_day"), simulated=pl.lit(self.simulated))
            .with_columns(
                past_years=crop.replace_strict({name: len(past.years) for name, past in crops}, return_dtype=pl.Int64),
                from_record=crop.is_in([name for name, past in crops if past.from_record]),
            )
        )

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {series_id: row for row, series_id in enumerate(self.series["series_id"].to_list())}


def week_start(origin: date, week: int) -> date:
    return origin + timedelta(weeks=week - 1)


def middle_of(origin: date, week: int) -> date:
    return week_start(origin, week) + timedelta(days=3)

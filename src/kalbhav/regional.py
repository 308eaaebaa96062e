"""One wholesale price for each crop in each state and in India, with its past and its next 30 days."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

import numpy as np
import polars as pl

LEAST_MARKETS = 3  # below which one market's odd quote would be the price
LIVE_DAYS = 7  # for which a market's quote counts
PAST_DAYS = 730
SPANS = (7, 14)  # the days over which the markets that rose and fell are counted

TABLE_SCHEMA = pl.Schema(
    {
        "commodity_key": pl.String(),
        "commodity": pl.String(),
        "state": pl.String(),  # null for India
        "markets": pl.Int32(),
        "states": pl.Int32(),
        "last_day": pl.Date(),  # of the newest quote in it
    }
    | {f"{count}_{days}": pl.Int32() for days in SPANS for count in ("compared", "rose", "fell")}
)


@dataclass(frozen=True, eq=False)
class RegionalPrices:
    """Row i of every array is row i of `table`. Prices are Rs per quintal."""

    origin: date
    table: pl.DataFrame  # TABLE_SCHEMA
    past: np.ndarray  # (rows, PAST_DAYS) up to the day before the origin, which has a price; NaN with too few markets
    quantiles: np.ndarray  # (rows, 30, 9)

    @property
    def first_day(self) -> date:
        return self.origin - timedelta(days=self.past.shape[1])

    def row(self, commodity_key: str, state: str | None) -> int | None:
        return self._rows.get((commodity_key, state))

    @cached_property
    def _rows(self) -> dict[tuple[str, str | None], int]:
        return {key: row for row, key in enumerate(self.table.select("commodity_key", "state").iter_rows())}

"""One commodity as the paper sees it: a row for each market, a column for each day."""

from dataclasses import dataclass, replace
from datetime import date, timedelta

import numpy as np
import polars as pl

from kalbhav.history import Panel
from kalbhav.models.rfnn.imputation import Imputer, impute
from kalbhav.places.nearness import with_points

# Volumes are left out unless this share of the prices has one.
_LEAST_VOLUME_SHARE = 0.1
_MAIN_VARIETY_DAYS = 365


@dataclass(frozen=True, eq=False)
class Crop:
    """Arrays are (markets, days). `quoted` keeps the real prices; `price` and `volume` are dense once `filled`."""

    markets: pl.DataFrame  # for each row, its series' row of `History.series`
    first_day: date
    quoted: np.ndarray
    price: np.ndarray
    volume: np.ndarray | None

    @classmethod
    def from_panel(cls, panel: Panel) -> "Crop":
        """A row for every series. `main_rows` picks one for each market."""
        volume = np.where(panel.arrivals > 0, panel.arrivals, np.nan)
        return cls(with_points(panel.series), panel.first_day, panel.price, panel.price, volume)

    @property
    def commodity(self) -> str:
        return self.markets["commodity"][0]

    def column(self, day: date) -> int:
        """The day's column, or 0 for a day before the first."""
        return max((day - self.first_day).days, 0)

    def quote_counts(self, before: date, days: int | None = None) -> np.ndarray:
        """Each row's number of real prices in the `days` before a day, or in all of them."""
        start = 0 if days is None else self.column(before - timedelta(days=days))
        return (~np.isnan(self.quoted[:, start : self.column(before)])).sum(axis=1)

    def main_rows(self, before: date) -> np.ndarray:
        """For each market with a price before a day, the row of the variety that it quoted most in the year before."""
        ever = self.quote_counts(before)
        order = np.lexsort((-ever, -self.quote_counts(before, _MAIN_VARIETY_DAYS)))
        first = self.markets["market_key"].gather(order).is_first_distinct().to_numpy()
        return np.sort(order[first & (ever[order] > 0)])

    def rows(self, rows: np.ndarray | list[int]) -> "Crop":
        volume = None if self.volume is None else self.volume[rows]
        return Crop(self.markets[rows], self.first_day, self.quoted[rows], self.price[rows], volume)

    def before(self, day: date) -> "Crop":
        end = self.column(day)
        volume = None if self.volume is None else self.volume[:, :end]
        return replace(self, quoted=self.quoted[:, :end], price=self.price[:, :end], volume=volume)

    def filled(self, imputer: Imputer, learn_before: date | None = None) -> "Crop":
        """Impute prices and volumes from the whole matrix, or from `learn_before` on without any later day."""
        days = self.quoted.shape[1] if learn_before is None else self.column(learn_before)
        volume = None
        if self.volume is not None:
            volumes, prices = (np.isfinite(values[:, :days]).sum() for values in (self.volume, self.quoted))
            if volumes >= max(_LEAST_VOLUME_SHARE * prices, 1):
                volume = impute(self.volume, imputer, days)
        return replace(self, price=impute(self.quoted, imputer, days), volume=volume)

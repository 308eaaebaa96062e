"""The outlook that advice rests on: a release if that is current, and otherwise a fresh one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Protocol, cast

import numpy as np
import polars as pl

from kalbhav.advice.lot import Lot
from kalbhav.advice.markets import DEFAULT_RADIUS_KM
from kalbhav.history import History
from kalbhav.names.lookup import most_traded
from kalbhav.outlook import Outlook
from kalbhav.places import distances_km
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import ACTIVE_DAYS


class Forecasts(Protocol):
    """A home's forecaster, or one in memory."""

    @property
    def history(self) -> History: ...

    def find(self, market: str, commodity: str, state: str | None = None) -> pl.DataFrame: ...

    def outlook(self, series: Sequence[str], *, with_cases: bool) -> Outlook: ...

    def current_release(self, *, any_model: bool) -> Outlook | None: ...


class LotOutlooks:
    def __init__(self, forecaster: Forecasts, *, any_model: bool = False) -> None:
        self.forecaster = forecaster
        self._any_model = any_model
        self.series = forecaster.history.series

    def for_lot(self, own: pl.DataFrame, lot: Lot, candidates: Mapping[str, float | None]) -> tuple[Outlook, int, Lot]:
        """The outlook, the lot's row in it, and the lot with its named markets. Each candidate may have its km."""
        others = [self.candidate(name, own) for name in candidates]
        outlook = self.covering([own, *others], [self.around(own, lot.radius_km)])
        row = row_of(outlook, own)
        rows = [row_of(outlook, other, outlook.series["variety"][row]) for other in others]
        return outlook, row, replace(lot, markets=dict(zip(rows, candidates.values(), strict=True)))

    def covering(self, needed: Sequence[pl.DataFrame], also: Sequence[pl.DataFrame] = ()) -> Outlook:
        """With a variety of each of `needed`, and any of `also` that can be forecast. All are rows of `series`."""
        released = self.forecaster.current_release(any_model=self._any_model)
        if released and _first_absent(released, needed) is None:
            return released
        ids = pl.concat([*needed, *also])["series_id"].unique().sort().to_list()
        outlook = self.forecaster.outlook(ids, with_cases=True)
        if (silent := _first_absent(outlook, needed)) is not None:
            raise KalbhavError(
                f"{silent['market'][0]} has no quote of {silent['commodity'][0]} in the {ACTIVE_DAYS} days before "
                f"{outlook.origin}. Import newer prices, choose another market, or give an earlier --origin."
            )
        return outlook

    def candidate(self, market: str, own: pl.DataFrame) -> pl.DataFrame:
        """Another market's series of the same commodity. Of namesakes, the one in the lot's own state."""
        commodity = own["commodity_key"][0]
        try:
            return self.forecaster.find(market, commodity)
        except KalbhavError as error:
            try:
                return self.forecaster.find(market, commodity, own["state"][0])
            except KalbhavError:
                raise error from None

    def around(self, own: pl.DataFrame, radius_km: float | None) -> pl.DataFrame:
        """The commodity's series within the radius."""
        same = self.series.filter(pl.col("commodity_key") == own["commodity_key"][0])
        km = distances_km(
            own["latitude"][0], own["longitude"][0], same["latitude"].to_numpy(), same["longitude"].to_numpy()
        )
        return same.filter(np.less_equal(km, DEFAULT_RADIUS_KM if radius_km is None else radius_km))


def row_of(outlook: Outlook, wanted: pl.DataFrame, variety: str | None = None) -> int:
    """The row of this variety if it is among the wanted series, and otherwise of the one traded most."""
    found = _among(outlook, wanted)
    same = found.filter(pl.col("variety") == pl.lit(variety, pl.String))
    return cast(int, outlook.row(most_traded(found if same.is_empty() else same)))


def _first_absent(outlook: Outlook, needed: Sequence[pl.DataFrame]) -> pl.DataFrame | None:
    return next((wanted for wanted in needed if _among(outlook, wanted).is_empty()), None)


def _among(outlook: Outlook, wanted: pl.DataFrame) -> pl.DataFrame:
    return outlook.series.join(wanted, on="series_id", how="semi")

"""The outlook that a command's advice rests on: a release if that is current, and otherwise a fresh one."""

from collections.abc import Sequence
from datetime import date
from typing import cast

import numpy as np
import polars as pl

from kalbhav.advice.markets import DEFAULT_RADIUS_KM
from kalbhav.archive import Archive
from kalbhav.cli.common import printing_aside
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.models import DEFAULT_MODEL
from kalbhav.names.lookup import most_traded
from kalbhav.outlook import Outlook
from kalbhav.places import distances_km
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.home import Home
from kalbhav.runtime.horizon import ACTIVE_DAYS


class Outlooks:
    def __init__(self, home: Home, origin: date | None, model: str | None) -> None:
        self.forecaster = Forecaster(home, origin, model or DEFAULT_MODEL)
        self._any_model = model is None
        self.series = self.forecaster.history.series
        self.spellings = Archive(home).spellings()

    def covering(self, needed: Sequence[pl.DataFrame], also: Sequence[pl.DataFrame] = ()) -> Outlook:
        """With a variety of each of `needed`, and any of `also` that can be forecast. All are rows of `series`."""
        released = self.forecaster.current_release(any_model=self._any_model)
        if released and _first_absent(released, needed) is None:
            return released
        ids = pl.concat([*needed, *also])["series_id"].unique().sort().to_list()
        with printing_aside():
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

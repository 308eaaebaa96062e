"""The outlook that a command's advice rests on."""

from collections.abc import Sequence
from datetime import date

import polars as pl

from kalbhav.archive import Archive
from kalbhav.cli.common import printing_aside
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.library.outlooks import LotOutlooks
from kalbhav.models import DEFAULT_MODEL
from kalbhav.outlook import Outlook
from kalbhav.runtime.home import Home


class Outlooks(LotOutlooks):
    forecaster: Forecaster

    def __init__(self, home: Home, origin: date | None, model: str | None) -> None:
        super().__init__(Forecaster(home, origin, model or DEFAULT_MODEL), any_model=model is None)
        self.spellings = Archive(home).spellings()

    def covering(self, needed: Sequence[pl.DataFrame], also: Sequence[pl.DataFrame] = ()) -> Outlook:
        with printing_aside():
            return super().covering(needed, also)

"""Models that train in no time, so that a test's night is spent on the night."""

import json
from datetime import timedelta

import numpy as np
import polars as pl

from kalbhav.evidence import Support
from kalbhav.history import last_quotes
from kalbhav.models import CaseModel
from kalbhav.runtime.horizon import ACTIVE_DAYS, HORIZON, QUANTILES
from tests.service.outlooks import invented_table

TOY = "tests.service.toy_models:Toy"


class Toy(CaseModel):
    """The last price times a bias, which it takes from the class when it is fitted."""

    next_bias = 1.0
    asked = ()  # a test may put a list here, to hear each training origin and forecast origin

    def fit(self, history):
        self.bias, self.origin = self.next_bias, str(history.origin)

    def save(self, folder):
        (folder / "toy.json").write_text(json.dumps([self.bias, self.origin]), encoding="utf-8")

    def load(self, folder):
        self.bias, self.origin = json.loads((folder / "toy.json").read_bytes())

    def support(self, history, series):
        self.asked += ((self.origin, str(history.origin)),)
        last_price, _ = last_quotes(history.prices(series, ACTIVE_DAYS))
        levels = np.tile(np.float32(QUANTILES), (len(series), HORIZON, 1))
        return Support(invented_table(), np.zeros((len(series), 1), np.int32), levels, last_price * self.bias)


class Imputing(Toy):
    def imputed_prices(self, history):
        return pl.DataFrame({"series_id": history.active()[0], "ts": history.origin - timedelta(days=1), "target": 7.0})

"""Models that tell what the harness did with them."""

import numpy as np
import polars as pl

calls = []
stop_at = set()


def rows_within(history):
    """Every row that a model could dig out of the history that it was handed."""
    source = history._source
    return pl.concat([*source.early.values(), *source.late.values()])


class Forgetful:
    def __init__(self, price=1000):
        self.price = price

    def fit(self, history):
        calls.append(("fit", history))

    def predict(self, history, series):
        if history.origin in stop_at:
            raise KeyboardInterrupt
        calls.append(("predict", history))
        quantiles = np.full((len(series), 30, 9), float(self.price))
        quantiles[0] = np.nan
        return quantiles


class Saving(Forgetful):
    def fit(self, history):
        super().fit(history)
        self.price += 7

    def save(self, folder):
        (folder / "price.csv").write_text(str(self.price), encoding="utf-8")

    def load(self, folder):
        self.price = int((folder / "price.csv").read_text(encoding="utf-8"))

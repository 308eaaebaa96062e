import numpy as np

from kalbhav.history import last_quotes


class Flat:
    """A user's model, which notes each origin that it is shown."""

    def __init__(self, width=0.2):
        self.width, self.learnt_before, self.asked_at = width, [], []

    def fit(self, history):
        self.learnt_before.append(history.origin)

    def predict(self, history, series):
        self.asked_at.append(history.origin)
        last, _ = last_quotes(history.prices(series, 30))
        return last[:, None, None] * np.ones((30, 1)) * (1 + self.width * np.linspace(-1, 1, 9))

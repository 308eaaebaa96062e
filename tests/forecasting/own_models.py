"""Models as a researcher might first write them."""

import numpy as np


class Unsaved:
    def __init__(self, price=100):
        self.price = price

    def fit(self, history):
        self.learnt = self.price + history.origin.day

    def predict(self, history, series):
        print("forecasting")
        return np.full((len(series), 30, 9), self.learnt)

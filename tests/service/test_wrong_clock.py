"""One run with the clock a year ahead must leave no mark on the runs after it."""

import time
from datetime import date

from kalbhav.forecasting.trained import ModelStore, Trained
from kalbhav.models import create_model


def test_the_model_saved_last_is_the_one_in_use_whatever_the_clock_said(tmp_path, monkeypatch):
    store, true_time = ModelStore(tmp_path), time.time_ns()

    def keep(day):
        return store.keep(Trained("last_value", create_model("last_value"), date(2024, 5, day), 100))

    monkeypatch.setattr(time, "time_ns", lambda: true_time + 365 * 86_400 * 10**9)
    keep(1), keep(2)
    monkeypatch.undo()
    newest = keep(3)
    assert store.find("last_value", date(2024, 6, 1)).folder == newest.folder
    assert [stored.origin.day for stored in store.saved("last_value")] == [3, 2]

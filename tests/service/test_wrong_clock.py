"""One run with the clock a year ahead must leave no mark on the runs after it."""

import time
from datetime import date, timedelta

from kalbhav.archive import Archive
from kalbhav.forecasting.trained import ModelStore, Trained
from kalbhav.models import create_model
from tests.service.served import DAY, day_of_rows, same_rows

YEAR = timedelta(days=365)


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


def test_the_next_night_is_still_due(stocked, kalbhav, tonight):
    tonight(DAY + YEAR)
    kalbhav("daily", "--if-due", expect=1)
    tonight(DAY)
    assert "published" in kalbhav("daily", "--if-due").out


def test_days_that_were_fetched_before_they_came_are_fetched_again(home, kalbhav, tonight, services):
    tonight(DAY + YEAR)
    kalbhav("fetch", "--since", DAY + YEAR - timedelta(days=9))
    day = DAY + YEAR - timedelta(days=9)
    tonight(day + timedelta(days=1))
    services.data_gov.quotes = day_of_rows(day)
    kalbhav("fetch")
    assert same_rows(Archive(home).quotes(), day_of_rows(day))

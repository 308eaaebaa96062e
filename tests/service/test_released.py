"""A market's forecast comes from the night's release only while that is what the model would say."""

import shutil

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from kalbhav.archive import Archive
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.models.analog import Analog
from kalbhav.release.folder import release_folders
from kalbhav.sources.simulator import simulate
from tests.service.outlooks import snapshot

LIGHT = {"networks": 2, "cases": 3000}
QUOTES = simulate(5, 1, 300, seed=3)


@pytest.fixture
def wanted(home, kalbhav):
    Archive(home).add(QUOTES)
    forecaster = Forecaster(home)
    forecaster.train("analog", LIGHT)
    kalbhav("daily", "--no-fetch")
    return forecaster.history.active()[1:3]


@pytest.fixture
def model_runs(wanted, monkeypatch):
    runs, support = [], Analog.support
    monkeypatch.setattr(Analog, "support", lambda *arguments: runs.append(1) or support(*arguments))
    return runs


def test_it_equals_the_models_own_answer(home, wanted, model_runs):
    released = Forecaster(home).explained(wanted)
    assert not model_runs
    (release_folders(home)[0] / "leaves.npy").write_bytes(b"damaged")
    fresh = Forecaster(home).explained(wanted)
    assert model_runs
    assert "reasons" in released.series
    assert_frame_equal(released.series, fresh.series, abs_tol=2e-4)
    for name in ("quantiles", "chance_of_rise", "recent_prices", "recent_arrivals", "earlier_prices"):
        np.testing.assert_allclose(getattr(released, name), getattr(fresh, name), rtol=1e-9, atol=1e-12)
    np.testing.assert_array_equal(released.evidence(1).cases, fresh.evidence(1).cases)


def correct_a_price(home):
    Archive(home).add(QUOTES.head(1).with_columns(pl.col("modal_price") + 1))


def add_a_covariate(home):
    home.covariates.mkdir()
    (home.covariates / "rain.csv").write_text("date,rain\n2001-01-01,4\n")


CHANGES = {
    "prices": correct_a_price,
    "covariates": add_a_covariate,
    "model": lambda home: Forecaster(home).train("analog", LIGHT),
    "coordinates": lambda home: home.coordinates.write_text("state,district,market,latitude,longitude\n"),
    "aliases": lambda home: home.aliases.write_text("kind,state,commodity,name,same_as\n"),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_change_since_the_night_runs_the_model(home, wanted, model_runs, change):
    CHANGES[change](home)
    Forecaster(home).outlook(wanted)
    assert model_runs


def test_other_settings_run_the_model(home, wanted, model_runs):
    Forecaster(home, settings=LIGHT | {"calibrate": False}).outlook(wanted)
    assert model_runs


def test_advice_and_forecast_both_show_a_price_corrected_after_the_night(home, kalbhav, wanted, model_runs):
    last = QUOTES.sort("date").tail(1)
    names = ["--market", last["market"][0], "--commodity", last["commodity"][0], "--json"]
    kalbhav("advise", "--quintals", 10, *names)
    assert not model_runs

    Archive(home).add(last.with_columns(pl.col("min_price", "max_price", "modal_price") + 50))
    corrected = last["modal_price"][0] + 50
    assert kalbhav("forecast", *names).json["forecasts"][0]["last_price"] == corrected
    assert kalbhav("advise", "--quintals", 10, *names).json["last_price"] == corrected


def test_a_forecast_never_replaces_the_model_that_the_night_uses(home, kalbhav, wanted):
    before = snapshot(home.models)
    Archive(home).add(QUOTES.with_columns(pl.col("market") + " East"))
    kalbhav("forecast")
    assert snapshot(home.models) == before

    shutil.rmtree(home.models)
    Forecaster(home, settings=LIGHT).outlook(wanted)
    assert not list(home.models.glob("*"))

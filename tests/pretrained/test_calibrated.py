from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.history import History
from kalbhav.models import create_model
from kalbhav.models.calibrated import Calibrated
from tests.pretrained.steady import NOISE, ORIGIN, Steady, noisy_rows


@pytest.fixture(scope="module")
def noisy():
    return History.from_frame(noisy_rows(), ORIGIN)


@pytest.mark.parametrize("spread", [NOISE / 2, NOISE, NOISE * 2])
def test_range_too_narrow_or_too_wide_comes_right(spread, noisy):
    calibrated = Calibrated(Steady(spread)).predict(noisy, ["m0"])
    np.testing.assert_allclose(calibrated, Steady(NOISE).predict(noisy, ["m0"]), rtol=0.015)
    assert (calibrated[..., 4] == 1000).all()


def test_forecast_depends_on_nothing_but_the_history(noisy):
    model = Calibrated(Steady(0.05))
    first = model.predict(noisy, ["m3"])
    model.predict(noisy.before(ORIGIN - timedelta(days=50)), ["m1"])
    changed = noisy_rows().with_columns(target=pl.when(pl.col("ts") < ORIGIN).then("target").otherwise(1))
    np.testing.assert_array_equal(model.predict(History.from_frame(changed, ORIGIN), ["m1", "m3"])[1:], first)


def test_history_too_short_to_check_leaves_the_forecast_as_it_was():
    history = History.from_frame(noisy_rows(days=20), ORIGIN)
    np.testing.assert_allclose(Calibrated(Steady(0.05)).predict(history, ["m0"]), Steady(0.05).predict(history, ["m0"]))


def test_series_that_the_model_cannot_answer_stays_unanswered(noisy):
    quantiles = Calibrated(Steady(0.05, silent=["m1"])).predict(noisy, ["m0", "m1"])
    assert np.isnan(quantiles).all(axis=(1, 2)).tolist() == [False, True]


def test_suffix_wraps_a_fine_tune_that_still_saves_and_loads(tiny_chronos, small_history, tmp_path):
    settings = {"checkpoint": tiny_chronos, "context": 48, "minutes": 0, "training_rows": 9, "work": str(tmp_path)}
    model, series = create_model("chronos2_ft_a+calibrated", settings), small_history.active()
    model.fit(small_history)
    model.save(tmp_path / "saved")
    again = create_model("chronos2_ft_a+calibrated", model.settings())
    again.load(tmp_path / "saved")
    np.testing.assert_array_equal(again.predict(small_history, series), model.predict(small_history, series))

from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.forecasting.outlooks import make_outlook
from kalbhav.forecasting.trained import ModelStore, Trained
from kalbhav.history import History
from kalbhav.models import create_model
from kalbhav.models.analog import Analog
from kalbhav.models.losses import weighted_quantile_loss
from kalbhav.runtime.errors import KalbhavError
from tests.invented import simulated_history, simulated_rows


def test_it_learns_what_the_last_price_cannot_tell(analog):
    later = simulated_history(seed=7)
    losses = []
    for days in range(30, 400, 45):
        past, series = later.before(later.origin - timedelta(days)), later.series["series_id"].to_list()
        actual = later.before(past.origin + timedelta(30)).prices(series, 30)
        models = (analog, create_model("last_value"))
        losses.append([weighted_quantile_loss(model.predict(past, series), actual) for model in models])
    ours, plain = np.mean(losses, axis=0)
    assert ours < 0.9 * plain


def test_a_forecast_does_not_depend_on_what_else_is_asked(analog, history, outlook):
    series = outlook.series["series_id"].gather([20, 3, 20]).to_list()
    analog.predict(history.before(history.origin - timedelta(50)), series)
    np.testing.assert_allclose(analog.predict(history, series), outlook.quantiles[[20, 3, 20]], rtol=1e-6)


def test_a_shown_case_is_what_really_happened(history, outlook):
    for case, _ in outlook.evidence(0).heaviest(5):
        end = min(case.origin + timedelta(30), history.origin)
        days = (end - case.origin).days
        np.testing.assert_allclose(
            case.prices_after[:days], history.before(end).prices([case.series_id], days)[0], 1e-6
        )
        assert np.isnan(case.prices_after[days:]).all()


def test_a_saved_model_forecasts_the_same(analog, history, outlook, tmp_path):
    loaded = ModelStore(tmp_path).save(Trained("analog", analog, history.origin, 1)).load()
    np.testing.assert_array_equal(make_outlook("analog", loaded.model, history).quantiles, outlook.quantiles)
    assert {path.suffix for path in tmp_path.rglob("*") if path.is_file()} == {".json", ".npy", ".npz"}


def test_one_quote_with_no_range_or_arrivals_is_answered(analog):
    rows = simulated_rows(commodities=1).drop("cov_min_price", "cov_max_price", "arrivals_tonnes")
    history = History.from_frame(rows.filter((pl.col("market") != "Puri") | pl.col("market").is_last_distinct()))
    outlook = make_outlook("analog", analog, history, history.series.filter(market="Puri")["series_id"].to_list())
    assert outlook.series.select("method", "recent_quotes").rows() == [("model", 1)]
    assert 0.7 < outlook.quantiles[0, 6, 4] / outlook.series["last_price"][0] < 1.3


@pytest.mark.parametrize(("days", "method"), [(1, "fallback"), (20, "fallback"), (60, "model")])
def test_an_archive_too_short_for_cases_gets_the_fallback(days, method, tmp_path):
    history, model = simulated_history(days=days), Analog(networks=2)
    model.fit(history)
    loaded = ModelStore(tmp_path).save(Trained("analog", model, history.origin, 1)).load()
    assert set(make_outlook("analog", loaded.model, history).series["method"]) == {method}


def test_prices_that_never_move_are_forecast_to_stay():
    history = History.from_frame(simulated_rows(days=90, commodities=1).with_columns(target=pl.lit(700.0)))
    model = Analog(networks=2)
    model.fit(history)
    outlook = make_outlook("analog", model, history)
    assert (outlook.quantiles == 700).all()
    assert outlook.chance_of_rise.max() < 1e-9


@pytest.mark.parametrize("settings", [{"cases": "many"}, {"networks": 1}, {"without": "peer"}, {"without": 3}])
def test_a_wrong_setting_is_named(settings):
    with pytest.raises(KalbhavError, match=next(iter(settings))):
        create_model("analog", settings)

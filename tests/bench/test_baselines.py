from datetime import date, timedelta
from statistics import NormalDist

import numpy as np
import polars as pl
import pytest

from kalbhav.bench import QUANTILES, Benchmark
from kalbhav.bench.run import run_model
from kalbhav.history import History
from kalbhav.models import create_model
from kalbhav.models.checked import checked_predict
from kalbhav.models.losses import weighted_quantile_loss
from kalbhav.runtime.errors import KalbhavError
from tests.bench.folders import ORIGINS, write_folder

SETTINGS = {
    "last_value": {},
    "seasonal_naive": {},
    "ets_lite": {},
    "lightgbm": {"cases": 1500, "trees": 15, "rate": 0.12},
}
each_baseline = pytest.mark.parametrize("name", SETTINGS)


def history_of(prices):
    origin = date(2024, 1, 1)
    days = [origin - timedelta(len(prices) - day) for day in range(len(prices))]
    names = dict.fromkeys(["series_id", "state", "district", "market", "commodity", "variety"], "x")
    return History.from_frame(
        pl.DataFrame({"ts": days, "target": np.array(prices, float), **names}).drop_nans(), origin
    )


def median_of(name, prices, **settings):
    return create_model(name, settings).predict(history_of(prices), ["x"])[0, :, 4]


def forecasts(bench, name, out):
    run_model(bench, name, out, SETTINGS[name])
    return bench.read(out)


def test_last_value_is_the_cards_toy_forecaster(bench, tmp_path):
    z = np.array([NormalDist().inv_cdf(q) for q in QUANTILES])
    toy = bench.last[:, None, None] * (1 + 0.05 * np.sqrt(np.arange(1, 31)[:, None]) * z)
    np.testing.assert_array_equal(forecasts(bench, "last_value", tmp_path), toy)


def test_seasonal_naive_repeats_last_week_with_the_last_price_on_closed_days():
    week = [1234.56, 200, np.nan, 400, 500, 600, np.nan]
    assert median_of("seasonal_naive", [900] * 20 + week).tolist() == ([1234.56, 200, 600, 400, 500, 600, 600] * 5)[:30]


def test_ets_lite_damps_a_trend_and_smooths_noise():
    rising = 1000 * 1.01 ** np.arange(100)
    steps = np.diff(np.log(median_of("ets_lite", rising, damping=0.9)))
    assert steps[0] > 0.001
    np.testing.assert_allclose(steps[1:10] / steps[:9], 0.9, atol=0.02)
    assert median_of("ets_lite", [900, 1100] * 50) == pytest.approx(1000, rel=0.02)


@pytest.mark.parametrize("name", ["ets_lite", "lightgbm"])
def test_a_baseline_beats_the_toy_forecaster_on_noisy_prices(bench, tmp_path, name):
    own, toy = (forecasts(bench, model, tmp_path / model)[:, :7] for model in (name, "last_value"))
    assert weighted_quantile_loss(own, bench.actual[:, :7]) < weighted_quantile_loss(toy, bench.actual[:, :7])


@each_baseline
def test_prices_from_an_origin_on_do_not_change_its_forecasts(bench, rows, tmp_path, name):
    later = pl.when(pl.col("ts") >= ORIGINS[1]).then(3).otherwise(1)
    changed = Benchmark(write_folder(tmp_path / "suite", rows.with_columns(pl.col("target") * later)))
    same = (forecasts(bench, name, tmp_path / "a") == forecasts(changed, name, tmp_path / "b")).all(axis=(1, 2))
    assert same.tolist() == (bench.window_table["origin"] <= ORIGINS[1]).to_list()


@each_baseline
def test_a_saved_baseline_forecasts_the_same_and_copes_with_a_single_quote(bench, tmp_path, name):
    history, ids = bench.history(ORIGINS[0]), bench.series["series_id"].to_list()
    model = create_model(name, SETTINGS[name])
    model.fit(history)
    model.save(tmp_path)
    again = create_model(name, model.settings())
    again.load(tmp_path)
    np.testing.assert_array_equal(again.predict(history, ids), model.predict(history, ids))
    for prices in ([1000], [1000] * 50):
        assert checked_predict(again, history_of(prices), ["x"]).quantiles[0, 0, 4] == pytest.approx(1000, rel=0.1)


def test_lightgbm_refuses_to_train_on_a_few_prices():
    with pytest.raises(KalbhavError, match="too few prices"):
        create_model("lightgbm").fit(history_of([1000] * 10))


@pytest.mark.parametrize(
    ("name", "settings"),
    [("ets_lite", {"half_life": 0}), ("last_value", {"spread": "wide"}), ("lightgbm", {"trees": 1.5})],
)
def test_a_setting_that_is_no_fit_number_is_refused(name, settings):
    with pytest.raises(KalbhavError, match=f"The setting {next(iter(settings))} cannot be"):
        create_model(name, settings)

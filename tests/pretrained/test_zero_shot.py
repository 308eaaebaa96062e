import pickle
import subprocess
import sys
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.history import History
from kalbhav.models import create_model
from kalbhav.models.pretrained import base, tasks
from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.horizon import QUANTILES
from tests.invented import simulated_rows

PAISA = 0.01  # the random networks also give prices near 0, where no relative tolerance holds
CHECKPOINTS = {
    "chronos2": "tiny_chronos",
    "chronos2_group": "tiny_chronos",
    "timesfm25": "tiny_timesfm",
    "tirex": "tiny_tirex",
}


@pytest.fixture(params=CHECKPOINTS)
def make(request):
    settings = {"checkpoint": request.getfixturevalue(CHECKPOINTS[request.param]), "context": 96}
    if request.param.startswith("chronos"):
        settings["bfloat16"] = False
    return lambda **more: create_model(request.param, settings | more)


def chronos(name, checkpoint, **settings):
    return create_model(name, {"checkpoint": checkpoint, "bfloat16": False} | settings)


def test_forecast_does_not_depend_on_batch_size_order_or_company(make, small_history):
    series = small_history.active()
    whole = make().predict(small_history, series)
    assert whole.shape == (18, 30, 9)
    assert np.isfinite(whole).all()
    few = [17, 2, 9, 2, 4]
    alone = make(batch_size=2).predict(small_history, [series[row] for row in few])
    np.testing.assert_allclose(alone, whole[few], rtol=1e-3, atol=PAISA)


def test_series_without_a_price_in_the_context_gets_no_answer(make):
    rows = simulated_rows(markets=3, commodities=1, days=300)
    silent = rows["series_id"][0]
    old = pl.col("ts") < pl.col("ts").max() - timedelta(days=100)
    history = History.from_frame(rows.filter(old | (pl.col("series_id") != silent)))
    quantiles = make().predict(history, [silent, *history.active()])
    assert np.isnan(quantiles).all(axis=(1, 2)).tolist() == [True, False, False]


def test_model_pickles_without_its_network_and_prints_nothing(make, small_history, capsys):
    model, series = make(), small_history.active()[:2]
    before = model.predict(small_history, series)
    packed = pickle.dumps(model)
    assert len(packed) < 1000
    np.testing.assert_array_equal(pickle.loads(packed).predict(small_history, series), before)
    assert capsys.readouterr().out == ""


def test_unreadable_checkpoint_is_named_with_the_way_out(make, small_history, tmp_path_factory):
    with pytest.raises(KalbhavError, match=r"Cannot load .*empty.* --set checkpoint="):
        make(checkpoint=str(tmp_path_factory.mktemp("empty"))).predict(small_history, small_history.active())


@pytest.mark.parametrize("name", ["chronos2", "chronos2_group"])
def test_chronos_matches_the_packages_own_pipeline(name, tiny_chronos, small_history):
    from chronos import Chronos2Pipeline

    series = small_history.where((pl.col("state") == "Odisha") & (pl.col("commodity") == "Onion")).active()
    prices = small_history.prices(series, 512)
    expected, _ = Chronos2Pipeline.from_pretrained(tiny_chronos).predict_quantiles(
        [prices] if name == "chronos2_group" else list(prices), prediction_length=30, quantile_levels=list(QUANTILES)
    )
    got = chronos(name, tiny_chronos).predict(small_history, series)
    np.testing.assert_allclose(got, np.concatenate(expected), rtol=1e-4, atol=PAISA)


def test_timesfm_drops_the_mean_and_keeps_the_packages_median(tiny_timesfm, small_history):
    model, series = create_model("timesfm25", {"checkpoint": tiny_timesfm}), small_history.active()[:2]
    quantiles = model.predict(small_history, series)
    median, _ = model._network.forecast(30, list(small_history.prices(series, 512)))
    np.testing.assert_allclose(quantiles[..., 4], median, rtol=1e-5, atol=PAISA)


def test_bfloat16_survives_weeks_without_trade(tiny_chronos, small_history):
    series = small_history.active()
    exact = chronos("chronos2_group", tiny_chronos).predict(small_history, series)
    quick = chronos("chronos2_group", tiny_chronos, bfloat16=True).predict(small_history, series)
    assert 0 < np.abs(quick / exact - 1).mean() < 0.01


def test_group_sees_its_own_state_and_no_other(tiny_chronos, small_history):
    model = chronos("chronos2_group", tiny_chronos)
    target = small_history.where(pl.col("market") == "Kolar").active()[:1]
    whole = model.predict(small_history, target)
    np.testing.assert_array_equal(model.predict(small_history.without_states(["Odisha"]), target), whole)
    assert not np.allclose(model.predict(small_history.where(pl.col("market") != "Malur"), target), whole)


def test_large_group_is_split_evenly_and_batches_stay_bounded(small_history, monkeypatch):
    monkeypatch.setattr(tasks, "LARGEST_GROUP", 2)
    groups = list(tasks.group_tasks(small_history, "Onion", small_history.active(), 64))
    assert [len(task.series) for task in groups] == [2, 1] * 3
    assert [len(batch.rows) for batch in tasks.batches(groups, 4)] == [3, 3, 3]


@pytest.mark.parametrize(
    ("name", "extra"), [("chronos2_ft_b", "pretrained"), ("timesfm25", "pretrained"), ("tirex", "tirex")]
)
def test_missing_extra_names_the_install_command(name, extra, monkeypatch):
    monkeypatch.setattr(base, "find_spec", lambda _: None)
    with pytest.raises(KalbhavError, match=rf'pip install "\.\[{extra}\]"'):
        create_model(name)


@pytest.mark.parametrize("setting", [{"context": 5}, {"batch_size": "many"}, {"minutes": -1}, {"method": "some"}])
def test_bad_setting_is_named(setting, tiny_chronos):
    with pytest.raises(KalbhavError, match=f"The setting {next(iter(setting))} is"):
        create_model("chronos2_ft_a", setting)


def test_unusable_device_is_named(tiny_chronos, small_history):
    with pytest.raises(KalbhavError, match="Cannot use the device 'abacus'"):
        chronos("chronos2", tiny_chronos, device="abacus").predict(small_history, small_history.active())


def test_no_models_module_imports_torch_before_it_is_run():
    script = (
        "import importlib, sys, kalbhav.cli.main, kalbhav.covariates, kalbhav.models.calibrated\n"
        "from kalbhav.models.registry import MODELS\n"
        "for home in MODELS.values(): importlib.import_module(home.partition(':')[0])\n"
        "print(sorted({'torch', 'transformers', 'chronos', 'safetensors'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"

from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import RandomForestClassifier

from kalbhav.history import History, last_quotes
from kalbhav.models import create_model
from kalbhav.models.rfnn.trees import flatten, join
from kalbhav.runtime.errors import KalbhavError
from tests.invented import simulated_history, simulated_rows

SETTINGS = {"trees": 6, "markets": 2, "step_days": 3, "steps": 100}


def trained(history, **settings):
    model = create_model("rfnn", SETTINGS | settings)
    model.fit(history)
    return model


def markets_behind(model, history, series_id):
    evidence = model.support(history, [series_id]).evidence(0)
    return {evidence.table[case].market for case in evidence.cases}


@pytest.fixture(scope="module")
def rows():
    return simulated_rows(markets=9, commodities=2, days=400)


@pytest.fixture(scope="module")
def history(rows):
    return History.from_frame(rows)


@pytest.fixture(scope="module")
def model(history):
    return trained(history)


def test_joined_arrays_reproduce_each_forests_probabilities():
    random = np.random.default_rng(0)
    features, labels = random.normal(size=(120, 4)).astype(np.float32), random.integers(0, 3, 120)
    asked = random.normal(size=(30, 4)).astype(np.float32)
    asked[::3, 1] = np.nan
    forests = [
        RandomForestClassifier(5, min_samples_leaf=size, random_state=0).fit(features, labels) for size in (3, 200, 8)
    ]
    parts, sizes, members = zip(*(flatten(forest, features) for forest in forests), strict=True)
    trees, leaves = join(parts), np.split(np.concatenate(members), np.cumsum(np.concatenate(sizes)))
    for roots, forest in zip(trees.roots, forests, strict=True):
        reached = trees.leaves(np.tile(roots, (len(asked), 1)), asked)
        chances = [np.mean([np.eye(3)[labels[leaves[leaf]]].mean(axis=0) for leaf in row], axis=0) for row in reached]
        np.testing.assert_allclose(chances, forest.predict_proba(asked), rtol=0, atol=1e-9)


def test_every_case_is_real_prices_of_the_same_commodity_wholly_before_the_origin(model, history):
    series = history.active()
    support = model.support(history, series)
    np.testing.assert_array_equal(support.last_price, last_quotes(history.prices(series, 30))[0])
    for row in (0, len(series) - 1):
        for case, _ in support.evidence(row).heaviest(5):
            assert case.commodity == history.labels(series)["commodity"][row]
            real = history.before(case.origin + timedelta(days=30)).prices([case.series_id], 60)
            np.testing.assert_allclose(case.prices_after, real[0, 30:], rtol=1e-6)
            assert case.last_price == last_quotes(real[:, :30])[0][0]


def test_a_market_learns_from_itself_and_its_nearest(model, history):
    assert markets_behind(model, history, "mandi|Maharashtra|Nashik|Yeola|Onion|Local") == {"Yeola", "Lasalgaon"}


def test_a_held_out_market_uses_the_nearest_that_may_be_trained_on(history):
    model = trained(history.without_states(["Karnataka"]), markets=1)
    assert markets_behind(model, history, "mandi|Karnataka|Kolar|Kolar|Onion|Local") == {"Junnar"}


def test_an_unknown_commodity_gets_no_answer(history):
    model = trained(history.where(pl.col("commodity") == "Onion"))
    series = history.active()
    answered = np.isfinite(model.predict(history, series)).all(axis=(1, 2))
    assert answered.tolist() == (history.labels(series)["commodity"] == "Onion").to_list()


def test_volumes_may_be_absent_in_training_or_only_later(model, history, rows):
    bare = History.from_frame(rows.drop("arrivals_tonnes"))
    other = trained(bare)
    assert np.isfinite(model.predict(bare, bare.active())).all()
    np.testing.assert_array_equal(other.predict(history, bare.active()), other.predict(bare, bare.active()))


def test_a_forecast_depends_neither_on_earlier_calls_nor_on_the_other_series_asked(model, history):
    series = history.active()
    first = model.predict(history, series)
    model.predict(history.before(history.origin - timedelta(days=40)), series)
    np.testing.assert_array_equal(model.predict(history, series[3:4]), first[3:4])


def test_a_saved_model_forecasts_the_same(model, history, tmp_path):
    model.save(tmp_path)
    again = create_model("rfnn", model.settings())
    again.load(tmp_path)
    np.testing.assert_array_equal(again.predict(history, history.active()), model.predict(history, history.active()))
    (tmp_path / "forests" / "threshold.npy").write_bytes(b"")
    with pytest.raises(KalbhavError, match="damaged"):
        again.load(tmp_path)


def test_imputed_prices_are_marked_and_fill_exactly_the_recent_gaps(model, history, rows):
    imputed = model.imputed_prices(history)
    real = rows.filter(pl.col("ts") >= history.origin - timedelta(days=30))
    both = pl.concat(table.select("series_id", "ts", "target") for table in (imputed, real))
    assert imputed["imputed"].all()
    assert len(both) == both.select("series_id", "ts").n_unique() == 30 * len(history.active())
    ratio = both.select(pl.col("target") / pl.col("target").median().over("series_id"))["target"]
    assert ratio.is_between(0.5, 2).all()


def test_too_short_a_history_is_refused_with_the_way_out():
    with pytest.raises(KalbhavError, match="Import earlier prices"):
        trained(simulated_history(days=45))


@pytest.mark.parametrize("settings", [{"trees": 0}, {"markets": "many"}, {"step_days": 1.5}, {"imputer": 3}])
def test_a_bad_setting_is_refused(settings):
    with pytest.raises(KalbhavError, match=next(iter(settings))):
        create_model("rfnn", settings)

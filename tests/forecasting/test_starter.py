import json
from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from fastapi.testclient import TestClient

from kalbhav.answers.catalog import Catalog
from kalbhav.forecasting.outlooks import make_outlook
from kalbhav.forecasting.trained import ModelStore, train
from kalbhav.history import History
from kalbhav.models.analog import Analog, learning
from kalbhav.models.analog.features import FAMILIES
from kalbhav.models.analog.sampling import draw_cases
from kalbhav.models.analog.starter import FOLDER, shipped_starter
from kalbhav.release import live_release
from kalbhav.sources.simulator import simulate
from kalbhav.web.app import create_app
from tests.invented import simulated_history, simulated_rows

LAST_DAY = date(2025, 5, 31)
LATER = date(2026, 3, 31)


def fitted_outlook(history, **settings):
    model = Analog(networks=2, **settings)
    model.fit(history)
    return make_outlook("analog", model, history)


def test_it_is_small_credited_and_older_than_its_last_day():
    details = json.loads((FOLDER / "manifest.json").read_bytes())["details"]
    assert sum(path.stat().st_size for path in FOLDER.rglob("*")) < 10_000_000
    assert "Agmarknet" in details["credit"]
    assert shipped_starter().table.origin.max() + 29 <= np.datetime64(details["last_day"]) == np.datetime64(LAST_DAY)


def test_each_of_its_features_is_still_worked_out():
    sample = draw_cases(simulated_history(days=60), 1000, FAMILIES, seed=0)
    assert set(shipped_starter().feature_names) <= set(sample.traits)


@pytest.mark.parametrize("days", [1, 7, 21])
def test_a_new_archive_is_forecast_from_the_cases_of_its_crop(days):
    outlook = fitted_outlook(simulated_history(days=days, last_day=LATER))
    assert outlook.table()["starter"].all()
    assert set(outlook.series["method"]) == {"model"}
    for row in (0, len(outlook.series) - 1):
        evidence = outlook.evidence(row)
        np.testing.assert_allclose(evidence.quantiles(), outlook.quantiles[row], rtol=1e-6)
        assert {case.commodity for case, _ in evidence.heaviest(999)} == {outlook.series["commodity"][row]}


def test_the_same_few_prices_get_a_wider_range_as_a_vegetable_than_as_a_grain():
    rows = simulated_rows(days=5, commodities=1, last_day=LATER)
    widths = []
    for commodity in ("Tomato", "Wheat"):
        quantiles = fitted_outlook(History.from_frame(rows.with_columns(commodity=pl.lit(commodity)))).quantiles
        widths.append(np.log(quantiles[:, 6, -1] / quantiles[:, 6, 0]).mean())
    assert widths[0] > 1.3 * widths[1]


@pytest.mark.parametrize(("origin", "starts"), [(LAST_DAY, False), (LAST_DAY + timedelta(1), True)])
def test_it_is_not_used_for_an_origin_that_it_may_have_seen(origin, starts):
    history = simulated_history(days=20, last_day=origin - timedelta(1))
    assert fitted_outlook(history).starter == starts
    fitted_later = Analog()
    assert fitted_later.start(simulated_history(days=20, last_day=LATER))
    assert np.isfinite(fitted_later.predict(history, history.active())).all() == starts


def test_it_is_not_used_if_it_has_seen_a_held_out_state_or_is_not_wanted():
    history = simulated_history(days=20, last_day=LATER)
    assert not fitted_outlook(history.without_states(["Madhya Pradesh"])).starter
    assert fitted_outlook(history.without_states(["Ladakh"])).starter
    assert set(fitted_outlook(history, starter=False).series["method"]) == {"fallback"}


@pytest.mark.parametrize(
    ("losses", "starter", "own_cases"),
    [([1, 1.1, 1.1], True, False), ([1, 1, 1.1], True, True), ([1, 1, 1], False, True)],
)
def test_own_cases_and_then_an_own_model_take_over_by_doing_as_well(losses, starter, own_cases, monkeypatch, tmp_path):
    monkeypatch.setattr(learning, "_trial", lambda *_: losses)
    history = simulated_history(days=100, commodities=1, last_day=LATER)
    stored = ModelStore(tmp_path).save(train("analog", history, {"networks": 2}))
    outlook = make_outlook("analog", stored.load().model, history)
    assert (outlook.starter, stored.learnt_nothing) == (starter, not own_cases)
    assert {case.origin > LAST_DAY for case, _ in outlook.evidence(0).heaviest(999)} == {own_cases}


def test_an_archive_with_a_pattern_that_the_starter_never_met_wins_its_trial():
    day = pl.col("ts").cast(pl.Int32) + pl.col("series_id").rank("dense").cast(pl.Int32) * 3
    rows = simulated_rows(days=200, commodities=1, last_day=LATER).with_columns(target=1000 * 1.02 ** (day % 20))
    assert not fitted_outlook(History.from_frame(rows.drop("cov_min_price", "cov_max_price"))).starter


def test_a_new_home_forecasts_with_no_training_and_says_so(kalbhav, home, tmp_path):
    simulate(days=200, commodities=1, last_day=LATER).drop("source").write_parquet(tmp_path / "prices.parquet")
    kalbhav("import", tmp_path / "prices.parquet")
    result = kalbhav("forecast", "--market", "Kolar")
    assert "starter model" in result.out
    assert "Training" not in result.err
    assert not list(home.models.glob("*"))
    assert kalbhav("explain", "--market", "Kolar", "--commodity", "Tomato", "--json").json["starter"]


def test_a_young_homes_release_says_so_on_the_page_and_in_the_api(kalbhav, home, tmp_path):
    simulate(days=10, commodities=1, last_day=LATER).drop("source").write_parquet(tmp_path / "prices.parquet")
    kalbhav("import", tmp_path / "prices.parquet")
    assert "The starter model forecasts" in kalbhav("daily", "--no-fetch").out
    assert live_release(home).outlook.starter
    with TestClient(create_app(home)) as client:
        answer = client.get("/api/v1/forecasts?market=Kolar").json()
        assert answer["release"]["starter"]
        assert "starter" in answer["items"][0]["caveats"]
        slug = Catalog(live_release(home)).listings[0].slug
        assert "Starter model" in client.get(f"/en/forecast/{slug}.html").text

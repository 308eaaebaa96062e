"""Each `home-N` was written by an earlier kalbhav. Never write one again: it stands for what users have stored."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from kalbhav import Forecaster
from kalbhav.release import live_release, series_record
from kalbhav.runtime.settings import load_settings

HOMES = sorted(Path(__file__).parent.glob("home-*"))
# The first version had no watchlist, season, state prices or saved forecaster.
LATER_HOMES = pytest.mark.parametrize("written", HOMES[1:], ids=lambda folder: folder.name)


@pytest.fixture(params=HOMES, ids=lambda folder: folder.name)
def written(request):
    return request.param


@pytest.fixture(params=["home", "backup"])
def expected(request, written, home, kalbhav):
    if request.param == "home":
        shutil.copytree(written / "home", home.root)
    else:
        kalbhav("restore", written / "backup")
    return json.loads((written / "expected.json").read_bytes())


def test_its_quotes_settings_and_track_record_are_whole(kalbhav, home, expected, tmp_path):
    kalbhav("export", "quotes", tmp_path / "quotes.parquet")
    prices = pl.read_parquet(tmp_path / "quotes.parquet")["modal_price"]
    assert (len(prices), prices.sum()) == (expected["quotes"], pytest.approx(expected["modal_sum"]))
    assert load_settings(home).language == "kn"
    assert [score["scored"] for score in kalbhav("status", "--json").json["track_record"]] == expected["scored"]
    assert any(past.price for past in series_record(home, expected["series_id"]))


def test_its_release_gives_the_same_forecast_and_evidence(home, expected):
    outlook = live_release(home).outlook
    row = outlook.row(expected["series_id"])
    assert outlook.quantiles[row, 6] == pytest.approx(expected["quantiles"], rel=1e-5)
    assert outlook.evidence(row).quantiles()[6] == pytest.approx(expected["quantiles"], rel=1e-5)


def test_its_model_forecasts_without_training_and_the_next_night_runs(kalbhav, expected):
    result = kalbhav("forecast", "--market", "Kolar", "--commodity", "Tomato", "--json")
    assert "Training" not in result.err
    assert result.json["forecasts"][0]["days"][6]["quantiles"] == pytest.approx(expected["quantiles"], rel=1e-3)
    assert "published" in kalbhav("daily", "--no-fetch").out.lower()


@LATER_HOMES
def test_its_imports_watchlist_season_and_state_prices_are_whole(kalbhav, home, expected):
    assert len(kalbhav("imports", "--json").json["imports"]) == expected["imports"]
    assert kalbhav("watch", "list", "--json").json["watched"] == expected["watched"]
    release = live_release(home)
    assert release.season.quantiles[:, -1].tolist() == expected["season"]
    assert release.regional.past[:, -1].tolist() == expected["regional"]


@LATER_HOMES
def test_its_saved_forecaster_gives_the_same_forecast(written):
    expected = json.loads((written / "expected.json").read_bytes())
    forecast = Forecaster.load(written / "forecaster").predict("Kolar", "Tomato").to_polars()
    assert forecast.select("^q0.*$").row(6) == pytest.approx(expected["quantiles"], rel=1e-3)

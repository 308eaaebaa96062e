"""Each `home-N` was written by an earlier kalbhav. Never write one again: it stands for what users have stored."""

import json
import shutil
from pathlib import Path

import polars as pl
import pytest

from kalbhav.release import live_release, series_record
from kalbhav.runtime.settings import load_settings


@pytest.fixture(params=sorted(Path(__file__).parent.glob("home-*")), ids=lambda folder: folder.name)
def expected(request, home):
    shutil.copytree(request.param / "home", home.root)
    return json.loads((request.param / "expected.json").read_bytes())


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

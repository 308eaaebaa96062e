"""The pretrained models as an operator meets them."""

import json

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.release import live_release
from kalbhav.sources.simulator import simulate

TOMATO = ("--market", "Kolar", "--commodity", "Tomato")


@pytest.fixture(autouse=True)
def quotes(home):
    quotes = simulate(markets=4, commodities=1, days=300)
    Archive(home).add(quotes)
    return quotes


def test_fine_tune_with_the_homes_covariates_trains_forecasts_and_has_no_cases(kalbhav, home, quotes, tiny_chronos):
    home.covariates.mkdir()
    quotes.select(pl.col("date").unique()).with_columns(mm=pl.col("date").dt.day()).write_csv(
        home.covariates / "rain.csv"
    )
    settings = [f"checkpoint={tiny_chronos}", "context=48", "minutes=0.005", "validation_rows=20", f"work={home.cache}"]
    trained = kalbhav("train", "--model", "chronos2_ft_c", *(f"--set={setting}" for setting in settings))
    assert "validation loss" in trained.err

    forecast = kalbhav("forecast", "--model", "chronos2_ft_c", *TOMATO, "--json")
    assert "Fine-tuning" not in forecast.err
    assert forecast.json["model"] == "chronos2_ft_c"
    assert "no cases to show" in kalbhav("explain", "--model", "chronos2_ft_c", *TOMATO).out


def test_nightly_release_of_a_pretrained_model_carries_analogs_cases(kalbhav, home, quotes, tiny_chronos, monkeypatch):
    monkeypatch.setenv("KALBHAV_MODEL", "chronos2_group")
    monkeypatch.setenv("KALBHAV_MODEL_SETTINGS", json.dumps({"checkpoint": tiny_chronos}))
    kalbhav("daily", "--no-fetch", "--origin", quotes["date"].max())
    outlook = live_release(home).outlook
    assert (outlook.model, outlook.evidence_model) == ("chronos2_group", "analog")
    assert outlook.evidence(0).heaviest(1)

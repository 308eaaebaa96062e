import shutil
from datetime import date

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal

import kalbhav as library
from kalbhav.archive import Archive
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.forecasting.trained import ModelStore
from kalbhav.runtime.home import Home
from kalbhav.runtime.horizon import QUANTILE_COLUMNS
from kalbhav.sources.simulator import simulate
from tests.core.plain import mid_quantile

KOLAR = ("--market", "kolar", "--commodity", "tomato")
QUICK = {"networks": 2}
SET_QUICK = ("--set", "networks=2")


@pytest.fixture(scope="module")
def quotes():
    quotes = simulate(commodities=2, days=240)
    return quotes.filter((pl.col("market") != "Puri") | (pl.col("date") < date(2024, 5, 1)))


@pytest.fixture(scope="module")
def trained_home(quotes, tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("trained"))
    Archive(home).add(quotes)
    Forecaster(home).train("analog", QUICK)
    return home


@pytest.fixture
def trained(trained_home, home):
    shutil.copytree(trained_home.root, home.root)


def test_the_quantiles_can_be_rebuilt_from_explain_alone(kalbhav, trained):
    explained = kalbhav("explain", *KOLAR, "--json").json
    assert sum(case["weight"] for case in explained["cases"]) == pytest.approx(1)
    for day in explained["days"]:
        outcomes = [(case["outcomes"][day["outcomes_of_h"] - 1], case["weight"]) for case in explained["cases"]]
        traded = [pair for pair in outcomes if pair[0] is not None]
        rebuilt = [explained["last_price"] * mid_quantile(traded, level) for level in day["levels_used"]]
        assert rebuilt == pytest.approx(day["quantiles"], rel=1e-9)
    forecast = kalbhav("forecast", *KOLAR, "--json").json["forecasts"][0]
    assert [day["quantiles"] for day in forecast["days"]] == [day["quantiles"] for day in explained["days"]]


def test_later_quotes_change_nothing_whether_present_corrupted_or_absent(kalbhav, home, quotes, tmp_path):
    later = pl.col("date") >= date(2024, 4, 20)
    corrupted = quotes.with_columns(
        modal_price=pl.when(later).then(pl.col("modal_price").reverse() * 9).otherwise("modal_price"),
        variety=pl.when(later & (pl.col("market") == "Kolar")).then(pl.lit("Hybrid")).otherwise("variety"),
        arrivals_tonnes=pl.when(later).then(1e6).otherwise("arrivals_tonnes"),
    )
    forecasts = []
    for version in (quotes, corrupted, quotes.filter(~later)):
        shutil.rmtree(home.root, ignore_errors=True)
        Archive(home).add(version)
        kalbhav("train", *SET_QUICK)
        kalbhav("forecast", "--origin", "2024-04-20", *SET_QUICK, "--out", tmp_path / "f.parquet")
        forecasts.append(pl.read_parquet(tmp_path / "f.parquet"))
    assert set(forecasts[0]["method"]) == {"model"}
    assert_frame_equal(forecasts[0], forecasts[1], check_exact=True)
    assert_frame_equal(forecasts[0], forecasts[2], check_exact=True)


def test_it_trains_once_says_so_and_keeps_past_models_apart(kalbhav, home, quotes):
    Archive(home).add(quotes)
    first = kalbhav("forecast", *KOLAR, *SET_QUICK)
    assert "Training analog first" in first.err
    assert all(words in first.out for words in ("SIMULATED", "2024-07-01", "Last quote", "Chance of a rise"))
    assert "Training" in kalbhav("forecast", *KOLAR, *SET_QUICK, "--origin", "20/06/2024").err
    again = kalbhav("forecast", *KOLAR)
    assert (again.out, again.err) == (first.out, "")


def test_a_model_is_trained_anew_once_the_archive_has_outgrown_it(kalbhav, home, quotes):
    Archive(home).add(quotes.filter(pl.col("date") > date(2024, 6, 20)))
    assert "FALLBACK" in kalbhav("forecast", *KOLAR, *SET_QUICK).out
    assert "no cases" in kalbhav("explain", *KOLAR).out
    kalbhav("train", "--model", "last_value", "--set", "spread=0.2")
    Archive(home).add(quotes)
    assert "Training" in kalbhav("forecast", *KOLAR, "--model", "last_value").err
    assert ModelStore(home.models).find("last_value", date.max).settings == {"spread": 0.2}


def test_a_model_that_found_no_cases_is_trained_anew_once_a_gap_is_filled(kalbhav, home, quotes):
    Archive(home).add(quotes.filter(~pl.col("date").is_between(date(2023, 11, 12), date(2024, 6, 25))))
    assert "FALLBACK" in kalbhav("forecast", *KOLAR, *SET_QUICK).out
    Archive(home).add(quotes)
    assert "FALLBACK" not in kalbhav("forecast", *KOLAR).out


def test_a_silent_series_is_skipped_with_the_reason(kalbhav, trained):
    document = kalbhav("forecast", "--json").json
    assert len(document["forecasts"]) == 22
    assert {(one["market"], one["reason"]) for one in document["skipped"]} == {
        ("Puri", "no quote in the 30 days before 2024-07-01")
    }
    assert "earlier --origin" in kalbhav("forecast", "--market", "Puri", expect=1).err


def test_explain_gives_the_heaviest_cases_or_says_that_there_are_none(kalbhav, trained):
    assert "These 3 are the heaviest, and hold" in kalbhav("explain", *KOLAR, "--cases", 3).out
    assert "last_value has no cases" in kalbhav("explain", *KOLAR, "--model", "last_value").out
    assert "Did you mean Kolar" in kalbhav("explain", "--market", "Kolr", "--commodity", "tomato", expect=1).err


def test_a_damaged_model_is_named_and_training_mends_it(kalbhav, home, trained):
    next(home.models.rglob("layers.npz")).write_bytes(b"x")
    assert "kalbhav train" in kalbhav("forecast", *KOLAR, expect=1).err
    kalbhav("train", *SET_QUICK)
    kalbhav("forecast", *KOLAR)


def test_the_library_gives_the_commands_forecast_in_the_frame_it_was_given(kalbhav, trained, quotes, tmp_path):
    kalbhav("forecast", "--out", tmp_path / "f.csv")
    quotes.write_csv(tmp_path / "quotes.csv")
    table = library.forecast(library.read_quotes(tmp_path / "quotes.csv"), settings=QUICK)
    assert table.columns[:13] == ["series_id", "origin", "h", "ts", *QUANTILE_COLUMNS]
    assert table["simulated"].all()
    np.testing.assert_allclose(table["q0.5"], pl.read_csv(tmp_path / "f.csv")["q0.5"])
    frame = library.forecast(quotes.to_pandas(), model="last_value", market="Kolar", origin="2024-03-01")
    assert isinstance(frame, pd.DataFrame)
    assert len(frame) == 60


def test_the_demo_marks_its_prices_and_leaves_the_archive_alone(kalbhav, home):
    shown = kalbhav("demo", "--no-serve").out
    assert all(words in shown for words in ("SIMULATED", "similar past cases", "Sell or store"))
    assert all(words in shown for words in ("Past years with a rise", "All India", "Best listed market"))
    assert Archive(home).is_empty


def test_the_demo_runs_on_a_users_file(kalbhav, quotes, tmp_path):
    quotes.filter(pl.col("date") > date(2024, 6, 20)).drop("source", "state").with_columns(
        pl.col("date").dt.strftime("%m/%d/%Y"), commodity=pl.lit("सहजन")
    ).write_csv(tmp_path / "mine.csv")
    options = ("--state", "Odisha", "--date-order", "month-first", "--no-serve")
    shown = kalbhav("demo", tmp_path / "mine.csv", *options).out
    assert "FALLBACK" in shown
    assert "SIMULATED" not in shown

import json
import logging
from dataclasses import replace
from datetime import timedelta

import numpy as np
import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.forecasting.trained import ModelStore, Trained, series_days
from kalbhav.release import live_release, live_release_id
from kalbhav.release.folder import release_folders
from kalbhav.runtime.settings import Settings
from kalbhav.service.checks import run_checks
from kalbhav.service.lock import sole_run
from tests.service.outlooks import invented_outlook, snapshot
from tests.service.played_data_gov import KEY
from tests.service.served import DAY, NEXT_DAY, day_of_rows, season
from tests.service.toy_models import Toy

TOKEN = "invented-t0ken"


@pytest.fixture
def reports(services, monkeypatch):
    address = f"json://operator:{TOKEN}@127.0.0.1:{services.port}/report/{TOKEN}"
    monkeypatch.setenv("KALBHAV_REPORT_TO", json.dumps([address]))
    return lambda: [call.body for call in services.calls("report")]


def test_status_works_on_an_empty_home_and_creates_nothing(home, kalbhav):
    assert kalbhav("status", "--json").json["release"] is None
    assert "kalbhav import" in kalbhav("status").out
    assert not home.root.exists()


def test_an_old_archive_needs_no_init_and_its_release_is_marked_with_its_age(home, kalbhav, tonight, services):
    Archive(home).add(season(markets=3, commodities=1))
    tonight(DAY + timedelta(days=400))
    result = kalbhav("daily", "--no-fetch")
    assert "Training analog first" in result.err
    assert f"prices up to {DAY} (400 days old)" in result.out
    status = kalbhav("status", "--json").json
    assert status["release"].items() >= {"origin": str(NEXT_DAY), "age_days": 400, "series": 3}.items()
    assert status["last_run"]["outcome"] == "published"
    assert "400 days old" in kalbhav("status").out
    assert not services.requests


def test_a_night_fetches_publishes_and_reports(stocked, kalbhav, tonight, services, reports, each_database):
    tonight(NEXT_DAY)
    slip = season().filter(market="Kolar", commodity="Onion").tail(1).with_columns(date=NEXT_DAY, modal_price=-5.0)
    services.data_gov.quotes = pl.concat([day_of_rows(NEXT_DAY, ["Odisha"], 1), slip])
    assert kalbhav("daily", "--json").json["outcome"] == "published"
    assert live_release(stocked).outlook.origin == DAY + timedelta(days=2)
    (sent,) = reports()
    assert sent["title"] == "kalbhav: forecasts from 2024-06-12 published"
    parts = ["data.gov.in: 8 rows", "Rows flagged: 1", "Odisha Yard 0", "Paddy(Common)", "Series forecast: 16 by"]
    assert [part for part in [*parts, "Time: ", "Disk, MB: archive"] if part not in sent["message"]] == []


def test_in_an_outage_forecasts_go_on_until_stale_and_then_the_last_good_release_stays(
    stocked, kalbhav, tonight, services, reports
):
    services.down = dict.fromkeys(["data_gov", "agmarknet"], (503, ""))
    tonight(DAY + timedelta(days=3))
    kalbhav("daily")
    good = live_release_id(stocked)
    tonight(DAY + timedelta(days=4))
    assert f"fresh: the newest quote is of {DAY}, 5 d before the origin" in kalbhav("daily", expect=1).err
    assert [folder.name for folder in release_folders(stocked)] == [good] == [live_release_id(stocked)]
    assert [report["type"] for report in reports()] == ["warning", "failure"]
    assert "held back by a check. fresh" in reports()[1]["message"]
    assert "held back by a check" in kalbhav("status").out


def test_a_morning_run_without_todays_quotes_forecasts_from_today(stocked, kalbhav, tonight):
    tonight(NEXT_DAY, hour=7)
    assert kalbhav("daily", "--json").json["origin"] == str(NEXT_DAY)


def test_a_collapse_in_series_holds_the_release_until_it_is_accepted(stocked, kalbhav):
    kalbhav("daily", "--no-fetch")
    Archive(stocked).add(season(DAY + timedelta(days=40), markets=2, days=5))
    assert "no collapse: 4 series, against 12" in kalbhav("daily", "--no-fetch", expect=1).err
    assert len(live_release(stocked).outlook.series) == 12
    kalbhav("daily", "--no-fetch", "--accept-fewer")
    assert len(live_release(stocked).outlook.series) == 4


@pytest.mark.parametrize(
    ("spoil", "finding"),
    [
        (lambda o: {"quantiles": np.where(o.quantiles == o.quantiles.max(), np.nan, o.quantiles)}, "missing"),
        (lambda o: {"quantiles": o.quantiles[..., ::-1]}, "out of order"),
        (lambda o: {"quantiles": o.quantiles * 100}, "more than 3-fold"),
        (lambda o: {"quantiles": o.quantiles * 1.01}, "do not follow from their stored cases"),
        (lambda o: {"chance_of_rise": o.chance_of_rise + 1}, "chances"),
        (lambda o: {"series": o.series.with_columns(method=pl.lit("fallback"))}, "no answer for 100%"),
    ],
)
def test_unsound_forecasts_fail_their_check(history, spoil, finding):
    outlook = live = invented_outlook(history)
    assert all(check.passed for check in run_checks(outlook, live, Settings()))
    (failed,) = [
        check for check in run_checks(replace(outlook, **spoil(outlook)), live, Settings()) if not check.passed
    ]
    assert finding in failed.finding


def test_a_young_archive_goes_on_publishing_its_fallbacks(history):
    outlook = invented_outlook(history)
    fallbacks = replace(outlook, series=outlook.series.with_columns(method=pl.lit("fallback")))
    assert all(check.passed for live in (None, fallbacks) for check in run_checks(fallbacks, live, Settings()))


def test_a_model_that_crashes_is_reported_and_the_release_stays(stocked, kalbhav, reports, monkeypatch):
    kalbhav("daily", "--no-fetch")
    good = live_release_id(stocked)
    monkeypatch.setattr(Toy, "support", lambda *_: 1 / 0)
    kalbhav("daily", "--no-fetch", expect=1)
    assert live_release_id(stocked) == good
    assert "The predict step failed: ZeroDivisionError" in reports()[1]["message"]
    assert kalbhav("status", "--json").json["last_run"].items() >= {"outcome": "failed", "step": "predict"}.items()


def test_a_damaged_database_is_reported(stocked, kalbhav, reports):
    stocked.database.write_bytes(b"no database" * 100)
    kalbhav("daily", "--no-fetch", expect=1)
    assert "state.sqlite is damaged" in reports()[0]["message"]


def test_an_empty_archive_says_what_to_do(kalbhav):
    assert "kalbhav import" in kalbhav("daily", "--no-fetch", expect=1).err


def test_a_model_without_cases_carries_the_default_models(home, kalbhav, monkeypatch, analog, history):
    Archive(home).add(season(history.origin, markets=3, commodities=1))
    ModelStore(home.models).save(Trained("analog", analog, history.origin, series_days(history)))
    monkeypatch.setenv("KALBHAV_MODEL", "last_value")
    kalbhav("daily", "--no-fetch")
    outlook = live_release(home).outlook
    assert (outlook.model, outlook.evidence_model, outlook.case_share) == ("last_value", "analog", 0)
    assert outlook.evidence(0)


def test_imputed_prices_are_stored_with_the_release_and_marked(stocked, kalbhav, monkeypatch):
    monkeypatch.setenv("KALBHAV_MODEL", "tests.service.toy_models:Imputing")
    kalbhav("daily", "--no-fetch")
    assert live_release(stocked).imputed_prices().select("ts", "target", "imputed").rows() == [(DAY, 7.0, True)]


def test_a_past_origin_gets_a_model_that_has_not_seen_its_days_and_replaces_no_newer_release(
    stocked, kalbhav, monkeypatch
):
    kalbhav("daily", "--no-fetch")
    models, live = snapshot(stocked.models), live_release_id(stocked)
    monkeypatch.setattr(Toy, "asked", [])
    assert "The live release is newer" in kalbhav("daily", "--no-fetch", "--origin", "2024-05-01").out
    assert live_release_id(stocked) == live
    assert Toy.asked == [("2024-05-01", "2024-05-01")]
    assert snapshot(stocked.models) == models
    assert [score["days_ahead"] for score in kalbhav("status", "--json").json["track_record"]] == [1, 7, 14, 28]
    assert "28 days ahead" in kalbhav("status").out


def test_two_runs_never_overlap(stocked, kalbhav):
    with sole_run(stocked):
        assert "Another daily, fetch or backup is running" in kalbhav("daily", "--no-fetch", expect=1).err
        assert kalbhav("daily", "--if-due").out == ""
    assert live_release_id(stocked) is None


def test_no_secret_reaches_the_output_a_log_a_report_or_the_disk(
    stocked, kalbhav, tonight, services, reports, caplog, monkeypatch
):
    caplog.set_level(logging.DEBUG)
    tonight(NEXT_DAY)
    good = f"json://operator:{TOKEN}@127.0.0.1:{services.port}/report/{TOKEN}"
    monkeypatch.setenv("KALBHAV_REPORT_TO", json.dumps([f"unknown://{TOKEN}", good, good]))
    services.script["report"] += [(500, "")]
    services.down["data_gov"] = (403, f"No access for api-key={KEY}")
    results = [kalbhav("daily"), kalbhav("status"), kalbhav("status", "--json")]
    assert "Address 1 of report_to is not an Apprise URL" in results[1].out
    assert "did not reach address 2" in results[1].out
    everything = repr([results, reports(), [vars(record) for record in caplog.records], snapshot(stocked.root)])
    assert KEY not in everything
    assert TOKEN not in everything

import logging
from datetime import timedelta

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.covariates import load_covariates
from kalbhav.runtime.settings import Settings
from kalbhav.service import fetching, weather
from kalbhav.sources.services import open_meteo
from kalbhav.sources.services.data_gov import DataGov
from kalbhav.state import schema
from kalbhav.state.database import Database
from tests.service.loopback import CUT, DROP, weather_value
from tests.service.played_agmarknet import CAPTCHA, dashboard_row
from tests.service.played_data_gov import KEY
from tests.service.served import DAY, NEXT_DAY, day_of_rows, same_rows


def ago(days):
    return DAY - timedelta(days=days)


@pytest.fixture
def played(services, tonight):
    tonight(DAY)
    services.data_gov.quotes = pl.concat(day_of_rows(ago(back), markets=1) for back in range(12))
    return services.data_gov


def stored(home, source="data.gov.in"):
    return Archive(home).quotes().filter(source=source).collect()


def days_asked(services):
    days = {call.query.get("filters[Arrival_Date]", "today") for call in services.calls("data_gov")}
    services.requests.clear()
    return days


def complete_days(home):
    rows = Database(home).read(schema.fetched_days.select().filter_by(source="data.gov.in", complete=True))
    return {row["day"] for row in rows}


def test_through_every_passing_fault_the_archive_ends_with_exactly_the_rows_served(home, kalbhav, played, services):
    played.page_rows, played.prices_as_text = 10, True
    services.agmarknet.days[ago(1)] = [dashboard_row(number) for number in range(5)]
    faults = [(429, {"error": "Rate limit exceeded"}), (502, ""), (200, "<html>"), DROP, CUT, (504, "")]
    for fault in [*faults, (200, {"status": "ok", "total": 21, "records": []}), (200, {"status": "error"})]:
        services.script["data_gov"] += [None, None, fault]
    services.script["agmarknet"] += faults[:4]
    result = kalbhav("fetch", "--since", ago(11))
    assert same_rows(stored(home), played.quotes)
    assert sorted(stored(home, "agmarknet")["arrivals_tonnes"]) == [0.25, 1.25, 2.25, 3.25, 4.25]
    assert "data.gov.in: 252 rows" in result.out
    assert complete_days(home) == {ago(back) for back in range(1, 12)}


def test_the_last_week_is_read_again_for_late_and_corrected_reports(home, kalbhav, played, services, tonight):
    whole = played.quotes
    late = (pl.col("date") == ago(3)) & (pl.col("state") == "Odisha")
    mistyped = (pl.col("date") == ago(5)) & (pl.col("commodity") == "Paddy(Common)")
    played.quotes = whole.filter(~late).with_columns(modal_price=pl.col("modal_price") + mistyped * 100)
    kalbhav("fetch", "--since", ago(11))
    days_asked(services)

    tonight(NEXT_DAY)
    played.quotes = whole
    assert "10 new or corrected" in kalbhav("fetch").out
    assert same_rows(stored(home), whole)
    assert days_asked(services) == {"today", *(f"{ago(back):%d/%m/%Y}" for back in range(7))}


def test_a_stopped_backfill_resumes_where_it_was(home, kalbhav, played, services, monkeypatch, each_database):
    read_day = DataGov.read_day

    def until_stopped(client, day):
        if day == ago(10):
            raise KeyboardInterrupt
        return read_day(client, day)

    with monkeypatch.context() as first_run:
        first_run.setattr(DataGov, "read_day", until_stopped)
        kalbhav("fetch", "--since", ago(11), expect=130)
    days_asked(services)
    kalbhav("fetch", "--since", ago(11))
    assert days_asked(services) == {"today", *(f"{ago(back):%d/%m/%Y}" for back in (1, 2, 3, 4, 5, 6, 10, 11))}
    assert same_rows(stored(home), played.quotes)


def test_a_long_backfill_is_stored_and_reported_as_it_goes(kalbhav, played, monkeypatch):
    monkeypatch.setattr(fetching, "_BATCH_ROWS", 100)
    assert f"data.gov.in: 5 of 12 days done, back to {ago(4)}" in kalbhav("fetch", "--since", ago(11)).err


def test_a_partial_day_is_not_logged_as_complete_and_is_mended_later(home, kalbhav, played):
    played.withheld = (pl.col("date") == ago(10)) & (pl.col("modal_price") % 1 > 0)
    assert "3 of the 21 rows stated could not be had" in kalbhav("fetch", "--since", ago(11), expect=1).err
    assert ago(10) not in complete_days(home)
    played.withheld = pl.lit(False)
    kalbhav("fetch")
    assert same_rows(stored(home), played.quotes)


def test_a_partial_or_empty_reading_does_not_replace_a_whole_one(home, kalbhav, played):
    whole = played.quotes
    kalbhav("fetch", "--since", ago(11))
    played.quotes = whole.filter(pl.col("date") != ago(2))
    played.withheld = (pl.col("date") == ago(1)) & (pl.col("modal_price") % 1 > 0)
    assert "2 of 7 days are incomplete" in kalbhav("fetch", expect=1).err
    assert same_rows(stored(home), whole)
    assert not {ago(1), ago(2)} & complete_days(home)


def test_an_outage_longer_than_a_week_is_filled_afterwards(home, kalbhav, played, services, tonight):
    tonight(ago(11))
    services.down["data_gov"] = DROP
    kalbhav("fetch", expect=1)
    assert len(services.calls("data_gov")) == 10
    services.down.clear()
    tonight(DAY)
    kalbhav("fetch")
    assert same_rows(stored(home), played.quotes)


def test_the_first_fetch_starts_where_imported_quotes_end(home, kalbhav, played):
    Archive(home).add(played.quotes.filter(date=ago(11)))
    kalbhav("fetch")
    assert same_rows(stored(home), played.quotes)


def test_an_archive_with_no_usable_price_yet_does_not_stop_fetching(home, kalbhav, played):
    Archive(home).add(day_of_rows(ago(30), markets=1).with_columns(unit=pl.lit("bundle"), source=pl.lit("file")))
    kalbhav("fetch")
    assert same_rows(stored(home), played.quotes.filter(pl.col("date") >= ago(7)))


def test_a_source_that_is_down_or_closed_does_not_stop_the_other(home, kalbhav, played, services):
    services.agmarknet.days[DAY] = [dashboard_row(1)]
    services.down["data_gov"] = (503, "")
    assert "data.gov.in: 8 of 8 days are incomplete" in kalbhav("fetch", expect=1).err
    assert len(stored(home, "agmarknet")) == 1

    services.requests.clear()
    services.down = {"agmarknet": CAPTCHA}
    assert "closed its open endpoint" in kalbhav("fetch", expect=1).err
    assert len(services.calls("agmarknet")) == 1
    assert len(stored(home)) == 8 * 21


@pytest.mark.parametrize(
    ("options", "wanted"),
    [
        (["--state", "kerala"], pl.col("state").str.starts_with("Kerala")),
        (["--commodity", "paddy(common)"], pl.col("commodity").str.starts_with("Paddy")),
        (["--commodity", "onion"], pl.col("commodity") == "Onion"),
        (
            ["--state", "Keralam", "--commodity", "Paddy(Dhan)(Common)"],
            pl.col("state").str.starts_with("Kerala") & pl.col("commodity").str.starts_with("Paddy"),
        ),
    ],
)
def test_old_and_new_spellings_are_both_fetched(home, kalbhav, played, options, wanted):
    old = played.quotes.filter(pl.col("date") < ago(3)).with_columns(
        pl.col("state").replace("Keralam", "Kerala"),
        pl.col("commodity").replace("Paddy(Common)", "Paddy(Dhan)(Common)"),
    )
    played.quotes = pl.concat([old, played.quotes.filter(pl.col("date") >= ago(3))])
    kalbhav("fetch", *options, "--since", ago(11), expect=int("addy" in options[-1]))  # Agmarknet lists no paddy here
    assert same_rows(stored(home), played.quotes.filter(wanted))


def test_a_mistyped_state_is_refused_with_a_suggestion(kalbhav, played, services):
    assert "Did you mean Karnataka?" in kalbhav("fetch", "--state", "Karnatka", expect=1).err
    assert not services.requests


def test_a_commodity_that_matches_nothing_is_reported(kalbhav, played, monkeypatch):
    monkeypatch.setenv("KALBHAV_AGMARKNET", "false")
    assert "No source had any row for Onoin" in kalbhav("fetch", "--commodity", "Onoin", expect=1).err


def test_weather_is_off_by_default(stocked, kalbhav, tonight, services):
    tonight(DAY)
    kalbhav("fetch")
    assert not services.calls("weather")


def test_weather_becomes_a_covariate_and_later_runs_add_only_what_is_missing(
    stocked, kalbhav, tonight, services, monkeypatch
):
    monkeypatch.setenv("KALBHAV_WEATHER", "true")
    monkeypatch.setattr(weather, "_CALLS_A_RUN", 35)
    tonight(DAY)
    services.weather_until = ago(3)
    services.script["weather"] += [(429, {"error": True, "reason": "Minutely limit exceeded"})]
    assert "at 2 places; " in kalbhav("fetch").out

    monkeypatch.setattr(weather, "_CALLS_A_RUN", 4000)
    services.weather_until = DAY
    services.requests.clear()
    kalbhav("fetch")
    assert [call.query["start_date"] for call in services.calls("weather")[:2]] == [str(ago(2))] * 2

    history = Archive(stocked).history().with_covariates(load_covariates(stocked.covariates))
    kolar = history.series.filter(market="Kolar")["series_id"][0]
    assert history.covariate("open_meteo.rain_mm", [kolar], 1)[0, 0] == pytest.approx(weather_value(13, ago(7)))


def test_weather_that_is_refused_is_reported_with_its_reason(stocked, kalbhav, tonight, services, monkeypatch):
    monkeypatch.setenv("KALBHAV_WEATHER", "true")
    tonight(DAY)
    services.down["weather"] = (400, {"error": True, "reason": "Latitude must be in range"})
    assert "Latitude must be in range" in kalbhav("fetch", expect=1).err


def test_the_check_tries_each_service_and_stores_nothing(home, kalbhav, played, services, monkeypatch):
    monkeypatch.setenv("KALBHAV_WEATHER", "true")
    monkeypatch.setenv("KALBHAV_REPORT_TO", f'["json://127.0.0.1:{services.port}/report"]')
    services.agmarknet.days[ago(3)] = [dashboard_row(1)]
    lines = kalbhav("check-services").out.splitlines()
    assert [line.partition(":")[0].split(maxsplit=1) for line in lines] == [
        ["ok", name] for name in ("data.gov.in", "data.gov.in, today", "agmarknet", "Open-Meteo", "reports")
    ]
    assert not home.root.exists()

    services.down["data_gov"] = (403, f"Forbidden: {KEY}")
    result = kalbhav("check-services", expect=1)
    assert "FAILED  data.gov.in: data.gov.in answered 403" in result.out
    assert KEY not in result.out + result.err


def test_a_withdrawn_fetch_is_read_afresh_and_rereading_stores_nothing(home, kalbhav, played):
    kalbhav("fetch", "--since", ago(11))
    kalbhav("fetch")
    assert [entry["kind"] for entry in kalbhav("imports", "--json").json["imports"]] == ["fetch"]
    assert "No import is left" in kalbhav("undo", expect=1).err
    assert f"fetch --since {ago(11)}" in kalbhav("undo", 1).out
    kalbhav("fetch")
    assert same_rows(stored(home), played.quotes)


def test_days_of_a_long_agmarknet_fault_are_read_afterwards(home, kalbhav, played, services, tonight):
    services.agmarknet.days = {ago(back): [dashboard_row(1), dashboard_row(2, status="New")] for back in range(11)}
    services.down["agmarknet"] = (200, {"status": False, "message": "Internal error"})
    for back in (10, 1):
        tonight(ago(back))
        kalbhav("fetch", expect=1)
    services.down.clear()
    tonight(DAY)
    assert "does not know the status 'New' (11 rows)" in kalbhav("fetch", expect=1).err
    assert len(stored(home, "agmarknet")) == 11


def test_a_commodity_is_fetched_by_a_part_of_its_name_and_an_unknown_one_is_reported(home, kalbhav, played, services):
    crops = ["Red gram/Arhar/Tur(whole)", "Turmeric", "Jowar(Sorghum)"]
    services.agmarknet.days[DAY] = [dashboard_row(1, cmdt_name=crop) for crop in crops]
    options = [word for typed in ("Paddy", "tur", "Jowar", "Onoin") for word in ("--commodity", typed)]
    (problem,) = kalbhav("fetch", "--since", DAY, *options, expect=1).err.splitlines()[-1:]
    assert problem.startswith("Error: No source had any row for Onoin")
    assert set(Archive(home).quotes().collect()["commodity"]) == {"Paddy(Common)", crops[0], crops[2]}


def test_after_midnight_yesterday_comes_from_todays_resource_and_is_read_again(home, kalbhav, played, tonight):
    tonight(NEXT_DAY, hour=1)
    played.today = DAY
    kalbhav("fetch", "--since", ago(1))
    assert same_rows(stored(home), played.quotes.filter(pl.col("date") >= ago(1)))
    assert complete_days(home) == {ago(1)}


def test_a_paid_weather_key_is_sent_but_never_shown(stocked, kalbhav, tonight, services, monkeypatch, caplog):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("KALBHAV_WEATHER", "true")
    monkeypatch.setenv("KALBHAV_WEATHER_KEY", "invented0paid0key")
    tonight(DAY)
    services.down["weather"] = (400, {"error": True, "reason": "The key invented0paid0key has expired"})
    result = kalbhav("fetch", expect=1)
    assert services.calls("weather")[0].query["apikey"] == "invented0paid0key"
    assert "has expired" in result.err
    assert "invented0paid0key" not in result.out + result.err + caplog.text
    monkeypatch.delenv("KALBHAV_WEATHER_URL")
    assert open_meteo.address(Settings()).startswith("https://customer-archive-api.")


def test_a_backfill_asks_again_for_days_that_came_empty(home, kalbhav, played, services):
    kalbhav("fetch", "--since", ago(11))
    services.agmarknet.days[ago(10)] = [dashboard_row(1)]
    kalbhav("fetch", "--since", ago(11))
    assert len(stored(home, "agmarknet")) == 1

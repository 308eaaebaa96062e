import shutil
from dataclasses import replace
from datetime import date

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.service.publishing import publish
from kalbhav.sources.simulator import simulate

KOLAR = ("advise", "--market", "kolar", "--commodity", "tomato", "--quintals", 10)
ANY_CROP = (*KOLAR[:3], *KOLAR[5:])
SIZES = {"markets": 7, "commodities": 2, "days": 200}


@pytest.fixture(scope="module")
def prepared(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("advice") / "home")
    Archive(home).add(simulate(**SIZES, last_day=date(2024, 7, 10)))
    Forecaster(home).train("analog")
    return home


@pytest.fixture
def home(prepared, tmp_path, monkeypatch):
    monkeypatch.setattr(clock, "today", lambda: date(2024, 7, 11))
    return Home(shutil.copytree(prepared.root, tmp_path / "home"))


def test_three_options_are_enough_and_the_answer_comes_first(kalbhav):
    document, text = kalbhav(*KOLAR, "--json").json, kalbhav(*KOLAR).out
    assert {"action", "expected_gain", "bad_case", "chance_worse"} <= set(document)
    assert {candidate["market"] for candidate in document["candidates"]} == {"Chintamani", "Malur"}
    assert text.startswith(f"{document['headline']['text']}\nSIMULATED")
    assert all(default["text"] in text for default in document["defaults"])


def test_every_option_reaches_the_advice(kalbhav):
    options = "--storage COLD --fee 2 --flat-fee 5 --temperature 9 --age 1 --keeps 20 --loss 1 --cash-by 2024-07-20"
    options += (
        " --fetches-premium --offer 1 --distance 8 --candidate malur=21 --freight 2 --commission 0 --risk 5 --json"
    )
    document = kalbhav(*KOLAR, *options.split()).json
    assert {default["code"] for default in document["defaults"]} == {
        "waiting_loss",
        "clear_gain",
        "market_hours",
        "market_share",
    }
    assert [(candidate["market"], candidate["km"]) for candidate in document["candidates"]] == [("Malur", 21)]
    assert document["now"]["costs"]["freight"] == 160
    assert max(plan["day"] for plan in document["plans"]) <= "2024-07-20"


def test_a_quantity_and_an_offer_may_be_in_crates_and_the_receipt_adds_up(kalbhav):
    asked = (*KOLAR[:-2], "--quantity", "8 क्रेट", "--kg-each", 25, "--offer", 100, "--offer-per", "crate")
    document, text = kalbhav(*asked, "--json").json, kalbhav(*asked).out
    assert (document["quintals"], document["offer"]["values"]["price"]) == (2, 400)
    for plan in (document["now"], *document["plans"]):
        assert sum(line["rupees"] for line in plan["receipt"]) == plan["likely_net"]
    assert "8 x 25 kg a crate = 200 kg" in text
    assert f"Rs {document['plan']['likely_net']:,}\n" in text
    assert "Give the size of the lot once" in kalbhav(*KOLAR[:-2], expect=1).err


def test_chana_means_the_common_gram_and_not_kabuli(kalbhav, home):
    quotes = simulate(**SIZES, last_day=date(2024, 7, 10)).filter(commodity="Tomato")
    Archive(home).add(quotes.with_columns(commodity=pl.lit("Kabuli Chana(Chickpeas-White)")))
    Archive(home).add(quotes.with_columns(commodity=pl.lit("Bengal Gram(Gram)(Whole)")).filter(market="Kolar"))
    assert kalbhav(*ANY_CROP, "--commodity", "chana", "--json").json["commodity"].startswith("Bengal Gram")


def test_the_release_is_used_until_the_archive_moves_on(kalbhav, home):
    fresh = kalbhav(*KOLAR, "--json").json
    publish(home, replace(Forecaster(home).outlook(), model="published", evidence_model="published"))
    assert kalbhav(*KOLAR, "--json").json == fresh | {"model": "published"}
    Archive(home).add(simulate(**SIZES, last_day=date(2024, 7, 11)).filter(date=date(2024, 7, 11)))
    assert kalbhav(*KOLAR, "--json").json["model"] == "analog"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--quintals -3", "quantity in quintals cannot be -3"),
        ("--quintals 1e9", "from 0.01 to 10,000"),
        ("--quantity 3kg", "Give the size of the lot once"),
        ("--fee nan", "cannot be nan"),
        ("--commodity saffron", "no commodity 'saffron'"),
        ("--cash-by 2024-01-01", "Give that day or a later one"),
        ("--candidate Malur=far", "Write it as Malur=25"),
        ("--candidate Malur=-5", "distance in km cannot be -5"),
        ("--candidate Atlantis", "no market 'Atlantis'"),
    ],
)
def test_a_faulty_question_gets_one_clear_message(kalbhav, options, message):
    result = kalbhav(*(ANY_CROP if "--commodity" in options else KOLAR), *options.split(), "--json", expect=1)
    assert message in result.err
    assert result.out == ""


def test_a_room_is_planned_from_a_table_and_written_as_one(kalbhav, tmp_path):
    lots, out = tmp_path / "lots.csv", tmp_path / "plan.csv"
    lots.write_text("farmer,crop,quintals,market\n[bold]Asha,tomato,12,\nBala,onion,5,Malur\n", "utf-8")
    room = ("room", lots, "--capacity", 10, "--temperature", 9, "--market", "Kolar")
    assert [lot["market"] for lot in kalbhav(*room, "--json").json["lots"]] == ["Kolar", "Malur"]
    text = kalbhav(*room, "--out", out).out
    assert "[bold]Asha" in text
    assert "Line 3: Onion must not go into a room at 9 °C" in text
    assert pl.read_csv(out)["quintals"].sum() == pytest.approx(17)
    assert "would replace the lots" in kalbhav(*room, "--out", lots, expect=1).err


def test_a_trip_is_planned_from_a_table_whose_columns_the_options_settle(kalbhav, tmp_path):
    lots = tmp_path / "lots.csv"
    lots.write_text("Who,crop,Wajan,Date\nAsha,टमाटर,1200,2024-07-01\nBala,mango,500,2024-07-01\n", "utf-8")
    trip = ("trip", lots, "--market", "Kolar", "--column", "farmer=Who", "--column", "kg=Wajan")
    assert "--ignore HEADING" in kalbhav(*trip, expect=1).err
    plan = kalbhav(*trip, "--ignore", "Date", "--json").json
    assert sum(each["quintals"] for each in plan["trips"] + plan["at_home"]) == 12
    assert plan["markets"]
    assert "Line 3 (Bala) is left out" in kalbhav(*trip, "--ignore", "Date").out


def test_a_backtest_on_simulated_prices_is_marked(kalbhav, tmp_path):
    result = kalbhav("backtest", "--year", 2024, "--cost-scale", 1, "--out", tmp_path / "lots.parquet")
    assert result.out.startswith("SIMULATED")
    assert set(pl.read_parquet(tmp_path / "lots.parquet")["strategy"]) == {
        "advice",
        "always hold",
        "chase",
        "hindsight",
    }
    assert "cannot be nan" in kalbhav("backtest", "--year", 2024, "--cost-scale", "nan", expect=1).err


def test_a_corrected_point_is_listed_and_moves_the_market_out_of_reach(kalbhav, home):
    publish(home, Forecaster(home).outlook())
    home.coordinates.write_text("state,market,lat,lon\nKarnataka,Malur,16,76\nKarnataka,Mallur,16,76\n", "utf-8")
    listed = kalbhav("places", "--market", "malur", "--json")
    assert [(place["latitude"], place["located_by"]) for place in listed.json["markets"]] == [(16, "correction")]
    assert "Line 3" in listed.err
    assert "7 markets" in kalbhav("places").out
    assert [candidate["market"] for candidate in kalbhav(*KOLAR, "--json").json["candidates"]] == ["Chintamani"]


def test_advice_on_old_prices_says_so_right_under_its_answer(kalbhav, monkeypatch, tmp_path):
    monkeypatch.setattr(clock, "today", lambda: date(2026, 1, 1))
    lots = tmp_path / "lots.csv"
    lots.write_text("farmer,commodity,quintals\nAsha,Tomato,12\n", encoding="utf-8")
    for command in (KOLAR, ("room", lots, "--market", "kolar", "--capacity", 15, "--temperature", 10)):
        lines = [line.strip(" -") for line in kalbhav(*command).out.splitlines()]
        _, simulated, old, *_ = (line for line in lines if line not in ("", "Take care:"))
        assert simulated.startswith("SIMULATED")
        assert "prices from before Thursday 11 July 2024" in old


def test_the_list_of_places_never_replaces_the_operators_corrections(kalbhav, home):
    corrections = "state,market,latitude,longitude\nKarnataka,Kolar,13.2,78.2\n"
    home.coordinates.write_text(corrections, encoding="utf-8")
    assert "Write it elsewhere" in kalbhav("places", "--rough", "--out", home.coordinates, expect=1).err
    assert home.coordinates.read_text(encoding="utf-8") == corrections

import json
import re
from datetime import date

import polars as pl
import pytest

from kalbhav.archive import Archive
from kalbhav.sources.simulator import simulate
from kalbhav.study.second_source import split_sources
from tests.study.small import SETTINGS

HAAT = "<b>Haat</b>"


def options(**changes):
    return [part for name, value in (SETTINGS | changes).items() for part in ("--set", f"{name}={json.dumps(value)}")]


@pytest.fixture(scope="module")
def official():
    return simulate(markets=12, commodities=1, days=400).with_columns(source=pl.lit("file"))


@pytest.fixture(scope="module")
def survey(official):
    """Banki again, on days when it has no official quote too, and a village beside it; both only from May on."""
    prices = pl.col("min_price", "max_price", "modal_price") * 1.1
    quotes = official.filter(pl.col("date") >= date(2024, 5, 1), market="Jatani").with_columns(
        prices, district=pl.lit("Cuttack"), commodity=pl.lit("TOMATO"), source=pl.lit("survey")
    )
    return pl.concat(quotes.with_columns(market=pl.lit(market)) for market in ("Banki", HAAT))


def test_the_two_sources_do_not_fill_each_others_gaps(home, official, survey):
    archive = Archive(home)
    archive.add(official)
    alone = archive.history().panel("Tomato").price
    archive.add(survey)
    first, second = split_sources(archive)
    assert first.panel("Tomato").price.tobytes() == alone.tobytes()
    assert sorted(second.series["market"]) == [HAAT, "Banki"]


def test_a_second_source_makes_table_2(kalbhav, home, official, survey, tmp_path):
    Archive(home).add(pl.concat([official, survey]))
    report, table = tmp_path / "study.html", tmp_path / "predictions.csv"
    document = kalbhav("study", report, *options(markets=2), "--predictions", table, "--json").json

    scores = {(row["reading"], row["method"], row["step_days"]): row for row in document["second_source_scores"]}
    assert {method for reading, method, _ in scores if reading == "strict"} >= {"LR", "RF", "GB", "AB", "last_value"}
    asked = pl.read_csv(table, try_parse_dates=True).filter(
        second_source=True, reading="strict", method="RF", step_days=1
    )
    quoted = asked.join(survey.filter(market="Banki"), left_on="day", right_on="date")
    assert len(quoted) == len(asked) == scores["strict", "RF", 1]["steps"]
    assert quoted["true_price"].to_list() == pytest.approx(quoted["modal_price"].to_list())

    page = report.read_text(encoding="utf-8")
    table_2 = page.split("Table 2.")[1].split("</table>")[0]
    paper_row, _, strict_row = (re.findall(r"\d\.\d\d", row) for row in re.findall(r"<th>RF .*?</tr>", table_2, re.S))
    assert paper_row == ["0.76", "0.44", "0.60", "0.42"]
    assert strict_row == [
        f"{scores['strict', 'RF', q][measure]:.2f}" for measure in ("raw", "balanced") for q in (1, 7)
    ]
    assert re.findall(r"Figure (\d)\.", page) == ["1", "2", "4", "5", "6"]
    assert "30 quotes" in page.split('id="hidden"')[1]
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert HAAT not in page


def test_simulated_prices_are_marked_and_what_cannot_be_run_is_left_out(kalbhav, home, tmp_path):
    Archive(home).add(simulate(markets=2, commodities=1, days=200))
    result = kalbhav("study", tmp_path / "study.html", *options(step_days=[7, 28]))
    page = (tmp_path / "study.html").read_text(encoding="utf-8")
    assert "SIMULATED" in result.out
    assert '"no change" at q = 7.' in result.out
    assert "SIMULATED" in page
    assert "No market could be hidden" in page


def test_an_unknown_second_source_is_refused_with_the_known_ones(kalbhav, home, official):
    Archive(home).add(official)
    assert "It has: file" in kalbhav("study", "--second-source", "survey", expect=1).err


def test_the_report_never_takes_the_place_of_another_kind_of_file(kalbhav):
    assert "End its name in .html" in kalbhav("study", "prices.csv", expect=1).err


def test_a_surveyed_market_is_forecast_as_an_estimate_long_after_collection_stopped(
    kalbhav, home, official, survey, tmp_path
):
    Archive(home).add(pl.concat([official, survey.filter(pl.col("date") < date(2024, 5, 15), market=HAAT)]))
    kalbhav("forecast", "--model", "rfnn", "--set", "trees=8", "--out", tmp_path / "forecast.csv")
    methods = pl.read_csv(tmp_path / "forecast.csv").select(pl.col("market") == HAAT, "method").unique()
    assert dict(methods.rows()) == {True: "estimate", False: "model"}

from dataclasses import replace
from datetime import timedelta
from urllib.parse import unquote

import numpy as np
import polars as pl
import pytest

from kalbhav.answers.catalog import Catalog
from kalbhav.history import History
from kalbhav.names.lookup import most_traded
from kalbhav.release import live_release
from kalbhav.service.publishing import publish
from kalbhav.service.scoring import score_forecasts
from tests.advice.invented import MONDAY, Market, day, drifting, outlook_of
from tests.web.sites import client_of, crawl, parsed, shown, village

ONION = "kolar_onion.html"


def rows_of(page, unit="q"):
    return [shown(row, unit) for row in page.xpath("(//table)[1]/tbody/tr")]


def test_forecast_table_gives_price_range_and_direction(client):
    page = parsed(client.get(f"/en/forecast/{ONION}"))

    assert rows_of(page) == [
        "Today Mon, 1 Jul ₹2,000 ₹2,000 – ₹2,000 Steady",
        "1 week Sun, 7 Jul ₹2,192 ₹1,976 – ₹2,240 Up",
        "2 weeks Sun, 14 Jul ₹2,416 ₹1,948 – ₹2,520 Up",
        "4 weeks Sun, 28 Jul ₹2,864 ₹1,892 – ₹3,080 Up",
    ]
    assert rows_of(page, "k")[1] == "1 week Sun, 7 Jul ₹21.92 ₹19.76 – ₹22.40 Up"


def test_forecast_gives_last_price_with_its_age_in_indian_grouping(client):
    text = shown(parsed(client.get("/en/forecast/kolar_tomato.html")))

    assert "Last price ₹1,23,456 27 Jun, 4 days ago" in text
    assert "Down" in text


def test_forecast_gives_trading_days_arrivals_and_the_nearest_markets_first(client):
    text = shown(parsed(client.get(f"/en/forecast/{ONION}")))

    assert "Usual trading days Mon, Tue, Thu, Fri, Sat, Sun Arrivals on 30 Jun 12.5 tonnes (usually 12.5)" in text
    assert "Nearby markets Malur 30 km ₹2,100 30 Jun Chintamani 60 km ₹1,900 30 Jun Hosur 90 km · Retail" in text
    assert "Banki" not in text


def test_unknown_arrivals_and_distances_are_left_out(client):
    text = shown(parsed(client.get("/en/forecast/nashik_onion.html")))

    assert "Arrivals" not in text
    assert "Malur Same district" in text
    assert " km" not in text


def test_page_names_the_most_traded_variety_and_links_to_the_other(client, village_home):
    page = parsed(client.get(f"/en/forecast/{ONION}"))
    release = live_release(village_home)

    assert "Variety: Local" in shown(page)
    assert "../forecast/kolar-onion-red.html" in page.xpath("//a/@href")
    assert "Variety: Red" in shown(parsed(client.get("/en/forecast/kolar-onion-red.html")))
    onions = release.outlook.series.filter(market="Kolar", commodity="Onion")
    assert Catalog(release).listing("kolar_onion").series_id == most_traded(onions)


def test_fan_opens_from_the_last_price_and_ends_on_the_tables_last_row(client):
    chart = parsed(client.get(f"/en/forecast/{ONION}")).xpath("//svg[@class='chart']")[0]
    points = {
        name: np.array([point.split(",") for point in chart.xpath(f"*[@class='{name}']/@points")[0].split()], int)
        for name in ("past", "likely", "outer")
    }

    assert shown(chart) == "₹2,000 ₹3,080 ₹2,864 ₹1,892 1 Jun 30 Jun 28 Jul"
    assert (points["past"][-1] == points["likely"][0]).all()
    assert (points["outer"][0] == points["likely"][0]).all()
    last, likely, high, low = points["likely"][0, 1], points["likely"][-1, 1], *points["outer"][4:6, 1]
    assert (low - likely) / (low - high) == pytest.approx((2864 - 1892) / (3080 - 1892), abs=0.01)
    assert (low - last) / (low - high) == pytest.approx((2000 - 1892) / (3080 - 1892), abs=0.01)


def test_why_follows_the_weights_and_not_the_number_of_cases(serve):
    outlook = outlook_of(Market(cases=drifting(-0.01)), Market("Other", cases=drifting(*[0.01] * 9)))
    leaves = np.array([[0, 0, 0, 0, 1], [1, -1, -1, -1, -1]], np.int32)

    page = parsed(
        serve(replace(outlook, support=replace(outlook.support, leaves=leaves))).get("/en/why/home_onion.html")
    )

    assert "In 8 of 10 similar past cases the price fell" in shown(page)


@pytest.mark.parametrize(
    ("path", "label"),
    [
        ("forecast/chintamani_onion", "Rough forecast"),
        ("why/chintamani_onion", "no past cases to show"),
        ("board/chintamani", "Rough forecast"),
        ("forecast/hosur_onion", "Retail market"),
        ("forecast/banki_onion", "Estimated price ₹1,500"),
        ("forecast/banki_onion", "Similar markets behind this estimate Malur"),
        ("advice/banki_onion", "this market is not in Agmarknet"),
    ],
)
def test_a_forecast_of_another_kind_is_labelled_and_a_plain_one_is_not(client, path, label):
    assert label in shown(parsed(client.get(f"/en/{path}.html")))
    assert label not in shown(parsed(client.get(f"/en/forecast/{ONION}")))


def test_evidence_and_advice_from_another_model_say_so(serve, client):
    other = serve(replace(village(), model="chronos2"))

    for kind in ("why", "advice"):
        assert "another model" in shown(parsed(other.get(f"/en/{kind}/{ONION}")))
        assert "another model" not in shown(parsed(client.get(f"/en/{kind}/{ONION}")))


def test_a_blend_says_how_much_of_it_the_cases_make(serve):
    blend = serve(replace(village(), model="ensemble", case_share=0.6))

    for kind in ("why", "advice"):
        assert "make up 60% of the forecast" in shown(parsed(blend.get(f"/en/{kind}/{ONION}")))
    assert blend.get("/api/v1/evidence?market=kolar&commodity=onion").json()["release"]["case_share"] == 0.6


def test_every_page_credits_the_source_and_fresh_real_prices_raise_no_alert(client):
    pages = crawl(client, "/en/index.html")

    assert len(pages) > 50
    for page in pages.values():
        for part in ("Prices: Agmarknet", "https://data.gov.in", "Government Open Data License", "open-meteo.com"):
            assert part in shown(page)
        assert shown(page.xpath("//*[@class='alerts']")[0]) == ""


def test_simulated_and_stale_prices_are_announced_on_every_page_and_in_a_message(serve, today):
    client = serve(outlook_of(Market(), simulated=True))
    today(MONDAY + timedelta(days=2))
    pages = crawl(client, "/en/index.html") | {"board": parsed(client.get("/en/board/home.html"))}

    for page in pages.values():
        assert "SIMULATED prices." in shown(page)
        assert "Old forecast, from 1 Jul 2024." in shown(page)
    forecast = pages["/en/forecast/home_onion.html"]
    assert "Tomorrow" not in shown(forecast)
    assert unquote(forecast.get_element_by_id("share").get("href")).startswith("sms:?body=SIMULATED")


def test_record_shows_misses_beside_hits(home):
    outlook = outlook_of(Market(cases=drifting(-0.01, 0.01)))
    outlook.quantiles[0] = 2000 * drifting(*np.linspace(-0.01, 0.01, 9)).T
    for days_back in (15, 14, 13, 0):
        publish(home, replace(outlook, origin=day(-days_back)))
    prices = pl.DataFrame({"ts": [day(-9), day(-8), day(-7)], "target": [2000.0, 2500.0, 1000.0]})
    labels = outlook.series.select("series_id", "state", "district", "market", "commodity")
    score_forecasts(home, History.from_frame(prices.join(labels, how="cross"), MONDAY), {}, 6)
    client = client_of(home)

    page = parsed(client.get("/en/record/home_onion.html"))

    assert "Forecasts checked here: 3. In range: 1. Missed: 2." in shown(page)
    assert "24 Jun Missed ₹1,000 ₹1,880 – ₹2,120 Forecast from 18 Jun 23 Jun Missed ₹2,500" in shown(page)
    assert [len(page.xpath(f"//svg[@role='img']/*[@class='{mark}']")) for mark in ("dot", "cross")] == [1, 2]
    answer = client.get("/api/v1/track-record?series_id=home-onion-local").json()
    assert [past["hit"] for past in answer["items"] if past["price"]] == [False, False, True]
    assert (answer["overall"][0]["scored"], answer["overall"][0]["hits"]) == (3, 1)


def test_record_with_nothing_checked_says_so(client):
    assert "No forecast has been checked here yet" in shown(parsed(client.get(f"/en/record/{ONION}")))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("forecast/old-kolar_onion.html", f"forecast/{ONION}"),
        ("why/old-kolar_pyaz.html", f"why/{ONION}"),
        ("forecast/old-series.html", "forecast/kolar-onion-red.html"),
        ("market/old-kolar.html", "market/kolar.html"),
        ("crop/pyaz_odisha.html", "crop/onion_odisha.html"),
        ("advice/old-kolar_onion.html?quintals=5", f"advice/{ONION}?quintals=5"),
    ],
)
def test_an_address_from_before_a_merge_leads_to_the_new_one(client, old, new):
    response = client.get(f"/hi/{old}")

    assert (response.status_code, str(response.url)) == (200, f"http://testserver/hi/{new}")


def test_nearest_markets_come_first(client):
    page = parsed(client.get("/en/near.html?lat=13.5&lon=78"))

    assert [shown(item).split()[0] for item in page.xpath("//main//li")][:3] == ["Chintamani", "Malur", "Hosur"]


@pytest.mark.parametrize("query", ["", "lat=nan&lon=1", "lat=91&lon=0", "lat=1e999&lon=0"])
def test_an_impossible_place_is_refused(client, query):
    assert "Your place could not be found" in shown(parsed(client.get(f"/en/near.html?{query}"), 400))


def test_board_shows_the_chosen_crops_and_passes_over_one_that_has_gone(client):
    page = parsed(client.get("/en/board/kolar.html?crop=kolar_tomato&crop=kolar_mango&crop=malur_onion"))

    assert [shown(slide).split()[:2] for slide in page.xpath("//section")] == [["Tomato", "Kolar"], ["Onion", "Malur"]]
    assert page.xpath("//*[@class='slides of-2 dozens-0']")
    assert "at most 12" in shown(parsed(client.get("/en/board/kolar.html?" + "crop=x&" * 13), 400))

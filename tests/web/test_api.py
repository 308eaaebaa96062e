from dataclasses import replace

import numpy as np
import pytest

from kalbhav.advice import Lot, advise
from kalbhav.runtime.horizon import QUANTILE_COLUMNS
from tests.advice.invented import MONDAY, day
from tests.web.sites import village

ONION = "market=kolar&commodity=onion"


def get(client, path, status=200):
    response = client.get(f"/api/v1/{path}")
    assert response.status_code == status, response.text
    return response.json()


def test_openapi_lists_every_route_and_none_changes_anything(client):
    paths = client.get("/openapi.json").json()["paths"]

    names = "markets commodities prices forecasts season overview evidence advice track-record"
    assert set(paths) == {"/healthz", *(f"/api/v1/{name}" for name in names.split())}
    assert all(list(methods) == ["get"] for methods in paths.values())


def test_pages_follow_each_other_without_gap_or_repeat(client):
    keys, offset = [], 0
    while offset is not None:
        page = get(client, f"markets?limit=4&offset={offset}")
        keys, offset = keys + [market["key"] for market in page["items"]], page["next_offset"]

    assert keys == ["banki", "chintamani", "hosur", "kolar", "malur", "nashik"]
    assert page["total"] == 6


@pytest.mark.parametrize(
    ("path", "keys"),
    [
        ("markets?state=odisha", ["banki"]),
        ("markets?commodity=tomato", ["kolar"]),
        ("markets?q=मालूर", ["malur"]),
        ("commodities?q=ಟೊಮೆಟೊ", ["tomato"]),
        ("commodities?market=malur", ["onion"]),
        ("commodities?market=old-kolar", ["onion", "tomato"]),
    ],
)
def test_lists_are_filtered(client, path, keys):
    assert [item["key"] for item in get(client, path)["items"]] == keys


def test_forecasts_are_the_releases_own(client):
    local, red = get(client, f"forecasts?{ONION}")["items"]

    quantiles = [[each["quantiles"][name] for name in QUANTILE_COLUMNS] for each in local["days"]]
    np.testing.assert_allclose(quantiles, village().quantiles[0], atol=0.006)
    assert (local["days"][0]["day"], local["days"][-1]["h"]) == ("2024-07-01", 30)
    assert (local["most_traded"], red["most_traded"]) == (True, False)


def test_prices_hold_only_trading_days(client):
    prices = get(client, f"prices?{ONION}&variety=local")["items"][0]["prices"]

    assert len(prices) == 78
    assert prices[-1] == {"day": "2024-06-30", "price": 2000, "arrivals_tonnes": 12.5}


def test_answers_carry_every_label(client, serve, today):
    series = {item["market"]: item for item in get(client, "forecasts?commodity=onion")["items"]}
    assert series["Chintamani"]["method"] == "fallback"
    assert (series["Banki"]["method"], series["Banki"]["similar_series"]) == ("estimate", ["malur-onion-local"])
    assert series["Hosur"]["retail"]
    assert not get(client, "markets")["release"]["stale"]

    today(day(2))
    release = get(serve(replace(village(), simulated=True, model="chronos2")), f"evidence?{ONION}")["release"]

    assert [release[name] for name in ("stale", "simulated", "evidence_model")] == [True, True, "analog"]


def test_evidence_pages_through_all_of_the_models_cases(serve, outlook):
    client, series_id = serve(outlook), outlook.series["series_id"][0]
    cases, offset = [], 0
    while offset is not None:
        page = client.get("/api/v1/evidence", params={"series_id": series_id, "limit": 100, "offset": offset}).json()
        cases, offset = cases + page["items"], page["next_offset"]

    assert sum(case["weight"] for case in cases) == pytest.approx(1)
    for case, (expected, weight) in zip(cases, outlook.evidence(0).heaviest(len(cases)), strict=True):
        assert (case["series_id"], case["origin"], case["weight"]) == (expected.series_id, str(expected.origin), weight)
        np.testing.assert_allclose(np.array(case["prices_after"], float), expected.prices_after, atol=0.006)
    assert page["shares"]["up"] == pytest.approx(outlook.chance_of_rise[0, 6], abs=1e-5)


def test_a_fallback_has_no_evidence(client):
    answer = get(client, "evidence?market=chintamani&commodity=onion")

    assert (answer["items"], answer["shares"]) == ([], None)


def test_advice_is_the_advisers_own_in_the_language_asked_for(client):
    expected = advise(village(), 0, Lot(10, radius_km=0), MONDAY)

    answer = get(client, f"advice?{ONION}&quintals=10&radius_km=0&language=hi")

    assert (answer["advice"]["action"], answer["advice"]["expected_gain"]) == (expected.action, expected.expected_gain)
    assert "कोलार" in answer["text"]


@pytest.mark.parametrize(
    ("path", "status", "detail"),
    [
        ("markets?limit=101", 422, "100"),
        ("markets?offset=-1", 422, "offset"),
        ("forecasts?market=nowhere", 404, "/api/v1/markets"),
        ("evidence?market=kolar", 400, "both market and commodity"),
        ("evidence?market=malur&commodity=tomato", 404, "No series"),
        (f"advice?{ONION}&quintals=-1", 400, "from 0.01 to 10,000"),
        (f"advice?{ONION}&quintals=nan", 400, "from 0.01 to 10,000"),
        ("nothing", 404, "/openapi.json"),
    ],
)
def test_a_bad_request_gets_its_cause(client, path, status, detail):
    assert detail in str(get(client, path, status)["detail"])


@pytest.mark.parametrize("path", [f"/api/v1/forecasts?{ONION}", "/hi/forecast/kolar_onion.html"])
def test_an_etag_spares_the_body_until_the_answer_changes(client, today, path):
    known = {"if-none-match": client.get(path).headers["etag"]}

    unchanged = client.get(path, headers=known)
    today(day(5))

    assert (unchanged.status_code, unchanged.content) == (304, b"")
    assert client.get(path, headers=known).status_code == 200


def test_health_gives_the_releases_age(client, today):
    assert [client.get("/healthz").json()[name] for name in ("status", "age_days")] == ["ok", 1]
    today(day(9))
    assert [client.get("/healthz").json()[name] for name in ("status", "age_days")] == ["stale", 10]

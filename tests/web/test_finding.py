from collections import Counter
from dataclasses import replace

import polars as pl
import pytest

from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import LANGUAGES, Language
from kalbhav.names.aliases import shipped_aliases
from kalbhav.names.local import Locality
from kalbhav.names.spelling import plain
from kalbhav.places import locate
from kalbhav.release import live_release
from kalbhav.runtime.home import Home
from kalbhav.service.publishing import publish
from tests.advice.invented import Market, outlook_of
from tests.web.sites import client_of, parsed, shown

PLACES = {
    "Lasalgaon": ("Maharashtra", "Nashik"),
    "Nasik": ("Maharashtra", "Nashik"),
    "Sinner": ("Maharashtra", "Nashik"),
    "Nowhere Much": ("Maharashtra", "Nashik"),
    "Nowhere Much(F&V)": ("Maharashtra", "Nashik"),
    "Aurangabad": ("Maharashtra", "Aurangabad"),
    "Aurangabad APMC": ("Uttar Pradesh", "Bulandshahar"),
    "Lucknow": ("Uttar Pradesh", "Lucknow"),
    "Mathura": ("Uttar Pradesh", "Mathura"),
    "Gingee": ("Tamil Nadu", "Villupuram"),
    "Anna Nagar(Uzhavar Sandhai )": ("Tamil Nadu", "Madurai"),
    **{f"Yard {number}": ("Tamil Nadu", ("Coimbatore", "Salem")[number % 2]) for number in range(22)},
}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    home = Home(tmp_path_factory.mktemp("india"))
    markets = [Market(name, commodity="Tomato") for name in PLACES] + [Market("Lasalgaon"), Market("Lucknow")]
    outlook = outlook_of(*markets)
    state, district = zip(*(PLACES[name] for name in outlook.series["market"]), strict=True)
    series = locate(outlook.series.with_columns(state=pl.Series(state), district=pl.Series(district)))
    publish(home, replace(outlook, series=series.drop("located_by")))
    return home


@pytest.fixture(scope="module")
def india(home):
    return client_of(home)


def search(client, text, language="en", **query):
    return parsed(client.get(f"/{language}/search.html", params={"q": text, **query}))


def rows(page):
    return [shown(row) for row in page.xpath("//main//li")]


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("lasalgaon mandi", "Lasalgaon Nashik, Maharashtra"),
        ("lasalgoan", "Lasalgaon Nashik, Maharashtra"),
        ("लासलगांव प्याज भाव", "Lasalgaon · Onion Nashik, Maharashtra"),
        ("price of onions in lasalgaon today", "Lasalgaon · Onion"),
        ("lasalgaon unhali kanda", "Lasalgaon · Onion"),
        ("tomatoes", "Tomato"),
        ("लखनऊ", "Lucknow"),
        ("செஞ்சி", "Gingee"),
        ("செஞ்சியில் தக்காளி விலை", "Gingee · Tomato"),
        ("மதுரை தக்காளி", "Anna Nagar (Uzhavar Sandhai) · Tomato Madurai, Tamil Nadu"),
        ("यूपी प्याज", "Lucknow · Onion"),
        ("aurangabad uttar pradesh", "Aurangabad APMC"),
    ],
)
def test_the_words_that_people_type_find_the_right_row_first(india, text, first):
    assert rows(search(india, text))[0].startswith(first)


def test_an_everyday_name_finds_the_districts_markets(india):
    assert {row.split(" ", 2)[2] for row in rows(search(india, "கோவை"))} == {"Coimbatore, Tamil Nadu"}


def test_namesakes_are_ranked_by_the_readers_language_and_then_place(india):
    def first(language, **query):
        return "apmc" in search(india, "aurangabad", language, **query).xpath("//main//li/a/@href")[0]

    assert (first("mr"), first("hi"), first("hi", lat=19.9, lon=75.3)) == (False, True, False)


def test_a_long_result_says_so_and_leads_to_the_list_by_district(india):
    page = search(india, "tamil nadu tomato")
    [link] = page.xpath("//a[.='The whole list']/@href")
    whole = parsed(india.get(f"/en/{link}"))

    assert "the first 20 of 24" in shown(page)
    assert whole.xpath("//main//summary/text()") == ["Coimbatore (11)", "Madurai (1)", "Salem (11)", "Villupuram (1)"]


@pytest.mark.parametrize("text", ["422001", "422 001", "पिन ४२२००१"])
def test_a_pin_code_lists_known_markets_by_distance_and_rough_ones_with_none(india, text):
    placed, unplaced = ([shown(row) for row in each] for each in search(india, text).xpath("//main/ul"))

    assert [row.split()[0] for row in placed[:3]] == ["Nasik", "Sinner", "Lasalgaon"]
    assert 20 < int(placed[1].split()[-2]) < 35
    assert set(unplaced[:2]) == {"Nowhere Much Nashik, Maharashtra", "Nowhere Much (F&V) Nashik, Maharashtra"}


def test_a_crop_is_found_around_a_pin_code_or_a_market_that_lacks_it(india):
    lacking = search(india, "sinner onion")

    assert rows(search(india, "226001 onion"))[0].startswith("Lucknow · Onion")
    assert "Sinner has no recent price of Onion." in shown(lacking)
    assert rows(lacking)[0].startswith("Lasalgaon · Onion")


def test_a_pin_code_with_a_rough_point_gives_no_distance(india):
    page = search(india, "422005")

    assert "known only roughly" in shown(page)
    assert not any("km" in row or "Close by" in row for row in rows(page))


def test_an_unknown_pin_code_is_called_so(india):
    assert "That PIN code is not known" in shown(search(india, "999999"))


def test_a_rough_market_has_its_own_yards_close_by_and_no_other_distance(home):
    catalog = Catalog(live_release(home))
    listings = {each.market.name: each for each in catalog.crop("tomato").listings}

    def neighbours(name):
        return {other.market.name: km for other, km in catalog.neighbours(listings[name], 4, 100)}

    assert neighbours("Nowhere Much") == {"Nowhere Much(F&V)": 0, "Lasalgaon": None, "Nasik": None, "Sinner": None}
    assert [km is None for km in neighbours("Nasik").values()] == [False, False, True, True]


def test_the_api_takes_a_whole_name_and_no_doubtful_one(india):
    def get(**query):
        return india.get("/api/v1/forecasts", params=query)

    assert get(market="लखनऊ", commodity="pyaj").json()["total"] == 1
    assert get(market="औरंगाबाद", state="महाराष्ट्र").json()["total"] == 1
    assert (get(market="aurangabad mandi").status_code, get(market="Luckno").status_code) == (400, 404)


@pytest.mark.parametrize(
    ("code", "state", "label", "name"),
    [
        ("hi", "Uttar Pradesh", "Lucknow APMC", "लखनऊ मंडी"),
        ("ta", "Tamil Nadu", "Gingee(Uzhavar Sandhai )", "செஞ்சி (உழவர் சந்தை)"),
        ("hi", "Maharashtra", "Yeola", "येवला"),
        ("ta", "Maharashtra", "Nasik APMC", "நாசிக்"),
    ],
)
def test_a_place_has_its_real_name_within_its_state(code, state, label, name):
    assert Language(code).places.local(label, Locality(state)).startswith(name)


def test_a_correction_beats_a_real_name_and_another_state_does_not_get_it(tmp_path):
    (tmp_path / "hi").mkdir()
    (tmp_path / "hi" / "places.po").write_text('msgid "Lucknow"\nmsgstr "लखनौ"\n', encoding="utf-8")

    assert Language("hi", tmp_path).places.local("Lucknow", Locality("Uttar Pradesh")) == "लखनौ"
    assert Language("ta").places.local("Gingee", Locality("Punjab")) != "செஞ்சி"


def test_no_two_crops_of_2026_share_a_local_name(real_data):
    files = pl.scan_parquet(real_data / "prices" / "national-2026-*.parquet")
    labels = files.select("commodity").unique().collect()["commodity"]
    for crops in (Language(code).crops for code in LANGUAGES):
        named = {(plain(crops.local(label)), shipped_aliases().commodity(label)) for label in labels}

        assert [name for name, count in Counter(name for name, _ in named).items() if count > 1] == []

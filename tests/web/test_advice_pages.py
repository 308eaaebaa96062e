from datetime import datetime, time

import pytest

from kalbhav.advice import Lot, Storage, advise
from kalbhav.answers.language.numbers import read_number, rupees
from kalbhav.runtime import clock
from tests.advice.invented import MONDAY, Market, day, elsewhere, outlook_of
from tests.web.sites import client_of, parsed, shown, village

ADVICE = "/en/advice/malur_onion.html"


@pytest.fixture
def client(village_home):
    """With an allowance of requests of its own."""
    return client_of(village_home)


def test_form_shows_the_quantity_the_offer_and_two_questions_and_folds_the_rest(client):
    form = parsed(client.get(ADVICE)).forms[0]

    shown_first = {"quantity", "unit", "offer", "offer_per", "storage", "in_store", "cash_days"}
    assert set(form.xpath(".//*[@name and not(ancestor::details)]/@name")) == shown_first
    assert {"kg_each", "fetches_premium"} < set(form.xpath(".//details[not(@open)]//@name"))


@pytest.mark.parametrize(
    ("asked", "understood"),
    [
        ({"quantity": "150 किलो"}, "1.5 quintals = 150 kg"),
        ({"quantity": "8", "unit": "crate"}, "8 × 20 kg a crate = 160 kg"),
        ({"quantity": "8 क्रेट", "unit": "bag", "kg_each": "25"}, "8 × 25 kg a crate = 200 kg"),
    ],
)
def test_the_receipt_shows_the_quantity_as_understood_and_adds_up(client, asked, understood):
    page = parsed(client.get(ADVICE, params=asked))

    *lines, total = (read_number(text.replace("₹", "")) for text in page.xpath("//dl[@class='receipt']/dd/text()"))
    assert understood in shown(page)
    assert sum(lines) == total > 0
    assert bool(page.xpath("//input[@name='kg_each' and not(ancestor::details)]")) == ("crate" in understood)


def test_a_plain_150_is_questioned_and_one_tap_makes_it_kilograms(client):
    page = parsed(client.get(ADVICE, params={"quantity": "150", "storage": "none"}))

    assert "Is it really 150 quintals? That is 15,000 kg." in shown(page)
    again = parsed(client.get("/en/advice/" + page.xpath("//a[.='No, it is 150 kg']/@href")[0]))
    assert "1.5 quintals = 150 kg" in shown(again)
    assert again.forms[0].fields["storage"] == "none"


def test_an_offer_for_a_kilogram_gets_its_verdict(client):
    def answer(offer):
        return shown(parsed(client.get(ADVICE, params={"quantity": 10, "offer": offer, "offer_per": "kg"})))

    assert "Take the offer of Rs 3,400 a quintal. It pays Rs 34,000 for certain." in answer(34)
    assert "Do not take the offer of Rs 1,500 a quintal, because" in answer(15)


def test_an_offer_that_looks_like_a_price_for_a_kilogram_is_one_tap_from_being_read_so(client):
    page = parsed(client.get(ADVICE, params={"quantity": 10, "offer": 34}))

    again = client.get("/en/advice/" + page.xpath("//a[.='No, it is for a kg']/@href")[0])
    assert "Take the offer of Rs 3,400 a quintal." in shown(parsed(again))


def test_a_split_lot_of_crates_is_told_in_crates_too(serve):
    client = serve(outlook_of(Market(), elsewhere(price=3000, tonnes=2)))

    text = shown(parsed(client.get("/en/advice/home_onion.html?quantity=40&unit=crate&storage=none")))
    assert all(said in text for said in ("65 km away", "5 quintals (crate: 25) × ₹3,000", "3 quintals (crate: 15)"))


def test_the_page_and_the_api_know_the_hour(client, monkeypatch):
    monkeypatch.setattr(clock, "now", lambda: datetime.combine(MONDAY, time(17, 30), clock.INDIA))
    asked = {"quantity": "8 bags", "storage": "none", "radius_km": 0}

    answer = client.get("/api/v1/advice", params=asked | {"series_id": "malur-onion-local"}).json()
    text = shown(parsed(client.get(ADVICE, params=asked)))

    assert answer["text"] == "Sell at Malur on Tuesday, 2 July, the first day that you can."
    assert all(said in text for said in (answer["text"], answer["told"]["quantity"], answer["told"]["compared"]))


def test_animals_get_no_form(serve):
    page = parsed(serve(outlook_of(Market(commodity="Goat"))).get("/en/advice/home_goat.html"), 400)

    assert "priced by number" in shown(page)
    assert not page.xpath("//main//form")


def test_answer_has_the_advisers_own_figures(client):
    expected = advise(village(), 3, Lot(10, Storage.AMBIENT, cash_by=day(14), radius_km=0), MONDAY)

    text = shown(parsed(client.get(f"{ADVICE}?quintals=१०&storage=ambient&cash_days=14&radius_km=0&offer=")))

    assert expected.expected_gain > 0
    assert f"{expected.plan.day:%A}, {expected.plan.day.day} July" in text
    assert f"Likely gain over selling now +{rupees(expected.likely_gain)}" in text
    assert (expected.chance_worse, "Chance of doing worse under 1 in 10" in text) == (0, True)
    assert f"In a bad case (1 in 10) +{rupees(expected.bad_case)}" in text


@pytest.mark.parametrize("quintals", ["", "-5", "abc", "1,5", "nan", "inf", "99999999", "9" * 400])
def test_a_bad_quantity_is_named_and_the_rest_of_the_form_is_kept(client, quintals):
    page = parsed(client.get(ADVICE, params={"quintals": quintals, "offer": "2100", "storage": "cold"}), 400)

    assert ("from 0.01 to 10,000" if quintals == "99999999" else "is not a quantity") in shown(page)
    assert (page.forms[0].fields["offer"], page.forms[0].fields["storage"]) == ("2100", "cold")


@pytest.mark.parametrize("days_from_origin", [-1, 400])
def test_money_needed_today_means_sell_now_on_the_eve_and_long_after_a_forecast(client, today, days_from_origin):
    today(day(days_from_origin))

    assert "Sell now at Malur." in shown(parsed(client.get(f"{ADVICE}?quintals=10&cash_days=0&radius_km=0")))


def test_the_advisers_refusal_is_translated(client):
    response = client.get("/hi/advice/kolar_onion.html?quintals=1&storage=none&room_temperature=4")

    assert "तापमान सिर्फ़ कोल्ड रूम के लिए है।" in shown(parsed(response, 400))

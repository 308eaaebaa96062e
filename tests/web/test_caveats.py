"""Every channel gives the same days, warnings and unit."""

from dataclasses import replace
from urllib.parse import unquote

import numpy as np
import polars as pl
import pytest

from kalbhav.answers.documents import forecast_document
from kalbhav.cli import forecast_text
from kalbhav.names.price_units import unit_of
from kalbhav.release import series_record
from kalbhav.service.publishing import publish
from kalbhav.web.site import write_site
from tests.advice.invented import Market, day, outlook_of, wandering
from tests.web.sites import client_of, parsed, shown


def message_of(client, name):
    link = parsed(client.get(f"/en/forecast/{name}.html")).get_element_by_id("share").get("href")
    return unquote(link).removeprefix("sms:?body=")


def channels(client, outlook, name):
    paths = (f"forecast/{name}", f"why/{name}", "board/home", "market/home")
    pages = [shown(parsed(client.get(f"/en/{path}.html"))) for path in paths]
    return [*pages, message_of(client, name), forecast_text.forecasts(outlook)]


@pytest.mark.parametrize(
    ("silent_days", "quotes", "caveats"), [(6, 4, []), (7, 4, ["old_price"]), (0, 3, ["few_prices"])]
)
def test_an_old_price_and_few_prices_are_marked_on_every_channel(serve, silent_days, quotes, caveats):
    outlook = outlook_of(Market(silent_days=silent_days))
    outlook = replace(outlook, series=outlook.series.with_columns(recent_quotes=pl.lit(quotes)))
    client = serve(outlook)

    for text in channels(client, outlook, "home_onion"):
        assert ("Old price" in text, "Few prices" in text) == ("old_price" in caveats, "few_prices" in caveats)
    assert client.get("/api/v1/forecasts?market=home").json()["items"][0]["caveats"] == caveats
    assert list(forecast_document(outlook, outlook.series)["forecasts"][0]["caveats"]) == caveats


def test_a_cow_is_priced_per_head_on_every_channel(serve):
    outlook = outlook_of(Market(commodity="Cow", price=45000))
    client = serve(outlook)

    for text in channels(client, outlook, "home_cow"):
        assert "per head" in text
    for path in ("forecast/home_cow", "board/home"):
        assert "quintal" not in shown(parsed(client.get(f"/en/{path}.html")))
    assert "₹45,000" in shown(parsed(client.get("/en/market/home.html")), "k")
    assert client.get("/api/v1/forecasts?market=home").json()["items"][0]["price_per"] == "head"
    assert forecast_document(outlook, outlook.series)["unit"] == "Rs per head"
    assert set(outlook.table()["price_per"]) == {"head"}


def test_poultry_is_counted_where_no_quintal_could_be_so_cheap():
    prices = [("Hen", 500), ("Hen", 9000), ("Egg", 9), ("she  buffalo", 80000), ("Cowpea", 500)]

    assert [unit_of(*price) for price in prices] == ["head", "quintal", "piece", "head", "quintal"]


def test_a_message_has_the_variety_the_warnings_and_a_link(client):
    assert message_of(client, "kolar_onion") == (
        "Onion (Local), Kolar: Rs 2,000 per quintal on 30 Jun 2024. Likely on 7 Jul: Rs 2,192 (1,976-2,240).\n"
        "http://testserver/en/forecast/kolar-onion-local.html"
    )
    assert message_of(client, "hosur_onion").startswith("(Retail) ")
    assert message_of(client, "chintamani_onion").startswith("(Rough forecast) ")


def test_a_shared_link_keeps_its_variety_when_another_comes_to_lead(home, tmp_path):
    publish(home, outlook_of(Market(price=2700), Market(price=3600, variety="Red", shut_on=(0,))))
    link = message_of(client_of(home), "home_onion").splitlines()[1]
    write_site(home, tmp_path / "site", ["en"])
    publish(home, outlook_of(Market(price=2700, shut_on=(0,)), Market(price=3600, variety="Red")))

    assert "Last price ₹2,700" in shown(parsed(client_of(home).get(link)))
    assert "home_onion.html" in (tmp_path / "site" / link.removeprefix("http://testserver/")).read_text("utf-8")


@pytest.mark.parametrize(("read_on", "first_row"), [(-1, "Tomorrow"), (0, "Today"), (9, "1 day")])
def test_the_record_keeps_the_very_days_and_ranges_that_the_page_showed(home, serve, today, read_on, first_row):
    client = serve(outlook_of(Market(cases=wandering(1))))
    today(day(read_on))

    rows = parsed(client.get("/en/forecast/home_onion.html")).xpath("//table[@class='ahead']/tbody/tr")

    assert shown(rows[0]).startswith(first_row)
    for row, past in zip(rows, series_record(home, "home-onion-local"), strict=True):
        figures = np.array([past.median, past.low, past.high], int)
        assert f"{past.day.day} Jul " + "₹{:,} ₹{:,} – ₹{:,}".format(*figures) in shown(row)


def test_after_a_missed_night_the_first_row_is_today_and_the_rest_stay(client, today):
    today(day(1))

    rows = parsed(client.get("/en/forecast/kolar_onion.html")).xpath("//table[@class='ahead']/tbody/tr/th")

    assert list(map(shown, rows[:2])) == ["Today Tue, 2 Jul", "1 week Sun, 7 Jul"]


@pytest.mark.parametrize("path", ["/healthz", "/api/v1/markets", "/en/record/kolar_onion.html", "/api/v1/nothing"])
def test_head_is_answered_as_get_is(client, path):
    head, get = client.head(path), client.get(path)

    assert (head.status_code, head.headers, head.content) == (get.status_code, get.headers, b"")


def test_the_return_of_an_odd_last_quote_is_called_so_on_every_channel(serve):
    outlook = outlook_of(Market(price=1000, cases=np.full((1, 30), 1.9)))
    outlook.recent_prices[0, :-1] = 2000
    client = serve(outlook)

    assert all("Unusual" in text for text in channels(client, outlook, "home_onion"))
    assert "50% below the ones just before it" in shown(parsed(client.get("/en/why/home_onion.html")))
    assert "+90.0%  The last price was 50% below" in forecast_text.reasons(outlook, 0)

import pytest

from kalbhav.answers.catalog import Catalog
from kalbhav.release import live_release
from kalbhav.web.site import write_site
from tests.web.sites import client_of, parsed, shown


@pytest.fixture(scope="module")
def client(published_home):
    return client_of(published_home)


@pytest.fixture(scope="module")
def at_yard_a(published_home):
    listings = Catalog(live_release(published_home)).listings
    return {listing.crop.name: listing for listing in listings if listing.market.name == "Yard A"}


def test_the_page_has_the_months_the_years_and_the_yardsticks(client, at_yard_a):
    page = parsed(client.get(f"/en/season/{at_yard_a['Wheat'].slug}.html"))
    said = shown(page)
    assert [shown(cell) for cell in page.xpath("//table[@class='ahead']/tbody//th")][::5] == ["21 May", "15 Oct"]
    assert all(words in said for words in ("below the minimum support price of ₹2,585", "may not buy", "A year ago"))
    assert "from April 2020 to April 2026" in said
    assert len(page.xpath("//svg[@class='chart']")) == 2


def test_a_crop_without_an_outlook_says_why_or_shows_only_its_past(client, at_yard_a):
    young, perishable = (shown(parsed(client.get(f"/en/season/{at_yard_a[c].slug}.html"))) for c in ("Ajwan", "Tomato"))
    assert "that takes three years" in young
    assert "Past prices" in perishable
    assert "coming months" not in perishable


def test_the_static_site_has_the_pages_that_have_something_to_show(published_home, at_yard_a, tmp_path):
    write_site(published_home, tmp_path, ["hi"])
    written = {crop for crop, listing in at_yard_a.items() if (tmp_path / f"hi/season/{listing.slug}.html").exists()}
    assert written == {"Onion", "Wheat", "Tomato"}


def test_the_forecast_shows_the_yardsticks_and_leads_to_the_season(client, at_yard_a):
    wheat, young = (parsed(client.get(f"/en/forecast/{at_yard_a[crop].slug}.html")) for crop in ("Wheat", "Ajwan"))
    assert all(words in shown(wheat) for words in ("support price of ₹2,585", "A year ago", "The coming months"))
    assert not young.xpath("//a[contains(@href, 'season/')]")


def test_the_page_the_api_and_the_command_give_one_advice(client, at_yard_a, kalbhav, published):
    onion = at_yard_a["Onion"]
    page = parsed(client.get(f"/en/advice/{onion.slug}.html?quantity=20&monthly_rent=30"))
    answer = client.get("/api/v1/advice", params={"series_id": onion.series_id, "quintals": 20, "monthly_rent": 30})
    asked = "advise", "--market", "yard a", "--commodity", "onion", "--quintals", 20, "--monthly-rent", 30
    season, words = answer.json()["advice"]["season"], answer.json()["told"]["season"]
    assert (season["call"], season["stay"]["costs"]["rent"] > 100) == ("store", True)
    assert kalbhav(*asked, "--json").json["season"] == season
    assert answer.json()["text"] == words["call"]
    assert shown(page.xpath("//section[@class='answer']")[0]).startswith(" ".join([*words["lead"], words["call"]]))
    assert kalbhav(*asked).out.startswith(words["lead"][0].replace("₹", "Rs "))


def test_flat_wheat_is_sold_and_told_of_the_support_price_in_hindi(client, at_yard_a):
    said = shown(parsed(client.get(f"/hi/advice/{at_yard_a['Wheat'].slug}.html?quantity=50")))
    assert all(words in said for words in ("महीनों तक न रोकें", "पिछले 6 सालों में से 0 में", "₹2,585"))


def test_a_wrong_cost_is_refused_by_name(client, at_yard_a):
    wheat = at_yard_a["Wheat"]
    page = parsed(client.get(f"/en/advice/{wheat.slug}.html?quantity=5&interest_percent=500"), 400)
    assert "Interest (% a year) Give a number from 0 to 100" in shown(page)
    answer = client.get("/api/v1/advice", params={"series_id": wheat.series_id, "quintals": 5, "monthly_rent": -1})
    assert answer.status_code == 400


def test_the_api_gives_the_weeks_or_says_what_lacks(client, at_yard_a):
    items = client.get("/api/v1/season", params={"market": at_yard_a["Wheat"].market.key}).json()["items"]
    found = {item["commodity"]: (len(item["weeks"]), item["lacks"]) for item in items}
    assert found == {
        "Onion": (26, None),
        "Wheat": (26, None),
        "Ajwan": (0, "too_few_years"),
        "Tomato": (0, "not_storable"),
    }


def test_the_api_gives_prices_between_any_two_days(client, at_yard_a):
    def prices(**days):
        return client.get("/api/v1/prices", params={"series_id": at_yard_a["Onion"].series_id} | days)

    assert prices(to="2030-01-01").json()["items"] == prices().json()["items"]
    days = [one["day"] for one in prices(**{"from": "2021-03-01", "to": "2021-03-06"}).json()["items"][0]["prices"]]
    assert len(days) == 3
    assert "2021-03-01" <= days[0] < days[-1] <= "2021-03-06"
    assert prices(to="0001-01-01").json()["items"][0]["prices"] == []
    assert prices(**{"from": "2022-01-01", "to": "2021-01-01"}).status_code == 400
    long = client.get("/api/v1/prices", params={"from": "2000-01-01"}).json()
    assert (len(long["items"]), long["next_offset"], long["total"]) == (5, 5, 8)

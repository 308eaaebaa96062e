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

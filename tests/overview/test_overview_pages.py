"""The pages, the API and the command, which all show the same prices."""

import xml.etree.ElementTree as ElementTree
from io import BytesIO

import pytest
from matplotlib.image import imread

from kalbhav.release.live import make_live
from kalbhav.runtime import clock
from kalbhav.runtime.home import Home
from kalbhav.web.site import write_site
from tests.overview.markets import ORIGIN, ending_in, markets, release_of
from tests.web.browser import chromium_path, launch, serving
from tests.web.sites import client_of, parsed, shown, village


@pytest.fixture(autouse=True)
def today(monkeypatch):
    monkeypatch.setattr(clock, "today", lambda: ORIGIN)


@pytest.fixture(scope="module")
def country(tmp_path_factory):
    home, rising = Home(tmp_path_factory.mktemp("country")), ending_in(1.2, 5)
    parts = markets(rising) + markets(rising, state="Goa") + markets(commodity="Potato")
    make_live(home, release_of(home, parts + markets(levels=(500,), commodity="Garlic")))
    return home


@pytest.fixture(scope="module")
def client(country):
    return client_of(country)


def test_crop_and_state_pages_lead_to_the_prices(client):
    crop = parsed(client.get("/en/crop/onion.html"))
    assert "Wholesale price: All India Markets: 14 · 3 Mar ₹1,204 +20%" in shown(crop)
    assert "../price/onion_goa.html" in parsed(client.get("/en/crop/onion_goa.html")).xpath("//a/@href")
    assert "../overview/goa.html" in parsed(client.get("/en/state/goa.html")).xpath("//a/@href")
    assert "Wholesale price" not in shown(parsed(client.get("/en/crop/garlic.html")))
    for lacking in ("price/garlic_karnataka", "price/potato", "price/potato_goa", "overview/nowhere"):
        assert client.get(f"/en/{lacking}.html").status_code == 404


def test_states_overview_lists_what_rose(client):
    text = shown(parsed(client.get("/en/overview/karnataka.html")))
    assert "Rose in the past week Onion It rose in 7 of 7 markets. ₹1,199 +20% Fell in the past week No crop" in text
    assert "Potato Markets: 7 ₹999 0%" in text


def test_overview_of_an_archive_with_one_state_opens_on_it(home):
    make_live(home, release_of(home, markets(ending_in(1.2, 5))))
    client = client_of(home)
    assert "overview.html" in parsed(client.get("/en/index.html")).xpath("//a/@href")
    assert "price/onion_karnataka.html" in parsed(client.get("/en/overview.html")).xpath("//a/@href")


def test_map_has_a_mark_for_each_market_by_its_price(client):
    page = parsed(client.get("/en/price/potato_karnataka.html"))
    by_price = page.xpath("//*[@class='chart map']")[0]
    marks = {kind: by_price.xpath(f"path[@class='{kind}']/@d")[0].count("M") for kind in ("up", "steady", "down")}
    assert marks == {"up": 2, "steady": 4, "down": 1}
    assert shown(by_price).endswith("> ₹1,099 ₹899 – ₹1,099 < ₹899")


def test_api_gives_prices_and_movers(client):
    (india,) = client.get("/api/v1/overview?commodity=onion&state=India&history_days=10").json()["items"]
    assert (india["state"], india["markets"], india["states"], round(india["price"])) == (None, 14, 2, 1204)
    assert (len(india["history"]), len(india["forecast"]), india["week"]["change"]) == (10, 30, 0.2)
    rising = client.get("/api/v1/overview?state=karnataka&moving=up").json()["items"]
    assert [one["commodity"] for one in rising] == ["Onion"]
    assert client.get("/api/v1/overview?state=Atlantis").status_code == 404


@pytest.mark.parametrize("states", [(), ("Goa",)])
def test_static_site_has_every_page_that_it_links_to(country, tmp_path, states):
    import lxml.html

    write_site(country, tmp_path, ["en"], states)
    assert (tmp_path / "en/price/onion_goa.html").exists()
    for kind in ("index.html", "overview.html", "overview/*", "price/*", "crop/*", "state/*"):
        for path in (tmp_path / "en").glob(kind):
            links = lxml.html.parse(path).xpath("//main//a/@href")
            assert [link for link in links if not (path.parent / link).exists()] == []


def test_release_without_the_prices_still_opens(home):
    from kalbhav.service.publishing import publish

    publish(home, village())
    client = client_of(home)
    assert "There is no such price yet" in shown(parsed(client.get("/en/overview.html")))
    assert client.get("/api/v1/overview").json()["total"] == 0


def test_command_needs_no_release(kalbhav, tmp_path, monkeypatch):
    import polars as pl

    monkeypatch.setenv("KALBHAV_MODEL", "last_value")
    parts = markets(ending_in(1.2, 5)) + markets(state="Goa") + markets(commodity="Potato")
    quotes = pl.concat(parts).select("state", "district", "market", "commodity", date="ts", modal_price="target")
    quotes.write_parquet(tmp_path / "quotes.parquet")
    kalbhav("import", tmp_path / "quotes.parquet")

    document = kalbhav("overview", "--commodity", "onion", "--state", "Karnataka", "--state", "india", "--json").json
    assert [(one["state"], one["markets"]) for one in document["prices"]] == [(None, 14), ("Karnataka", 7)]
    assert [(one["commodity"], one["state"], one["change"]) for one in document["rising"]] == [
        ("Onion", "Karnataka", 0.2)
    ]
    text = kalbhav("overview", "--state", "Karnataka").out
    assert "Onion, Karnataka: +20%. It rose in 7 of 7 markets." in text
    assert "Potato" in text
    assert "Goa" not in text
    assert "There is no such price yet" in kalbhav("overview", "--commodity", "potato", "--state", "India").out


@pytest.mark.skipif(not chromium_path(), reason="Chromium is not installed")
def test_chart_downloads_with_its_title_date_and_credit(country):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright, serving(country) as address:
        page, files = launch(playwright).new_page(), {}
        page.goto(f"{address}en/price/onion_goa.html")
        for kind in ("SVG", "PNG"):
            with page.expect_download() as download:
                page.get_by_role("button", name=kind).first.click()
            files[download.value.suggested_filename] = download.value.path().read_bytes()
    words = " ".join(" ".join(ElementTree.fromstring(files["onion_goa-2024-03-04-1.svg"]).itertext()).split())
    for said in (
        "Onion, Goa",
        "Wholesale price, per quintal",
        "₹1,000",
        "Forecast from 4 Mar 2024",
        "Prices: Agmarknet",
    ):
        assert said in words
    assert "₹10 " not in words
    picture = imread(BytesIO(files["onion_goa-2024-03-04-1.png"]))
    assert (picture.shape[1], picture[0, 0].tolist()) == (1456, [1, 1, 1, 1])
    assert picture[..., :3].min() < 0.2

"""The sheet's figures, its three files and its pages."""

import re
from dataclasses import replace
from io import BytesIO
from zipfile import ZipFile

import lxml.html
import polars as pl
import pytest

from kalbhav.answers.catalog import Catalog
from kalbhav.answers.language.catalogs import Language
from kalbhav.answers.sheet.lines import make_sheet
from kalbhav.answers.sheet.message import sheet_text
from kalbhav.release import Release
from kalbhav.runtime import clock
from kalbhav.service.publishing import publish
from kalbhav.state.watchlist import Watched, write_watchlist
from kalbhav.web.pages.sheet import sheet_file
from tests.advice.invented import MONDAY, Market, day, drifting, elsewhere, outlook_of
from tests.web.browser import chromium_path, launch
from tests.web.sites import HOSTILE, client_of, hostile, parsed, shown, village

GONE = Watched("gone", "onion", "Karnataka", None, "Gone", "Onion")
HOME = Market(price=2200, usual=2000, cases=drifting(0.01))


@pytest.fixture(autouse=True)
def monday(monkeypatch):
    monkeypatch.setattr(clock, "today", lambda: MONDAY)


def all_of(outlook):
    names = "market_key", "commodity_key", "state", "district", "market", "commodity"
    return [Watched(*row) for row in outlook.series.select(names).unique(maintain_order=True).rows()]


def sheet_of(*markets, today=MONDAY, more=(), **options):
    outlook = outlook_of(*markets, **options)
    return make_sheet(Catalog(Release("id", None, outlook, {})), [*all_of(outlook), *more], today)


def text_of(*markets, **options):
    return sheet_text(sheet_of(*markets, **options), Language("en"))


def test_a_line_has_the_last_price_its_change_and_the_forecast_of_the_pages():
    text = text_of(HOME, more=[GONE])
    assert text.startswith("*Mandi prices, 1 Jul 2024*\n\n*Onion* (₹ per quintal)\n• Home (Local): *2,200* (30 Jun)\n")
    assert "Change in a week: +201\n  Likely on 7 Jul: 2,332 (2,332–2,332)\n  Likely on 28 Jul: 2,794" in text
    assert "No recent price: Onion: Gone." in text
    assert "Support price" not in text


def test_old_prices_old_forecasts_simulation_units_and_the_support_price_are_marked():
    markets = Market(silent_days=9), Market(commodity="Ox", price=30000), Market(commodity="Maize")
    text = text_of(*markets, today=day(5), simulated=True)
    for said in ("(21 Jun, 15 days ago, Old price)", "Old forecast, from 1 Jul", "SIMULATED", "*Ox* (₹ per head)"):
        assert said in text
    assert (text.count("Change in a week"), text.count("Support price now: 2,090")) == (2, 1)


def test_alerts_head_the_sheet_until_its_forecast_is_old():
    outlook = outlook_of(HOME)
    catalog, watchlist = Catalog(Release("id", None, outlook, {})), [replace(all_of(outlook)[0], above=2100)]
    fresh, old = (sheet_text(make_sheet(catalog, watchlist, today), Language("en")) for today in (MONDAY, day(5)))
    assert fresh.split("\n\n")[1] == "⚠ Onion, Home: ₹2,200 per quintal on 30 Jun, above your price of ₹2,100."
    assert "your price" not in old


@pytest.mark.skipif(not chromium_path(), reason="Chromium is not installed")
def test_five_crops_at_six_markets_print_on_one_page():
    from playwright.sync_api import sync_playwright

    crops = "Onion", "Soyabean", "Wheat", "Maize", "Bengal Gram(Gram)(Whole)"
    towns = "Lasalgaon", "Solapur", "Akola", "Nagpur", "Kopargaon", "Chattrapati Sambhajinagar"
    outlook = outlook_of(*(replace(HOME, name=town, commodity=crop) for crop in crops for town in towns))
    watchlist = [replace(line, above=2100 if at < 3 else None) for at, line in enumerate(all_of(outlook))]
    made = make_sheet(Catalog(Release("id", None, outlook, {})), watchlist, day(1))
    assert (len(made.lines), len(made.alerts)) == (30, 3)
    with sync_playwright() as playwright:
        page = launch(playwright).new_page()
        for code in ("en", "mr", "ta"):
            page.set_content(sheet_file(made, Language(code)).decode())
            assert len(re.findall(rb"/Type /Page\b", page.pdf(prefer_css_page_size=True))) == 1, code


def test_the_best_market_shows_how_much_of_its_lead_is_usual():
    assert "Far +400 (usually 0)" in text_of(HOME, elsewhere(price=2600))
    assert "Far +400 (usually +433)" in text_of(HOME, elsewhere(price=2600, usual=2400))
    own, far = sheet_of(HOME, elsewhere(price=2100)).lines
    assert own.best.listing is far.best.listing is own.listing


@pytest.mark.parametrize(
    "unlike", [{"retail": True}, {"silent_days": 3}, {"variety": "Red"}, {"usual": None}, {"commodity": "Potato"}]
)
def test_retail_old_unmoving_and_other_produce_is_never_the_best(unlike):
    assert [line.best for line in sheet_of(HOME, elsewhere(**unlike)).lines] == [None, None]


def test_names_stay_text_in_the_page_and_the_workbook(home, kalbhav, tmp_path):
    outlook = hostile()
    publish(home, outlook)
    write_watchlist(home, all_of(outlook))
    for name in ("a.html", "a.xlsx"):
        kalbhav("sheet", tmp_path / name)
    names = [name.replace("(", " (") for name in HOSTILE]  # as every page spaces a bracket
    page = lxml.html.fromstring((tmp_path / "a.html").read_text(encoding="utf-8"))
    assert not page.xpath("//script | //link | //a")
    assert [cell.text.strip() for cell in page.xpath("//th[@scope='row']")] == names
    assert b"<f>" not in ZipFile(tmp_path / "a.xlsx").read("xl/worksheets/sheet1.xml")
    rows = pl.read_excel(tmp_path / "a.xlsx", read_options={"header_row": 2, "n_rows": len(HOSTILE)})
    assert (rows["Market"].to_list(), set(rows["Last price"])) == (names, {2000})


def test_the_command_says_what_is_missing(home, kalbhav, tmp_path):
    assert ".html, .xlsx or .txt" in kalbhav("sheet", tmp_path / "a.pdf", expect=1).err
    assert "watch add" in kalbhav("sheet", tmp_path / "a.txt", expect=1).err
    write_watchlist(home, [GONE])
    assert "kalbhav daily" in kalbhav("sheet", tmp_path / "a.txt", expect=1).err
    publish(home, village())
    assert "0 of 1 watched" in kalbhav("sheet", tmp_path / "a.xlsx").out
    kalbhav("sheet", tmp_path / "a.txt", "--language", "Marathi")
    assert "कांदा" in (tmp_path / "a.txt").read_text(encoding="utf-8")


def test_the_pages_open_on_the_watchlist_and_follow_it_at_once(home):
    publish(home, village(), {"old-kolar": "kolar"})
    client = client_of(home)
    assert not parsed(client.get("/en/index.html")).xpath("//*[@id='watched']")
    assert [client.get(f"/en/{path}").status_code for path in ("sheet.html", "sheet.xlsx", "board.html")] == [404] * 3

    kolar, _, malur, *_ = all_of(village())
    write_watchlist(home, [malur, replace(kolar, market_key="old-kolar"), kolar, GONE])
    forecasts = ["forecast/malur_onion.html", "forecast/kolar_onion.html"]
    links = parsed(client.get("/en/index.html")).xpath("//*[@id='watched']//a/@href")
    assert links == ["sheet.html", *forecasts, "board.html"]
    page = parsed(client.get("/en/sheet.html"))
    assert page.xpath("//table//a/@href") == forecasts
    assert "• Malur (Local): *2,100*" in page.xpath("string(//pre)")
    assert ZipFile(BytesIO(client.get("/mr/sheet.xlsx").content)).testzip() is None
    board = parsed(client.get("/en/board.html"))
    assert (len(board.find_class("slide")), "1 chosen crop has no forecast" in shown(board)) == (2, True)
    assert parsed(client.get("/en/board/kolar.html")).xpath("//section//h2/text()") == ["Onion"]

    home.watchlist.write_text("{")
    assert client.get("/en/index.html").status_code == 200

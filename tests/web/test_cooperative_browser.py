"""A manager fills a room on real prices, in Chromium, and loses the lots at no step."""

from datetime import date

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

from kalbhav.answers.language.numbers import rupees
from kalbhav.archive import Archive
from kalbhav.forecasting.forecaster import Forecaster
from kalbhav.runtime.home import Home
from kalbhav.service.publishing import publish
from kalbhav.sources.files import read_quotes
from kalbhav.web import guards
from tests.web.browser import PHONE, chromium_path, launch, serving

pytestmark = pytest.mark.skipif(not chromium_path(), reason="chromium is not on the PATH")

# Onions were at their low of the year.
TODAY = date(2018, 6, 4)
MARKETS = ["Lasalgaon", "Pimpalgaon", "Yeola", "Manmad", "Nasik"]
LOTS = "किसान,फसल,वज़न\nआशा,प्याज,30 क्विंटल\n#12,Onion,2500 kg\nरवि,कांदा,40 बोरी 50 किलो"
PATIENCE_MS = 60_000


@pytest.fixture(scope="module")
def onion_home(real_data, tmp_path_factory):
    folder = tmp_path_factory.mktemp("onions")
    prices = pl.scan_parquet(real_data / "prices" / "top.parquet").filter(commodity="Onion")
    wanted = pl.col("market").is_in(MARKETS) & pl.col("date").is_between(date(2012, 1, 1), TODAY, "left")
    prices.filter(wanted).sink_parquet(folder / "onions.parquet")
    home = Home(folder / "home")
    Archive(home).add(read_quotes(folder / "onions.parquet"))
    publish(home, Forecaster(home, settings={"networks": 2}).outlook())
    return home


@pytest.mark.parametrize("scripts", [True, False], ids=["with scripts", "without"])
def test_a_room_is_filled_on_real_prices_and_the_lots_are_never_lost(onion_home, today, scripts):
    today(TODAY)
    with serving(onion_home) as address, sync_playwright() as playwright, launch(playwright) as browser:
        page = browser.new_context(**PHONE, java_script_enabled=scripts).new_page()
        page.set_default_timeout(PATIENCE_MS)
        lots, answer = page.locator("#lots"), page.locator(".answer")

        def submit(button="form > button"):
            with page.expect_navigation():
                page.locator(button).click()

        def switch(code):
            page.locator("header summary").click()
            submit(f".languages [lang={code}]")

        page.goto(f"{address}en/search.html?q=pimpalgaon")
        page.locator("main a[href^=market]").first.click()
        page.get_by_role("link", name="Plan a cold room").first.click()
        lots.fill(LOTS)
        switch("mr")
        switch("en")
        for name, value in {
            "capacity": "45",
            "room_temperature": "0",
            "fee": "2",
            "chance_worse_percent": "45",
        }.items():
            page.fill(f"#{name}", value)
        page.locator("main summary").click()
        page.fill("#risk_percent", "40")

        page.set_input_files("#file", {"name": "a.csv", "mimeType": "", "buffer": b"x" * 20 * guards.LARGEST_BODY})
        if not scripts:
            submit()
        expect(page.locator("[role=alert]:visible")).to_contain_text("A list may have up to")
        assert lots.input_value() == LOTS

        with page.expect_navigation():
            page.press("#fee", "Enter")
        assert "Store 45 quintals. The room has space for 45." in answer.inner_text()
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]

        switch("hi")
        lots.fill("changed since")
        with page.expect_download() as download:
            page.locator("a[download]").click()
        sheet = pl.read_csv(download.value.path())
        assert sheet.filter(pl.col("क्या करें") == "रखें, फिर बेचें")["क्विंटल"].to_list() == [15, 15, 15]
        assert f"+{rupees(sheet[:, 9].sum())}" in answer.inner_text()

        if scripts:
            lots.fill(LOTS)
            page.locator(".place a").click()
            page.go_back()
            expect(lots).to_have_value(LOTS)
            page.go_back()
            page.reload()
            expect(lots).to_have_value(LOTS)
            expect(page.locator("#capacity")).to_have_value("45")

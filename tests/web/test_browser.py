"""Real Chromium, 360 px wide, against real servers on loopback."""

import re
import threading
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from kalbhav.answers.language.catalogs import LANGUAGES, Language
from kalbhav.runtime.clock import INDIA
from kalbhav.service.publishing import publish
from kalbhav.web.site import write_site
from tests.advice.invented import MONDAY, Market, outlook_of
from tests.web.browser import PHONE, chromium_path, launch, serving

pytestmark = pytest.mark.skipif(not chromium_path(), reason="chromium is not on the PATH")

NOON = datetime.combine(MONDAY, time(12), INDIA)
ONION = "kolar_onion.html"
PATIENCE_MS = 60_000
expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright, launch(playwright) as browser:
        yield browser


@pytest.fixture(scope="module")
def address(village_home):
    with serving(village_home) as address:
        yield address


@pytest.fixture
def phone(browser):
    """Opens a page on a new phone. The test fails on any script error or breach of the content policy."""
    contexts, faults = [], []

    def open_page(**options):
        contexts.append(browser.new_context(**PHONE, **options))
        contexts[-1].set_default_timeout(PATIENCE_MS)
        if options.get("java_script_enabled", True):
            contexts[-1].clock.install(time=NOON)
        page = contexts[-1].new_page()
        page.on("pageerror", faults.append)
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def save(page):
    page.locator(".save").tap()
    expect(page.locator(".save")).to_have_attribute("aria-pressed", "true")
    page.evaluate("navigator.serviceWorker.ready")


@pytest.mark.parametrize("code", ["en", "hi"])
def test_a_saved_crop_is_one_tap_from_home_and_opens_offline_where_advice_asks_for_the_network(
    phone, village_home, code
):
    language = Language(code)
    _, page = language.say, phone(locale=f"{code}-IN")
    why = _("In {count} of 10 similar past cases the price rose after a week.", count=7)

    with serving(village_home) as address:
        page.goto(address)
        for name in (language.crops.local("Onion"), language.places.local("Karnataka"), language.places.local("Kolar")):
            page.get_by_role("link", name=re.compile(f"^{name}")).first.tap()
        save(page)

        page.goto(address)
        page.locator("#mine a").tap()
        expect(page.locator(".big")).to_have_text("₹2,000", use_inner_text=True)
        page.get_by_role("link", name=_("Why")).tap()
        expect(page.get_by_text(why)).to_be_visible()
        page.get_by_role("link", name=_("Sell or store"), exact=True).tap()
        page.get_by_label(_("How much do you have?")).fill("10")
        page.get_by_role("button", name=_("Get advice")).tap()
        expect(page.get_by_text(_("Left for you"))).to_be_visible()
        expect(page.locator(".alert.offline")).to_be_hidden()

    page.goto(address)
    page.locator("#mine a").tap()
    expect(page.locator(".big")).to_have_text("₹2,000", use_inner_text=True)
    expect(
        page.get_by_text(_("This is the saved copy from {date}.", date=language.day(MONDAY, "d MMM y")))
    ).to_be_visible()
    expect(page.locator(".alert.stale")).to_be_hidden()
    page.get_by_role("link", name=_("Why")).tap()
    expect(page.get_by_text(why)).to_be_visible()
    page.get_by_role("link", name=_("Sell or store"), exact=True).tap()
    expect(page.get_by_text(_("Advice needs the network. The saved forecast still opens."))).to_be_visible()
    page.goto(f"{address}{code}/forecast/malur_onion.html")
    expect(page.locator("h1")).to_have_text(_("This page needs the network. Your saved crops still open."))

    page.clock.set_system_time(NOON + timedelta(days=5))
    page.goto(f"{address}{code}/forecast/{ONION}")
    expect(page.locator(".alert.stale")).to_be_visible()
    expect(page.locator("[data-since]")).to_have_text(_("{count} days ago", count=6))
    expect(page.locator("[data-only-on]")).to_have_text(_("1 day"))


def test_the_whole_walk_and_the_unit_switch_work_without_script(phone, address):
    page = phone(java_script_enabled=False)

    page.goto(f"{address}en/index.html")
    page.get_by_role("searchbox").fill("कोलार प्याज")
    page.keyboard.press("Enter")
    page.locator(".rows a").first.click()
    page.locator("[for=kg]").click()

    assert page.locator(".big").inner_text() == "₹20"
    assert page.locator(".save").is_hidden()


def test_nearest_markets_come_from_a_rounded_position(phone, address):
    page = phone(geolocation={"latitude": 13.27123, "longitude": 78.00456}, permissions=["geolocation"])

    page.goto(f"{address}en/index.html")
    page.get_by_role("button", name="Markets near me").tap()

    expect(page).to_have_url(f"{address}en/near.html?lat=13.27&lon=78.00")
    expect(page.locator(".rows li").first).to_contain_text("Malur")


def test_board_turns_takes_up_a_new_release_and_carries_on_through_an_outage(phone, home):
    def prices(onion):
        return outlook_of(Market(price=onion), Market(commodity="Potato"))

    publish(home, prices(1111))
    page = phone()
    with serving(home) as address:
        page.goto(f"{address}en/board/home.html?crop=home_onion&crop=home_potato")
        release = publish(home, prices(2222))
        while release.id not in page.request.get(f"{address}healthz").text():
            page.wait_for_timeout(200)
        page.clock.fast_forward("11:00")
        expect(page.locator(".last").first).to_contain_text("₹2,222")

    page.clock.set_system_time(NOON + timedelta(days=3))
    page.clock.fast_forward("11:00")
    expect(page.locator(".alert.stale")).to_be_visible()
    page.reload()
    expect(page.locator(".last").first).to_contain_text("₹2,222")
    expect(page.get_by_role("heading", name="Potato")).not_to_be_in_viewport()
    page.evaluate("document.getAnimations()[0].currentTime = 13000")
    expect(page.get_by_role("heading", name="Potato")).to_be_in_viewport()


@contextmanager
def static_host(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as host:
        threading.Thread(target=host.serve_forever, args=(0.05,)).start()
        try:
            yield f"http://127.0.0.1:{host.server_port}/"
        finally:
            host.shutdown()


def test_static_site_works_from_a_sub_folder_and_then_offline(phone, village_home, tmp_path):
    write_site(village_home, tmp_path / "some" / "prices", ["en", "kn"])
    page = phone(locale="kn-IN")

    with static_host(tmp_path) as address:
        page.goto(f"{address}some/prices/")
        page.get_by_role("link", name="ಟೊಮೆಟೊ").tap()
        page.locator(".rows a").tap()
        save(page)

    page.goto(f"{address}some/prices/")
    page.locator("#mine a").tap()
    expect(page.locator(".big")).to_have_text("₹1,23,456", use_inner_text=True)
    expect(page.locator(".alert.offline")).to_be_visible()


def test_axe_finds_no_serious_fault_and_nothing_is_wider_than_the_phone(phone, address):
    page = phone(service_workers="block")
    for path in (
        "en/index.html",
        "hi/state/karnataka.html",
        "or/market/kolar.html",
        f"en/forecast/{ONION}",
        "ta/forecast/banki_onion.html",
        "ta/forecast/kolar_tomato.html",
        f"kn/why/{ONION}",
        f"hi/advice/{ONION}?quintals=10",
        f"mr/advice/{ONION}?quintals=10&fee=x",
        "en/room/kolar.html",
        "en/board/kolar.html",
        "en/status.html",
    ):
        page.goto(address + path)
        page.clock.resume()
        violations = Axe().run(page).response["violations"]

        serious = [each for each in violations if each["impact"] in ("serious", "critical")]
        assert [(each["id"], each["nodes"][0]["html"]) for each in serious] == [], path
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path


def test_no_language_makes_an_answer_wider_than_the_narrowest_phone_or_breaks_a_figure(phone, address):
    broken = """figures => figures.filter((figure) => {
        const text = document.createRange();
        text.selectNodeContents(figure);
        return /^[+−]₹[\\d,]+$/.test(figure.textContent) && text.getClientRects().length > 1;
    }).map((figure) => figure.textContent)"""
    page = phone(service_workers="block")
    page.set_viewport_size({"width": 320, "height": 568})
    for code in LANGUAGES:
        for path in (f"why/{ONION}", f"record/{ONION}", f"advice/{ONION}?quintals=900&offer=100", "status.html"):
            assert page.goto(f"{address}{code}/{path}").ok
            assert page.evaluate("document.documentElement.scrollWidth") <= 320, (code, path)
            assert page.locator("dd").evaluate_all(broken) == [], (code, path)


def test_every_language_is_two_taps_away_on_the_narrowest_phone_without_script(phone, address):
    page = phone(java_script_enabled=False)
    page.set_viewport_size({"width": 320, "height": 568})
    page.goto(f"{address}en/index.html")
    assert page.locator(".languages a:visible").count() == len(LANGUAGES)

    page.goto(f"{address}en/forecast/{ONION}")
    for code in LANGUAGES:
        page.locator("header summary").click()
        link = page.locator(f".languages [lang={code}]")
        box = link.bounding_box()
        assert min(box["width"], box["height"]) >= 44, code
        assert page.evaluate("document.documentElement.scrollWidth") <= 320, code
        link.click()
        expect(page).to_have_url(f"{address}{code}/forecast/{ONION}")


def test_the_app_is_installable(phone, address):
    page = phone()
    page.goto(f"{address}hi/index.html")
    tools = page.context.new_cdp_session(page)

    assert "कलभाव" in tools.send("Page.getAppManifest")["data"]
    errors = tools.send("Page.getInstallabilityErrors")["installabilityErrors"]
    assert [error["errorId"] for error in errors if error["errorId"] != "in-incognito"] == []


def test_a_forecast_page_with_all_its_assets_is_under_30_kb(serve, outlook):
    client = serve(outlook)
    slug = client.app.state.context.served().catalog.listings[0].slug
    response = client.get(f"/ta/forecast/{slug}.html")
    assets = ["sw.js", "ta/app.webmanifest", "static/icon-192.png", "static/icon-512.png"]
    assets += re.findall(r'"\.\./\.\./(static/[^"]+)"', response.text)

    downloaded = [response, *(client.get(f"/{asset}").raise_for_status() for asset in assets)]

    assert len(assets) == 8
    assert response.headers["content-encoding"] == "gzip"
    assert sum(each.num_bytes_downloaded for each in downloaded) < 30_000

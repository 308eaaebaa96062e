"""Saved pages and the board in real Chromium, through a proxy that stalls, cuts and answers 502."""

import re
from urllib.parse import unquote

import pytest
from playwright.sync_api import expect

from kalbhav.answers.language.catalogs import Language
from kalbhav.service.publishing import publish
from tests.advice.invented import Market, outlook_of
from tests.web.browser import chromium_path, serving
from tests.web.proxy import BAD_GATEWAY, CUT, STALL, proxying
from tests.web.test_browser import address, browser, phone, save  # noqa: F401

pytestmark = pytest.mark.skipif(not chromium_path(), reason="chromium is not on the PATH")
COPIES = "async () => (await (await caches.open(location.origin + '/')).keys()).map((each) => each.url)"


@pytest.fixture
def page(phone):  # noqa: F811
    return phone(locale="en-IN")


@pytest.fixture
def village(address):  # noqa: F811
    with proxying(address) as proxy:
        yield proxy


@pytest.fixture
def site(home, page):
    """A proxy of a server whose release the test changes with `site.publish`."""
    publish(home, outlook_of(Market(price=1111), Market(commodity="Potato")))
    with serving(home) as upstream, proxying(upstream) as proxy:

        def publish_and_wait(*markets):
            release = publish(home, outlook_of(*markets))
            while release.id not in page.request.get(f"{upstream}healthz").text():
                page.wait_for_timeout(100)
            return release.id

        proxy.publish = publish_and_wait
        yield proxy


def until(page, holds):
    for _ in range(600):
        if holds():
            return
        page.wait_for_timeout(100)
    pytest.fail("It never came to hold.")


def editions(page):
    sets = page.evaluate("JSON.parse(localStorage.getItem(location.origin + '/copies') || '{}')")
    return {key: kept["edition"] for key, kept in sets.items()}


def save_at(page, url):
    page.goto(url)
    save(page)
    until(page, lambda: "index.html" in editions(page))


@pytest.mark.parametrize("fault", [CUT, BAD_GATEWAY])
def test_save_says_so_when_no_copy_was_kept(page, village, fault):
    page.goto(f"{village.address}en/forecast/kolar_onion.html")
    village.fail(fault, only="/why/")
    page.locator(".save").tap()

    expect(page.locator("#saving")).to_contain_text("Not saved")
    expect(page.locator(".save")).to_have_text("Save")
    assert not [url for url in page.evaluate(COPIES) if "onion" in url]


def test_a_slow_save_shows_that_it_is_working_and_a_second_tap_does_not_undo_it(page, village):
    page.goto(f"{village.address}en/forecast/kolar_onion.html")
    village.fail(STALL, only="/why/")
    page.locator(".save").tap()
    expect(page.locator(".save")).to_have_text("Saving…")
    page.locator(".save").tap(force=True)
    village.mend()

    expect(page.locator(".save")).to_have_text("Saved")


def test_without_https_a_crop_is_listed_and_not_called_saved(page, village):
    page.add_init_script("delete Navigator.prototype.serviceWorker")
    page.goto(f"{village.address}en/forecast/kolar_onion.html")
    page.locator(".save").tap()

    expect(page.locator(".save")).to_have_text("In my list")
    expect(page.locator("#saving")).to_contain_text("only with the network")


def test_saved_varieties_are_told_apart_and_a_saved_markets_crops_open(page, village):
    for path in ("forecast/kolar_onion", "forecast/kolar-onion-red", "market/kolar"):
        save_at(page, f"{village.address}en/{path}.html")
    village.fail(BAD_GATEWAY)
    page.goto(village.address)

    expect(page.locator("#mine small")).to_have_text(["Kolar · Local", "Kolar · Red", "Karnataka"])
    page.locator("#mine a").last.tap()
    page.get_by_role("link", name="Tomato").tap()
    expect(page.locator(".big")).to_have_text("₹1,23,456", use_inner_text=True)


@pytest.mark.parametrize("fault", [STALL, CUT, BAD_GATEWAY])
def test_the_bare_address_leads_to_the_saved_copy(page, village, fault):
    save_at(page, f"{village.address}en/forecast/kolar_onion.html")
    village.fail(fault)
    page.goto(village.address)

    expect(page.locator(".alert.offline")).to_be_visible()
    expect(page.locator("#mine a")).to_contain_text("Onion")


def test_a_saved_crop_opens_after_a_language_switch_and_follows_it_when_it_can(page, village):
    save_at(page, f"{village.address}en/forecast/kolar_onion.html")
    village.fail(BAD_GATEWAY, only="/hi/forecast/")
    page.goto(f"{village.address}hi/index.html")
    page.locator("#mine a").tap()
    expect(page.locator(".big")).to_have_text("₹2,000", use_inner_text=True)

    village.mend()
    page.goto(f"{village.address}hi/index.html")
    expect(page.locator("#mine a")).to_contain_text(Language("hi").crops.local("Onion"))
    until(page, lambda: not [url for url in page.evaluate(COPIES) if "/en/" in url])


def test_a_second_release_of_one_date_renews_the_copy_even_after_a_half_failed_try(page, site):
    save_at(page, f"{site.address}en/forecast/home_onion.html")
    edition = "en" + site.publish(Market(price=2222))
    site.fail(CUT, only="/record/")
    with page.expect_request(re.compile("/record/")):
        page.goto(f"{site.address}en/index.html")
    page.goto("about:blank")

    site.mend()
    page.goto(f"{site.address}en/crops.html")
    until(page, lambda: set(editions(page).values()) == {edition})
    site.fail(BAD_GATEWAY)
    page.goto(site.address)
    page.locator("#mine a").tap()
    expect(page.locator(".big")).to_have_text("₹2,222", use_inner_text=True)


def test_old_assets_are_deleted_and_a_crop_saved_by_the_released_script_is_kept(page, village):
    page.goto(f"{village.address}en/index.html")
    page.evaluate("""async () => {
        await (await caches.open(location.origin + "/")).add("/static/app.css?older");
        const saved = {"forecast/kolar_onion.html": {en: ["Onion", "Kolar"]}};
        localStorage.setItem(location.origin + "/saved", JSON.stringify(saved));
    }""")
    page.goto(f"{village.address}en/forecast/kolar_onion.html")

    expect(page.locator(".save")).to_have_attribute("aria-pressed", "true")
    until(page, lambda: not [url for url in page.evaluate(COPIES) if "older" in url])
    assert f"{village.address}en/why/kolar_onion.html" in page.evaluate(COPIES)


def test_every_language_installs_as_the_same_app(page, village):
    apps = set()
    for code in ("hi", "ta"):
        page.goto(f"{village.address}{code}/index.html")
        apps.add(page.context.new_cdp_session(page).send("Page.getAppManifest")["manifest"]["id"])

    assert apps == {village.address}
    page.goto(village.address)
    expect(page).to_have_url(f"{village.address}ta/index.html")


def test_a_board_reloaded_in_an_outage_recovers(page, site):
    page.goto(f"{site.address}en/board/home.html")
    until(page, lambda: "board" in editions(page))
    page.evaluate("navigator.serviceWorker.ready")
    site.fail(BAD_GATEWAY)
    page.reload()
    expect(page.locator(".alert.offline")).to_be_visible()

    site.publish(Market(price=2222))
    site.mend()
    page.clock.fast_forward("01:05")
    expect(page.locator(".last").first).to_contain_text("₹2,222")
    expect(page.locator(".alert.offline")).to_be_hidden()


@pytest.mark.parametrize(
    ("query", "left", "said"),
    [
        ("?crop=home_onion&crop=home_potato", [Market(), Market("Far", commodity="Potato")], "1 chosen crop .* Potato"),
        ("?crop=home_potato", [Market()], "no forecast for these crops"),
        ("", [Market("Far")], "no forecast for these crops"),
    ],
)
def test_a_board_says_when_its_crops_leave_the_release(page, site, query, left, said):
    page.goto(f"{site.address}en/board/home.html{query}")
    until(page, lambda: "board" in editions(page))
    site.publish(*left)
    page.clock.fast_forward("10:05")

    expect(page.get_by_text(re.compile(said))).to_be_visible()
    expect(page.locator(".slide:visible")).to_have_count(query.count("onion"))


@pytest.mark.parametrize("size", [(1024, 768), (1920, 1080), (320, 640)])
def test_six_digit_prices_fit_the_board(page, village, size):
    page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
    page.goto(f"{village.address}ta/board/kolar.html?crop=kolar_tomato")

    overflowing = """(each) => each.filter((price) => {
        const box = price.getBoundingClientRect(), tile = price.closest("li, .top").getBoundingClientRect();
        return box.left < tile.left || box.right > Math.min(tile.right, innerWidth) + 1 || box.bottom > tile.bottom + 1;
    }).map((price) => price.textContent)"""
    assert page.locator(".slide b, .slide li small").evaluate_all(overflowing) == []


def test_a_message_has_its_link_with_a_share_sheet_and_without(page, village):
    link = f"{village.address}en/forecast/kolar-onion-local.html"
    page.goto(f"{village.address}en/forecast/kolar_onion.html")
    text, _, url = unquote(page.locator("#share").get_attribute("href").removeprefix("sms:?body=")).partition("\n")
    assert (text.startswith("Onion (Local), Kolar: Rs 2,000"), url) == (True, link)

    page.add_init_script("navigator.share = async (message) => { window.shared = message }")
    page.reload()
    page.locator("#share").tap()
    assert page.evaluate("window.shared") == {"text": text, "url": link}

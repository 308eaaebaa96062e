import re
from pathlib import PureWindowsPath

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kalbhav.answers.addresses import slug
from kalbhav.web import guards
from kalbhav.web.rendering import Refusal
from tests.service.outlooks import snapshot
from tests.web.sites import HOSTILE, client_of, crawl, hostile, parsed, shown


def test_hostile_names_stay_text_on_every_page(serve):
    client = serve(hostile())
    pages = crawl(client, "/en/index.html")
    advice = [path for path in pages if "/advice/" in path]
    pages |= {f"{path}?": parsed(client.get(path, params={"quintals": 1})) for path in advice}
    pages["search"] = parsed(client.get("/en/search.html", params={"q": HOSTILE[0]}))

    assert len(advice) == len(HOSTILE)
    assert {page.xpath("string(//h1)").replace(" ", "") for path, page in pages.items() if "/market/" in path} == set(
        HOSTILE
    )
    for page in pages.values():
        for script in page.xpath("//script"):
            assert re.fullmatch(r"(http://testserver/|[./]+)static/\w+\.js\?\w+", script.get("src", ""))


@given(st.text() | st.sampled_from(HOSTILE))
def test_any_key_gives_a_name_that_is_safe_in_a_url_and_on_windows(key):
    name = slug(key)

    assert re.fullmatch("[a-z0-9][a-z0-9-]{0,59}", name)
    assert not PureWindowsPath(f"{name}.html").is_reserved()
    assert name not in (slug(key + " "), slug(key + "É"), slug(name) if name != key else "")


@pytest.mark.parametrize(
    "path", ["/en/index.html", "/en/nothing.html", "/api/v1/markets", "/static/app.js", "/healthz"]
)
def test_every_answer_forbids_other_hosts_and_inline_script(client, path):
    policy = client.get(path).headers["content-security-policy"]

    assert "default-src 'none'" in policy
    # A chart becomes a PNG by way of an image that the page itself makes.
    sources = re.findall(r" ([^;]+)", policy.replace("img-src 'self' blob:", "img-src 'self'").replace("; ", ";"))
    assert set(sources) == {"'none'", "'self'"}


@pytest.mark.parametrize(
    "path",
    ["/static/..%2f..%2fcli/main.py", "/static/nothing.css", "/en/market/..%2f..%2fx.html", "/xx/a/b/c", "/en/a"],
)
def test_an_unknown_address_is_a_styled_page_with_the_way_home(client, path):
    response = client.get(path)
    page = parsed(response, 404)
    page.make_links_absolute(str(response.url))

    assert "There is no such page" in shown(page)
    assert client.get(page.xpath("//link[@rel='stylesheet']/@href")[0]).status_code == 200
    assert client.get(page.xpath("//main//a/@href")[0]).status_code == 200


def test_no_request_changes_stored_data(village_home):
    client = client_of(village_home)
    before = snapshot(village_home.root)

    crawl(client, "/en/index.html")
    lots = {"lots": "farmer,commodity,quintals\nA,Onion,1", "capacity": "1", "room_temperature": "0"}
    assert client.post("/en/room/kolar.html", data=lots).status_code == 200
    refused = [client.request(method, "/en/index.html").status_code for method in ("POST", "PUT", "DELETE")]

    assert refused == [404, 405, 405]
    assert snapshot(village_home.root) == before


def test_an_overlong_url_or_body_is_refused(client):
    assert client.get("/en/search.html?q=" + "a" * guards.LONGEST_URL).status_code == 414
    assert client.post("/en/room/kolar.html", data={"lots": "a" * guards.LARGEST_BODY}).status_code == 413


def test_costly_requests_are_limited_while_forecasts_are_not(village_home, monkeypatch):
    monkeypatch.setattr(guards, "ADVICE_A_MINUTE", 1)
    client = client_of(village_home)

    assert client.get("/api/v1/advice?series_id=malur-onion-local&quintals=1").status_code == 200
    refused = client.get("/hi/advice/malur_onion.html?quintals=1")

    assert "एक मिनट बाद" in shown(parsed(refused, 429))
    assert 0 < int(refused.headers["retry-after"]) <= 60
    assert client.get("/api/v1/advice?series_id=malur-onion-local&quintals=1").status_code == 429
    assert client.get("/hi/forecast/malur_onion.html").status_code == 200


def test_allowance_is_for_each_client_and_comes_back_with_time():
    now = [0.0]
    work = guards.CostlyWork(3, lambda: now[0])
    for _ in range(3):
        work.admit("one")

    with pytest.raises(Refusal):
        work.admit("one")
    work.admit("another")
    now[0] = 20
    work.admit("one")
    with pytest.raises(Refusal):
        work.admit("one")


def test_a_full_queue_turns_costly_requests_away(client, monkeypatch):
    monkeypatch.setattr(guards, "LONGEST_QUEUE", 0)

    assert "The server is busy" in shown(parsed(client.get("/en/search.html?q=kolar"), 503))


def test_status_shows_the_release_and_no_secret(serve, home, monkeypatch):
    monkeypatch.setenv("KALBHAV_DATA_GOV_KEY", "s3cret")
    response = serve(hostile()).get("/en/status.html")

    assert "Newest price 30 Jun 2024, yesterday Markets 7" in shown(parsed(response))
    assert "s3cret" not in response.text
    assert home.root.name not in shown(parsed(response))

"""Invented releases, and ways to read the pages made from them."""

from dataclasses import replace

import lxml.html
import polars as pl
from fastapi.testclient import TestClient

from kalbhav.web.app import create_app
from tests.advice.invented import Market, drifting, outlook_of

# Seven of ten cases rise, one stays and two fall.
MOSTLY_RISING = drifting(0.02, 0.02, 0.019, 0.018, 0.017, 0.016, 0.015, 0, -0.001, -0.002)
HOSTILE = ("<script>alert(1)</script>", "../x", "a\"b'&{0}", "CON", "con", "=1+1", "A|b:c*?")


def village():
    outlook = outlook_of(
        Market("Kolar", 2000, MOSTLY_RISING, shut_on=(2,)),
        Market("Kolar", 2500, variety="Red", shut_on=(0, 1, 2, 3)),
        Market("Kolar", 123456, drifting(-0.01), commodity="Tomato", silent_days=3),
        Market("Malur", 2100, drifting(0.01, 0.012, 0.015), km_north=30),
        Market("Chintamani", 1900, None, km_north=60),
        Market("Hosur", 3000, km_north=90, retail=True),
        Market("Banki", 1500, km_north=900),
        Market("Nashik", 1700, km_north=None),
    )
    banki = pl.col("market") == "Banki"
    arrivals = outlook.recent_arrivals.copy()
    arrivals[0, -3:] = 10, 30, 12.5
    series = outlook.series.with_columns(
        state=pl.when(banki).then(pl.lit("Odisha")).otherwise("state"),
        district=pl.when(banki).then(None).otherwise("district"),
        official=~banki,
        method=pl.when(banki).then(pl.lit("estimate")).otherwise("method"),
        similar_series=pl.when(banki).then(pl.lit(["malur-onion-local"])).otherwise("similar_series"),
    )
    quantiles = outlook.quantiles.copy()
    quantiles[0] = 2000 * drifting(-0.002, -0.001, 0, 0.015, 0.016, 0.017, 0.018, 0.019, 0.02).T
    return replace(outlook, series=series, quantiles=quantiles, recent_arrivals=arrivals)


def hostile():
    markets = [Market(name, cases=MOSTLY_RISING, commodity=name, variety=name) for name in HOSTILE]
    outlook = outlook_of(*markets)
    outlook.support.table.labels[0][1:] = [HOSTILE[0]] * 4
    names = dict.fromkeys(("series_id", "market_key", "commodity_key", "state", "district"), pl.col("market"))
    return replace(outlook, series=outlook.series.with_columns(**names))


def client_of(home):
    return TestClient(create_app(home))


def parsed(response, status=200):
    assert response.status_code == status, response.text
    return lxml.html.fromstring(response.text)


def shown(element, unit="q"):
    """The text that a reader sees while online, with prices per quintal (q) or per kg (k)."""
    unseen = f"ancestor::*[@hidden or @class='{'k' if unit == 'q' else 'q'}' or @class='alert offline' or self::head]"
    return " ".join(" ".join(element.xpath(f".//text()[not({unseen})]")).split())


def crawl(client, start):
    """Every page that links lead to from one, within its language, by path."""
    pages, waiting = {}, [start]
    while waiting:
        if (path := waiting.pop()) not in pages:
            pages[path] = page = parsed(client.get(path))
            page.make_links_absolute(f"http://testserver{path}")
            links = (link.removeprefix("http://testserver") for link in page.xpath("//a/@href"))
            waiting += [link for link in links if link.startswith(start[:4])]
    return pages

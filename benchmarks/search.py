"""Type each of search_queries.csv into the search page, and see whether the right answer is in the first three links.

Usage: python benchmarks/search.py HOME [QUERIES]    HOME has published all India's quotes of spring 2026
"""

import sys
import time
from pathlib import Path

import lxml.html
import polars as pl
from fastapi.testclient import TestClient

from kalbhav.answers.catalog import Catalog, Crop, Market
from kalbhav.names.aliases import shipped_aliases
from kalbhav.names.spelling import plain
from kalbhav.release import live_release
from kalbhav.runtime.home import Home
from kalbhav.web import guards
from kalbhav.web.app import create_app


def right_links(catalog: Catalog, state: str | None, markets: str | None, crops: str | None) -> set[str]:
    def is_market(market: Market) -> bool:
        labels = ((market.district.name if name[0] == "@" else market.name, name) for name in str(markets).split("|"))
        return market.state.name == state and any(plain(label).startswith(plain(name)) for label, name in labels)

    def is_crop(crop: Crop) -> bool:
        return shipped_aliases().commodity(crop.name) in map(shipped_aliases().commodity, str(crops).split("|"))

    if not markets:
        return {f"crop/{crop.slug}.html" for crop in catalog.crops.values() if is_crop(crop)}
    found = list(filter(is_market, catalog.markets.values()))
    if not crops:
        return {f"market/{market.slug}.html" for market in found}
    return {f"forecast/{each.slug}.html" for market in found for each in market.listings if is_crop(each.crop)}


def main(home: Home, queries: Path) -> None:
    guards.LOOKUPS_A_MINUTE = 10_000
    release = live_release(home)
    assert release is not None
    catalog, client, rows = Catalog(release), TestClient(create_app(home)), []
    for language, query, *answer in pl.read_csv(queries, comment_prefix="#").iter_rows():
        right = right_links(catalog, *answer)
        start = time.process_time()
        page = client.get(f"/{language}/search.html", params={"q": query})
        seconds = time.process_time() - start
        links = lxml.html.fromstring(page.text).xpath("//main//li/a/@href")[:3]
        rows.append((language, bool(right & set(links[:1])), bool(right & set(links)), 1000 * seconds))
        if not right & set(links):
            print(f"{query}: {', '.join(links) or 'nothing'}" if right else f"{query}: the home lacks {answer}")
    table = pl.DataFrame(rows, ["language", "first", "in_first_three", "cpu_ms"], orient="row")
    table = pl.concat([table, table.with_columns(language=pl.lit("all"))]).group_by("language", maintain_order=True)
    print(table.agg(pl.len(), pl.col("first", "in_first_three").sum(), pl.col("cpu_ms").median().round(1)))


if __name__ == "__main__":
    main(Home(Path(sys.argv[1])), Path(sys.argv[2]) if sys.argv[2:] else Path(__file__).with_name("search_queries.csv"))

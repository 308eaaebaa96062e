"""A page of the API's prices between two days."""

from datetime import date, timedelta
from functools import partial
from typing import Any

import polars as pl
from fastapi import HTTPException

from kalbhav.outlook import RECENT_DAYS
from kalbhav.release.past import YEARS
from kalbhav.web.api import documents
from kalbhav.web.api.parameters import Paging, Selection

MOST_DAYS = 20_000  # series times days, in one answer


def page(paging: Paging, series: Selection, first_day: date | None, last_day: date | None) -> dict[str, Any]:
    release = series.served.catalog.release
    if first_day is None and last_day is None:
        return paging.page(series.listings(), partial(documents.series_prices, release.outlook))
    if first_day and last_day and first_day > last_day:
        raise HTTPException(400, f"`from` ({first_day}) is after `to` ({last_day}).")
    if release.past is None:
        raise HTTPException(400, f"This release holds only the last {RECENT_DAYS} days. Leave out `from` and `to`.")
    origin = release.outlook.origin
    oldest, newest = origin - timedelta(days=366 * YEARS), origin - timedelta(days=1)
    last_day = min(max(last_day or newest, oldest), newest)
    first_day = max(first_day or last_day - timedelta(days=RECENT_DAYS - 1), oldest)

    # A long range shortens the page, and `next_offset` leads on from it.
    paging.limit = min(paging.limit, MOST_DAYS // max((last_day - first_day).days + 1, 1))
    answer = paging.page(series.listings(), lambda listing: listing)
    tables = release.past.days([listing.row for listing in answer["items"]], first_day, last_day)
    rounded = pl.col("price", "arrivals_tonnes").cast(pl.Float64).round(2)
    items = [
        documents.series_info(listing) | {"prices": table.with_columns(rounded).to_dicts()}
        for listing, table in zip(answer["items"], tables, strict=True)
    ]
    return answer | {"items": items}

"""Agmarknet 2.0's dashboard: a day's arrivals and one weighted price for each market and commodity.

Only its two open endpoints are called. The reports behind a captcha or a login are closed to programs.
"""

from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from kalbhav.quotes import AGMARKNET, QUINTAL, as_quotes
from kalbhav.runtime.settings import Settings
from kalbhav.sources.services.caller import Caller, Refused, ServiceError, TryAgain
from kalbhav.sources.services.records import NAMED, Record, as_record, number, text_table
from kalbhav.sources.services.selection import DayOfQuotes, Names, Selection

PAGE_ROWS = 500
_MAX_PAGES = 1000
_READINGS = 3  # of a day whose pages do not add up
_FIRST_ALL_ID = 100_000  # this and above stand for "all"
_ALL_COMMODITIES = 100_001

_COLUMNS = {
    "mkt_id": "market_id",
    "cmdt_name": "commodity",
    "mkt_name": "market",
    "district_name": "district",
    "state_name": "state",
    "status": "status",
    "modal_price_wt": "modal_price",
    "arrival_qty": "arrivals_tonnes",
    "unit_name_price": "unit",
    "unit_name_arrival": "arrival_unit",
}
_UNITS = {"rs./quintal": QUINTAL, "rs./bundle": "bundle", "rs./unit": "piece"}


class _Page(NamedTuple):
    records: list[Record]
    total: int
    pages: int


class Agmarknet(Caller):
    name = AGMARKNET
    pause_seconds = 1.5
    first_day = date(2021, 1, 1)

    def __init__(self, settings: Settings, selection: Selection) -> None:
        super().__init__(settings)
        self._selection = selection
        self._base = settings.agmarknet_url.rstrip("/")

    def read_day(self, day: date) -> DayOfQuotes:
        records, total = self._records(day)
        rows = text_table(records, _COLUMNS.values())
        reported = rows.filter(pl.col("status").str.to_lowercase() == "reported markets")
        in_tonnes = pl.col("arrival_unit").str.to_lowercase() == "metric tonnes"
        unit = pl.col("unit").str.to_lowercase().replace_strict(_UNITS, default=None, return_dtype=pl.String)
        readable = reported.with_columns(
            date=pl.lit(day),
            modal_price=pl.when(unit.is_not_null()).then(number("modal_price")),
            arrivals_tonnes=pl.when(in_tonnes).then(number("arrivals_tonnes")),
            unit=unit.fill_null(QUINTAL),
            weighted=True,
        ).filter(NAMED, pl.any_horizontal(pl.col("modal_price", "arrivals_tonnes").is_not_null()))
        shortfall = None
        if len(records) < total:
            shortfall = f"{total - len(records):,} of the {total:,} rows stated could not be had"
        elif rows["status"].null_count() or (len(reported) and not len(readable)):
            shortfall = "its rows could not be read"
        quotes = self._selection.apply(as_quotes(readable, AGMARKNET))
        return DayOfQuotes(quotes, len(reported) - len(readable), shortfall)

    def _records(self, day: date) -> tuple[list[Record], int]:
        """A market has one row for each commodity, so counting distinct ones shows a row lost between pages."""
        found: dict[Record, Record] = {}
        for _ in range(_READINGS):
            first = self._page(day, 1)
            if first.pages > _MAX_PAGES:
                raise Refused(f"Agmarknet states {first.pages:,} pages for one day. Set fewer states or commodities.")
            for page in (first, *(self._page(day, page) for page in range(2, first.pages + 1))):
                found |= {record[:5]: record for record in page.records}
            if len(found) >= first.total:
                break
        return list(found.values()), first.total

    def _page(self, day: date, page: int) -> _Page:
        def read(document: dict[str, Any]) -> _Page:
            if document["status"] not in (True, "success"):
                if page > 1:
                    raise TryAgain("an empty page where rows were due")
                return _Page([], 0, 0)
            paging = document.get("pagination") or document["data"]["pagination"]
            records = [as_record(_COLUMNS, given) for given in document["data"]["records"]]
            return _Page(records, int(paging["total_count"]), int(paging["total_pages"]))

        body = {"dashboard": "market_details_sp", "date": day.isoformat(), "format": "json", **self._ids}
        return self._call(f"{self._base}/dashboard-data/", read, body=body | {"page": page, "limit": PAGE_ROWS})

    @cached_property
    def _ids(self) -> dict[str, list[int]]:
        """Its ids are its own, and differ from data.gov.in's codes."""
        states, commodities = self._selection.states, self._selection.commodities

        def read(document: dict[str, Any]) -> dict[str, list[int]]:
            wanted = (("state", states, "state"), ("commodity", commodities, "cmdt"))
            return {key: _ids_of(names, document["data"], prefix) for key, names, prefix in wanted if names.spellings}

        chosen = states.spellings or commodities.spellings
        ids = self._call(f"{self._base}/daily-price-arrival/filters", read) if chosen else {}
        return {"commodity": [_ALL_COMMODITIES]} | ids

    def _refusal(self, status: int, reason: str) -> ServiceError:
        if "captcha" in reason.lower() or "authorization" in reason.lower():
            return Refused(
                "Agmarknet has closed its open endpoint behind a captcha or a login, so kalbhav leaves it alone. "
                "Prices still come from data.gov.in; for arrivals, put the portal's downloads in the inbox. "
                "Set agmarknet = false to stop asking."
            )
        return super()._refusal(status, reason)


def _ids_of(names: Names, lists: dict[str, Any], prefix: str) -> list[int]:
    keys = names.keys
    ids = [int(row[f"{prefix}_id"]) for row in lists[f"{prefix}_data"] if names.key(row[f"{prefix}_name"]) in keys]
    if not (ids := [found for found in ids if found < _FIRST_ALL_ID]):
        raise Refused(f"Agmarknet lists none of {', '.join(names.spellings)}. Check the spelling.")
    return ids

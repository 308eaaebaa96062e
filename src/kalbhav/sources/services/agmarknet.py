"""Agmarknet 2.0's dashboard: a day's arrivals and one weighted price for each market and commodity.

Only its two open endpoints are called. The reports behind a captcha or a login are closed to programs.
"""

from collections import Counter
from datetime import date
from functools import cached_property
from http import HTTPStatus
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
# A count of bundles or pieces is known, but is no weight.
_TONNES = {"metric tonne": 1.0, "tonne": 1.0, "mt": 1.0, "quintal": 0.1, "kg": 0.001, "bundle": None, "no": None}
_REPORTED = "reported market"
_SILENT = r"^(not|non|un)\W*report"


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
        records, missing, total = self._records(day)
        rows = text_table(records, _COLUMNS.values())
        # Of two rows for a market and commodity, one counts: a reported one, if there is any.
        reported = rows.filter(_word("status") == _REPORTED).unique(rows.columns[:5], keep="last", maintain_order=True)
        unit = _word("unit").replace_strict(_UNITS, default=None, return_dtype=pl.String)
        tonnes = _word("arrival_unit").replace_strict(_TONNES, default=None, return_dtype=pl.Float64)
        readable = reported.with_columns(
            date=pl.lit(day),
            modal_price=pl.when(unit.is_not_null()).then(number("modal_price")),
            arrivals_tonnes=number("arrivals_tonnes") * tonnes,
            unit=unit.fill_null(QUINTAL),
            weighted=True,
        ).filter(NAMED, pl.any_horizontal(pl.col("modal_price", "arrivals_tonnes").is_not_null()))
        unknown = self._unknown_words(rows)
        shortfall = None
        if missing:
            shortfall = f"{missing:,} of the {total:,} rows stated could not be had"
        elif rows["status"].null_count() or ((len(reported) or unknown) and not len(readable)):
            shortfall = "its rows could not be read"
        quotes = self._selection.apply(as_quotes(readable, AGMARKNET))
        return DayOfQuotes(quotes, len(reported) - len(readable), shortfall, unknown)

    def _unknown_words(self, rows: pl.DataFrame) -> Counter[str]:
        """How many rows lose a figure to each status or unit that is not known."""
        has_price, has_arrivals = (number(name) > 0 for name in ("modal_price", "arrivals_tonnes"))
        is_reported = _word("status") == _REPORTED
        losses = {
            "status": ~is_reported & ~_word("status").str.contains(_SILENT) & (has_price | has_arrivals),
            "unit": is_reported & has_price & ~_word("unit").is_in(list(_UNITS)),
            "arrival_unit": is_reported & has_arrivals & ~_word("arrival_unit").is_in(list(_TONNES)),
        }
        return Counter(
            f"the {column.replace('_', ' ')} {self._shown(word or '')!r}"
            for column, is_lost in losses.items()
            for word in rows.filter(is_lost)[column]
        )

    def _records(self, day: date) -> tuple[list[Record], int, int]:
        """The records, how many are missing, and the total stated.

        A market has one row for each commodity, so counting distinct ones shows a row lost between pages.
        """
        found: dict[Record, Record] = {}
        for _ in range(_READINGS):
            first = self._page(day, 1)
            if first.pages > _MAX_PAGES:
                raise Refused(f"Agmarknet states {first.pages:,} pages for one day. Set fewer states or commodities.")
            pages = [first, *(self._page(day, page) for page in range(2, first.pages + 1))]
            found |= {record[:6]: record for page in pages for record in page.records}
            all_came = sum(len(page.records) for page in pages) >= first.total
            if len(found) >= first.total or (all_came and self._repeats_are_its_own(day, pages)):
                return list(found.values()), 0, first.total
        return list(found.values()), first.total - len(found), first.total

    def _repeats_are_its_own(self, day: date, pages: list[_Page]) -> bool:
        """Those within one page are. One across pages may be a shift of the order, and then it does not come again."""
        keys = [{record[:6] for record in page.records} for page in pages]
        seen_on = Counter(key for page in keys for key in page)
        shared = [index for index, page in enumerate(keys) if any(seen_on[key] > 1 for key in page)]
        return all(self._page(day, index + 1) == pages[index] for index in shared)

    def _page(self, day: date, page: int) -> _Page:
        def read(document: dict[str, Any]) -> _Page:
            if _says_no_data(document):
                if page > 1:
                    raise TryAgain("an empty page where rows were due")
                return _Page([], 0, 0)
            if document["status"] not in (True, "success"):
                raise TryAgain(f"a failing status ({self._shown(document.get('message'))})")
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
        if status == HTTPStatus.NOT_FOUND:
            return ServiceError(f"{self.name} answered {status}: {reason}.")  # perhaps of that day alone
        return super()._refusal(status, reason)

    def _is_an_answer(self, status: int, document: Any) -> bool:
        return status == HTTPStatus.OK or (status == HTTPStatus.NOT_FOUND and _says_no_data(document))


def _says_no_data(document: Any) -> bool:
    """Real errors have a failing status too, so only the message tells an empty day."""
    if not isinstance(document, dict) or document.get("status") in (True, "success"):
        return False
    return str(document.get("message") or document.get("detail")).strip().lower().startswith("no data")


def _word(column: str) -> pl.Expr:
    """In lower case and in the singular."""
    return pl.col(column).fill_null("").str.to_lowercase().str.strip_chars_end(".").str.strip_suffix("s")


def _ids_of(names: Names, lists: dict[str, Any], prefix: str) -> list[int]:
    listed = lists[f"{prefix}_data"]
    taken = names.taken(row[f"{prefix}_name"] for row in listed)
    ids = [int(row[f"{prefix}_id"]) for row in listed if row[f"{prefix}_name"] in taken]
    if not (ids := [found for found in ids if found < _FIRST_ALL_ID]):
        raise Refused(f"Agmarknet lists none of {', '.join(names.typed or names.spellings)}. Check the spelling.")
    return ids

"""data.gov.in's two price resources, read a day at a time and reconciled with the totals that they state."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import polars as pl

from kalbhav.quotes import DATA_GOV_IN, as_quotes
from kalbhav.runtime import clock
from kalbhav.runtime.settings import Settings
from kalbhav.sources.services.caller import Caller, Refused, ServiceError, TryAgain
from kalbhav.sources.services.published_names import STATE_SPELLINGS
from kalbhav.sources.services.records import NAMED, Record, as_record, number, text_table
from kalbhav.sources.services.selection import DayOfQuotes, Selection

HOW_TO_GET_A_KEY = (
    "Register at https://data.gov.in, sign in, and generate a key under My Account. It is free. "
    "Put it in settings.toml as data_gov_key, or in the environment as KALBHAV_DATA_GOV_KEY."
)
PAGE_ROWS = 10_000
# All India reports about 20,000 rows a day. Far more than that means the date filter was ignored.
_MAX_DAY_ROWS = 200_000
_SORTED_TRIES = 2  # before the rest of a day is read unsorted

_NAMES = ("state", "district", "market", "commodity", "variety", "grade")
_PRICES = ("min_price", "max_price", "modal_price")
_FIELDS = (*_NAMES, "arrival_date", *_PRICES)
# A query that cannot be paged safely is split by each of these in turn.
_SPLITS = ("state", "district", "commodity")

Filters = Mapping[str, str]


@dataclass(frozen=True)
class Resource:
    id: str
    field: Callable[[str], str]  # how its records spell each of _FIELDS
    filters: Mapping[str, str]
    sorts: tuple[str, ...]
    windowed: bool  # no row past the first PAGE_ROWS can be reached


HISTORY = Resource(
    "35985678-0d79-46b4-9ed6-6f13308a1d24",
    str.title,
    {name: name.title() for name in (*_SPLITS, "arrival_date")},
    tuple(name.title() for name in (*_NAMES, *_PRICES)),
    windowed=False,
)
TODAY = Resource(
    "9ef84268-d588-465a-a308-a864a43d0070",
    str.lower,
    {"state": "state.keyword", "district": "district", "commodity": "commodity"},
    (*(f"{name}.keyword" for name in _NAMES), *_PRICES),
    windowed=True,
)


class _Page(NamedTuple):
    records: list[Record]
    total: int


class _SearchError(ServiceError):
    """Status 200, but the search engine behind it would not run the query."""


class DataGov(Caller):
    name = DATA_GOV_IN
    pause_seconds = 1
    first_day = date(2001, 1, 1)

    def __init__(self, settings: Settings, selection: Selection) -> None:
        super().__init__(settings)
        self._selection = selection
        self._unsortable: set[str] = set()

    def read_day(self, day: date) -> DayOfQuotes:
        if not self._settings.data_gov_key.get_secret_value():
            raise Refused(f"data.gov.in needs a key. {HOW_TO_GET_A_KEY}")
        self._unsortable.clear()  # the fault may have passed
        if day >= clock.today():
            return self._day_in(self._current, TODAY, day)
        dated = {"arrival_date": f"{day:%d/%m/%Y}"}
        found = self._day_in([self._everything(HISTORY, dated | names) for names in self._name_filters()], HISTORY, day)
        if day == clock.today() - timedelta(days=1) and found.quotes.is_empty() and not found.shortfall:
            # The history gets a day at about 05:00 on the next. Until then, today's resource may still hold it.
            return replace(self._day_in(self._current, TODAY, day), provisional=True)
        return found

    @cached_property
    def _current(self) -> list[_Page]:
        """What today's resource holds, of whichever day."""
        return [self._everything(TODAY, names) for names in self._name_filters()]

    def _day_in(self, answers: list[_Page], resource: Resource, day: date) -> DayOfQuotes:
        # Two queries bring the same row where matching is by word, or a filter is ignored.
        records: list[Record] = []
        for answer in answers:
            earlier = set(records)
            records += [record for record in answer.records if record not in earlier]
        rows = text_table(records, _FIELDS).with_columns(
            *(number(name).alias(name) for name in _PRICES),
            date=pl.col("arrival_date").str.to_date("%d/%m/%Y", strict=False),
        )
        readable = rows.filter(NAMED, pl.col("date").is_not_null(), pl.col("modal_price").is_not_null())
        of_the_day = readable.filter(date=day)

        shortfall = None
        if missing := sum(abs(answer.total - len(answer.records)) for answer in answers):
            shortfall = f"{missing:,} of the {sum(answer.total for answer in answers):,} rows stated could not be had"
        elif len(rows) and not len(readable):
            shortfall = "none of its rows could be read"
        elif len(readable) and not len(of_the_day) and resource is HISTORY:
            shortfall = "only rows of other days came"
        quotes = self._selection.apply(as_quotes(of_the_day, DATA_GOV_IN))
        return DayOfQuotes(quotes, len(rows) - len(readable), shortfall)

    def _name_filters(self) -> list[dict[str, str]]:
        """A filter takes one exact spelling. Asking by state alone needs fewer calls, and misses no renamed crop."""
        by_state = [{"state": name} for name in self._selection.states.spellings]
        crops = self._selection.commodities
        return by_state or [{"commodity": name} for name in dict.fromkeys(crops.spellings + crops.archived)] or [{}]

    def _everything(self, resource: Resource, filters: Filters) -> _Page:
        """A query's records. If they are as many as its total, none is missing."""
        first = self._page(resource, filters, 0)
        if first.total > _MAX_DAY_ROWS:
            raise Refused(f"data.gov.in states {first.total:,} rows for one day, so it is ignoring the date filter.")
        records, seen = self._paged(resource, filters, first)
        split = next((name for name in _SPLITS if name not in filters), None)
        if len(records) >= first.total or split is None:
            return _Page(records, first.total)

        position = _FIELDS.index(split)
        parts: list[Record] = []
        total = first.total
        for value in self._values_of(split, resource, filters, seen):
            part = self._everything(resource, {**filters, split: value})
            own = [record for record in part.records if record[position] == value]
            parts += own
            filter_ignored = len(own) < len(part.records) < first.total <= part.total
            if filter_ignored or (resource is HISTORY and len(parts) >= total):
                break
        if resource is TODAY:
            # It fills through the day, so the parts may hold more than was first stated.
            total = max(total, min(len(parts), self._page(resource, filters, 0, rows=1).total))
        return _Page(max(parts, records, key=len), total)

    def _paged(self, resource: Resource, filters: Filters, first: _Page) -> tuple[list[Record], set[Record]]:
        """The records as far as their order held from page to page, and all that were seen.

        Each page starts on the last row of the one before. If it does not, or repeats an earlier row, the order has
        shifted and some row has been skipped, although the count would still come right.
        """
        records, seen = list(first.records), set(first.records)
        if resource.windowed and first.total > PAGE_ROWS:
            return records, seen
        steady = True
        offset = len(records)
        while offset < first.total:
            try:
                page = self._page(resource, filters, offset - 1)
            except _SearchError:
                break
            fresh = page.records[1:]
            repeats = seen.intersection(fresh) - {records[-1]}
            steady = steady and page.total == first.total and page.records[0] == records[-1] and not repeats
            seen.update(page.records)
            if steady:
                records += fresh
            if not fresh:
                break
            offset += len(fresh)
        return records, seen

    def _values_of(self, split: str, resource: Resource, filters: Filters, seen: set[Record]) -> list[str]:
        if resource.windowed:
            seen = seen.union(self._page(resource, filters, 0, order="desc").records)
        values = {value for record in seen if (value := record[_FIELDS.index(split)])}
        unseen = [state for state in STATE_SPELLINGS if state not in values] if split == "state" else []
        return sorted(values) + unseen

    def _page(
        self, resource: Resource, filters: Filters, offset: int, rows: int | None = None, order: str = "asc"
    ) -> _Page:
        query = {
            "api-key": self._settings.data_gov_key.get_secret_value(),
            "format": "json",
            "offset": offset,
            "limit": rows or PAGE_ROWS - (offset if resource.windowed else 0),
            **{f"filters[{resource.filters[name]}]": value for name, value in filters.items()},
        }
        url = f"{self._settings.data_gov_url.rstrip('/')}/{resource.id}"
        fields = [resource.field(name) for name in _FIELDS]

        def read(document: dict[str, Any]) -> _Page:
            if document.get("status") == "error":
                raise _SearchError(f"data.gov.in would not run a query: {self._shown(document.get('message'))}.")
            page = _Page([as_record(fields, given) for given in document["records"]], int(document["total"]))
            if not page.records and (page.total or offset):
                raise TryAgain("an empty page where rows were due, which is how it throttles")
            return page

        for _ in range(0 if resource.id in self._unsortable else _SORTED_TRIES):
            with suppress(_SearchError):
                return self._call(url, read, query=query | {f"sort[{name}]": order for name in resource.sorts})
        page = self._call(url, read, query=query)
        self._unsortable.add(resource.id)
        return page

    def _refusal(self, status: int, reason: str) -> ServiceError:
        if "key not authorised" in reason.lower() or "authorization field missing" in reason.lower():
            return Refused(f"data.gov.in does not accept the key. {HOW_TO_GET_A_KEY}")
        if "result window" in reason.lower():
            return _SearchError(f"data.gov.in would not run a query: {reason}.")
        return Refused(f"data.gov.in answered {status}: {reason}. It refuses many foreign and data-centre addresses.")

"""data.gov.in's two resources, with the habits that its users report."""

import re
from datetime import date

import polars as pl

from kalbhav.quotes import QUOTE_SCHEMA

KEY = "invented0key0for0tests"
HISTORY, TODAY = "35985678-0d79-46b4-9ed6-6f13308a1d24", "9ef84268-d588-465a-a308-a864a43d0070"
NAMES = ["state", "district", "market", "commodity", "variety", "grade"]
PRICES = ["min_price", "max_price", "modal_price"]


class SearchError(Exception):
    pass


class PlayedDataGov:
    def __init__(self):
        self.quotes = QUOTE_SCHEMA.to_frame()
        self.today = date.max  # the history ends the day before
        self.today_resource_day = None  # where it still holds another day
        self.page_rows = 10_000  # 10 for the public sample key
        self.window = 10_000
        self.sorting = "works"  # or "ignored", "error", or "first field only"
        self.ignored_filters = set()
        self.prices_as_text = False
        self.withheld = pl.lit(False)  # rows that count in the total but never come
        self._calls = 0

    def answer(self, request):
        query = request.query
        if "api-key" not in query:
            return 400, {"error": "Authorization field missing"}
        if query["api-key"] != KEY:
            return 403, {"error": "Key not authorised"}
        is_today = {HISTORY: False, TODAY: True}[request.path]
        offset, limit = int(query["offset"]), int(query["limit"])
        try:
            if is_today and offset + limit > self.window:
                raise SearchError("Result window is too large")
            rows = (self._today if is_today else self._history)(_bracketed(query, "filters"))
            ordered = self._ordered(rows.filter(~self.withheld), _bracketed(query, "sort"), is_today)
        except SearchError as error:
            return 200, {"status": "error", "message": str(error)}
        page = ordered.slice(offset, min(limit, self.page_rows))
        prices = pl.col(PRICES).cast(pl.String if self.prices_as_text else pl.Float64)
        records = page.select(*NAMES, prices, arrival_date=pl.col("date").dt.strftime("%d/%m/%Y"))
        if not is_today:
            records = records.rename(str.title).with_columns(Commodity_Code=pl.lit("7"))
        envelope = {"message": "Resource lists", "version": "2.2.0", "status": "ok", "total": len(rows)}
        paging = {"count": len(page), "limit": str(limit), "offset": str(offset)}
        return 200, envelope | paging | {"records": records.to_dicts()}

    def _history(self, filters):
        conditions = [pl.col("date") < self.today]
        for name, value in filters.items():
            if name == "Arrival_Date" and name not in self.ignored_filters:
                conditions.append(pl.col("date") == date(*map(int, reversed(value.split("/")))))
            elif name in {"State", "District", "Commodity"} - self.ignored_filters:
                conditions.append(pl.col(name.lower()) == value)
        return self.quotes.lazy().filter(conditions).collect()

    def _today(self, filters):
        rows = self.quotes.filter(date=self.today_resource_day or self.today)
        for name, value in filters.items():
            column = name.removesuffix(".keyword")
            if name in self.ignored_filters or name == "arrival_date":
                continue
            if column not in NAMES:
                return rows.clear()
            by_word = pl.col(column).str.contains("(?i)" + "|".join(rf"\b{w}\b" for w in re.findall(r"\w+", value)))
            rows = rows.filter(by_word if column == name else pl.col(column) == value)
        return rows

    def _ordered(self, rows, sorts, is_today):
        """Whatever the sort leaves tied comes in a new order on every call."""
        self._calls += 1
        rows = rows.sample(fraction=1, shuffle=True, seed=self._calls)
        if not sorts or self.sorting == "ignored":
            return rows
        columns = {f"{name}.keyword" if is_today else name.title(): name for name in NAMES}
        columns |= {name if is_today else name.title(): name for name in PRICES}
        if self.sorting == "error" or not sorts.keys() <= columns.keys():
            raise SearchError("Fielddata is disabled on text fields")
        fields = list(sorts)[: 1 if self.sorting == "first field only" else None]
        descending = [sorts[field] == "desc" for field in fields]
        return rows.sort([columns[field] for field in fields], descending=descending, maintain_order=True)


def _bracketed(query, word):
    return {name[len(word) + 1 : -1]: value for name, value in query.items() if name.startswith(f"{word}[")}

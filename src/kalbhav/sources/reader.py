"""The one reader of quotes: grids of any format in, pieces of quotes and a report out."""

from collections.abc import Iterable, Iterator
from datetime import date, timedelta

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources import refusals
from kalbhav.sources.options import Options
from kalbhav.sources.quote_columns import NEEDED, VOCABULARY, is_quote_header
from kalbhav.sources.report import Report
from kalbhav.sources.sheet import Sheet
from kalbhav.tables.cells import quoted
from kalbhav.tables.containers.grid import Grid
from kalbhav.tables.dates import DateParser
from kalbhav.tables.header import TableFinder

_MONTHS_OF_A_SUMMARY = 6


def read_pieces(grids: Iterable[Grid], options: Options, report: Report) -> Iterator[pl.DataFrame]:
    """Some refusals can come only after the last piece, so keep nothing until the end."""
    finder = TableFinder(VOCABULARY, is_quote_header)
    dates = DateParser(options.get("date_order"))
    sheet: Sheet | None = None
    passed_over: list[refusals.NotQuotesError] = []
    days: set[date] = set()
    for table in finder.tables(grids):
        if sheet is None or table.titles is not None:
            sheet = Sheet(table, options, dates, report)
        try:
            quotes = sheet.quotes(table)
        except refusals.NotQuotesError as refusal:
            passed_over.append(refusal)
            report.note(f"The table at {table.body.place(0)} was passed over. {refusal}")
            continue
        if len(quotes):
            days.update(quotes["date"].unique())
            yield quotes

    if not days:
        raise passed_over[0] if passed_over else _nothing(report) if sheet else refusals.no_table(finder)
    if len(days) >= _MONTHS_OF_A_SUMMARY and not dates.order:
        for which, days_to_first in (("first", 0), ("last", 1)):
            if all((day + timedelta(days_to_first)).day == 1 for day in days):
                raise KalbhavError(
                    f"{refusals.summary(f'every date is the {which} of a month')} If these are single days' prices, "
                    "add --date-order day-first or --date-order month-first."
                )
    for note in dates.finish():
        report.note(note)
    if finder.sheets_without_table:
        report.note(f"Sheets with no table of prices: {', '.join(map(quoted, finder.sheets_without_table[:10]))}.")


def _nothing(report: Report) -> KalbhavError:
    if not report.bad_rows:
        return KalbhavError("It has a header but no row with a price or arrivals. Download a period with trade in it.")
    lacking = report.bad_rows[0].reason.removeprefix("no ")
    way_out = f"Fill it in, or add --{lacking}." if lacking in (*NEEDED, "date") else "Mend them and try again."
    return KalbhavError(f"None of its rows is a quote ({report.examples()}). {way_out}")

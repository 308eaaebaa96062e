"""The one reader of quotes: grids of any format in, pieces of quotes and a report out."""

import re
from collections.abc import Collection, Iterable, Iterator
from datetime import date, timedelta

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources import refusals, wholesale
from kalbhav.sources.options import Options
from kalbhav.sources.quote_columns import FIGURES, NEEDED, is_quote_header
from kalbhav.sources.report import Report
from kalbhav.sources.sheet import Shared, Sheet
from kalbhav.sources.unfolding import Unfolder
from kalbhav.tables.cells import quoted
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.containers.grid import Grid
from kalbhav.tables.dates import DateParser
from kalbhav.tables.header import Header, TableFinder, check_named

_MONTHS_OF_A_SUMMARY = 3


def read_pieces(
    grids: Iterable[Grid], options: Options, vocabulary: Vocabulary, report: Report
) -> Iterator[pl.DataFrame]:
    """Some refusals can come only after the last piece, so keep nothing until the end."""

    def is_header(found: Collection[str]) -> bool:
        return is_quote_header(found) or any(name in found and name in vocabulary.named for name in FIGURES)

    finder = TableFinder(vocabulary, is_header)
    shared = Shared(options, vocabulary, DateParser(options.get("date_order")), report)
    sheets: list[Sheet] = []
    headers: dict[Header, None] = {}
    passed_over: list[refusals.NotQuotesError] = []
    for table in Unfolder(finder, vocabulary, options, report).tables(grids):
        if not sheets or table.titles is not None:
            sheets.append(Sheet(table, shared))
        headers[table.header] = None
        try:
            quotes = sheets[-1].quotes(table)
        except refusals.NotQuotesError as refusal:
            passed_over.append(refusal)
            report.note(f"The table at {table.body.place(0)} was passed over. {refusal}")
            continue
        except KalbhavError:
            _check_named(vocabulary, headers, sheets)
            raise
        if len(quotes):
            report.add_quotes(quotes)
            yield quotes

    _check_named(vocabulary, headers, sheets)
    if not shared.dates.order:
        is_titled = any(re.search(r"(?i)\bmonthly\b|मासिक", sheet.sections.title) for sheet in sheets)
        _refuse_months(report.days | shared.retail_days, 2 if is_titled else _MONTHS_OF_A_SUMMARY)
    notes = shared.dates.finish()
    if not report.rows:
        if shared.retail_days:
            raise wholesale.none_is_wholesale(shared.retail_heading)
        raise passed_over[0] if passed_over else _nothing(report) if sheets else refusals.no_table(finder)
    for sheet in sheets:
        sheet.finish()
    shared.places.check()
    for note in notes:
        report.note(note)
    if finder.sheets_without_table:
        report.note(f"Sheets with no table of prices: {', '.join(map(quoted, finder.sheets_without_table[:10]))}.")


def _check_named(vocabulary: Vocabulary, headers: Collection[Header], sheets: list[Sheet]) -> None:
    """The label of a section line may be named as a heading is."""
    labels = tuple(label for sheet in sheets for label in sheet.sections.lines.labels)
    check_named(vocabulary, [*headers, Header(labels, {})] if headers else [])


def _refuse_months(days: set[date], fewest: int) -> None:
    if len({day.month for day in days}) < fewest:
        return
    number = min(days).day
    if all((day + timedelta(1)).day == 1 for day in days):
        which = "the last"
    elif all(day.day == number for day in days):
        which = "the first" if number == 1 else f"day {number}"
    else:
        return
    raise KalbhavError(
        f"{refusals.summary(f'every date is {which} of a month')} If these are single days' prices, "
        "add --date-order day-first or --date-order month-first."
    )


def _nothing(report: Report) -> KalbhavError:
    if not report.bad_rows:
        return KalbhavError("It has a header but no row with a price or arrivals. Download a period with trade in it.")
    lacking = report.bad_rows[0].reason.removeprefix("no ")
    way_out = f"Fill it in, or add --{lacking}." if lacking in (*NEEDED, "date") else "Mend them and try again."
    if lacking.startswith("cannot read the date"):
        way_out = 'Write each date with its year or, if another column has the dates, add --column "date=HEADING".'
    return KalbhavError(f"None of its rows is a quote ({report.examples()}). {way_out}")

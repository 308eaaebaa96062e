"""One sheet's tables turned into quotes, from the top down."""

from dataclasses import replace
from datetime import date, timedelta

import polars as pl

from kalbhav.quotes import FILE, QUOTE_SCHEMA, as_quotes
from kalbhav.runtime import limits
from kalbhav.sources import figures, provenance
from kalbhav.sources.fill_down import FillDown
from kalbhav.sources.options import Options
from kalbhav.sources.quote_columns import FIGURES, NAMES, NEEDED, PRICES
from kalbhav.sources.refusals import check_table, has_date_parts
from kalbhav.sources.report import Faults, Report
from kalbhav.sources.sections import Sections
from kalbhav.tables.cells import count_true, no_text, parse_text, quoted
from kalbhav.tables.dates import DateParser, order_in_heading
from kalbhav.tables.header import Table
from kalbhav.tables.numbers import NumberParser, Numbers

# Not the variety or grade: 147 is a wheat.
_NEVER_NUMBERS = (*NEEDED, "district", "unit", "arrival_unit", "source")


class Sheet:
    def __init__(self, first: Table, options: Options, dates: DateParser, report: Report) -> None:
        self._options, self._dates, self._report = options, dates, report
        self._sections = Sections(first, options)
        self._fill_down = FillDown(report)
        self._numbers = NumberParser()

    def quotes(self, table: Table) -> pl.DataFrame:
        table, numbers, stated, strays = self._quote_rows(_with_day_as_date(table))
        if not len(table.body):
            self._report.add_faults(strays)
            return pl.DataFrame(schema=QUOTE_SCHEMA)
        given = {name: value for name, value in self._options.items() if value is not None}
        check_table(table, self._sections.title, stated.keys() | given.keys())

        # A lone name that is no remark only heads the rows below it.
        has_figure = count_true(found.values.is_not_null() for found in numbers.values()) > 0
        faults = Faults(table.body, exempt=~has_figure & (table.body.filled() == 1) & (not table.body.keyed))
        faults.add(table.overlong(), lambda _: "more cells than headings; put quotes round a cell with a comma")
        faults.add(
            table.split_numbers(FIGURES, _NEVER_NUMBERS),
            lambda _: "a number seems cut in two by its comma; write it without one",
        )
        cells = self._fill_down.filled(table)
        columns = {name: self._names(name, cells[name], stated.get(name), faults) for name in NAMES}
        columns["date"] = self._days(table, cells["date"], stated.get("date"), faults)
        figures.check_readable(table, numbers, faults)
        default_unit = stated.get("unit", no_text(len(table.body)))
        if "unit" in given:
            default_unit = default_unit.fill_null(given["unit"])
        columns |= figures.prices(table, numbers, default_unit, faults, self._report)
        columns["arrivals_tonnes"] = figures.arrivals(table, numbers["arrivals_tonnes"], self._report)
        columns["weighted"] = provenance.weighted(table, self._sections.title + self._sections.footer)
        columns["source"] = provenance.sources(table, self._options.get("source"))

        empty = columns["modal_price"].is_null() & columns["arrivals_tonnes"].is_null()
        faults.add(empty & ((columns["min_price"] > 0) | (columns["max_price"] > 0)), lambda _: "no modal price")
        self._report.count("Rows with neither a price nor arrivals", empty & ~faults.left_out)
        self._report.add_faults(strays, faults)
        return as_quotes(pl.DataFrame(columns), FILE).filter(~(empty | faults.left_out))

    def _quote_rows(self, table: Table) -> tuple[Table, dict[str, Numbers], dict[str, pl.Series], Faults]:
        """The table without its totals and remarks, its numbers, what remarks say of each row, and strays."""
        totals = table.totals((*NEEDED, "district", "date"), ("variety", "grade"))
        self._report.count("Rows of totals or averages passed over", totals)
        table = replace(table, body=table.body.where(~totals))
        numbers = self._numbers.parse(
            {name: table.cells(name) for name in FIGURES},
            semicolons=table.body.separator == ";",
            money=() if table.body.keyed else PRICES,
        )
        has_figure = count_true(found.values.is_not_null() for found in numbers.values()) > 0
        outline = self._sections.outline(table, has_figure)
        strays, body = Faults(table.body), table.body
        if not outline.remarks.any():
            return table, numbers, outline.stated, strays

        first_cells = body.first_cells()
        strays.add(outline.strays, lambda row: f"not a row of the table: {quoted(first_cells[row])}")
        if self._sections.bare_field:
            self._report.note(f"Lines of one cell were read as the {self._sections.bare_field} of the rows below them.")
        keep = ~outline.remarks
        return (
            replace(table, body=body.where(keep)),
            {name: found.where(keep) for name, found in numbers.items()},
            {name: values.filter(keep) for name, values in outline.stated.items()},
            strays,
        )

    def _names(self, name: str, cells: pl.Series, stated: pl.Series | None, faults: Faults) -> pl.Series:
        names = parse_text(cells)
        if stated is not None:
            names = names.fill_null(parse_text(stated))
        if given := self._options.get(name):
            given = str(given).strip()
            if (names.drop_nulls().unique().str.to_lowercase() != given.lower()).any():
                self._report.note(f"--{name} was not used where the file names the {name} itself.")
            names = names.fill_null(given)
        if (names.str.len_bytes() > limits.NAME_LENGTH).any():
            too_long = names.str.len_chars() > limits.NAME_LENGTH
            faults.add(too_long, lambda _: f"the {name} is longer than {limits.NAME_LENGTH} characters")
        if name in NEEDED:
            faults.add(names.is_null(), lambda _: f"no {name}")
        return names

    def _days(self, table: Table, cells: pl.Series, stated: pl.Series | None, faults: Faults) -> pl.Series:
        if "date" not in table.header and has_date_parts(table.header):
            parts = (parse_text(table.cells(name)) for name in ("year", "month", "day"))
            cells = pl.select(pl.concat_str(parts, separator="-")).to_series()
        elif "date" not in table.header and stated is not None:
            cells = stated
        days, unreadable = self._dates.parse(cells, table.body.place, order_in_heading(table.header.heading("date")))
        faults.add(unreadable, lambda row: f"cannot read the date {_shown(cells, row)}")
        if given := self._options.get("date"):
            days = days.fill_null(self._dates.parse(pl.Series([given]), lambda _: "--date")[0])
        faults.add(days.is_null(), lambda _: "no date")
        last = date.today() + timedelta(days=limits.DAYS_AHEAD)
        faults.add(
            ~days.is_between(limits.FIRST_DATE, last),
            lambda row: f"the date {days[row]} is before {limits.FIRST_DATE.year} or more than a year ahead",
        )
        return days


def _with_day_as_date(table: Table) -> Table:
    """A column `Day` holds whole dates, unless it has a date or a month beside it."""
    positions = table.header.positions
    if "day" not in positions or {"date", "month"} & positions.keys():
        return table
    return replace(table, header=replace(table.header, positions=positions | {"date": positions["day"]}))


def _shown(cells: pl.Series, row: int) -> str:
    # A typed date may lie beyond what Python can hold.
    return quoted(cells[row]) if cells.dtype == pl.String else f"{cells.to_physical()[row]}"

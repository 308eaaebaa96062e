"""Each row's names and date: from its cells, the lines above it, or the options, in that order."""

from collections.abc import Mapping
from datetime import date, timedelta

import polars as pl

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.known_names import in_english
from kalbhav.sources.options import Options, ignore_flag
from kalbhav.sources.quote_columns import NEEDED
from kalbhav.sources.refusals import has_date_parts
from kalbhav.sources.report import Faults, Report
from kalbhav.tables.cells import parse_text, per_spelling, quoted
from kalbhav.tables.dates import DateParser, order_in_heading
from kalbhav.tables.header import Table

_A_LINE = "a title or section line"


def names(
    name: str, cells: pl.Series, stated: pl.Series | None, options: Options, faults: Faults, report: Report
) -> pl.Series:
    found = parse_text(cells)
    if stated is not None:
        if (found.is_null() & stated.is_not_null()).any():
            report.took(name, f"{_A_LINE}, such as {quoted(stated.drop_nulls()[0])}")
        found = found.fill_null(parse_text(stated))
    if given := options.get(name):
        given = str(given).strip()
        if (found.drop_nulls().unique().str.to_lowercase() != given.lower()).any():
            report.note(f"--{name} was not used where the file names the {name} itself.")
        if found.null_count():
            report.took(name, f"--{name} {quoted(given)}")
        found = found.fill_null(given)
    elif name in NEEDED and (unnamed := options.get("unnamed")) and not found.count():
        found = found.fill_null(unnamed)
    if (found.str.len_bytes() > limits.NAME_LENGTH).any():
        too_long = found.str.len_chars() > limits.NAME_LENGTH
        faults.add(too_long, lambda _: f"the {name} is longer than {limits.NAME_LENGTH} characters")
    if name in NEEDED:
        faults.add(found.is_null(), lambda _: f"no {name}")
    if name == "state":
        found = per_spelling(found, lambda states: pl.Series(map(in_english, states), dtype=pl.String))
        for state in [state for state in found.drop_nulls().unique().sort() if not state.isascii()][:3]:
            report.note(f"{quoted(state)} is no known state's name, and was read as a new state. An alias can join it.")
    return found


class Days:
    def __init__(self, parser: DateParser, options: Options, report: Report) -> None:
        self._parser, self._report = parser, report
        given = options.get("date")
        self._given = parser.parse(pl.Series([given]), lambda _: "--date")[0][0] if given else None

    def of(
        self, table: Table, cells: pl.Series, stated: pl.Series | None, in_titles: Mapping[str, str], faults: Faults
    ) -> pl.Series:
        from_lines = "date" not in table.header and not has_date_parts(table.header) and stated is not None
        if from_lines and stated is not None:
            cells = stated
            if stated.count():
                self._report.took("date", f"{_A_LINE}, such as {quoted(stated.drop_nulls()[0])}")
        elif "date" not in table.header and has_date_parts(table.header):
            parts = (parse_text(table.cells(name)) for name in ("year", "month", "day"))
            cells = pl.select(pl.concat_str(parts, separator="-")).to_series()
        days, unreadable = self._parser.parse(cells, table.body.place, order_in_heading(table.header.heading("date")))
        faults.add(unreadable, lambda row: f"cannot read the date {_shown(cells, row)}")
        if self._given:
            if (days != self._given).any():
                if from_lines and (cells == in_titles.get("date", "")).all():
                    raise KalbhavError(
                        f"Its title has the date {quoted(cells[0])}, and --date says {self._given}. If the title's is "
                        f"the day of the prices, leave out --date. If not, add {ignore_flag(cells[0])}."
                    )
                self._report.note("--date was not used where the file gives the date itself.")
            if days.null_count():
                self._report.took("date", f"--date {self._given}")
            days = days.fill_null(self._given)
        faults.add(days.is_null(), lambda _: "no date")
        last = date.today() + timedelta(days=limits.DAYS_AHEAD)
        faults.add(
            ~days.is_between(limits.FIRST_DATE, last),
            lambda row: f"the date {days[row]} is before {limits.FIRST_DATE.year} or more than a year ahead",
        )
        return days


def _shown(cells: pl.Series, row: int) -> str:
    # A typed date may lie beyond what Python can hold.
    return quoted(cells[row]) if cells.dtype == pl.String else f"{cells.to_physical()[row]}"

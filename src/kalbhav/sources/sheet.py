"""One sheet's tables turned into quotes, from the top down."""

from dataclasses import dataclass, field, replace
from datetime import date

import polars as pl

from kalbhav.quotes import FILE, QUOTE_SCHEMA, as_quotes
from kalbhav.sources import blends, keys, midpoints, provenance, unused, wholesale, within_names
from kalbhav.sources.figures import Figures, check_readable
from kalbhav.sources.fill_down import FillDown
from kalbhav.sources.lines import UNUSED
from kalbhav.sources.options import Options
from kalbhav.sources.quote_columns import FIGURES, NAMES, NEEDED, PRICES
from kalbhav.sources.refusals import ACROSS, check_table
from kalbhav.sources.report import Faults, Report
from kalbhav.sources.sections import Sections
from kalbhav.tables.cells import count_true, matching, quoted
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.dates import DateParser
from kalbhav.tables.header import Header, Table
from kalbhav.tables.numbers import NumberParser, Numbers

# Not the variety or grade: 147 is a wheat.
_NEVER_NUMBERS = (*NEEDED, "district", "unit", "arrival_unit", "source")


@dataclass
class Shared:
    """What the sheets of one file share."""

    options: Options
    vocabulary: Vocabulary
    dates: DateParser
    report: Report
    places: blends.Places = field(default_factory=blends.Places)
    retail_days: set[date] = field(default_factory=set)
    retail_heading: str = ""


class Sheet:
    def __init__(self, first: Table, shared: Shared) -> None:
        self._shared, self._options, self._report = shared, shared.options, shared.report
        self._given = {name for name, value in self._options.items() if value}
        self.sections = Sections(first, self._options, shared.vocabulary)
        self._fill_down = FillDown(self._report)
        self._numbers = NumberParser()
        self._figures = Figures(self._options, self._report)
        self._days = keys.Days(shared.dates, self._options, self._report)
        self._adopted: dict[Header, dict[str, list[int]]] = {}

    def quotes(self, table: Table) -> pl.DataFrame:
        table = self._with_roles_from_cells(_with_day_as_date(table))
        table, numbers, stated, strays, is_range = self._quote_rows(table)
        if not len(table.body):
            self._report.add_faults(strays)
            return pl.DataFrame(schema=QUOTE_SCHEMA)
        self._tell_roles(table.header)
        spares = unused.spare_columns(table, self._shared.vocabulary)

        # A lone name that is no remark only heads the rows below it.
        has_figure = count_true(found.values.is_not_null() for found in numbers.values()) > 0
        faults = Faults(table.body, exempt=~has_figure & (table.body.filled() == 1) & (not table.body.keyed))
        faults.add(table.overlong(), lambda _: "more cells than headings; put quotes round a cell with a comma")
        faults.add(
            table.split_numbers(FIGURES, _NEVER_NUMBERS),
            lambda _: "a number seems cut in two by its comma; write it without one",
        )
        cells = self._fill_down.filled(table)
        has_states = self._take_states_from_markets(table, cells, faults)
        supplied = stated.keys() | self._given | ({"state"} if has_states else set())
        supplied |= set(NEEDED) if "unnamed" in self._given else set()
        check_table(table, self.sections.title, supplied, lambda role: unused.candidates(spares, role))
        unused.check_no_price_is_missed(spares, table.header, _between_bounds(table, spares, numbers))
        wholesale.check_currency(table, stated.get("currency"))

        columns = {
            name: keys.names(name, cells[name], stated.get(name), self._options, faults, self._report) for name in NAMES
        }
        columns["date"] = self._days.of(table, cells["date"], stated.get("date"), self.sections.in_titles, faults)
        check_readable(table, numbers, faults)
        in_row = unused.units_in_remarks(table, spares, self._report)
        for name in ("variety", "commodity"):
            columns[name], in_row[f"the {name}'s name"] = within_names.units_in(
                columns[name], is_variety=name == "variety"
            )
        columns |= self._figures.prices(table, numbers, in_row, stated.get("unit"), faults)
        arrivals = numbers["arrivals_tonnes"]
        columns["arrivals_tonnes"] = self._figures.arrivals(table, arrivals, stated.get("arrival_unit"))
        columns["weighted"] = provenance.weighted(table, self.sections.title + self.sections.footer)
        columns["source"] = provenance.sources(table, self._options.get("source"))
        halfway = midpoints.fill_in(columns, is_range | ("modal_price" not in table.header))
        unused.check_spares(spares, table.header, columns, self._given, self._figures.assumed)
        for measure in stated["measure"].drop_nulls().unique(maintain_order=True) if "measure" in stated else ():
            self._figures.check_mentions({"measure": measure})

        keep = self._kept(table, columns, faults)
        self._report.count("Prices that are the midpoint of a range, and marked so in their source", halfway & keep)
        self._report.add_faults(strays, faults)
        quotes = as_quotes(pl.DataFrame(columns), FILE).filter(keep)
        blends.check_columns(table, spares, quotes, keep, self._report)
        if not table.body.keyed:
            line = stated[UNUSED].filter(keep) if UNUSED in stated else None
            self._shared.places.add(quotes, {"sheet": table.body.sheet, "line": line})
        return quotes

    def finish(self) -> None:
        """A footer speaks for no row, but may have been meant for them all."""
        self._figures.check_mentions(self.sections.in_footer)
        if currency := self.sections.in_footer.get("currency"):
            wholesale.refuse_currency(currency)

    def _with_roles_from_cells(self, table: Table) -> Table:
        if table.header not in self._adopted and len(table.body):
            spares = unused.spare_columns(table, self._shared.vocabulary)
            found = unused.adopted(spares, table.header, self._given | self.sections.in_titles.keys())
            self._adopted[table.header] = {role: [spare.position] for role, spare in found.items()}
            for role, spare in found.items():
                self._report.note(f"The column {quoted(spare.heading)} was read as the {role.replace('_', ' ')}.")
        positions = table.header.positions | self._adopted.get(table.header, {})
        return replace(table, header=replace(table.header, positions=positions))

    def _tell_roles(self, header: Header) -> None:
        for role in header.positions:
            if "unit" not in role:  # a unit's origin is told row by row
                heading = header.heading(role)
                self._report.took(role, "the headings" if heading == ACROSS else f"column {quoted(heading)}")
        said = f"{self.sections.title} {header.heading('modal_price')}".lower()
        if "retail" in said and "wholesale" not in said and "price_type" not in header:
            self._report.note("It speaks of retail prices, which were read as any market's wholesale prices are.")
        self._report.ignored |= dict.fromkeys(header.unused().values())

    def _quote_rows(self, table: Table) -> tuple[Table, dict[str, Numbers], dict[str, pl.Series], Faults, pl.Series]:
        """The table without its totals and remarks, its numbers, what remarks say of each row, strays and ranges."""
        totals = table.totals((*NEEDED, "district", "date"), ("variety", "grade"))
        self._report.count("Rows of totals or averages passed over", totals)
        # Humanitarian data sets tag their columns in a second row: #date, #value.
        tags = matching(table.cells("date"), "^#[a-z]") & matching(table.cells("modal_price"), "^#[a-z]")
        table, is_range = midpoints.with_ranges_split(replace(table, body=table.body.where(~totals & ~tags)))
        numbers = self._numbers.parse(
            {name: table.cells(name) for name in FIGURES},
            semicolons=table.body.separator == ";",
            money=() if table.body.keyed else PRICES,
        )
        has_figure = count_true(found.values.is_not_null() for found in numbers.values()) > 0
        outline = self.sections.outline(table, has_figure)
        strays, body = Faults(table.body), table.body
        if not outline.remarks.any():
            return table, numbers, outline.stated, strays, is_range

        first_cells = body.first_cells()
        strays.add(outline.strays, lambda row: f"not a row of the table: {quoted(first_cells[row])}")
        if (role := self.sections.lines.bare_field) in outline.stated:
            self._report.note(f"Lines of one cell were read as the {role} of the rows below them.")
        keep = ~outline.remarks
        return (
            replace(table, body=body.where(keep)),
            {name: found.where(keep) for name, found in numbers.items()},
            {name: values.filter(keep) for name, values in outline.stated.items()},
            strays,
            is_range.filter(keep),
        )

    def _take_states_from_markets(self, table: Table, cells: dict[str, pl.Series], faults: Faults) -> bool:
        if "state" in table.header or cells["market"].dtype != pl.String:
            return False
        markets, states, unknown = within_names.states_in(cells["market"])
        if not states.count():
            return False
        faults.add(unknown, lambda row: f"{quoted(markets[row])} ends in no known state's code; write the state's name")
        cells["market"], cells["state"] = markets, states
        self._report.took("state", "the end of the market's name")
        self._report.note(
            f"States were read from the markets' names: {', '.join(states.drop_nulls().unique().sort())}."
        )
        return True

    def _kept(self, table: Table, columns: dict[str, pl.Series], faults: Faults) -> pl.Series:
        empty = columns["modal_price"].is_null() & columns["arrivals_tonnes"].is_null()
        faults.add(empty & ((columns["min_price"] > 0) | (columns["max_price"] > 0)), lambda _: "no modal price")
        self._report.count("Rows with neither a price nor arrivals", empty & ~faults.left_out)
        keep = ~(empty | faults.left_out)
        if (retail := wholesale.other_rows(table) & keep).any():
            self._report.count("Retail and other prices left out, as not wholesale", retail)
            self._shared.retail_days.update(columns["date"].filter(retail).unique())
            self._shared.retail_heading = table.header.heading("price_type")
        return keep & ~retail


def _with_day_as_date(table: Table) -> Table:
    """A column `Day` holds whole dates, unless it has a date or a month beside it."""
    positions = table.header.positions
    if "day" not in positions or {"date", "month"} & positions.keys():
        return table
    return replace(table, header=replace(table.header, positions=positions | {"date": positions["day"]}))


def _between_bounds(table: Table, spares: list[unused.Spare], numbers: dict[str, Numbers]) -> list[int]:
    """The positions of the unused columns whose numbers mostly lie between the minimum and the maximum."""
    found = []
    for spare in spares if "modal_price" not in table.header else ():
        values = NumberParser().parse({"": table.body.column(spare.position)})[""].values
        inside = (values >= numbers["min_price"].values) & (values <= numbers["max_price"].values)
        if inside.sum() > inside.count() / 2:
            found.append(spare.position)
    return found

"""Finding the header among a grid's rows, again wherever pages were pasted together."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import polars as pl

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.cells import matching, no_text, quoted
from kalbhav.tables.columns import Vocabulary, as_typed, told_apart
from kalbhav.tables.containers.grid import Grid, Row

_FIGURE = r"^\W*(?i:rs|inr)?\W*\d"
_WORDS_IN_A_GROUP = 4  # of headings, such as "Price in Rs/kg" over Min and Max
_NUMBER = re.compile(r"[\d.,]+")
_TOTAL = (
    r"(?i)\b(grand|sub)?totals?\W*$|^\W*(कुल|योग|कुल योग|एकूण)\W*$"
    r"|^\W*totals?( for| of| arrivals?| records?| rows?|\s*[-:(=])"
)
_AVERAGE = r"(?i)^\W*((overall|weighted|state)\s)?(average|avg|mean|sum|औसत)\W*$"
_REMARKS = re.compile(r"(?i)\W*(remarks?|notes?|comments?|टिप्पणी|शेरा)\W*")
_THOUSANDS = r"^(?i:rs\.?|inr|₹)?\s*[1-9]\d?$"
_HUNDREDS = r"^\d{3}(\.\d+)?(/-)?$"


@dataclass(frozen=True)
class Header:
    headings: Row
    positions: dict[str, list[int]] = field(compare=False)

    def __contains__(self, name: str) -> bool:
        return name in self.positions

    def heading(self, name: str) -> str:
        return (self.headings[self.positions[name][0]] or "") if name in self else ""

    def refuse_ties(self, way_out: str = "Rename or delete all but one.") -> None:
        for name, positions in self.positions.items():
            if len(positions) > 1:
                rivals = " and ".join(quoted(self.headings[position]) for position in positions[:2])
                raise KalbhavError(f"Both {rivals} could be its {name.replace('_', ' ')} column. {way_out}")

    def unused(self) -> dict[int, str]:
        """The headings that name no wanted column, by position."""
        taken = {position for positions in self.positions.values() for position in positions}
        return {at: heading for at, heading in enumerate(told_apart(self.headings)) if heading and at not in taken}

    def __str__(self) -> str:
        named = [quoted(heading) for heading in self.headings if heading]
        return ", ".join(named[:12]) + (", ..." if len(named) > 12 else "")


@dataclass(frozen=True)
class Table:
    """The rows under one header. A long table comes as several, and only a sheet's first has its `titles`."""

    header: Header
    body: Grid
    titles: Sequence[Row] | None = None

    def cells(self, name: str) -> pl.Series:
        if name not in self.header:
            return no_text(len(self.body)).alias(name)
        return self.body.column(self.header.positions[name][0]).alias(name)

    def overlong(self) -> pl.Series:
        """Rows with a cell beyond the last heading, as when a comma in `1,250` splits it in two."""
        width = max(position for position, heading in enumerate(self.header.headings) if heading) + 1
        return self.body.filled(width if self.body.separator else limits.COLUMNS) > 0

    def split_numbers(self, figures: Collection[str], words: Collection[str]) -> pl.Series:
        """Rows where the end of `1,250` fills a column meant for words or remarks, so that no cell is left over."""
        found = pl.repeat(False, len(self.body), eager=True)
        if self.body.separator != ",":
            return found
        positions = {name: at[0] for name, at in self.header.positions.items()}
        for_words = {positions[name] for name in words if name in positions}
        for_words |= {at for at, heading in enumerate(self.header.headings) if _REMARKS.fullmatch(heading or "")}
        for at in (positions[name] for name in figures if name in positions):
            if at + 1 in for_words:
                found |= matching(self.body.column(at), _THOUSANDS) & matching(self.body.column(at + 1), _HUNDREDS)
        return found

    def totals(self, labels: Collection[str], details: Collection[str] = ()) -> pl.Series:
        """Rows that sum up others. A detail such as the grade may be `Average`, but not `Total`."""

        def positions(names: Collection[str]) -> set[int]:
            return {self.header.positions[name][0] for name in names if name in self.header}

        found = pl.repeat(False, len(self.body), eager=True)
        if not self.body.keyed:
            for position in {0, *positions(labels), *positions(details)}:
                pattern = _TOTAL if position in positions(details) else f"{_TOTAL}|{_AVERAGE}"
                found = found | matching(self.body.column(position), pattern)
        return found


def check_named(vocabulary: Vocabulary, headers: Sequence[Header]) -> None:
    """A heading that the user named must be there, or a slip of the pen would pass unseen."""
    seen = {as_typed(heading) for header in headers for heading in told_apart(header.headings) if heading}
    for heading in vocabulary.named.values():
        if headers and as_typed(heading) not in seen:
            raise KalbhavError(f"It has no heading {quoted(heading)}. Its headings are {headers[0]}.")


class TableFinder:
    """Cuts grids into tables. A row is a header if `enough` holds for the names of the columns that it has."""

    def __init__(self, vocabulary: Vocabulary, enough: Callable[[Collection[str]], bool]) -> None:
        self._vocabulary = vocabulary
        self._enough = enough
        self._headers = 0
        self.nearest = Header((), {})  # the likeliest header that was not enough
        self.first_rows: list[Row] = []
        self.sheets_without_table: list[str] = []

    def tables(self, grids: Iterable[Grid]) -> Iterator[Table]:
        header = None
        for grid in grids:
            titles: list[Row] | None = None
            if not grid.continues:
                header, titles, grid = self._first_header(grid)
                if header:
                    self._count_header()
                elif grid.sheet:
                    self.sheets_without_table.append(grid.sheet)
            if header is None:
                if grid.separator:  # the rest of a long text file holds nothing for us
                    return
                continue
            start, repeats = 0, list[int]()
            for row, height, found in list(self._later_headers(grid, header)):  # too many are refused at once
                if found == header:
                    repeats.extend(range(row, row + height))
                    continue
                yield Table(header, grid.part(start, row, without=repeats), titles)
                header, titles, start, repeats = found, None, row + height, []
            yield Table(header, grid.part(start, len(grid), without=repeats), titles)

    def _count_header(self) -> None:
        self._headers += 1
        limits.check_tables(self._headers)

    def _header(self, headings: Row) -> Header:
        last = max((position for position, heading in enumerate(headings) if heading), default=-1)
        return Header(tuple(headings[: last + 1]), self._vocabulary.match(headings))

    def _first_header(self, grid: Grid) -> tuple[Header | None, list[Row], Grid]:
        titles: list[Row] = [(title,) for title in (grid.sheet, grid.title) if title]
        rows = [grid.headings] if grid.headings is not None else grid.cells.head(limits.TITLE_ROWS + 1).rows()
        self.first_rows = self.first_rows or [*titles, *rows[:5]]
        for index, row in enumerate(rows[: limits.TITLE_ROWS]):
            above, below = rows[index - 1] if index else (), rows[index + 1] if index + 1 < len(rows) else ()
            header, height = self._header_at(above, row, below)
            if self._enough(header.positions):
                return header, titles + rows[:index], grid if grid.keyed else grid.part(index + height, len(grid))
            if len(header.positions) > len(self.nearest.positions):
                self.nearest = header
        return None, titles, grid

    def _later_headers(self, grid: Grid, header: Header) -> Iterator[tuple[int, int, Header]]:
        """The row, height and content of each further header."""
        if grid.keyed:
            return
        rows = pl.int_range(len(grid), eager=True)
        for name, positions in header.positions.items():
            if self._vocabulary.columns[name].kind != "text":
                rows = rows.filter(~grid.column(positions[0]).gather(rows).str.contains(_FIGURE).fill_null(False))
        rows = rows.filter(self._heading_counts(grid.cells[rows]) >= min(2, len(header.positions)))
        next_free = 0
        for index in rows:
            if index >= next_free:
                below = grid.cells.row(index + 1) if index + 1 < len(grid) else ()
                found, height = self._header_at(
                    grid.cells.row(index - 1) if index else (), grid.cells.row(index), below
                )
                if self._enough(found.positions):
                    if found != header:
                        self._count_header()
                    header, next_free = found, index + height
                    yield index, height, found

    def _heading_counts(self, cells: pl.DataFrame) -> pl.Series:
        counts = pl.zeros(len(cells), pl.Int32, eager=True)
        for column in cells if len(cells) else ():
            headings = [cell for cell in column.drop_nulls().unique() if self._vocabulary.meaning(cell)]
            counts += column.is_in(headings).fill_null(False).cast(pl.Int32)
        return counts

    def _header_at(self, above: Row, row: Row, below: Row) -> tuple[Header, int]:
        """A header may take two rows: `Price` over `Min` and `Max`, or a row of units under the names."""
        alone = self._header(row)
        if not alone.positions:
            return alone, 1
        if not any(cell[0].isdigit() for cell in below if cell) and not self._enough(self._vocabulary.match(below)):
            joined = self._header(self._stacked(row, below))
            if self._says_more(joined, alone):
                return joined, 2
        if any(_NUMBER.fullmatch(cell) for cell in above if cell):  # the last row of the table before
            return alone, 1
        if len(filled := [cell for cell in above if cell]) == 1 and self._is_title(filled[0], above, alone):
            return alone, 1
        joined = self._header(self._stacked(above, row))
        return joined if self._says_more(joined, alone) and len(joined.positions) == len(alone.positions) else alone, 1

    def _is_title(self, cell: str, above: Row, header: Header) -> bool:
        """Of a lone cell above the header: it is long, or starts where no figure does."""
        starts_with_figure = any(self._vocabulary.is_figure(name) for name, at in header.positions.items() if 0 in at)
        return len(cell.split()) > _WORDS_IN_A_GROUP or (bool(above[0]) and not starts_with_figure)

    def _stacked(self, upper: Row, lower: Row) -> Row:
        headings: list[str | None] = []
        group = None
        for top, bottom in zip_longest(upper, lower):
            group = top or group  # a merged cell keeps its text in its first column
            both = self._vocabulary.meaning(f"{group} {bottom}") if group and bottom else None
            is_twin = bool(group and bottom) and lower.count(bottom) > 1  # `Min` under `Wholesale` and under `Retail`
            if is_twin or (both and self._vocabulary.columns[both[0]].kind != "text"):
                headings.append(f"{group} {bottom}")
            else:
                headings.append(bottom if self._vocabulary.meaning(bottom) else top or bottom)
        return tuple(headings)

    def _says_more(self, joined: Header, alone: Header) -> bool:
        figures = [name for name in joined.positions if self._vocabulary.is_figure(name)]
        return len(joined.positions) >= len(alone.positions) and any(
            len(joined.heading(name)) > len(alone.heading(name)) for name in figures
        )

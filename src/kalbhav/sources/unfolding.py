"""A wide sheet as ordinary tables: one for each day, crop or market across, under the same titles."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, groupby

import polars as pl

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.known_names import crops_named
from kalbhav.sources.options import Options, names_in
from kalbhav.sources.quote_columns import FIGURES, is_quote_header
from kalbhav.sources.refusals import ACROSS
from kalbhav.sources.report import Report
from kalbhav.sources.titles import facts_in, text_of
from kalbhav.sources.wide import NUMBER, Columns, Layout, Setting, layout_of, stacked
from kalbhav.tables.cells import count_true, matching, parse_text, quoted
from kalbhav.tables.columns import Vocabulary
from kalbhav.tables.containers.grid import Grid, Row, cells_of, trimmed
from kalbhav.tables.header import Header, Table, TableFinder

_ROWS_JUDGED = 20
_LINES_CARRIED = 20  # section lines, from one header to the next


class Unfolder:
    def __init__(self, finder: TableFinder, vocabulary: Vocabulary, options: Options, report: Report) -> None:
        self._finder, self._vocabulary, self._options, self._report = finder, vocabulary, options, report

    def tables(self, grids: Iterable[Grid]) -> Iterator[Table]:
        """The tables of every sheet, wide or not."""
        for _, pieces in groupby(_numbered_by_sheet(grids), key=lambda pair: pair[0]):
            rest = (grid for _, grid in pieces)
            read = [next(rest)]
            if not len(read[0]):  # Parquet gives its headings first
                read += [grid for grid in [next(rest, None)] if grid is not None]
            top = _as_text(replace(read[-1].part(0, min(len(read[-1]), limits.TITLE_ROWS + _ROWS_JUDGED))))
            if (start := self._first_wide_row(top)) is None:
                yield from self._finder.tables(chain(read, rest))
            else:
                yield from self._unfolded(_joined(chain(read, rest)), start)

    def _first_wide_row(self, grid: Grid) -> int | None:
        titles = _outer_titles(grid)
        for index in range(min(len(grid), 1 if grid.line_word == "record" else limits.TITLE_ROWS)):
            if self._header_at(grid, index, titles):
                return index
            row = grid.cells.row(index)
            if is_quote_header(self._vocabulary.match(row)):
                break
            titles.append(row)
        return None

    def _header_at(self, grid: Grid, index: int, titles: list[Row]) -> tuple[Layout, int] | None:
        """A wide header that starts at the row, and its height. It has numbers under it."""
        row = grid.cells.row(index)
        if sum(map(bool, row)) < 2:
            return None
        texts = [text_of(title) for title in titles[-_LINES_CARRIED:]]
        supplied = {name for name, value in self._options.items() if value}
        supplied |= {name for text in texts for name in facts_in(text, self._vocabulary)}
        if any(len(text.split()) < 4 and crops_named(text) for text in texts):
            supplied.add("commodity")
        told = names_in("headings", self._options)
        setting = Setting(self._vocabulary, texts, supplied, told, self._options.get("market"))
        both = stacked(row, grid.cells.row(index + 1), self._vocabulary) if index + 1 < len(grid) else None
        for headings, height in ((both, 2), (row, 1)):
            if headings and (layout := layout_of(headings, setting, is_stacked=height == 2)):
                below = grid.part(index + height, min(len(grid), index + height + _ROWS_JUDGED))
                if layout := self._with_numbers(layout, below):
                    return layout, height
        return None

    def _with_numbers(self, layout: Layout, below: Grid) -> Layout | None:
        """The layout, if numbers follow it. A block of text, such as `Trader`, is a shared column after all."""
        if layout.role is None:
            return layout
        shared, blocks, found = dict(layout.shared), [], False
        for key, columns in layout.blocks:
            cells = parse_text(below.column(next(iter(columns)))).drop_nulls()
            if len(cells) and not re.search(NUMBER, cells[0]) and layout.role != "date" and len(columns) == 1:
                shared |= dict.fromkeys(columns, key or "")
            else:
                blocks.append((key, columns))
                found |= bool(len(cells) and re.search(NUMBER, cells[0]))
        is_enough = found and (len(blocks) > 1 or len(layout.blocks) == 1 or layout.role == "commodity")
        return Layout(dict(sorted(shared.items())), blocks, layout.role) if is_enough else None

    def _unfolded(self, grid: Grid, start: int) -> Iterator[Table]:
        titles = [*_outer_titles(grid), *grid.cells.head(start).rows()]
        header, count = self._header_at(grid, start, titles), 0
        parts = []
        while header:
            layout, height = header
            body = grid.part(start + height, len(grid))
            stop, header, lines = self._next_header(body, layout, titles)
            count += len(layout.blocks)
            limits.check(count, limits.BLOCKS, "days, crops or markets across its headers", "Split the file.")
            parts.append((body.part(0, stop), layout, titles))
            start += height + stop
            titles = [*titles, *lines]
            titles[_LINES_CARRIED:-_LINES_CARRIED] = []
        for part in parts:
            yield from self._tables(*part)

    def _next_header(
        self, body: Grid, layout: Layout, titles: list[Row]
    ) -> tuple[int, tuple[Layout, int] | None, list[Row]]:
        """Where the rows under a header end, the header there, and the section lines on the way."""
        values = [body.column(at) for _, columns in layout.blocks for at in columns]
        has_price = (
            count_true(
                matching(cells, r"^\W*(?i:rs|inr)?\W*\d[\d,.]*($|[^-/\d,.\sa-zA-Z]|/-|/[a-z])") for cells in values
            )
            > 0
        )
        is_headed = count_true(
            [has_price & False, *(body.column(at).eq_missing(text) for at, text in layout.shared.items())]
        )
        lines: list[Row] = []
        for index in (~has_price | (is_headed > 0)).arg_true():
            if header := self._header_at(body, index, [*titles, *lines[-_LINES_CARRIED:]]):
                return index, header, lines
            row = body.cells.row(index)
            if is_quote_header(self._vocabulary.match(row)):
                raise KalbhavError(
                    f"At {body.place(index)}, a wide table gives way to another kind. Split the file there."
                )
            if sum(map(bool, row)) <= 2:
                lines.append(row)
        return len(body), None, lines

    def _tables(self, body: Grid, layout: Layout, titles: list[Row]) -> Iterator[Table]:
        if layout.role:
            keys = ", ".join(quoted(key) for key, _ in layout.blocks[:3]) + (", ..." if len(layout.blocks) > 3 else "")
            self._report.note(f"Its headings were read as each column's {layout.role}: {keys}.")
        width = max(at for _, columns in [(None, layout.shared), *layout.blocks] for at in columns) + 1
        filled = count_true(body.column(at).is_not_null() for _, columns in layout.blocks for at in columns) > 0
        for number, (key, columns) in enumerate(layout.blocks):
            own = count_true(body.column(at).is_not_null() for at in columns) > 0
            headings: Columns = layout.shared | columns
            cells = [body.column(at) for at in headings]
            positions = self._vocabulary.match(list(headings.values()))
            if len(layout.blocks) > 1 and layout.role:  # a row's total or average is no one block's
                shared = len(layout.shared)
                positions = {name: at for name, at in positions.items() if name not in FIGURES} | {
                    name: [shared + place for place in at]
                    for name, at in self._vocabulary.match(list(columns.values())).items()
                }
            names = list(headings.values())
            if layout.role:
                positions[layout.role] = [len(cells)]
                cells.append(pl.select(pl.when(filled).then(pl.lit(key, pl.String))).to_series())
                names.append(ACROSS)
            cells += [body.column(at) for at in range(width, body.cells.width)]  # so that overlong rows show
            part = replace(body, cells=pl.DataFrame({str(at): column for at, column in enumerate(cells)}))
            if not layout.role and number:
                part = _with_lines_of(part, body, own)
            yield Table(
                Header(tuple(names), positions), part.where(part.filled() > 0), _titles_of(titles, layout, columns)
            )


def _with_lines_of(part: Grid, body: Grid, own: pl.Series) -> Grid:
    """A section line in the first cell speaks for the tables to its right too."""
    is_line = (body.filled() == 1) & ~own & matching(body.column(0), r":|\d[-/.]\d")
    first = body.column(0).zip_with(is_line, part.column(0)).alias("0")
    return replace(part, cells=part.cells.with_columns(first))


def _titles_of(titles: list[Row], layout: Layout, columns: Columns) -> list[Row]:
    """Above tables side by side, a row with a cell over each has a title for each."""
    if layout.role:
        return titles

    def over(row: Row, block: Columns) -> Row:
        return row[min(block) : max(block) + 1]

    def is_split(row: Row) -> bool:
        kinds = {frozenset(facts_in(text_of(over(row, block)))) for _, block in layout.blocks}
        return len(kinds) == 1 and all(any(over(row, block)) for _, block in layout.blocks)

    return [over(row, columns) if is_split(row) else row for row in titles]


def _outer_titles(grid: Grid) -> list[Row]:
    return [(title,) for title in (grid.sheet, grid.title) if title]


def _numbered_by_sheet(grids: Iterable[Grid]) -> Iterator[tuple[int, Grid]]:
    number = 0
    for grid in grids:
        number += not grid.continues
        yield number, grid


def _as_text(grid: Grid) -> Grid:
    """A format's own headings become the first row."""
    if grid.headings is None:
        return grid
    cells = pl.concat([cells_of([grid.headings]), grid.cells.cast(pl.String)], how="diagonal")
    return trimmed(
        replace(grid, cells=cells, lines=pl.Series([0]).append(grid.lines), headings=None, line_word="record")
    )


def _joined(pieces: Iterable[Grid]) -> Grid:
    kept, cells = [], 0
    for piece in pieces:
        cells += len(piece) * piece.cells.width
        limits.check_cells(cells)
        kept.append(piece)
    frame = pl.concat([piece.cells.cast(pl.String) for piece in kept], how="diagonal")
    return _as_text(replace(kept[0], cells=frame, lines=pl.concat([piece.lines for piece in kept])))

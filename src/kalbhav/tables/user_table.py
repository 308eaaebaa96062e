"""Any small table that a user hands over, read by the columns that are wanted from it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from kalbhav.runtime import limits
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.cells import matching, parse_text, quoted
from kalbhav.tables.columns import Column, Kind, Vocabulary
from kalbhav.tables.containers.opening import naming, read_grids
from kalbhav.tables.dates import DateParser, order_in_heading
from kalbhav.tables.header import Header, Table, TableFinder, check_named
from kalbhav.tables.numbers import NumberParser

__all__ = ["Column", "UserTable", "read_table", "read_user_table"]

_NOTE = r"(?i)^(notes?|sources?|page|generated|exported|printed)\b"


@dataclass(frozen=True)
class UserTable:
    """The three frames have the same rows."""

    rows: pl.DataFrame  # `line` and the wanted columns, typed
    headings: pl.DataFrame  # the heading that each wanted column had above each row, or null
    unused: pl.DataFrame  # as text under their own headings, the filled columns that were neither read nor ignored
    titles: list[str]  # the lines above the header


def read_table(
    path: Path | str,
    columns: Sequence[Column],
    others: Kind | None = None,
    *,
    named: Mapping[str, str] | None = None,
    ignore: Collection[str] = (),
) -> pl.DataFrame:
    """`line` and the wanted columns, typed. With `others`, the remaining columns too, under their own headings.

    `named` gives a column's heading, in any language, and the headings in `ignore` are not read.
    Titles, footers, totals, empty rows and `#` comments are passed over. Any other faulty row is an error.
    """
    parts = _parts(Path(path), Vocabulary(columns, named, ignore), others, every_column=others is not None)
    return pl.concat([rows for _, rows in parts], how="diagonal")


def read_user_table(
    path: Path | str, columns: Sequence[Column], *, named: Mapping[str, str] | None = None, ignore: Collection[str] = ()
) -> UserTable:
    """As `read_table`, with all that it passed over, for a caller that must not guess in silence."""
    vocabulary = Vocabulary(columns, named, ignore)
    parts = _parts(Path(path), vocabulary, None, every_column=True)
    headings, unused = [], []
    for table, rows in parts:
        above = {column.name: pl.lit(table.header.heading(column.name) or None, pl.String) for column in columns}
        headings.append(rows.with_columns(**above).select(*above))
        spare = {text: at for at, text in table.header.unused().items() if not vocabulary.ignores(text)}
        cells = {text: parse_text(table.body.column(at)) for text, at in spare.items()}
        # No heading is empty, so that name can hold the rows of a part with nothing unused.
        unused.append(
            pl.DataFrame({"": rows["line"]} | {text: found for text, found in cells.items() if found.count()})
        )
    return UserTable(
        pl.concat([rows for _, rows in parts]),
        pl.concat(headings),
        pl.concat(unused, how="diagonal").drop(""),
        [" ".join(filter(None, row)) for table, _ in parts for row in table.titles or ()],
    )


def _parts(
    path: Path, vocabulary: Vocabulary, others: Kind | None, every_column: bool
) -> list[tuple[Table, pl.DataFrame]]:
    columns = list(vocabulary.columns.values())
    required = {column.name for column in columns if column.required}
    finder = TableFinder(vocabulary, lambda found: bool(found) and required <= set(found))
    numbers, dates = NumberParser(), DateParser(has_option=False)
    with naming(path):
        parts = []
        for table in finder.tables(read_grids(path, vocabulary, limits.ROWS_IN_MEMORY, every_column=every_column)):
            table.header.refuse_ties()
            table, wanted = _with_others(table, vocabulary, others) if others else (table, columns)
            table = without_asides(table, columns)
            parts.append((table, _typed(table, wanted, numbers, dates)))
        if not parts:
            raise _no_header(columns, finder)
        check_named(vocabulary, [table.header for table, _ in parts])
        dates.finish()
        return parts


def _no_header(columns: Sequence[Column], finder: TableFinder) -> KalbhavError:
    required = [column.name for column in columns if column.required] or [columns[0].name]
    missing = " or ".join(name for name in required if name not in finder.nearest)
    found = f" Its headings are {finder.nearest}." if finder.nearest.positions else ""
    return KalbhavError(f"It has no column for {missing}.{found} It needs a header row with: {', '.join(required)}.")


def _with_others(table: Table, vocabulary: Vocabulary, kind: Kind) -> tuple[Table, list[Column]]:
    positions, wanted = dict(table.header.positions), list(vocabulary.columns.values())
    for position, heading in table.header.unused().items():
        if not vocabulary.ignores(heading):
            if heading == "line" or any(heading == column.name for column in wanted):
                raise KalbhavError(f"The heading {quoted(heading)} is already in use. Rename that column.")
            positions[heading] = [position]
            wanted.append(Column(heading, kind=kind, required=False))
    return Table(Header(table.header.headings, positions), table.body), wanted


def without_asides(table: Table, columns: Sequence[Column], rows_commented_out: bool = True) -> Table:
    """Where a row may start with a name such as `#12`, only a lone cell is a comment."""
    body = table.body
    if body.keyed:
        return table
    first, lone = body.first_cells(), body.filled() == 1
    aside = (matching(first, "^#") & (lone | rows_commented_out)) | (lone & matching(first, _NOTE))
    if any(column.kind == "number" for column in columns):
        aside = aside | table.totals(())
    if sum(column.required and not column.blanks for column in columns) > 1:
        # Lone cells set off by an empty row are a title or a footer. Among the rows, they are faulty rows.
        set_off = (body.lines.diff() > 1).fill_null(False)
        aside = aside | (lone & set_off.set(lone & ~set_off, None).forward_fill().fill_null(False))
    return Table(table.header, body.where(~aside), table.titles)


def _typed(table: Table, columns: Sequence[Column], numbers: NumberParser, dates: DateParser) -> pl.DataFrame:
    body = table.body

    def refuse(faulty: pl.Series, fault: Callable[[int], str]) -> None:
        if faulty.any():
            row = faulty.arg_true()[0]
            raise KalbhavError(f"At {body.place(row)}, {fault(row)}")

    def typed(column: Column) -> pl.Series:
        name, cells = column.name, table.cells(column.name)
        if column.kind == "number":
            values, parsed = figures[name].values, figures[name]
            refuse(
                parsed.unreadable | parsed.units.is_not_null(),
                lambda row: f"the {name} {quoted(cells[row])} is not a plain number. Write it like 1250.5.",
            )
        elif column.kind == "date":
            values, unreadable = dates.parse(cells, body.place, order_in_heading(table.header.heading(name)))
            refuse(unreadable, lambda row: f"the {name} {quoted(cells[row])} is not a date. Write it as YYYY-MM-DD.")
        else:
            values = parse_text(cells)
        if column.required and not column.blanks:
            refuse(values.is_null(), lambda _: f"the {name} is missing. Fill it in, or delete the row.")
        return values.alias(name)

    refuse(table.overlong(), lambda _: "there are more cells than headings. Put quotes round a cell with a comma.")
    # A text column here may hold numbers, such as a farmer's, so only remarks count as meant for words.
    refuse(
        table.split_numbers([column.name for column in columns if column.kind == "number"], words=()),
        lambda _: "a number seems cut in two by its comma. Write it without one.",
    )
    figures = numbers.parse(
        {column.name: table.cells(column.name) for column in columns if column.kind == "number"},
        semicolons=body.separator == ";",
    )
    return pl.DataFrame([body.lines.alias("line"), *map(typed, columns)])

"""Writing an Excel workbook of one sheet, in which text stays text."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import polars as pl

from kalbhav.runtime.errors import KalbhavError

MOST_ROWS = 1_048_575  # under the header
_WIDTHS = (11, 30)


@contextmanager
def new_workbook(file: BinaryIO) -> Iterator[tuple[Any, Any]]:
    """The workbook and its sheet, whose rows must be written in order."""
    from xlsxwriter import Workbook

    options = {"constant_memory": True, "default_date_format": "yyyy-mm-dd", "nan_inf_to_errors": True}
    with Workbook(file, options) as book:
        sheet = book.add_worksheet()
        # Left to itself, the writer turns text that looks like a formula or a link into one.
        sheet.add_write_handler(str, type(sheet).write_string)
        yield book, sheet


def write_workbook(table: pl.LazyFrame, path: Path) -> None:
    if (count := table.select(pl.len()).collect().item()) > MOST_ROWS:
        raise KalbhavError(f"A workbook holds {MOST_ROWS:,} rows, and this has {count:,}. Write a .csv or .parquet.")
    rows = table.collect().fill_nan(None)
    with path.open("wb") as file, new_workbook(file) as (book, sheet):
        for column, values in enumerate(rows.head(1000).iter_columns()):
            longest = max(map(len, [values.name, *(values.drop_nulls() if values.dtype == pl.String else ())]))
            sheet.set_column(column, column, min(max(longest + 2, _WIDTHS[0]), _WIDTHS[1]))
        sheet.freeze_panes(1, 0)
        sheet.write_row(0, 0, rows.columns, book.add_format({"bold": True}))
        for number, row in enumerate(rows.iter_rows(), 1):
            sheet.write_row(number, 0, row)

"""How much a file may hold. Each limit lies well above what users bring; docs/limits.md lists them."""

from datetime import date

from kalbhav.runtime.errors import KalbhavError

MB = 1_000_000

FILE_BYTES = 20_000 * MB  # CSV and Parquet, which are read a piece at a time
DOCUMENT_BYTES = 100 * MB  # JSON, XML, HTML and workbooks, which are read whole
EXPANDED_BYTES = 500 * MB  # a workbook once unpacked
ROW_GROUP_BYTES = 4_000 * MB  # one row group of a Parquet file once unpacked
ROWS = 300_000_000
ROWS_IN_MEMORY = 30_000_000
CELLS = 20_000_000  # of a file that is read whole, counting the empty cells between the filled ones
COLUMNS = 256
TABLES = 1_000  # sheets, and changes of header
BLOCKS = 4_000  # days, crops or markets across all the headers of a wide sheet
CELL_LENGTH = 10_000
LINE_LENGTH = 100_000
TITLE_ROWS = 200  # the first header must come within these
NAME_LENGTH = 200
NESTING = 64
FIRST_DATE = date(1980, 1, 1)
DAYS_AHEAD = 366


def check(amount: int, limit: int, what: str, way_out: str) -> None:
    if amount > limit:
        raise KalbhavError(f"It has more than {limit:,} {what}, which is the limit. {way_out}")


def check_bytes(size: int, limit: int, what: str, way_out: str) -> None:
    check(-(-size // MB), limit // MB, f"MB {what}", way_out)


def check_columns(count: int) -> None:
    check(count, COLUMNS, "columns", "Delete the columns that are not needed.")


def check_cells(count: int, limit: int | None = None) -> None:
    check(count, limit or CELLS, "cells", "Delete stray cells far from the table, or save it as CSV.")


def check_cell_length(length: int) -> None:
    check(length, CELL_LENGTH, "characters in one cell", "Shorten or delete that cell.")


def check_nesting(depth: int) -> None:
    check(depth, NESTING, "levels of nesting", "Save the records as a plain list, or as CSV.")


def check_rows(count: int, limit: int) -> None:
    check(count, limit, "rows", "Split it into several files.")


def check_tables(count: int) -> None:
    check(count, TABLES, "sheets or different headers", "Put the rows under one header, or split the file.")

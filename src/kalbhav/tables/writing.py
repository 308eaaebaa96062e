"""Writing a result table where the user asked for it."""

from pathlib import Path

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.runtime.stored import check_writable, explaining_unwritable, replacing
from kalbhav.tables.workbook import write_workbook

# A spreadsheet runs a cell that starts like this as a formula, unless an apostrophe comes first.
_FORMULA = r"^(\s*[=+\-@]|[\t\r])"


def check_table_path(path: Path) -> None:
    """Refuse a path that `write_table` cannot serve. Call it before long work."""
    if path.suffix.lower() not in (".parquet", ".csv", ".xlsx"):
        raise KalbhavError(f"Cannot tell what to write from the name {path.name!r}. End it in .xlsx, .parquet or .csv.")
    check_writable(path)


def without_formulas(table: pl.LazyFrame) -> pl.LazyFrame:
    text = [name for name, dtype in table.collect_schema().items() if dtype in (pl.String, pl.Categorical, pl.Enum)]
    return table.with_columns(pl.col(text).cast(pl.String).str.replace(_FORMULA, "'${1}"))


def write_table(table: pl.DataFrame | pl.LazyFrame, path: Path) -> None:
    """Write Parquet, CSV or a workbook, by the name's ending, whole or not at all."""
    check_table_path(path)
    with explaining_unwritable(path), replacing(path) as draft:
        if path.suffix.lower() == ".csv":
            without_formulas(table.lazy()).sink_csv(draft)
        elif path.suffix.lower() == ".xlsx":
            write_workbook(table.lazy(), draft)
        else:
            table.lazy().sink_parquet(draft)

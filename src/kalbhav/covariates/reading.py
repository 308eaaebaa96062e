"""A user's file as rows with a date, the labels that it has, and its figures."""

from pathlib import Path
from typing import NamedTuple

import polars as pl

from kalbhav.covariates.description import DESCRIPTION_FILE, Description, PeriodName
from kalbhav.covariates.periods import guess_period, month_dates, refuse_swapped_months
from kalbhav.runtime.errors import KalbhavError
from kalbhav.tables.containers.opening import naming
from kalbhav.tables.user_table import Column, read_table

_ROLES = (
    Column("date", ("day", "ts", "time", "week"), "date", required=False),
    Column("month", ("period", "month year"), required=False),
    Column("year", required=False),
    Column("state", ("state ut",), required=False),
    Column("district", required=False),
    Column("market", ("mandi",), required=False),
    Column("commodity", ("item", "crop", "group"), required=False),
    Column("latitude", ("lat",), "number", required=False),
    Column("longitude", ("lon", "long", "lng"), "number", required=False),
)
# Columns that tables commonly carry and that measure nothing.
_LABELS = ("code", "weight", "sector", "id", "s no", "sl no", "sr no", "unit", "source", "station", "notes", "remarks")


class DatedRows(NamedTuple):
    rows: pl.DataFrame
    figures: list[str]  # the names of the columns of figures
    period: PeriodName


def read_dated_rows(path: Path, description: Description) -> DatedRows | None:
    """None for a table without dates."""
    columns = _wanted_columns(description)
    rows = _read(path, columns, description)
    time_column = next((name for name in ("date", "month", "year") if name in rows), None)
    if time_column is None:
        return None
    for name, wanted in description.where.items():
        rows = rows.filter(pl.col(name).str.to_lowercase() == wanted.lower())
    labels = {"line", *(column.name for column in columns)}
    figures = description.values or [name for name in rows.columns if name not in labels and rows[name].count()]
    with naming(path):
        if rows.is_empty() or not figures:
            meeting = " that meet its `where`" if description.where else ""
            raise KalbhavError(f"It has no figures{meeting}. Add some, or remove it.")
        dates = _dates(rows)
        refuse_swapped_months(dates, monthly="month" in (time_column, description.period))
    period = description.period or ("year" if time_column == "year" else guess_period(dates))
    return DatedRows(rows.with_columns(date=dates), figures, period)


def _wanted_columns(description: Description) -> list[Column]:
    """A heading that the description names loses the meaning that it would otherwise have."""
    headings = {str(role): heading for role, heading in description.columns.items()}
    listed = description.values or []
    taken = {heading.casefold() for heading in (*headings.values(), *listed, *description.where)}
    columns = []
    for role in _ROLES:
        if role.name in headings:
            columns.append(Column(role.name, [headings[role.name]], role.kind, blanks=True))
        elif role.name not in taken:
            spellings = [name for name in role.spellings if name not in taken]
            columns.append(Column(role.name, spellings, role.kind, required=False))
    columns += [Column(name, kind="number", blanks=True) for name in listed]
    columns += [Column(name, blanks=True) for name in description.where if name not in headings]
    return columns + [Column(name, required=False) for name in _LABELS if not listed and name not in taken]


def _read(path: Path, columns: list[Column], description: Description) -> pl.DataFrame:
    try:
        rows = read_table(path, columns, None if description.values else "number")
    except KalbhavError as error:
        if not description.values and "is not a plain number" in str(error):
            raise KalbhavError(
                f"{error} If that column holds no figures, list those that do as `values` in {DESCRIPTION_FILE}."
            ) from error
        raise
    # A column that the file lacks comes back empty.
    return rows.drop(
        column.name for column in columns if not column.required and rows[column.name].count() == 0 < len(rows)
    )


def _dates(rows: pl.DataFrame) -> pl.Series:
    if "date" not in rows:
        # A year alone starts with its January, and a financial year such as 2019-20 with its April.
        year = pl.col("year").str.replace(r"^(\d{4})[-/]\d{2,4}$", "${1}-04").str.replace(r"^(\d{4})$", "${1}-01")
        return month_dates(rows if "month" in rows else rows.select("line", month=year))
    if rows["date"].has_nulls():
        line = rows.filter(pl.col("date").is_null())["line"][0]
        raise KalbhavError(f"At line {line}, the date is missing. Fill it in, or delete the row.")
    return rows["date"]

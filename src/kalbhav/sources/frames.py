"""Quotes from a pandas or Polars frame, whose columns are understood as a file's are."""

from typing import Any, Unpack

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.options import Options, check_options
from kalbhav.sources.quote_columns import VOCABULARY
from kalbhav.sources.reader import read_pieces
from kalbhav.sources.report import Report
from kalbhav.tables.containers.columnar import arrow_series, frame_grid


def quotes_from_frame(frame: Any, **options: Unpack[Options]) -> pl.DataFrame:
    """Bad rows are left out, with a warning. The options are those of `read_quotes`."""
    check_options(options)
    report = Report()
    try:
        quotes = pl.concat(read_pieces([frame_grid(_columns(frame))], options, report))
    except KalbhavError as error:
        raise KalbhavError(f"Cannot read the frame. {error}") from error
    report.warn("The frame")
    return quotes


def understood_columns(frame: Any) -> set[str]:
    """The parts of a quote, such as `state`, for which the frame has a column."""
    return {meaning[0] for heading, _ in _headed(frame) if (meaning := VOCABULARY.meaning(heading))}


def _columns(frame: Any) -> list[pl.Series]:
    return [_as_polars(heading, column) for heading, column in _headed(frame) if VOCABULARY.meaning(heading)]


def _headed(frame: Any) -> list[tuple[str, Any]]:
    """The columns with their headings. The levels of a pandas index count too; one of dates needs no name."""
    if isinstance(frame, pl.LazyFrame | pl.DataFrame):
        return [(name, frame.lazy().select(pl.nth(at))) for at, name in enumerate(frame.collect_schema())]
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise KalbhavError(f"A {type(frame).__name__} is no pandas or Polars frame. read_quotes reads a file.")
    columns = [(str(name), column) for name, column in frame.items()]
    is_dated = any((VOCABULARY.meaning(heading) or ("",))[0] == "date" for heading, _ in columns)
    for at, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(at)
        if name is None and not is_dated and isinstance(level, pd.DatetimeIndex | pd.PeriodIndex):
            columns.append(("date", pd.Series(level)))
        elif name not in (None, *frame):
            columns.append((str(name), pd.Series(level)))
    return columns


def _as_polars(heading: str, column: Any) -> pl.Series:
    if isinstance(column, pl.LazyFrame):
        return column.collect().to_series()
    import pandas as pd
    import pyarrow as pa

    if isinstance(column.dtype, pd.SparseDtype):
        column = column.sparse.to_dense()
    if isinstance(column.dtype, pd.CategoricalDtype):
        column = column.astype(object)
    # Anything but plain numbers and times is read as a sheet's cells are, since it may mix numbers, text and dates.
    return arrow_series(heading, pa.array(column if column.dtype.kind in "iufM" else column.astype("string")))

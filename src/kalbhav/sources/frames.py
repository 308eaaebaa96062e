"""Quotes from a pandas or Polars frame, whose columns are understood as a file's are."""

from typing import Any, Unpack

import polars as pl

from kalbhav.errors import KalbhavError
from kalbhav.sources.containers.columnar import frame_grid
from kalbhav.sources.options import Options, check_options
from kalbhav.sources.quote_columns import VOCABULARY
from kalbhav.sources.reader import read_pieces
from kalbhav.sources.report import Report


def quotes_from_frame(frame: Any, **options: Unpack[Options]) -> pl.DataFrame:
    """Bad rows are left out, with a warning. The options are those of `read_quotes`."""
    check_options(options)
    report = Report()
    try:
        quotes = pl.concat(read_pieces([frame_grid(_known_columns(frame))], options, report))
    except KalbhavError as error:
        raise KalbhavError(f"Cannot read the frame. {error}") from error
    report.warn("The frame")
    return quotes


def _known_columns(frame: Any) -> list[pl.Series]:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return [column for column in frame.lazy().collect() if VOCABULARY.meaning(column.name)]
    import pandas as pd

    if not isinstance(frame, pd.DataFrame):
        raise KalbhavError(f"It is a {type(frame).__name__}. Give a pandas or Polars frame; read_quotes reads a file.")
    levels = [
        (name, pd.Series(frame.index.get_level_values(name)))
        for name in frame.index.names
        if name not in (None, *frame)
    ]
    return [
        # A column of objects may mix numbers, text and dates, as a sheet's cells do.
        pl.Series(str(name), column.astype("string") if column.dtype == object else column)
        for name, column in [*levels, *frame.items()]
        if VOCABULARY.meaning(str(name))
    ]

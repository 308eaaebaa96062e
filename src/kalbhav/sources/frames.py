"""Quotes from a pandas or Polars frame, whose columns are understood as a file's are."""

from typing import Any, Unpack

import polars as pl

from kalbhav.runtime.errors import KalbhavError
from kalbhav.sources.cautions import warn
from kalbhav.sources.known_names import crops_named
from kalbhav.sources.options import Options, check_options, speaking_python, vocabulary_of
from kalbhav.sources.quote_columns import FIGURES, NEEDED, role_of
from kalbhav.sources.reader import read_pieces
from kalbhav.sources.report import Report
from kalbhav.tables.columns import Vocabulary, as_typed
from kalbhav.tables.containers.columnar import arrow_series, frame_grid, is_plain

# What Nixtla's libraries, AutoGluon and fev call a series' name.
_IDS = ("uniqueid", "itemid", "seriesid", "id")
_SERIES_ID = r"^mandi\|(?<state>[^|]*)\|(?<district>[^|]*)\|(?<market>[^|]*)\|(?<commodity>[^|]*)\|(?<variety>[^|]*)$"


def quotes_from_frame(frame: Any, **options: Unpack[Options]) -> pl.DataFrame:
    """Bad rows are left out, with a warning. The options are those of `read_quotes`."""
    report = Report()
    with speaking_python():
        check_options(options)
        vocabulary = vocabulary_of(options)
        try:
            grid = frame_grid(_columns(frame, vocabulary, options))
            quotes = pl.concat(read_pieces([grid], options, vocabulary, report))
        except KalbhavError as error:
            raise KalbhavError(f"Cannot read the frame. {error}") from error
    warn("The frame", report, options)
    return quotes


def understood_columns(frame: Any, **options: Unpack[Options]) -> set[str]:
    """The parts of a quote, such as `state`, for which the frame has a column."""
    vocabulary = vocabulary_of(options)
    return {role for heading, _ in _headed(frame, vocabulary) if (role := role_of(heading, vocabulary))}


def _columns(frame: Any, vocabulary: Vocabulary, options: Options) -> list[pl.Series]:
    columns = [_as_polars(heading, column) for heading, column in _headed(frame, vocabulary)]
    columns = [column for column in columns if role_of(column.name, vocabulary) or is_plain(column.dtype)]
    roles = {role_of(column.name, vocabulary) for column in columns}
    for at, column in enumerate(columns):
        if (
            as_typed(column.name) in _IDS
            and not vocabulary.meaning(column.name)
            and not vocabulary.ignores(column.name)
        ):
            return [*columns[:at], *_names_from(column, roles, options), *columns[at + 1 :]]
    return columns


def _names_from(ids: pl.Series, roles: set[str | None], options: Options) -> list[pl.Series]:
    """A series' id as the name that the frame lacks."""
    distinct = ids.drop_nulls().unique().cast(pl.String)
    if set(NEEDED[1:]) <= roles or (len(distinct) == len(ids) and as_typed(ids.name) == "id"):
        return [ids]
    if distinct.str.contains(_SERIES_ID).all():
        parts = ids.cast(pl.String).str.extract_groups(_SERIES_ID).struct.unnest()
        return [part for part in parts if part.name not in roles]
    is_crop = "market" in roles or ("commodity" not in roles and all(map(crops_named, distinct)))
    role = "commodity" if is_crop else "market"
    return [ids] if len(distinct) == 1 and options.get(role) else [ids.alias(role)]


def _headed(frame: Any, vocabulary: Vocabulary) -> list[tuple[str, Any]]:
    """The columns with their headings. The levels of a pandas index count too; one of dates needs no name."""
    if isinstance(frame, pl.LazyFrame | pl.DataFrame):
        return [(name, frame.lazy().select(pl.nth(at))) for at, name in enumerate(frame.collect_schema())]
    import pandas as pd

    if isinstance(frame, pd.Series):
        name = frame.name if isinstance(frame.name, str) else ""
        frame = frame.to_frame(name if role_of(name, vocabulary) in FIGURES or crops_named(name) else "price")
    if not isinstance(frame, pd.DataFrame):
        raise KalbhavError(f"A {type(frame).__name__} is no pandas or Polars frame. read_quotes reads a file.")
    columns = [
        (" ".join(map(str, name)) if isinstance(name, tuple) else str(name), cells) for name, cells in frame.items()
    ]
    is_dated = any(role_of(heading, vocabulary) == "date" for heading, _ in columns)
    for at, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(at)
        is_days = isinstance(level, pd.DatetimeIndex | pd.PeriodIndex) or level.inferred_type == "date"
        if not is_dated and is_days and not role_of(str(name or ""), vocabulary):
            columns.insert(0, ("date", pd.Series(level)))
        elif name not in (None, *frame):
            columns.insert(0, (str(name), pd.Series(level)))
        elif name is None and level.inferred_type == "string":
            columns.insert(0, (f"index level {at}", pd.Series(level)))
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
